# Real servers whose timers never stop, for bench/agreement.py and the `clock` comparison. Commands run in the
# root of the checkout. Timeouts are short, since --patient really waits for them.
redis: redis-server --bind 127.0.0.1 --port $PORT --dir $DIR --save '' --appendonly no
valkey: out/valkey/bin/valkey-server --bind 127.0.0.1 --port $PORT --dir $DIR --save '' --appendonly no
memcached: memcached -l 127.0.0.1 -p $PORT -u nobody
nginx:
  run: nginx -p $DIR -e stderr -c nginx.conf
  files:
    nginx.conf: |
      daemon off;
      pid nginx.pid;
      events {}
      http {
        access_log off;
        client_body_temp_path body;
        fastcgi_temp_path fastcgi;
        proxy_temp_path proxy;
        scgi_temp_path scgi;
        uwsgi_temp_path uwsgi;
        keepalive_timeout 5s;
        server {
          listen 127.0.0.1:${PORT};
          location / { return 200 "$uri\n"; }
        }
      }
lighttpd:
  run: lighttpd -D -f $DIR/lighttpd.conf
  files:
    site/index.txt: "hello\n"
    lighttpd.conf: |
      server.bind = "127.0.0.1"
      server.port = ${PORT}
      server.document-root = "${DIR}/site"
      server.upload-dirs = ("${DIR}")
      server.max-keep-alive-idle = 4
      index-file.names = ("index.txt")
haproxy:
  run: haproxy -db -f $DIR/haproxy.cfg
  files:
    haproxy.cfg: |
      global
        maxconn 64
      frontend hello
        mode http
        bind 127.0.0.1:${PORT}
        timeout client 5s
        http-request return status 200 content-type text/plain lf-string "%[path]\n"
mosquitto:
  run: mosquitto -c $DIR/mosquitto.conf
  files:
    mosquitto.conf: |
      listener ${PORT} 127.0.0.1
      allow_anonymous true
nats-server:
  run: nats-server -c $DIR/nats.conf
  files:
    nats.conf: |
      listen: 127.0.0.1:${PORT}
      ping_interval: 1h
node: out/node/bin/node bench/servers/echo_path.js
asyncio: /usr/bin/python3 -I -S bench/servers/ticking_echo.py
go:
  build: CGO_ENABLED=0 go build -o out/echo-path bench/servers/echo_path.go
  run: out/echo-path
jvm:
  build: javac -d out/echo-classes bench/servers/Echo.java
  run: java -cp out/echo-classes Echo
postgresql:
  build: sh examples/postgres/postgres.sh
  run: sh examples/postgres/postgres.sh $PORT
  ready: database system is ready
uvicorn:
  build: cd examples/api/fastapi && { test -d packages || /usr/bin/python3 -m pip install --quiet --target packages -r requirements.txt; }
  run: /usr/bin/python3 -m uvicorn --app-dir bench/servers --port $PORT --no-access-log --lifespan off echo_path:app
  env: {PYTHONPATH: examples/api/fastapi/packages}
dnsmasq:
  run: >-
    dnsmasq -d -C /dev/null --no-resolv --no-hosts --bind-interfaces --listen-address 127.0.0.1 -p $PORT
    --address /test/192.0.2.1
  transport: udp

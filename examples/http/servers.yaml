# Six servers, each set up to say "hello\n" and nothing else.
nginx:
  run: nginx -p $DIR -e stderr -c nginx.conf
  files:
    nginx.conf: |
      daemon off;
      pid nginx.pid;
      events {}
      http {
        access_log off;
        # The built-in folders need root.
        client_body_temp_path body;
        fastcgi_temp_path fastcgi;
        proxy_temp_path proxy;
        scgi_temp_path scgi;
        uwsgi_temp_path uwsgi;
        server {
          listen 127.0.0.1:${PORT};
          default_type text/plain;
          location / { return 200 "hello\n"; }
        }
      }
lighttpd:
  run: lighttpd -D -f $DIR/lighttpd.conf
  files:
    site/hello.txt: "hello\n"
    lighttpd.conf: |
      server.bind = "127.0.0.1"
      server.port = ${PORT}
      server.document-root = "${DIR}/site"
      server.upload-dirs = ("${DIR}")
      index-file.names = ("hello.txt")
      mimetype.assign = ("" => "text/plain")
haproxy:
  run: haproxy -db -f $DIR/haproxy.cfg
  files:
    haproxy.cfg: |
      global
        maxconn 64
      frontend hello
        mode http
        bind 127.0.0.1:${PORT}
        timeout client 1m
        http-request return status 200 content-type text/plain string "hello\n"
node: node hello.js
python: /usr/bin/python3 -I -S hello.py
go:
  build: go build -o out/hello hello.go
  run: out/hello

# MQTT 3.1.1 on three brokers, read by Wireshark's dissector. README.md lists what differs.
protocol: mqtt

servers:
  mosquitto:
    run: mosquitto -c $DIR/mosquitto.conf
    files:
      mosquitto.conf: |
        listener ${PORT} 127.0.0.1
        allow_anonymous true
  aedes:
    build: test -d node_modules/aedes || npm install --silent --prefix . --no-save --no-audit aedes@0.51.3
    run: node -e "require('net').createServer(require('aedes')().handle).listen($PORT, '127.0.0.1')"
  nats:
    run: nats-server -c $DIR/nats.conf
    ready: Server is ready
    files:
      nats.conf: |
        server_name: n
        listen: 127.0.0.1:${PORT2}
        jetstream { store_dir: "${DIR}/store" }
        mqtt { listen: 127.0.0.1:${PORT} }

probes:
  - name: agree-ping
    steps: [&connect {hex: 10 0e 0004 4d515454 04 02 003c 0002 7030}, {hex: c0 00}]
  - name: bad-level
    steps: [{hex: 10 0e 0004 4d515454 09 02 003c 0002 7030}]
  - name: empty-id-not-clean
    steps: [{hex: 10 0c 0004 4d515454 04 00 003c 0000}]
  - name: session-present
    steps:
      - {conn: a, hex: 10 0e 0004 4d515454 04 00 003c 0002 7030}
      - {conn: a, hex: e0 00}
      - {conn: b, hex: 10 0e 0004 4d515454 04 00 003c 0002 7030}
  - name: granted-qos
    steps: [*connect, {hex: 82 0e 0007 0001 61 00 0001 62 01 0001 63 02}]
  - name: bad-filter
    steps: [*connect, {hex: 82 0a 0001 0005 612f232f62 00}]
  - name: packet-id-zero
    steps: [*connect, {hex: 32 08 0003 612f62 0000 78}]
  - name: overlapping-filters
    steps: [*connect, {hex: 82 0e 0001 0003 612f23 00 0003 612f2b 00}, {hex: 30 06 0003 612f62 78}]
  - name: publish-to-self
    steps: [*connect, {hex: 82 08 0001 0003 612f62 01}, {hex: 32 08 0003 612f62 0005 78}]

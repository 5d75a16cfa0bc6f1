# A script that uses every key of the language.
x-hello: &hello {line: HELLO}
servers:
  short: ./server $PORT
  long:
    run: ./server --tls $PORT
    folder: ..
    build: make
    stop: ./server --stop
    ready: 'listening on \d+'
    env: {HOME: "${DIR}", EMPTY: ""}
    files:
      etc/server.conf: |
        # A file that is long enough to be written as a block again.
        port ${PORT}

        dir ${DIR}
    transport: tls
    tls: {alpn: [h2, http/1.1], name: shop.example, cert: client.pem, key: client.key}
    sources: ["src/*.c"]
    claims: {version: 3.10, evidence: its README, verified: 2026-12-01}
  remote: {address: "[::1]:6380", transport: tls, verify: false}
reference: long
eol: "\n"
idle: 100ms
timeout: 1.5s
startup: 1m
reuse: true
port: 7000
protocol: text
secrets: [TOKEN, PASSWORD, LOGIN]
fallbacks:
  TOKEN: made-up
  PASSWORD: {file: payload.txt, match: 'a (\w+)'}
  LOGIN: {base64: "ann:${PASSWORD}"}
ignore:
  - bytes: 'id=(\w+)'
  - field: "body.items[*].etag"
  - unordered: .tags
  - kind: whitespace
  - preset: http
setup:
  - connect: main
  - line: AUTH ${TOKEN}
probes:
  - name: payloads
    note: Every way to send.
    rule: greeting
    eol: "\r\n"
    idle: 50ms
    timeout: 2s
    protocol: resp
    ignore: []
    steps:
      - <<: *hello
        split: [1, 3]
        until: OK
        save: {ID: 'id=(\d+)'}
        expect: {text: "OK id=1\r\n", match: ^OK, not: ERR, end: open}
      - {send: "\xff${ID}", repeat: 2, split: each, expect: ""}
      - {hex: ff 00, compare: false}
      - file: payload.txt
      - send: [{line: HEAD}, {send: x, repeat: 3}, {hex: "00"}, {file: payload.txt}]
        conn: other
        then: shutdown
  - name: connections
    steps:
      - pause: main
      - wait: 20ms
      - resume: main
      - shutdown: main
      - close: main
      - reset: other
  - name: computed
    steps:
      - http: POST /login
        headers: {Accept-Encoding: gzip, X-Twice: [a, b], Cookie: }
        json: '{"password":"${PASSWORD}"}'
        save: {SESSION: {field: body.token}, NEXT: {field: header location, match: '/(\d+)'}}
        expect: {fields: {status: 200, body.user: u}}
      - {http: PUT /note, body: text}
      - websocket: /chat
      - frame: '{"say":"hi"}'
      - starttls: main
      - {command: python3 scram.py, folder: ..}
      - send: [{send: Q}, {length: u32be, plus: 4, of: "select 1\0"}]
      - send: [{cookies: /}, {length: decimal, between: "\r\n\r\n", of: [{line: "${SESSION}"}]}]
spec:
  current: "3.3"
  rules:
    - {id: greeting, since: "3.1", side: server, sections: ["9.1"], verified: 2026-12-01}
    - {id: empty-array}
codecs:
  ts: {encode: node encode.js, decode: node decode.js, build: npm ci, folder: .., claims: {version: "3.0"}}
cases:
  - {name: big, note: Beyond a double., value: '9007199254740993'}
  - {name: empty, wire: '[]', value: '[]', rule: empty-array}

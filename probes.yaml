# Five implementations of one message queue; servers/README.md describes its protocol.
servers: servers/servers.yaml
probes:
  - name: subscribe
    steps:
      - line: &subscribe '{"command":"subscribe","topic":"t"}'

  - name: delivery
    steps:
      - {conn: reader, line: *subscribe}
      - {conn: writer, line: &send '{"command":"send","topic":"t","msg":"hi","delivery":"all"}'}

  - name: fan-out
    note: Both subscribers get the message once, though one subscribed twice and also sent it.
    steps:
      - {conn: first, line: *subscribe}
      - {conn: second, line: *subscribe}
      - {conn: second, line: *subscribe}
      - {conn: second, line: *send}

  - name: delivery-one
    note: Subscribers take turns, and a message that was received is not cached.
    steps:
      - {conn: first, line: *subscribe}
      - {conn: second, line: *subscribe}
      - {conn: writer, line: &send-one '{"command":"send","topic":"t","msg":"job","delivery":"one"}'}
      - {conn: writer, line: *send-one}
      - {conn: writer, line: *send-one}
      - {conn: late, line: *subscribe}

  - name: delivery-one-waits
    note: With no subscriber, the message is kept for the first who comes.
    steps:
      - {conn: writer, line: *send-one}
      - {conn: first, line: *subscribe}
      - {conn: second, line: *subscribe}

  - name: topics-apart
    steps:
      - {conn: reader, line: *subscribe}
      - {conn: writer, line: '{"command":"send","topic":"other","msg":"hi","delivery":"all"}'}
      - {conn: writer, line: *send}

  - name: unsubscribe
    steps:
      - {conn: reader, line: *subscribe}
      - {conn: reader, line: &unsubscribe '{"command":"unsubscribe","topic":"t"}'}
      - {conn: writer, line: *send}

  - name: unsubscribe-never-subscribed
    steps:
      - line: *unsubscribe

  - name: cache-replay
    note: The cache holds two messages.
    steps:
      - {conn: writer, line: *send, repeat: 3}
      - {conn: first, line: *subscribe}
      - {conn: second, line: *subscribe}

  - name: cache-off
    steps:
      - {conn: writer, line: *send}
      - {conn: writer, line: '{"command":"send","topic":"t","msg":"gone","delivery":"all","cache":false}'}
      - {conn: first, line: '{"command":"subscribe","topic":"t","cache":false}'}
      - {conn: second, line: '{"command":"subscribe","topic":"t","cache":true}'}

  - name: last-seen
    steps:
      - {conn: writer, line: *send, repeat: 2}
      - {conn: reader, line: '{"command":"subscribe","topic":"t","last_seen":0}'}

  - name: last-seen-fraction
    steps:
      - line: '{"command":"subscribe","topic":"t","last_seen":2.5}'

  - name: unicode
    steps:
      - {conn: reader, line: *subscribe}
      - {conn: writer, line: '{"command":"send","topic":"t","msg":"é \u00e9 <\"\n>","delivery":"all"}'}

  - name: not-json
    steps:
      - line: '{"command":'

  - name: bad-utf8
    steps:
      - send: "\xff\xfe\xfa\r\n"

  - name: unknown-command
    steps:
      - line: '{"command":"dance","topic":"t"}'
      - line: '["subscribe"]'

  - name: wrong-keys
    steps:
      - line: '{"command":"subscribe"}'
      - line: '{"command":"subscribe","topic":"t","colour":"red"}'
      - line: '{"command":"unsubscribe","topic":"t","cache":true}'

  - name: wrong-types
    steps:
      - line: '{"command":"subscribe","topic":7}'
      - line: '{"command":"subscribe","topic":"t","last_seen":true}'
      - line: '{"command":"send","topic":"t","msg":"hi","delivery":"some"}'

  - name: empty-line
    steps:
      - line: ''

  - name: quit
    steps:
      - line: quit

  - name: framing
    note: A request in three pieces, then two requests in one write, the first ending in LF alone.
    steps:
      - {line: *subscribe, split: [5, 20]}
      - send: [{send: *send}, {send: "\n"}, {line: *unsubscribe}]

  - name: half-close
    note: The last request has no line ending; the client shuts its sending side instead.
    steps:
      - send: *subscribe
      - shutdown: main

  - name: subscriber-leaves
    note: A job sent after its only subscriber has gone is kept for the next.
    steps:
      - {conn: gone, line: *subscribe}
      - close: gone
      - {conn: writer, line: *send-one}
      - {conn: next, line: *subscribe}

  - name: stuck-subscriber
    note: One subscriber stops reading, and is sent more than the kernel will buffer. Are others still served?
    idle: 200ms
    timeout: 2s
    steps:
      - {conn: stuck, line: *subscribe}
      - pause: stuck
      - conn: writer
        compare: false
        send:
          - send: '{"command":"send","topic":"t","delivery":"all","msg":"'
          - {send: x, repeat: 6000000}
          - line: '"}'
      - {conn: bystander, line: '{"command":"subscribe","topic":"other"}', until: success}

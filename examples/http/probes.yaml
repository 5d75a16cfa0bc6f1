# Six HTTP/1 servers that a browser could not tell apart.
servers: servers.yaml
ignore:
  - preset: http
probes:
  - name: plain-get
    steps:
      - send: &get "GET / HTTP/1.1\r\nHost: a\r\n\r\n"

  - name: half-close
    steps:
      - send: *get
      - shutdown: main

  - name: header-name-case
    note: Without the preset, the spelling and order of headers count too.
    ignore: []
    steps:
      - send: *get

  - name: head-length
    note: Does HEAD learn the size of the body?
    steps:
      - send: "HEAD / HTTP/1.1\r\nHost: a\r\n\r\n"

  - name: http-1.0
    steps:
      - send: "GET / HTTP/1.0\r\n\r\n"

  - name: http-0.9
    steps:
      - line: GET /

  - name: unknown-version
    steps:
      - send: "GET / HTTP/9.9\r\nHost: a\r\n\r\n"

  - name: bare-lf
    steps:
      - send: "GET / HTTP/1.1\nHost: a\n\n"

  - name: space-before-colon
    steps:
      - send: "GET / HTTP/1.1\r\nHost: a\r\nAccept : */*\r\n\r\n"

  - name: blank-line-between-gets
    note: Two pipelined requests, an empty line apart.
    steps:
      - send: [{send: *get}, {line: ''}, {send: *get}]

  - name: blank-line-uncut
    note: The empty line comes after the first reply.
    steps:
      - send: *get
      - send: &blank-then-get "\r\nGET / HTTP/1.1\r\nHost: a\r\n\r\n"

  - name: blank-line-cut
    note: The same bytes again, but the CR of the empty line travels alone.
    steps:
      - send: *get
      - {send: *blank-then-get, split: [1]}

  - name: post-no-length
    steps:
      - send: "POST / HTTP/1.1\r\nHost: a\r\n\r\n"

  - name: duplicate-length
    steps:
      - send: "POST / HTTP/1.1\r\nHost: a\r\nContent-Length: 4\r\nContent-Length: 4\r\n\r\nping"

  - name: expect-continue
    note: Who says 100 Continue for a body that the handler does not want?
    steps:
      - send: "POST / HTTP/1.1\r\nHost: a\r\nContent-Length: 4\r\nExpect: 100-continue\r\n\r\n"
      - send: ping

  - name: chunk-extension
    steps:
      - send: "POST / HTTP/1.1\r\nHost: a\r\nTransfer-Encoding: chunked\r\n\r\n4;tag=x\r\nping\r\n0\r\n\r\n"

  - name: unread-upload
    note: Half a mebibyte that the handler ignores. Is it drained, refused, or read as the next request?
    steps:
      - send: "POST / HTTP/1.1\r\nHost: a\r\nContent-Length: 524288\r\n\r\n"
      - {send: "0123456789abcde\n", repeat: 32768}

  # fuzz found these four, starting from the other probes.
  - name: two-hosts
    steps:
      - send: "GET / HTTP/1.1\r\nHost: a\r\nHost: a\r\n\r\n"

  - name: header-without-colon
    steps:
      - send: "GET / HTTP/1.1\r\nHost: a\r\nAccept*/*\r\n\r\n"

  - name: length-of-2-to-the-63
    steps:
      - send: "POST / HTTP/1.1\r\nHost: a\r\nContent-Length: 9223372036854775808\r\n\r\n"

  - name: fragment-in-target
    steps:
      - send: "GET /#x HTTP/1.1\r\nHost: a\r\n\r\n"

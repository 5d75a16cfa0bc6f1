# Redis 7.0 against Valkey 9.1: what changes for a client on the day of the move?
servers:
  redis: redis-server --bind 127.0.0.1 --port $PORT --dir $DIR --save ''
  valkey: valkey-server --bind 127.0.0.1 --port $PORT --dir $DIR --save ''
probes:
  - name: noscript-wording
    note: A client that reloads its script on this error may be matching the whole sentence.
    steps:
      - line: EVALSHA 0123456789012345678901234567890123456789 0

  - name: zscore-float
    note: How many digits does one tenth get?
    steps:
      - line: ZADD z 0.1 m
      - line: ZSCORE z m

  - name: resp3-nan
    note: The spelling of not-a-number. The reply to HELLO names the server, so it is not compared.
    steps:
      - &resp3 {line: HELLO 3, compare: false}
      - line: EVAL "return {double=0/0}" 0

  - name: client-setinfo
    note: Client libraries introduce themselves with this command.
    steps:
      - line: CLIENT SETINFO LIB-NAME probe

  - name: inline-quote-then-text
    note: No space follows the closing quote.
    steps:
      - line: ECHO "to"day

  - name: publish-to-self
    note: One command causes both a reply and a push on the same connection.
    steps:
      - *resp3
      - line: SUBSCRIBE news
      - line: PUBLISH news hi

  - name: smembers-order
    note: A set promises no order, but callers come to rely on one.
    steps:
      - line: SADD s ant bee cat dog eel fox gnu hen ibis jay
      - line: SMEMBERS s

  - name: xreadgroup-key-deleted
    note: What is a blocked reader told when its stream is deleted?
    steps:
      - {conn: admin, line: XGROUP CREATE jobs g $ MKSTREAM}
      - {conn: reader, line: XREADGROUP GROUP g c BLOCK 0 STREAMS jobs >}
      - {conn: admin, line: DEL jobs}

  # fuzz found these four, starting from the other probes.
  - name: inline-byte-ff
    note: Valkey drops this byte from an inline command, and so deletes another key than the one named.
    steps:
      - line: SET jobs 1
      - line: "DEL jobs\xff"

  - name: multi-twice
    note: After a second MULTI, Redis runs the transaction and Valkey discards it.
    steps:
      - send: [{line: MULTI, repeat: 2}, {line: INCR n}, {line: EXEC}]

  - name: bulk-without-crlf
    note: Redis skips the two bytes after a string unread; Valkey requires CRLF.
    steps:
      - send: "*2\r\n$4\r\nECHO\r\n$2\r\nhi!!"

  - name: publish-long-name-to-self
    note: Valkey sends the channel's name ahead of the push that should hold it.
    steps:
      - *resp3
      - send: [{send: "SUBSCRIBE "}, &long-name {send: a, repeat: 65000}, {line: ""}]
      - send: [{send: "PUBLISH "}, *long-name, {line: " hi"}]

  # The two agree on the rest.
  - name: resp3-inf
    steps:
      - *resp3
      - line: ZADD z inf top -inf bottom
      - line: ZMSCORE z top bottom

  - name: blpop-short-timeout
    note: The server falls idle, and a timer sends the reply.
    steps:
      - line: BLPOP nothing 0.1

  - name: binary-value
    steps:
      - send: "*3\r\n$3\r\nSET\r\n$3\r\nbin\r\n$5\r\n\x00\r\n\xff\xfe\r\n"
      - line: GET bin

  - name: transaction
    note: LPUSH fails on a counter; the commands around it still run.
    steps:
      - send: [{line: MULTI}, {line: INCR n}, {line: LPUSH n x}, {line: INCR n}, {line: EXEC}]

  - name: bytewise-then-quit
    steps:
      - {send: "*1\r\n$4\r\nPING\r\n", split: each}
      - line: QUIT

# What six HTTP servers do with a quiet client. The two minutes pass on each server's own clock.
servers: ../http/servers.yaml
ignore: [{preset: http}, {preset: http-error-pages}]

probes:
  - name: idle-after-reply
    note: How long a connection is kept alive.
    steps: [{send: "GET / HTTP/1.1\r\nHost: t\r\n\r\n", compare: false}, {wait: 2m}]
  - name: half-a-request
    note: How long the rest of the headers may take. Node looks every 30 s from its start, so keep clear of that.
    steps: [{wait: 5s}, {send: "GET / HTTP/1.1\r\nHost: t\r\n"}, {wait: 2m}]

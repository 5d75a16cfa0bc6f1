# A PostgreSQL login with SCRAM-SHA-256, whose proof a command computes. Run it with any PGPASSWORD, or none.
servers:
  postgres: sh postgres.sh
secrets: [PGPASSWORD]
fallbacks: {PGPASSWORD: pencil}

setup:
  - {length: u32be, plus: 4, of: "\0\x03\0\0user\0ann\0database\0postgres\0\0"}
  - send:
      - send: p
      - {length: u32be, plus: 4, of: [{send: "SCRAM-SHA-256\0"}, {length: u32be, of: "n,,n=,r=wireprobe"}]}
  - send: [{send: p}, {length: u32be, plus: 4, of: [{command: python3 scram.py}]}]
    expect: {match: 'R\x00\x00\x00\x08\x00\x00\x00\x00'}  # AuthenticationOk

probes:
  - name: who-am-i
    steps:
      - send: [{send: Q}, {length: u32be, plus: 4, of: "select current_user\0"}]
        expect: {match: ann}

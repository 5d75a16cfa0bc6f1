# PostgreSQL, and the same behind PgBouncer, read by Wireshark's dissector. README.md lists what differs.
protocol: pgsql

servers:
  direct:
    build: sh postgres.sh
    run: sh postgres.sh $PORT
    ready: database system is ready
  bouncer:
    run: sh postgres.sh $PORT2 & exec pgbouncer $([ $(id -u) = 0 ] && echo -u postgres) $DIR/bouncer.ini
    ready: database system is ready
    files:
      users.txt: '"postgres" ""'
      bouncer.ini: |
        [databases]
        postgres = host=127.0.0.1 port=${PORT2}
        [pgbouncer]
        listen_addr = 127.0.0.1
        listen_port = ${PORT}
        unix_socket_dir =
        auth_type = trust
        auth_file = ${DIR}/users.txt

probes:
  - name: login
    steps: [{send: "\0\0\0\x17\0\x03\0\0user\0postgres\0\0"}]
  - name: agree-query
    steps:
      - &login {send: "\0\0\0\x17\0\x03\0\0user\0postgres\0\0", compare: false}
      - send: "Q\0\0\0\x14select 1 as one\0"
      - send: "Q\0\0\0\x17select * from nope\0"
  - name: unknown-database
    steps: [{send: "\0\0\0\x25\0\x03\0\0user\0postgres\0database\0nodb\0\0"}]
  - name: no-user
    steps: [{send: "\0\0\0\x09\0\x03\0\0\0"}]
  - name: protocol-3-1
    steps: [{send: "\0\0\0\x17\0\x03\0\x01user\0postgres\0\0"}]
  - name: startup-options
    steps: [{send: "\0\0\0\x2f\0\x03\0\0user\0postgres\0options\0-c work_mem=8MB\0\0"}]
  - name: unknown-message
    steps: [*login, {send: "z\0\0\0\x04"}]

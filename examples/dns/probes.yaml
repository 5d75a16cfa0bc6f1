# Three DNS servers with the same records, over UDP. README.md lists what differs.
protocol: dns
ignore:
  # dnsmasq is a forwarder, and says so in every reply.
  - field: dns.flags.recavail

servers:
  nsd:
    run: nsd -d -c $DIR/nsd.conf
    transport: udp
    ready: nsd started
    files:
      zone: &zone |
        $ORIGIN zone.test.
        $TTL 300
        @ SOA ns admin 1 3600 600 86400 60
        @ NS ns
        @ MX 10 mail
        @ TXT "hello"
        ns A 192.0.2.1
        mail A 192.0.2.2
        www A 192.0.2.4
        www A 192.0.2.3
        www AAAA 2001:db8::1
      nsd.conf: |
        server:
          ip-address: 127.0.0.1@${PORT}
          username: ""
          database: ""
          zonesdir: "${DIR}"
          pidfile: ""
          zonelistfile: zone.list
          xfrdfile: ""
          xfrdir: "${DIR}"
        remote-control:
          control-enable: no
        zone:
          name: zone.test
          zonefile: zone
  knot:
    run: knotd -c $DIR/knot.conf
    transport: udp
    ready: server started
    files:
      zone: *zone
      knot.conf: |
        server:
          listen: 127.0.0.1@${PORT}
          rundir: ${DIR}
          udp-workers: 1
          tcp-workers: 1
          background-workers: 1
        log:
          - target: stderr
            any: info
        database:
          storage: ${DIR}
        zone:
          - domain: zone.test
            file: ${DIR}/zone
  dnsmasq:
    run: dnsmasq --no-daemon --conf-file=$DIR/dnsmasq.conf
    transport: udp
    ready: started
    files:
      dnsmasq.conf: |
        port=${PORT}
        listen-address=127.0.0.1
        bind-interfaces
        no-resolv
        no-hosts
        local=/zone.test/
        local-ttl=300
        mx-host=zone.test,mail.zone.test,10
        txt-record=zone.test,hello
        host-record=mail.zone.test,192.0.2.2
        host-record=www.zone.test,192.0.2.4,2001:db8::1
        host-record=www.zone.test,192.0.2.3

# Each is a header (id, flags and four counts), a question, and perhaps an OPT record.
probes:
  - name: agree-refused
    note: A for other.invalid.
    steps: [{hex: 1234 0000 0001 0000 0000 0000 056f74686572 07696e76616c6964 00 0001 0001}]
  - name: unknown-opcode
    note: Opcode 3 is unassigned.
    steps: [{hex: 1234 1800 0000 0000 0000 0000}]
  - name: address
    note: A for www.zone.test.
    steps: [{hex: 1234 0000 0001 0000 0000 0000 03777777 047a6f6e65 0474657374 00 0001 0001}]
  - name: mail
    note: MX for zone.test.
    steps: [{hex: 1234 0000 0001 0000 0000 0000 047a6f6e65 0474657374 00 000f 0001}]
  - name: no-such-name
    note: A for nope.zone.test.
    steps: [{hex: 1234 0000 0001 0000 0000 0000 046e6f7065 047a6f6e65 0474657374 00 0001 0001}]
  - name: any
    note: ANY for www.zone.test.
    steps: [{hex: 1234 0000 0001 0000 0000 0000 03777777 047a6f6e65 0474657374 00 00ff 0001}]
  - name: refused-with-edns
    note: A for other.invalid, with EDNS.
    steps: [{hex: 1234 0000 0001 0000 0000 0001 056f74686572 07696e76616c6964 00 0001 0001 00 0029 1000 00 00 0000 0000}]
  - name: edns-version-1
    note: A for www.zone.test, with a version of EDNS that does not exist.
    steps: [{hex: 1234 0000 0001 0000 0000 0001 03777777 047a6f6e65 0474657374 00 0001 0001 00 0029 1000 00 01 0000 0000}]
  - name: no-question
    note: A header alone.
    steps: [{hex: 1234 0000 0000 0000 0000 0000}]
  - name: checking-disabled
    note: TXT for zone.test, with the CD bit.
    steps: [{hex: 1234 0010 0001 0000 0000 0000 047a6f6e65 0474657374 00 0010 0001}]

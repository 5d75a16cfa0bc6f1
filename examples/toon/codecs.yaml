# Three implementations of TOON, each against the others. See README.md.
codecs:
  js:
    build: test -d js/node_modules || npm install --prefix js --no-package-lock --no-audit --silent
    encode: node js/adapter.js encode
    decode: node js/adapter.js decode
    claims: {version: "4.4", evidence: README of @toon-format/toon 4.4.0, verified: 2027-01-04}
  python:
    build: test -d python/packages || /usr/bin/python3 -m pip install --quiet --target python/packages -r python/requirements.txt
    encode: PYTHONPATH=python/packages /usr/bin/python3 python/adapter.py encode
    decode: PYTHONPATH=python/packages /usr/bin/python3 python/adapter.py decode
    claims: {version: "4.4", evidence: README of toon-format 1.2.0, verified: 2027-01-04}
  rust:
    build: cargo build --quiet --locked --manifest-path rust/Cargo.toml --target-dir rust/target
    encode: rust/target/debug/toon-adapter encode
    decode: rust/target/debug/toon-adapter decode
    claims: {version: "4.4", evidence: README of toon-format 0.7.0, verified: 2027-01-04}

# Sections are those of SPEC.md, and `since` is from CHANGELOG.md, both in @toon-format/spec 4.4.0.
spec:
  current: "4.4"
  rules:
    - {id: empty-array, since: "3.1", side: decoder, sections: ["9.1"], verified: 2027-01-04}
    - {id: unicode-escape, since: "3.1", side: decoder, sections: ["7.1"], verified: 2027-01-04}
    - {id: comment, since: "4.0", side: decoder, sections: ["5.1"], verified: 2027-01-04}
    - {id: number-grammar, since: "4.0", side: decoder, sections: ["4"], verified: 2027-01-04}
    - {id: crlf, since: "4.0", side: decoder, sections: ["12"], verified: 2027-01-04}
    - {id: prototype-key, since: "4.0", side: decoder, sections: ["15"], verified: 2027-01-04}
    - {id: byte-order-mark, since: "4.1", side: decoder, sections: ["12"], verified: 2027-01-04}

cases:
  # Through every encoder and every decoder. Sections 2 and 4 let an implementation approximate a number
  # that it cannot hold, so the numbers name no rule: they show losses, not violations.
  - {name: table, value: '[{"id":1,"name":"Ada"},{"id":2,"name":"Bob, Jr."}]'}
  - {name: nested, value: '{"a":{"b":[[1,2],[],{"c":null},{}]},"d":true}'}
  - {name: empty-object, value: '{}'}
  - {name: strings-like-values, value: '["true","null","05","1e3","+1","-","[]",""]'}
  - {name: strings-like-structure, value: '{"a: b":"- c","#":"[2]: x,y"," ":" d "}'}
  - {name: control-characters, value: '"a\u0000\u001f\t\r\n\\\""'}
  - {name: unicode, value: '["é","e\u0301","😀","\u00a0","\u2028"]'}
  - {name: leading-bom, value: '"\ufeffa"'}
  - {name: small-fraction, value: '[0.1,1e-7,-0]'}
  - {name: above-2-to-53, value: '9007199254740993'}
  - {name: above-2-to-64, value: '18446744073709551617'}
  - {name: long-fraction, value: '0.1234567890123456789'}
  - {name: large-exponent, value: '1e23'}
  - {name: beyond-double, value: '1e400'}

  # Written from the specification, for the decoders alone.
  - {name: bare-empty-array, wire: '[]', value: '[]', rule: empty-array}
  - {name: legacy-empty-array, wire: 'a[0]:', value: '{"a":[]}', rule: empty-array}
  - {name: escaped-control, wire: '"\u001F"', value: '"\u001f"', rule: unicode-escape}
  - {name: comment-between-rows, wire: "[2]{a}:\n  1\n# no row\n  2", value: '[{"a":1},{"a":2}]', rule: comment}
  - {name: not-numbers, wire: '[4]: 05,+5,.5,1_000', value: '["05","+5",".5","1_000"]', rule: number-grammar}
  - {name: crlf, wire: "a: 1\r\nb: x\r\n", value: '{"a":1,"b":"x"}', rule: crlf}
  - {name: proto-key, wire: "__proto__:\n  a: 1", value: '{"__proto__":{"a":1}}', rule: prototype-key}
  - {name: bom, wire: "\ufeffa: 1", value: '{"a":1}', rule: byte-order-mark}

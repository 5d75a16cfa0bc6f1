# One correct store and nine with a fault each. All ten agree on these probes.
servers:
  correct: /usr/bin/python3 -I -S faulty_store.py $PORT
  bool-as-integer: /usr/bin/python3 -I -S faulty_store.py $PORT bool-as-integer
  first-duplicate: /usr/bin/python3 -I -S faulty_store.py $PORT first-duplicate
  trailing-text: /usr/bin/python3 -I -S faulty_store.py $PORT trailing-text
  one-per-read: /usr/bin/python3 -I -S faulty_store.py $PORT one-per-read
  zero-is-absent: /usr/bin/python3 -I -S faulty_store.py $PORT zero-is-absent
  empty-is-missing: /usr/bin/python3 -I -S faulty_store.py $PORT empty-is-missing
  float-counter: /usr/bin/python3 -I -S faulty_store.py $PORT float-counter
  tombstone: /usr/bin/python3 -I -S faulty_store.py $PORT tombstone
  lock-leak: /usr/bin/python3 -I -S faulty_store.py $PORT lock-leak
eol: "\n"
probes:
  - name: put-get-delete
    steps:
      - line: '{"op":"put","key":"colour","value":"red"}'
      - line: '{"op":"get","key":"colour"}'
      - line: '{"op":"delete","key":"colour"}'
  - name: conditional-put
    steps:
      - line: '{"op":"put","key":"size","value":"small"}'
      - line: '{"op":"put","key":"size","value":"large","if_version":1}'
      - line: '{"op":"get","key":"size"}'
  - name: counter
    steps:
      - line: '{"op":"add","counter":"visits","amount":5}'
      - line: '{"op":"add","counter":"visits","amount":2}'
  - name: lock
    steps:
      - {conn: first, line: '{"op":"lock","name":"door"}'}
      - {conn: second, line: '{"op":"lock","name":"door"}'}
      - {conn: first, line: '{"op":"unlock","name":"door"}'}
      - {conn: second, line: '{"op":"lock","name":"door"}'}

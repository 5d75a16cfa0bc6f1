# One message queue, written five times. Each takes a port and the size of a topic's cache.
python:
  # The system's own Python: a version manager's shim takes longer to start than the server does.
  run: /usr/bin/python3 -I -S python/mq.py $PORT 2
  sources: [python/mq.py]
js:
  run: node js/mq.js $PORT 2
  sources: [js/mq.js]
cpp:
  build: make --silent -C cpp
  run: cpp/out/mq $PORT 2
  sources: [cpp/mq.cpp]
rust:
  build: cargo build --quiet --release --locked --manifest-path rust/Cargo.toml --target-dir rust/target
  run: rust/target/release/mq $PORT 2
  sources: [rust/src/main.rs]
go:
  build: go build -o go/out/mq go/mq.go
  run: go/out/mq $PORT 2
  sources: [go/mq.go]

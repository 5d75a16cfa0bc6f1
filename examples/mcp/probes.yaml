# One MCP server, written on the official Python and TypeScript SDKs. The first run installs them here.
servers:
  python:
    build: test -d python/packages || /usr/bin/python3 -m pip install --quiet --target python/packages -r python/requirements.txt
    run: /usr/bin/python3 python/kitchen.py
    env: {PYTHONPATH: python/packages}
    transport: stdio
  typescript:
    build: test -d typescript/node_modules || npm install --prefix typescript --no-package-lock --no-audit --silent
    run: node typescript/kitchen.mjs
    transport: stdio
eol: "\n"

setup:
  - line: '{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"probe","version":"1"}}}'
  - line: '{"jsonrpc":"2.0","method":"notifications/initialized"}'

probes:
  - name: good-calls
    steps:
      - line: '{"jsonrpc":"2.0","id":1,"method":"ping"}'
      - line: '{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"scale","arguments":{"grams":125,"servings":2}}}'
      - line: '{"jsonrpc":"2.0","id":3,"method":"resources/read","params":{"uri":"recipe://bread"}}'

  - name: bad-calls
    note: Is a bad call an error of the protocol, or a result with isError?
    steps:
      - line: '{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"scale","arguments":{"grams":"125","servings":2}}}'
      - line: '{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"burn","arguments":{}}}'
      - line: '{"jsonrpc":"2.0","id":3,"method":"tools/call","params":{"name":"fry","arguments":{}}}'
      - line: '{"jsonrpc":"2.0","id":4,"method":"resources/read","params":{"uri":"recipe://cake"}}'
      - line: '{"jsonrpc":"2.0","id":5,"method":"no/such"}'

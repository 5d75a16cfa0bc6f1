# Recorded from a client of fastapi.
servers:
  fastapi:
    run: /usr/bin/python3 -m uvicorn --app-dir fastapi --port $PORT --no-access-log shop:app
    build: test -d fastapi/packages || /usr/bin/python3 -m pip install --quiet --target fastapi/packages -r fastapi/requirements.txt
    env:
      PYTHONPATH: fastapi/packages
  express:
    run: node express/shop.js
    build: test -d express/node_modules || npm install --prefix express --no-package-lock --no-audit --silent
secrets: [PASSWORD, PASSWORD_2]
fallbacks:
  PASSWORD: bpfav-ltuvw
  PASSWORD_2: {file: test_shop.py, match: 'password": "([^"]+)"'}
protocol: http
probes:
  - name: '01-post-login-401'
    steps:
      - http: POST /login
        headers: &headers1
          User-Agent: python-requests/2.34.2
          Accept-Encoding: gzip, deflate
          Accept: '*/*'
          Connection: keep-alive
          Content-Length: auto
        json: '{"user": "ada", "password": "${PASSWORD}"}'
  - name: '02-get-orders-401'
    steps:
      - http: GET /orders
        headers: &headers2
          User-Agent: python-requests/2.34.2
          Accept-Encoding: gzip, deflate
          Accept: '*/*'
          Connection: keep-alive
  - name: '03-get-me'
    steps:
      - http: POST /login
        headers: *headers1
        json: '{"user": "ada", "password": "${PASSWORD_2}"}'
        save:
          TOKEN: {field: body.token}
      - http: GET /me
        headers: &headers3
          User-Agent: python-requests/2.34.2
          Accept-Encoding: gzip, deflate
          Accept: '*/*'
          Connection: keep-alive
          Authorization: Bearer ${TOKEN}
  - name: '04-get-products'
    steps:
      - {http: GET /products, headers: *headers2}
  - name: '05-get-products-apple'
    steps:
      - {http: GET /products/apple, headers: *headers2}
  - name: '06-post-orders-404'
    steps:
      - http: POST /login
        headers: *headers1
        json: '{"user": "ada", "password": "${PASSWORD_2}"}'
        save:
          TOKEN: {field: body.token}
      - http: POST /orders
        headers: &headers4
          User-Agent: python-requests/2.34.2
          Accept-Encoding: gzip, deflate
          Accept: '*/*'
          Connection: keep-alive
          Authorization: Bearer ${TOKEN}
          Content-Length: auto
        json: '{"product": "durian", "count": 1}'
  - name: '07-delete-orders'
    steps:
      - http: POST /login
        headers: *headers1
        json: '{"user": "ada", "password": "${PASSWORD_2}"}'
        save:
          TOKEN: {field: body.token}
      - http: POST /orders
        headers: *headers4
        json: '{"product": "cherry", "count": 2}'
        save:
          ORDER_ID: {field: body.id}
      - {http: 'GET /orders/${ORDER_ID}', headers: *headers3}
      - {http: 'DELETE /orders/${ORDER_ID}', headers: *headers4}
      - {http: GET /orders, headers: *headers3}
  - name: '08-get-price-list'
    steps:
      - http: POST /login
        headers: *headers1
        json: '{"user": "ada", "password": "${PASSWORD_2}"}'
        save:
          TOKEN: {field: body.token}
      - {http: GET /price-list, headers: *headers3}

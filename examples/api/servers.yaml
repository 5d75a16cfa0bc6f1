fastapi:
  build: test -d fastapi/packages || /usr/bin/python3 -m pip install --quiet --target fastapi/packages -r fastapi/requirements.txt
  run: /usr/bin/python3 -m uvicorn --app-dir fastapi --port $PORT --no-access-log shop:app
  env: {PYTHONPATH: fastapi/packages}
express:
  build: test -d express/node_modules || npm install --prefix express --no-package-lock --no-audit --silent
  run: node express/shop.js

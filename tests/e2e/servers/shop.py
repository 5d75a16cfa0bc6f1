"""A small JSON API with a login. Usage: shop.py TOKEN_LENGTH [first id]"""

import gzip
import itertools
import json
import os
import secrets
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

TOKEN, COOKIE = (secrets.token_hex(200)[: int(sys.argv[1])] for _ in range(2))
users = {"u": None, "ada": "correct-horse"}
logins = set()
items = {}
ids = itertools.count(int(sys.argv[2]) if len(sys.argv) > 2 else 1)


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def log_message(self, *_):
        pass

    def answer(self, status, value, headers=()):
        body = json.dumps(value).encode()
        self.send_response_only(status)
        if "gzip" in self.headers.get("Accept-Encoding", ""):
            body = gzip.compress(body, mtime=0)
            self.send_header("Content-Encoding", "gzip")
        for header in [*headers, ("Content-Type", "application/json"), ("Content-Length", len(body))]:
            self.send_header(*header)
        self._headers_buffer.append(b"\r\n" + body)
        self.flush_headers()

    def is_logged_in(self):
        return logins and self.headers["Authorization"] == f"Bearer {TOKEN}"

    def do_POST(self):
        given = json.loads(self.rfile.read(int(self.headers["Content-Length"])) or "{}")
        if self.path == "/users":
            users[given["user"]] = given["password"]
            self.answer(201, {"user": given["user"]})
        elif self.path == "/login" and users.get(given["user"], 0) == given.get("password"):
            logins.add(given["user"])
            self.answer(
                200, {"token": TOKEN, "user": given["user"]}, [("Set-Cookie", f"sid={COOKIE}; Path=/")]
            )
        elif self.path == "/logout":
            self.answer(200, {}, [("Set-Cookie", "sid=; Expires=Thu, 01 Jan 1970 00:00:00 GMT")])
        elif self.path == "/check":
            cookie = {f"sid={COOKIE}": "right", None: "none"}.get(self.headers["Cookie"], "wrong")
            self.answer(200, {"token": "right" if given.get("token") == TOKEN else "wrong", "cookie": cookie})
        elif self.path == "/items" and self.is_logged_in():
            number = next(ids)
            items[f"/items/{number}"] = given
            self.answer(201, given | {"id": number})
        else:
            self.answer(401, {"error": "log in first"})

    def do_GET(self):
        if self.path == "/chat":
            self.echo_frames()
        elif self.path == "/health":
            self.answer(200, {"ok": True})
        elif not self.is_logged_in():
            self.answer(401, {"error": "log in first"})
        elif self.path.split("?")[0] in items:
            self.answer(200, items[self.path.split("?")[0]])
        else:
            self.answer(404, {"error": "no such item"})

    def echo_frames(self):
        self.wfile.write(
            b"HTTP/1.1 101 Switching Protocols\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n\r\n"
        )
        while head := self.rfile.read(2):
            assert head[1] & 0x80, "a client must mask its frames"
            more = self.rfile.read(2 if head[1] == 0xFE else 0)
            key = self.rfile.read(4)
            text = self.rfile.read(int.from_bytes(more, "big") or head[1] & 0x7F)
            plain = bytes(byte ^ key[at % 4] for at, byte in enumerate(text))
            self.wfile.write(bytes([head[0], head[1] & 0x7F]) + more + plain)


ThreadingHTTPServer(("127.0.0.1", int(os.environ["PORT"])), Handler).serve_forever()

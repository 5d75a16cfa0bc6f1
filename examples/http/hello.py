"""A greeting from http.server, with HTTP/1.1 switched on."""

import os
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Greeter(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def greet(self) -> None:
        greeting = b"hello\n"
        self.send_response(200)
        self.send_header("Content-Type", "text/plain")
        self.send_header("Content-Length", str(len(greeting)))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(greeting)

    do_GET = do_HEAD = do_POST = greet


ThreadingHTTPServer(("127.0.0.1", int(os.environ["PORT"])), Greeter).serve_forever()

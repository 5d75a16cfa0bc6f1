"""server.py EXPRESSION: answers each read, `request`, with the value of a Python expression.

Text gets CRLF, a dict or list is sent as a line of JSON, bytes go as they are, None is silence, and a
generator sends each item in turn. `PING` always gets `PONG`.
"""

# ruff: noqa: F401 (the expressions use these modules)
import base64
import gzip
import json
import os
import random
import socket
import sys
import threading
import time
import uuid
import zlib
from datetime import UTC, datetime, timedelta, timezone


def wire(value):
    if isinstance(value, (dict, list)):
        value = json.dumps(value)
    return value.encode() + b"\r\n" if isinstance(value, str) else value or b""


def http(status, *headers, body=b"", length=True):
    body = wire(body)
    lines = [f"HTTP/1.1 {status} X", *headers, *([f"Content-Length: {len(body)}"] if length else [])]
    return "\r\n".join([*lines, "", ""]).encode() + body


def gzipped(value, level=6):
    return http(
        200,
        "Content-Type: application/json",
        "Content-Encoding: gzip",
        body=gzip.compress(wire(value), level, mtime=0),
    )


def token(digits):
    return os.urandom(digits).hex()[:digits]


def now(zone=UTC, **ahead):
    return datetime.now(zone) + timedelta(**ahead)


def shuffled(*items):
    return random.sample(items, len(items))


def after(seconds, value):
    time.sleep(seconds)
    return value


def later(seconds, action):
    threading.Timer(seconds, action).start()


def ticks(seconds):
    for count in range(10**6):
        yield f"tick {count}"
        time.sleep(seconds)


def add_to_file(name, amount):
    """A total that outlives the server, in its working folder."""
    with open(name, "a") as file:
        file.write("x" * amount)
        return file.tell()


def serve(client):
    while request := client.recv(65536):
        value = "PONG" if request == b"PING\r\n" else eval(sys.argv[1], globals() | locals())
        for item in value if hasattr(value, "__next__") else [value]:
            client.sendall(wire(item))


listener = socket.create_server(("127.0.0.1", int(os.environ["PORT"])))
while True:
    threading.Thread(target=serve, args=(listener.accept()[0],)).start()

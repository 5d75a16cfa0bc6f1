"""A small store of JSON lines for the tests of `fuzz`: fuzz_target.py tcp|unix|udp [QUIRK...]."""

import contextlib
import json
import os
import random
import socket
import sys
import threading
import time
import uuid
from typing import Any

TRANSPORT = sys.argv[1]
QUIRKS = set(sys.argv[2:])
KEYS = {"op", "name", "size", "secret"} | ({"ttl"} if "expiry" in QUIRKS else set())
items: dict[str, dict[str, Any]] = {}
puts = 0


def put(name: str, size: Any, secret: Any) -> dict[str, Any]:
    global puts
    if type(size) is float and "crash" in QUIRKS:
        os.abort()
    is_size = type(size) is int or (size == 2.5 and "fractions" in QUIRKS)
    if not is_size or type(secret) is not bool:
        return {"ok": False, "error": "bad request"}
    items[name] = {"size": size, "secret": secret}
    puts += 1
    return {"ok": True}


def handle(request: Any) -> dict[str, Any]:
    if not isinstance(request, dict) or not isinstance(request.get("name"), str):
        return {"ok": False, "error": "bad request"}
    if request.keys() - KEYS and "unknown-keys" not in QUIRKS:
        return {"ok": False, "error": "bad request"}
    ttl = request.get("ttl", 0)
    if "expiry" in QUIRKS and (type(ttl) is not int or (ttl < 0 and "negative-ttl" not in QUIRKS)):
        return {"ok": False, "error": "bad request"}
    name = request["name"]
    if request.get("op") == "put":
        if "wears-out" in QUIRKS and puts >= 60:
            return {"ok": False, "error": "full"}
        return put(name, request.get("size"), request.get("secret", False))
    if request.get("op") == "get":
        item = items.get(name)
        return {"ok": True, "size": item["size"] if item and not item["secret"] else None}
    return {"ok": False, "error": "bad request"}


def answer(line: bytes) -> bytes:
    try:
        reply = handle(json.loads(line))
    except (ValueError, RecursionError):
        reply = {"ok": False, "error": "not json"}
    if "noise" in QUIRKS:
        reply |= {"at": time.time(), "id": uuid.uuid4().hex, "shard": random.randrange(2)}
    return json.dumps(reply).encode() + b"\r\n"


def greet(connection: socket.socket) -> None:
    """Answers an MQTT CONNECT if its client id is as long as it says. `short-ids` allows 23 bytes."""
    with connection, contextlib.suppress(OSError):
        client_id = connection.recv(65536).partition(b"MQTT")[2][4:]
        if int.from_bytes(client_id[:2]) == len(client_id) - 2:
            connection.sendall(bytes([0x20, 2, 0, 2 if "short-ids" in QUIRKS and len(client_id) > 25 else 0]))


def serve(connection: socket.socket) -> None:
    pending = b""
    connection.settimeout(45 if "impatient" in QUIRKS else None)
    with connection, contextlib.suppress(OSError):
        while received := connection.recv(65536):
            if "cut-crlf" in QUIRKS and received == b"\n" and pending.endswith(b"\r"):
                pending += b"x"
            *lines, pending = (pending + received).split(b"\n")
            connection.sendall(b"".join(map(answer, lines)))
        if pending and "last-line" in QUIRKS:
            connection.sendall(answer(pending))


def main() -> None:
    address = ("127.0.0.1", int(os.environ["PORT"]))
    if TRANSPORT == "udp":
        datagrams = socket.socket(type=socket.SOCK_DGRAM)
        datagrams.bind(address)
        while True:
            request, sender = datagrams.recvfrom(65536)
            datagrams.sendto(answer(request), sender)
    if TRANSPORT == "unix":
        listener = socket.create_server(os.environ["DIR"] + "/socket", family=socket.AF_UNIX)  # type: ignore[arg-type]
    else:
        listener = socket.create_server(address)
    while True:
        threading.Thread(
            target=greet if "mqtt" in QUIRKS else serve, args=(listener.accept()[0],), daemon=True
        ).start()


main()

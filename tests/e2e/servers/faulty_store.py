"""A versioned key-value store that speaks JSON lines, with at most one planted fault.

Usage: faulty_store.py PORT [FAULT]

    {"op":"put","key":K,"value":TEXT,"if_version":N}    a key that does not exist has version 0
    {"op":"get","key":K}
    {"op":"delete","key":K}
    {"op":"add","counter":K,"amount":N}
    {"op":"lock","name":K}, {"op":"unlock","name":K}    a lock ends with its connection
"""

import json
import socketserver
import sys
import threading

FAULTS = {
    "bool-as-integer": "true and false pass for integers",
    "first-duplicate": "of two equal keys in a request, the first counts",
    "trailing-text": "whatever follows the request on its line is ignored",
    "one-per-read": "requests that arrive together with an earlier one are lost",
    "zero-is-absent": "if_version: 0 is taken for no condition",
    "empty-is-missing": "an empty value reads as not found",
    "float-counter": "counters are added up as doubles",
    "tombstone": "a deleted key can be deleted again",
    "lock-leak": "a lock outlives its connection",
}
FAULT = sys.argv[2] if len(sys.argv) > 2 else None
assert FAULT is None or FAULT in FAULTS, f"unknown fault {FAULT}"

FIELDS = {
    "put": {"key": str, "value": str, "if_version": int},
    "get": {"key": str},
    "delete": {"key": str},
    "add": {"counter": str, "amount": int},
    "lock": {"name": str},
    "unlock": {"name": str},
}
OPTIONAL = {"if_version"}

mutex = threading.Lock()
entries, counters, locks, deleted = {}, {}, {}, set()


class Refusal(Exception):
    pass


def parse(line):
    decoder = json.JSONDecoder(
        object_pairs_hook=lambda pairs: dict(reversed(pairs) if FAULT == "first-duplicate" else pairs)
    )
    try:
        text = line.decode().strip(" \t\r")
        return decoder.raw_decode(text)[0] if FAULT == "trailing-text" else decoder.decode(text)
    except (ValueError, RecursionError):
        raise Refusal("invalid json") from None


def validate(request):
    op = request.pop("op", None) if isinstance(request, dict) else None
    if not isinstance(op, str) or op not in FIELDS:
        raise Refusal("unknown op")
    fields = FIELDS[op]
    if not fields.keys() - OPTIONAL <= request.keys() <= fields.keys():
        raise Refusal("wrong fields")
    for name, value in request.items():
        if not (
            isinstance(value, fields[name]) if FAULT == "bool-as-integer" else type(value) is fields[name]
        ):
            raise Refusal("wrong type")
    return op


class Session(socketserver.BaseRequestHandler):
    def put(self, key, value, if_version=None):
        version = entries[key]["version"] if key in entries else 0
        conditional = bool(if_version) if FAULT == "zero-is-absent" else if_version is not None
        if conditional and if_version != version:
            raise Refusal("version conflict")
        entries[key] = {"value": value, "version": version + 1}
        return {"version": version + 1}

    def get(self, key):
        if key not in entries or (FAULT == "empty-is-missing" and not entries[key]["value"]):
            raise Refusal("not found")
        return entries[key]

    def delete(self, key):
        if not entries.pop(key, None) and not (FAULT == "tombstone" and key in deleted):
            raise Refusal("not found")
        deleted.add(key)
        return {}

    def add(self, counter, amount):
        total = counters.get(counter, 0) + amount
        if not -(2**63) <= total < 2**63:
            raise Refusal("overflow")
        counters[counter] = int(float(total)) if FAULT == "float-counter" else total
        return {"total": counters[counter]}

    def lock(self, name):
        if locks.setdefault(name, self) is not self:
            raise Refusal("locked")
        return {}

    def unlock(self, name):
        if locks.get(name) is not self:
            raise Refusal("not held")
        del locks[name]
        return {}

    def answer(self, line):
        try:
            request = parse(line)
            operation = getattr(self, validate(request))
            with mutex:
                return {"ok": True, **operation(**request)}
        except Refusal as refusal:
            return {"ok": False, "error": str(refusal)}

    def handle(self):
        pending = b""
        while chunk := self.request.recv(65536):
            *lines, pending = (pending + chunk).split(b"\n")
            for line in lines[:1] if FAULT == "one-per-read" else lines:
                self.request.sendall(json.dumps(self.answer(line)).encode() + b"\n")

    def finish(self):
        if FAULT != "lock-leak":
            with mutex:
                for name in [name for name, holder in locks.items() if holder is self]:
                    del locks[name]


class Server(socketserver.ThreadingTCPServer):
    allow_reuse_address = True
    daemon_threads = True
    request_queue_size = 128


with Server(("127.0.0.1", int(sys.argv[1])), Session) as server:
    while True:
        server.handle_request()  # serve_forever would wake twice a second

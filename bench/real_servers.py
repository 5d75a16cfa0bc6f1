"""What to say to each server of servers/servers.yaml: plain requests, and steps that show a timer."""

import re
import shlex
import struct
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml
from harness import HERE, ROOT, Bench, Probe, Transcripts, execute

Step = dict[str, Any]


@dataclass
class Dialect:
    request: Callable[[int], Step]
    # After a greeting: the timer's event falls well inside one step, so that its step is the same in any run.
    timed: list[Step]
    greeting: list[Step] = field(default_factory=list)
    settling: list[Step] = field(default_factory=list)  # Keeps an event at a random time out of the requests.
    noise: bytes = rb"(?!)"

    def plain_probe(self, steps: int) -> Probe:
        opening = self.greeting + self.settling
        return {
            "name": "plain",
            "steps": opening + [self.request(number) for number in range(steps - len(opening))],
        }

    def timed_probe(self) -> Probe:
        return {"name": "timed", "steps": self.greeting + self.timed}

    def without_noise(self, transcripts: Transcripts) -> Transcripts:
        def clean(entry: dict[str, Any]) -> dict[str, Any]:
            return entry | {"hex": re.sub(self.noise, b"?", bytes.fromhex(entry["hex"]), flags=re.S).hex()}

        return {key: [clean(entry) for entry in entries] for key, entries in transcripts.items()}


def waits(*seconds: int) -> list[Step]:
    return [{"wait": f"{length}s"} for length in seconds]


def get(number: int) -> Step:
    return {"send": f"GET /?{number} HTTP/1.1\r\nHost: t\r\n\r\n"}


def query(text: str) -> Step:
    return {"hex": (b"Q" + struct.pack(">I", len(text) + 5) + text.encode() + b"\0").hex()}


RESP = Dialect(
    lambda number: {"line": f"INCRBY count {number}"},
    [
        {"line": "SET key 1 PX 1000"},
        {"line": "GET key"},
        {"line": "BLPOP list 3"},
        *waits(2, 2),
        {"line": "GET key"},
    ],
)
HTTP = Dialect(get, [get(0), *waits(3, 4)], noise=rb"(?i)date: [^\r]*")
LINES = Dialect(lambda number: {"line": f"hello {number}"}, [{"line": "hello"}, *waits(4, 2)])
MEMCACHED = Dialect(
    lambda number: {"line": f"set key{number} 0 0 1\r\nx\r\nget key{number}"},
    [{"line": "set key 0 4 1\r\nx"}, *waits(1), {"line": "get key"}, *waits(4), {"line": "get key"}],
)
MQTT = Dialect(
    lambda number: {"hex": f"32 06 0001 74 {number + 1:04x} 78"},  # PUBLISH, at least once
    waits(5, 9),  # It asks for a keep-alive of 4 s, and mosquitto looks every 5 s.
    greeting=[{"hex": "10 0e 0004 4d515454 04 02 0004 0002 7030"}],
)
NATS = Dialect(
    lambda number: {"line": f"PUB news 3\r\n{number:03}"},
    waits(1, 3),  # Its first PING comes after 2 to 2.4 s, at random.
    greeting=[{"line": 'CONNECT {"verbose":false}\r\nSUB news 1'}],
    noise=rb"INFO [^\r]*",
    settling=waits(3),
)
POSTGRES = Dialect(
    lambda number: query(f"select {number}"),
    [query("set statement_timeout = 3000"), query("select pg_sleep(60)"), *waits(2, 2)],
    greeting=[{"hex": (struct.pack(">II", 23, 3 << 16) + b"user\0postgres\0\0").hex()}],
    noise=rb"K\0\0\0\x0c.{8}",
)
DNS = Dialect(
    lambda number: {"hex": f"{number:04x} 0100 0001 0000 0000 0000 0161 0474657374 00 0001 0001"}, []
)

DIALECTS = {
    "redis": RESP,
    "valkey": RESP,
    "memcached": MEMCACHED,
    "nginx": HTTP,
    "lighttpd": HTTP,
    "haproxy": HTTP,
    "mosquitto": MQTT,
    "nats-server": NATS,
    "node": HTTP,
    "asyncio": LINES,
    "go": HTTP,
    "jvm": LINES,
    "postgresql": POSTGRES,
    "uvicorn": HTTP,
    "dnsmasq": DNS,
}


def built_server(name: str) -> dict[str, Any]:
    """Its entry for a script in any folder."""
    server = yaml.safe_load((HERE / "servers" / "servers.yaml").read_text())[name]
    server = {"run": server} if isinstance(server, str) else server
    enter = f"cd {shlex.quote(str(ROOT))} && "
    execute(["sh", "-c", enter + server.pop("build", ":")], statuses=[0])
    return {**server, "run": enter + server["run"]}


def captured(bench: Bench, script: Path, name: str) -> Transcripts:
    return DIALECTS[name].without_noise(bench.captured(script))

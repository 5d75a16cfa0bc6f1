"""Probes for the comparisons. Each has names of its own, so a reused server answers as a fresh one would."""

import contextlib
import json
import os
import socket
import subprocess
import time
from collections.abc import Iterator
from typing import Any

from baseline import free_port
from harness import Probe, Transcripts, received, require


def two_steps(number: int, first: str, second: str) -> Probe:
    return {"name": f"probe-{number}", "steps": [{"line": first}, {"line": second}]}


def queue_line(command: str, topic: str, **more: Any) -> str:
    return json.dumps({"command": command, "topic": topic, **more}, separators=(",", ":"))


def queue_probes(count: int) -> list[Probe]:
    return [
        two_steps(n, queue_line("subscribe", f"t{n}"), queue_line("send", f"t{n}", msg="hi", delivery="all"))
        for n in range(count)
    ]


def echo_probes(count: int) -> list[Probe]:
    return [two_steps(n, f"hello {n}", f"goodbye {n}") for n in range(count)]


def require_echoed(transcripts: Transcripts, probes: list[Probe], server: str) -> None:
    for probe in probes:
        sent = "".join(step["line"] + "\r\n" for step in probe["steps"]).encode()
        require(received(transcripts[probe["name"], server]) == sent, f"{probe['name']} was not echoed")


@contextlib.contextmanager
def listening(command: str) -> Iterator[int]:
    """Starts a server whose command ends in `exec`, and yields its port once it accepts."""
    port = free_port()
    process = subprocess.Popen(command, shell=True, env=os.environ | {"PORT": str(port)})
    try:
        while True:
            with socket.socket() as trial:
                if trial.connect_ex(("127.0.0.1", port)) == 0:
                    break
            require(process.poll() is None, f"{command} did not start")
            time.sleep(0.001)
        yield port
    finally:
        process.kill()
        process.wait()

# A step ran into its timeout.
#
# One subscriber stops reading, and is sent more than the kernel will buffer. Are others still served?
#
#   python js rust go   {"success":true}\r\n  [in time]  (from js)
#   cpp                 nothing, times out
#
# This test passes on python, js, rust and go, and fails on cpp. wireprobe promoted it from hang-e4cb67ff,
# in the probe stuck-subscriber.
#
# SERVER_COMMAND chooses the server: a shell command that gets $PORT and $DIR, and runs in SERVER_FOLDER.
# Build the default server first: go build -o go/out/mq go/mq.go

from __future__ import annotations

import contextlib
import ctypes
import os
import re
import select
import signal
import socket
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import pytest


def test_stuck_subscriber_hang_in_time() -> None:
    with Server() as server:
        conn_stuck = server.connect()
        conn_stuck.send(b'{"command":"subscribe","topic":"t"}\r\n')
        conn_stuck.wait_for_lines(1)

        server.forget_replies()
        conn_stuck.pause()
        server.wait_for_silence()

        conn_writer = server.connect()
        conn_writer.send(
            b'{"command":"send","topic":"t","delivery":"all","msg":"' + b"x" * 6000000 + b'"}\r\n'
        )
        conn_writer.wait_for_size(1)
        server.wait_for_silence()

        conn_bystander = server.connect()
        conn_bystander.send(b'{"command":"subscribe","topic":"other"}\r\n')
        conn_bystander.wait_for_match(rb"success")
        server.wait_for_silence()
        assert re.search(rb"success", conn_bystander.received), (
            conn_bystander.explain("a reply with a match for success")
        )
        assert conn_bystander.ending == "open", conn_bystander.explain("the connection to stay open")


# The rest starts the server and talks to it.

COMMAND = os.environ.get("SERVER_COMMAND", "go/out/mq $PORT 2")
FOLDER = Path(os.environ.get("SERVER_FOLDER", Path(__file__).parent / "../../servers"))
STARTUP = 30  # Seconds that the server may take to start.
TIMEOUT = 2  # Seconds to wait for something that should happen.
IDLE = 0.2  # Seconds that count as silence.
PR_SET_CHILD_SUBREAPER = 36


class Connection:
    """Keeps what the server has sent since the current step began, and how the connection ended."""

    def __init__(self, server: Server) -> None:
        self.server = server
        self.received = b""
        self.ending = "open"
        self.paused = False
        self.was_reset = False
        family, *_, address = socket.getaddrinfo(*server.address)[0]
        self.socket = socket.socket(family)
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.socket.settimeout(TIMEOUT)
        if self.socket.connect_ex(address) != 0:
            self.ending = "refused"
        self.socket.setblocking(False)

    def fileno(self) -> int:
        return self.socket.fileno()

    @property
    def reply(self) -> bytes:
        return self.received

    def explain(self, expectation: str) -> str:
        return f"expected {expectation}; got {self.reply[:1000]!r}, ending {self.ending}"

    def send(self, data: bytes) -> None:
        """Starts a step."""
        self.server.forget_replies()
        unsent = memoryview(data)
        deadline = time.monotonic() + TIMEOUT
        while unsent and time.monotonic() < deadline:
            try:
                unsent = unsent[self.socket.send(unsent) :]
            except BlockingIOError:
                self.server.poll(0.002)
            except OSError as error:
                self.was_reset |= isinstance(error, ConnectionResetError)  # A read will not see it again.
                return

    def release(self) -> None:
        self.socket.close()
        self.ending = "closed"

    def pause(self) -> None:
        self.paused = True

    def receive(self) -> None:
        try:
            data = self.socket.recv(1 << 22)
        except BlockingIOError:
            return
        except OSError:
            self.ending = "reset"
            return
        self.received += data
        if not data:
            self.ending = "reset" if self.was_reset else "fin"

    def wait_for(self, done: Callable[[], object]) -> None:
        """Gives up quietly, and leaves it to the assertion to say what is wrong."""
        self.server.wait_until(lambda: done() or self.ending != "open", TIMEOUT)

    def wait_for_lines(self, count: int) -> None:
        self.wait_for(lambda: self.reply.count(b"\n") >= count)

    def wait_for_size(self, size: int) -> None:
        self.wait_for(lambda: len(self.reply) >= size)

    def wait_for_match(self, pattern: bytes) -> None:
        self.wait_for(lambda: re.search(pattern, self.received))


class Server:
    """A freshly started server, for the length of a `with` block."""

    def __enter__(self) -> Server:
        with contextlib.ExitStack() as self.cleanup:
            self.start()
            self.cleanup = self.cleanup.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self.cleanup.close()

    def start(self) -> None:
        self.connections: list[Connection] = []
        scratch = self.cleanup.enter_context(tempfile.TemporaryDirectory())
        os.chmod(scratch, 0o755)
        with socket.create_server(("127.0.0.1", 0)) as first, socket.create_server(("127.0.0.1", 0)) as second:
            port, spare = first.getsockname()[1], second.getsockname()[1]
        self.address = ("127.0.0.1", port)
        places = {"PORT": str(port), "PORT2": str(spare), "DIR": scratch}
        self.environment = {**os.environ, "LC_ALL": "C.UTF-8", "LANG": "C.UTF-8", "TZ": "UTC", **places}
        self.folder = FOLDER if FOLDER.is_dir() else None
        self.log = self.cleanup.enter_context(tempfile.NamedTemporaryFile("ab"))
        if self.listening():
            pytest.fail(f"something else is listening on {self.address}", pytrace=False)

        # A server that daemonises becomes a child of this process, where it can be found and stopped.
        ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
        self.strangers = children()
        self.process = subprocess.Popen(
            COMMAND,
            shell=True,
            cwd=self.folder,
            env=self.environment,
            stdin=subprocess.DEVNULL,
            stdout=self.log,
            stderr=self.log,
        )
        self.cleanup.callback(self.stop)
        self.wait_until(lambda: self.listening() or not self.running(), STARTUP)
        if not self.listening():
            self.fail_to_start()

    def fail_to_start(self) -> None:
        output = self.output()[-2000:].decode(errors="replace")
        pytest.fail(f"the server did not start (status {self.process.poll()}): {COMMAND}\n{output}", pytrace=False)

    def output(self) -> bytes:
        return Path(self.log.name).read_bytes()

    def listening(self) -> bool:
        """Asks the kernel, since a trial connection is something that the server would notice."""
        port = self.address[1]
        table = "".join(path.read_text() for path in Path("/proc/net").glob("tcp*"))
        if f"01000000:{port:04X} {0:032}:0000" in table:
            self.address = ("::1", port)
        return any(f":{port:04X} {'0' * digits}:0000" in table for digits in (8, 32))

    def running(self) -> bool:
        if self.process.poll() != 0:
            return self.process.returncode is None
        return any(os.waitpid(pid, os.WNOHANG)[0] == 0 for pid in children() - self.strangers)

    def stop(self) -> None:
        for connection in self.connections:
            connection.release()
        self.process.kill()
        self.process.wait()
        while remaining := children() - self.strangers:
            for pid in remaining:
                os.kill(pid, signal.SIGKILL)
                os.waitpid(pid, 0)

    def connect(self) -> Connection:
        self.connections.append(Connection(self))
        return self.connections[-1]

    def forget_replies(self) -> None:
        for connection in self.connections:
            connection.received = b""

    def poll(self, seconds: float) -> bool:
        """Takes in whatever arrives first, on any connection, and says whether anything did."""
        readers = [each for each in self.connections if each.ending == "open" and not each.paused]
        ready = select.select(readers, [], [], seconds)[0]
        for connection in ready:
            connection.receive()
        return bool(ready)

    def wait_until(self, done: Callable[[], object], seconds: float) -> None:
        deadline = time.monotonic() + seconds
        while not done() and time.monotonic() < deadline:
            self.poll(0.005)

    def wait_for_silence(self) -> None:
        deadline = time.monotonic() + TIMEOUT
        while self.poll(IDLE):
            if time.monotonic() > deadline or any(len(each.received) > 1 << 27 for each in self.connections):
                return


def children() -> set[int]:
    return {int(pid) for pid in Path("/proc/thread-self/children").read_text().split()}

# The servers differ in whether they answer, how often, or whether they succeed.
#
#   python              {"success": false, "reason": "Could not parse json"}\r\n  closes
#                                   ^^^^^
#   js cpp rust go      nothing, closes
#
# This test passes on js, cpp, rust and go, and fails on python. wireprobe promoted it from
# reply-dfc5c3fb, in the probe quit.
#
# Run it with pytest, on Python 3.10 or later.
# SERVER_COMMAND chooses the server: a shell command that gets $PORT and $DIR, and runs in SERVER_FOLDER.

from __future__ import annotations
import contextlib
import os
import re
import select
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path


def test_quit_reply() -> None:
    with Server() as server:
        start(server)
        client = server.connect_tcp()
        client.send("quit\r\n")
        client.wait_for_end()
        found = client.reply()
        assert found.are(""), client.explain("no reply", found)


def start(server: Server) -> None:
    server.startup = 30
    server.timeout = 5
    server.idle = 0.4
    server.work_in("../../servers")
    server.launch("node js/mq.js $PORT 2")
    server.wait_for_port("tcp")


# The rest starts the server, talks to it and reads its replies. A string holds one byte in each character.

# A daemon leaves the process group, but keeps its environment or its files.
FIND_PROCESSES = 'grep -lzxF "DIR=$0" /proc/[0-9]*/environ; find /proc/[0-9]*/fd -lname "$0.log"'


class Server:
    """A freshly started server, for the length of a `with` block."""

    startup = timeout = idle = 0.0

    def __init__(self) -> None:
        self.scratch = tempfile.mkdtemp()
        os.chmod(self.scratch, 0o755)
        self.log = Path(self.scratch + ".log")
        with socket.create_server(("127.0.0.1", 0)) as one, socket.create_server(("127.0.0.1", 0)) as two:
            self.values = {"PORT": str(one.getsockname()[1]), "PORT2": str(two.getsockname()[1])}
        self.values["DIR"] = self.scratch
        self.environment = {**os.environ, "LC_ALL": "C.UTF-8", "LANG": "C.UTF-8", "TZ": "UTC", **self.values}
        self.host, self.path, self.folder, self.stop_command = "127.0.0.1", self.scratch + "/socket", ".", ""
        self.process: subprocess.Popen[bytes] | None = None
        self.connections: list[Connection] = []
        self.jar: dict[tuple[str, str], str] = {}
        self.began, self.late = time.time(), False

    def __enter__(self) -> Server:
        return self

    def __exit__(self, *_: object) -> None:
        for connection in self.connections:
            connection.socket.close()
        self.connections = []
        if self.process:
            subprocess.run(self.stop_command, shell=True, cwd=self.folder, env=self.environment, check=False)
            for number in (signal.SIGTERM, signal.SIGKILL):
                for pid in [-self.process.pid, *self.processes()]:
                    with contextlib.suppress(OSError):
                        os.kill(pid, number)
                with contextlib.suppress(subprocess.TimeoutExpired):
                    self.process.wait(1)
            with self.process:
                self.log.unlink()
        shutil.rmtree(self.scratch, ignore_errors=True)

    def beside_test(self, path: str) -> str:
        return str(Path(__file__).parent / os.fsdecode(path.encode("latin-1")))

    def work_in(self, folder: str) -> None:
        path = os.environ.get("SERVER_FOLDER", self.beside_test(folder))
        self.folder = path if os.path.isdir(path) else "."

    def launch(self, command: str, piped: bool = False) -> None:
        command = os.environ.get("SERVER_COMMAND") or os.fsdecode(command.encode("latin-1"))
        if not command:
            assert not self.path.startswith(self.scratch), "set SERVER_COMMAND to start the server"
            return
        with self.log.open("ab") as log:
            self.process = subprocess.Popen(
                ["sh", "-c", f"exec 9>&2; {command}"],
                cwd=self.folder,
                env=self.environment,
                stdin=subprocess.PIPE if piped else subprocess.DEVNULL,
                stdout=subprocess.PIPE if piped else log,
                stderr=log,
                start_new_session=True,
            )

    def processes(self) -> list[int]:
        found = subprocess.run(["sh", "-c", FIND_PROCESSES, self.scratch], capture_output=True, check=False)
        return [int(pid) for pid in re.findall(rb"/proc/(\d+)", found.stdout)]

    def state(self) -> Found:
        """Either "running", or the exit status as a shell would give it."""
        code = self.process.poll() if self.process else None
        if code is None or (code == 0 and self.processes()):
            return Found(["running"])
        return Found([f"status {code if code >= 0 else 128 - code}"])

    def wait_for_start(self, started: Callable[[], object]) -> None:
        if self.process:
            self.wait_until(lambda: started() or self.state() != ["running"], self.startup)
            output = self.log.read_text("latin-1")[-2000:]
            assert started(), f"the server did not start ({self.state()[0]}):\n{output}"

    def wait_for_port(self, protocol: str) -> None:
        """Asks the kernel, since the server would notice a trial connection."""

        def bound(address: str) -> object:
            table = "".join(path.read_text() for path in Path("/proc/net").glob(protocol + "*"))
            return re.search(f"{address}:{int(self.values['PORT']):04X} 0+:0000", table)

        self.wait_for_start(lambda: bound(""))
        if self.process and bound("0{24}01000000"):
            self.host = "::1"

    def connect_tcp(self) -> Connection:
        family, *_, address = socket.getaddrinfo(self.host, self.values["PORT"])[0]
        link = socket.socket(family)
        link.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        return Connection(self, link, address)

    def begin_step(self) -> None:
        self.began, self.late = time.time(), False
        for connection in self.connections:
            connection.received = []

    def poll(self, seconds: float) -> bool:
        """Takes in whatever arrives first, on any connection, and says whether anything did."""
        readers = [each for each in self.connections if each.end == "open" and not each.paused]
        ready = select.select([each.socket for each in readers], [], [], seconds)[0]
        for connection in readers:
            if connection.socket in ready:
                connection.receive()
        return bool(ready)

    def wait_until(self, done: Callable[[], object], seconds: float) -> bool:
        deadline = time.monotonic() + seconds
        while not done():
            if time.monotonic() > deadline:
                return False
            self.poll(0.005)
        return True


class Connection:
    """Keeps what the server has sent since the step began, and how the connection ended."""

    def __init__(self, server: Server, link: socket.socket, address: object) -> None:
        self.server, self.socket = server, link
        self.received: list[str] = []
        self.history, self.end, self.paused, self.was_reset, self.heard = "", "open", False, False, 0.0
        server.connections.append(self)
        if address:
            link.settimeout(server.timeout)
            self.end = "refused" if link.connect_ex(address) else "open"  # type: ignore[arg-type]
            link.setblocking(False)

    def send(self, *texts: str) -> None:
        self.server.begin_step()
        self.write("".join(texts))

    def write(self, data: str) -> None:
        unsent = memoryview(data.encode("latin-1"))

        def written() -> bool:
            nonlocal unsent
            try:
                unsent = unsent[self.socket.send(unsent) :]
            except (OSError, ValueError) as error:
                self.was_reset |= isinstance(error, ConnectionResetError)  # A read will not see it again.
                return not must_wait(error)
            return not unsent

        self.server.late |= not self.server.wait_until(written, self.server.timeout)

    def receive(self) -> None:
        is_udp = self.socket.type == socket.SOCK_DGRAM
        try:
            data = self.socket.recv(1 << 20).decode("latin-1")
        except OSError as error:
            if must_wait(error):
                return
            self.end = "refused" if is_udp else "truncated" if "EOF" in str(error) else "reset"
        else:
            self.received.append(data)
            self.history += data
            if not data and not is_udp:
                self.end = "reset" if self.was_reset else "fin"
        self.heard = time.time()

    def wait_for_end(self) -> None:
        self.server.wait_until(lambda: self.end != "open", self.server.timeout)

    def reply(self) -> Found:
        return Found(["".join(self.received)])

    def explain(self, expectation: str, found: Found) -> str:
        return f"expected {expectation}; found {found!r:.1000} in {self.reply()[0]!r:.1000} ({self.end})"


def must_wait(error: Exception) -> bool:
    return type(error).__name__ in ("BlockingIOError", "SSLWantReadError", "SSLWantWriteError")


class Found(list[str]):
    """Pieces of a reply. Each method looks into every piece; what is not there leaves no piece."""

    def are(self, *expected: str) -> bool:
        return self == list(expected)

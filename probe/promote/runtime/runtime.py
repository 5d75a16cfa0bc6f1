from __future__ import annotations

import base64
import contextlib
import email.utils
import json
import os
import re
import select
import shutil
import signal
import socket
import ssl
import struct
import subprocess
import tempfile
import time
import urllib.parse
import zlib
from collections.abc import Callable
from datetime import datetime
from pathlib import Path

# THE TEST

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

    def use_port(self, port: str) -> None:
        self.values["PORT"] = self.environment["PORT"] = port

    def use_address(self, address: str) -> None:
        """Where the server runs already, unless there is a command to start one."""
        if not os.environ.get("SERVER_COMMAND"):
            self.path = os.environ.get("SERVER_ADDRESS", address)
            host, _, self.values["PORT"] = self.path.rpartition(":")
            self.host = host.strip("[]")

    def need_secret(self, name: str, fallback: str) -> None:
        self.values[name] = os.fsencode(os.environ.get(name, "")).decode("latin-1") or fallback
        assert self.values[name], f"set the environment variable {name}"
        self.set_variable(name, self.values[name])

    def text_in_file(self, file: str, pattern: str) -> str:
        content = Path(file).read_text("latin-1") if os.path.exists(file) else ""
        return "".join(Found([content]).extract(pattern)[:1])

    def to_base64(self, text: str) -> str:
        return base64.b64encode(text.encode("latin-1")).decode()

    def code_for_url(self, name: str) -> None:
        self.values[name + ":url"] = urllib.parse.quote(self.values[name], safe="", encoding="latin-1")

    def code_for_json(self, name: str) -> None:
        self.values[name + ":json"] = json.dumps(self.values[name], ensure_ascii=False)[1:-1]

    def beside_test(self, path: str) -> str:
        return str(Path(__file__).parent / os.fsdecode(path.encode("latin-1")))

    def set_variable(self, name: str, value: str) -> None:
        self.environment[name] = os.fsdecode(value.encode("latin-1"))

    def write_file(self, name: str, content: str) -> None:
        path = Path(self.scratch, os.fsdecode(name.encode("latin-1")))
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode("latin-1"))
        for each in Path(self.scratch).rglob("*"):
            each.chmod(0o755 if each.is_dir() else 0o644)
            os.utime(each, (1577836800, 1577836800))

    def stop_with(self, command: str) -> None:
        self.stop_command = os.fsdecode(command.encode("latin-1"))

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

    def wait_for_socket(self) -> None:
        row = f" 00010000 .* {re.escape(self.path)}\n"
        self.wait_for_start(lambda: re.search(row, Path("/proc/net/unix").read_text("latin-1")))

    def wait_for_output(self, pattern: str) -> None:
        self.wait_for_start(lambda: re.search(pattern, self.log.read_text("latin-1"), re.ASCII))

    def connect_tcp(self) -> Connection:
        family, *_, address = socket.getaddrinfo(self.host, self.values["PORT"])[0]
        link = socket.socket(family)
        link.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        return Connection(self, link, address)

    def connect_udp(self) -> Connection:
        family, *_, address = socket.getaddrinfo(self.host, self.values["PORT"])[0]
        return Connection(self, socket.socket(family, socket.SOCK_DGRAM), address)

    def connect_unix(self) -> Connection:
        return Connection(self, socket.socket(socket.AF_UNIX), self.path)

    def connect_stdio(self) -> Connection:
        return Connection(self, Pipes(self.process), None)  # type: ignore[arg-type]

    def concat(self, *texts: str) -> str:
        return "".join(texts)

    def repeat(self, text: str, times: int) -> str:
        return text * times

    def fill(self, text: str) -> str:
        return re.sub(r"\$\{([\w:]+)\}", lambda name: self.values.get(name[1], name[0]), text)

    def save(self, name: str, found: Found) -> None:
        assert found, f"the reply has nothing to save as {name}"
        self.values[name] = found[0]

    def authority(self) -> str:
        return (f"[{self.host}]:" if ":" in self.host else f"{self.host}:") + self.values["PORT"]

    def decimal_length(self, extra: int, separator: str, content: str) -> str:
        return str(len(content) + extra) + separator + content

    def coded_length(self, spelling: str, extra: int, separator: str, content: str) -> str:
        size = len(content) + extra
        if spelling == "hex":
            return f"{size:x}{separator}{content}"
        if spelling == "varint":
            shifts = range(0, max(size.bit_length(), 1), 7)
            code = bytes(size >> shift & 127 | (128 if size >> shift > 127 else 0) for shift in shifts)
        elif spelling == "websocket":
            first, width = (size, 0) if size < 126 else (126, 2) if size < 65536 else (127, 8)
            code = bytes([128 | first]) + size.to_bytes(8, "big")[8 - width :]
        else:
            code = size.to_bytes(int(spelling[1:3]) // 8, "little" if spelling.endswith("le") else "big")
        return code.decode("latin-1") + separator + content

    def keep_cookies(self, headers: Found, request_path: str) -> None:
        for header in headers:
            name, _, value = header.partition(";")[0].partition("=")
            attributes = Found([header.partition(";")[2]]).parts(";")
            paths = [path for path in attributes.named("path") if path.startswith("/")]
            key = (name.strip(), paths[-1] if paths else request_path.rpartition("/")[0] or "/")
            life = attributes.named("max-age") or attributes.named("expires").seconds_after(self.began)
            self.jar[key] = value.strip()
            if life.between(-1e18, 0):
                del self.jar[key]

    def cookie_header(self, request_path: str) -> str:
        keys = [key for key in self.jar if (request_path + "/").startswith(key[1].rstrip("/") + "/")]
        pairs = [f"{key[0]}={self.jar[key]}" for key in sorted(keys, key=lambda key: -len(key[1]))]
        return f"Cookie: {'; '.join(pairs)}\r\n" if pairs else ""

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

    def wait_for_time(self, seconds: float) -> None:
        self.wait_until(lambda: False, seconds)

    def wait_for_silence(self) -> None:
        self.late |= not self.wait_until(lambda: not self.poll(self.idle), self.timeout)

    def wait_for_exit(self) -> None:
        self.wait_until(lambda: self.state() != ["running"], self.timeout)

    def pace(self) -> Found:
        return Found(["timed out" if self.late else "in time"])


class Pipes:
    """The standard input and output of a process, in the guise of a socket."""

    type = None

    def __init__(self, process: subprocess.Popen[bytes] | None) -> None:
        assert process and process.stdin and process.stdout
        self.input, self.output = process.stdin, process.stdout
        os.set_blocking(self.input.fileno(), False)
        self.fileno = self.output.fileno
        self.recv = lambda size: os.read(self.output.fileno(), size)
        self.send = lambda data: os.write(self.input.fileno(), data)
        self.shutdown = lambda _: self.input.close()

    def close(self) -> None:
        self.input.close()
        self.output.close()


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

    def start_tls(self, name: str, alpn: str, certificate: str, key: str, verify: bool) -> None:
        context = ssl.create_default_context()
        context.options &= ~ssl.Options(getattr(ssl, "OP_IGNORE_UNEXPECTED_EOF", 0))
        if self.server.process or not verify:  # A server that the test starts may be self-signed.
            context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
        if alpn:
            context.set_alpn_protocols(re.findall("[^,]+", alpn))
        if certificate:
            context.load_cert_chain(certificate, key)
        self.socket.settimeout(self.server.timeout)
        name = name or self.server.host
        self.socket = context.wrap_socket(self.socket, server_hostname=name, suppress_ragged_eofs=False)
        self.socket.setblocking(False)

    def send(self, *texts: str) -> None:
        self.server.begin_step()
        self.write("".join(texts))

    def send_cut(self, data: str, pause: float, *cuts: int) -> None:
        """With no cuts, each byte goes alone. The pause lets the server read one piece at a time."""
        self.server.begin_step()
        starts = [0, *(cuts or range(1, len(data)))]
        for start, end in zip(starts, [*starts[1:], len(data)], strict=True):
            self.server.wait_for_time(pause if start else 0)
            self.write(data[start:end])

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

    def half_close(self) -> None:
        with contextlib.suppress(OSError, AttributeError):
            self.socket.unwrap()  # type: ignore[attr-defined]
        with contextlib.suppress(OSError):
            if isinstance(self.socket, socket.socket):
                socket.socket.shutdown(self.socket, socket.SHUT_WR)  # TLS must go on reading.
            else:
                self.socket.shutdown(socket.SHUT_WR)

    def hang_up(self) -> None:
        with contextlib.suppress(OSError, AttributeError):
            self.socket.unwrap()  # type: ignore[attr-defined]
        self.socket.close()
        self.end = "closed"

    def abort(self) -> None:
        with contextlib.suppress(OSError, AttributeError):
            self.socket.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        self.socket.close()
        self.end = "closed"

    def stop_reading(self) -> None:
        self.paused = True

    def resume_reading(self) -> None:
        self.paused = False

    def output_of(self, command: str, folder: str) -> str:
        """The command reads all that this connection has received."""
        values = self.server.values
        return subprocess.check_output(
            [b"sh", b"-c", command.encode("latin-1")],
            input=self.history.encode("latin-1"),
            cwd=folder,
            env=self.server.environment | {name: values[name] for name in values if "\0" not in values[name]},
        ).decode("latin-1")

    def wait_for(self, count: int, find: Callable[[], Found]) -> None:
        """Gives up quietly, and leaves it to the assertion to say what is wrong."""
        server = self.server
        server.late |= not server.wait_until(
            lambda: len(find()) >= count or self.end != "open", server.timeout
        )

    def wait_for_end(self) -> None:
        self.server.wait_until(lambda: self.end != "open", self.server.timeout)

    def reply(self) -> Found:
        return Found(["".join(self.received)])

    def datagrams(self) -> Found:
        return Found(self.received)

    def ending(self) -> Found:
        return Found([self.end])

    def delay(self) -> Found:
        """The seconds from the start of the step to the last thing that the server did in it."""
        return Found([f"{self.heard - self.server.began:.3f}"] if self.heard > self.server.began else [])

    def explain(self, expectation: str, found: Found) -> str:
        return f"expected {expectation}; found {found!r:.1000} in {self.reply()[0]!r:.1000} ({self.end})"


def must_wait(error: Exception) -> bool:
    return type(error).__name__ in ("BlockingIOError", "SSLWantReadError", "SSLWantWriteError")


class Found(list[str]):
    """Pieces of a reply. Each method looks into every piece; what is not there leaves no piece."""

    def are(self, *expected: str) -> bool:
        return self == list(expected)

    def between(self, least: float, most: float) -> bool:
        return self.all_match(r"^-?\d+(\.\d+)?([eE][-+]?\d+)?\Z") and all(
            least <= float(x) <= most for x in self
        )

    def fixed_or_after(self, date: str, moment: float, least: float, most: float) -> bool:
        """For a date of which nobody knows whether it moves with the calendar."""
        return self.are(date) or self.seconds_after(moment).between(least, most)

    def all_match(self, pattern: str) -> bool:
        return bool(self) and self.having(pattern) == self

    def none_match(self, pattern: str) -> bool:
        return bool(self) and not self.having(pattern)

    def among(self, others: Found) -> bool:
        return bool(self) and all(text and any(text in other for other in others) for text in self)

    def flat_map(self, look: Callable[[str], list[str]]) -> Found:
        return Found(piece for text in self for piece in look(text))

    def cut(self, size_of_first: Callable[[str], int]) -> Found:
        """The whole messages at the start of each piece."""
        messages = Found()
        for text in self:
            while text and 0 < (size := size_of_first(text)) <= len(text):
                messages.append(text[:size])
                text = text[size:]
        return messages

    def plus(self, more: Found) -> Found:
        return Found([*self, *more])

    def nth(self, index: int) -> Found:
        return Found(self[index : index + 1 or None])

    def counted(self) -> Found:
        return Found([str(len(self))])

    def distinct(self) -> Found:
        return Found(sorted(set(self)))

    def merged(self) -> Found:
        return Found([" ".join(self)])

    def sizes(self) -> Found:
        return Found(str(len(text)) for text in self)

    def having(self, pattern: str) -> Found:
        return Found(text for text in self if re.search(pattern, text, re.ASCII))

    def extract(self, pattern: str) -> Found:
        """Each match, or its first group."""
        regex = re.compile(pattern, re.ASCII)
        return self.flat_map(
            lambda text: [found[min(regex.groups, 1)] or "" for found in regex.finditer(text)]
        )

    def masked(self, name: str, values: dict[str, str]) -> Found:
        """With ${NAME} in place of a value that is particular to this run."""
        return Found(text.replace(values[name], "${" + name + "}") for text in self)

    def lines(self) -> Found:
        return self.cut(lambda text: text.find("\n") + 1)

    def parts(self, separators: str) -> Found:
        pieces = self.flat_map(lambda text: re.findall(f"[^{re.escape(separators)}]+", text))
        return Found(piece.strip(" \t\r\n") for piece in pieces if piece.strip(" \t\r\n"))

    def named(self, name: str) -> Found:
        """The value of each `name: value`, `name=value` or bare `name`, in either case."""
        return self.extract(rf"(?is)^{re.escape(name)}[ \t]*(?:[:=][ \t]*(.*))?\Z")

    def bytes_at(self, offset: int, size: int) -> Found:
        """A negative offset counts from the end."""
        return Found(text[offset:][:size] for text in self if -len(text) <= offset <= len(text) - size)

    def bits(self, mask: str) -> Found:
        return Found("".join(chr(ord(a) & ord(b)) for a, b in zip(text, mask, strict=False)) for text in self)

    def records(self, offset: int, spelling: str, extra: int) -> Found:
        """Messages with a length at `offset`, which with `extra` counts the bytes after it."""

        def size_of_first(text: str) -> int:
            data = text[offset : offset + 8].encode("latin-1")
            if spelling == "varint":
                width = next((at + 1 for at, byte in enumerate(data) if byte < 128), len(text))
                size = sum((byte & 127) << 7 * at for at, byte in enumerate(data[:width]))
            else:
                width = int(spelling[1:3]) // 8
                size = int.from_bytes(data[:width], "little" if spelling.endswith("le") else "big")
            return offset + width + size + extra

        return self.cut(size_of_first)

    def seconds_after(self, moment: float) -> Found:
        """Reads ISO 8601, an HTTP date, or seconds (or thousandths of them, and so on) since 1970."""

        def distance(text: str) -> list[str]:
            if number := re.fullmatch(r"(\d{10})(?:\d{3})*(?:\.\d+)?", text):
                return [str(int(number[1]) - moment)]
            if iso := re.fullmatch(
                r"(\d{4}-\d\d-\d\d)(?:[T ]([\d:]{8})[.,\d]*)?Z?(?:([-+]\d\d):?(\d\d))?", text
            ):
                when = datetime.fromisoformat(
                    f"{iso[1]}T{iso[2] or '00:00'}{iso[3] or '+00'}:{iso[4] or '00'}"
                )
                return [str(when.timestamp() - moment)]
            fields = email.utils.parsedate_tz(text)
            return [str(email.utils.mktime_tz(fields) - moment)] if fields else []

        return self.flat_map(distance)

    def http_responses(self) -> Found:
        return self.cut(lambda text: read_http(text)[0])

    def http_status(self) -> Found:
        return self.extract(r"^HTTP/\S+ +(\d{3})")

    def http_reason(self) -> Found:
        return self.extract(r"^HTTP/\S+ +\d{3} *([^\r\n]*)")

    def http_head(self) -> Found:
        return self.extract(r"^([\s\S]*?\n)\r?\n")

    def http_header(self, name: str) -> Found:
        return self.http_head().parts("\n").named(name)

    def http_body(self) -> Found:
        """With its chunks joined, but still compressed."""
        return Found(content for size, content in map(read_http, self) if size)

    def inflated(self) -> Found:
        """Undoes gzip and deflate, and leaves alone what is neither."""

        def inflate(text: str) -> str:
            try:
                return zlib.decompress(text.encode("latin-1"), 47).decode("latin-1")
            except zlib.error:
                return text

        return Found(map(inflate, self))

    def json_values(self) -> Found:
        return self.cut(json_end)

    def json_key(self, name: str) -> Found:
        """Values stay as they were written, so that no number is rounded."""

        def values(text: str) -> list[str]:
            items = json_children(text, "{")
            return [
                items[at] for at in range(1, len(items), 2) if Found([items[at - 1]]).json_text() == [name]
            ]

        return self.flat_map(values)

    def json_keys(self) -> Found:
        return self.flat_map(lambda text: json_children(text, "{")[::2]).json_text()

    def json_items(self) -> Found:
        return self.flat_map(lambda text: json_children(text, "["))

    def json_text(self) -> Found:
        """The content of each string, in UTF-8."""
        strings = (text.encode("latin-1").decode(errors="replace") for text in self if text.startswith('"'))
        return Found(json.loads(text).encode(errors="replace").decode("latin-1") for text in strings)

    def resp_values(self) -> Found:
        return self.cut(lambda text: resp_end(text, 0))

    def resp_items(self) -> Found:
        return self.extract(r"^[*~>%|]\d+\r?\n([\s\S]*)").resp_values()

    def resp_text(self) -> Found:
        return self.extract(r"^(?:[$=!]\d+\r?\n|[-+:,(#])([\s\S]*?)\r?\n\Z")

    def websocket_frames(self) -> Found:
        return self.extract(r"^(?:HTTP/[\s\S]*?\n\r?\n)?([\s\S]+)").cut(lambda text: sum(frame_sizes(text)))

    def websocket_data(self) -> Found:
        return Found(text[frame_sizes(text)[0] :] for text in self)


def read_http(text: str) -> tuple[int, str]:
    """The size and the content of the first response; 0 until it is whole."""
    head = re.match(r"(?:HTTP/|Content-)[\s\S]*?\n\r?\n", text)
    if not head:
        return 0, ""
    at, content = head.end(), ""
    if re.match(r"HTTP/\S+ +(1|204|304)", text) or text.startswith("HTTP/1.", at):
        return at, ""
    if re.search(r"(?i)\ntransfer-encoding:.*chunked", head[0]):
        while line := re.compile(r"\s*([0-9a-fA-F]+).*\n").match(text, at):
            at = line.end() + int(line[1], 16)
            content += text[line.end() : at]
            if at == line.end():
                trailers = re.compile(r"(?:[^\r\n].*\n)*\r?\n").match(text, at)
                return trailers.end() if trailers else 0, content
        return 0, ""
    length = re.search(r"(?i)(?:^|\n)content-length:[ \t]*(\d+)", head[0])
    end = at + int(length[1]) if length else len(text)
    return end if end <= len(text) else 0, text[at:end]


def json_end(text: str, start: int = 0) -> int:
    """Where the first value ends; 0 if there is none."""
    while text[start : start + 1].isspace():
        start += 1
    try:
        return json.JSONDecoder().raw_decode(text, start)[1]
    except ValueError:
        return 0


def json_children(text: str, bracket: str) -> list[str]:
    """The items of an array, or the keys and values of an object in turn."""
    text, children, at = text.lstrip(), [], 0
    while text.startswith(bracket) and text[at : at + 1] not in "]}" and (end := json_end(text, at + 1)):
        children.append(text[at + 1 : end].lstrip())
        at = end
        while text[at : at + 1].isspace():
            at += 1
    return children


def resp_end(text: str, at: int) -> int:
    """Where the value at `at` ends; 0 until it is whole."""
    line = re.compile(r"([-+:,(#_$=!*~>%|])(\d*).*\n").match(text, at)
    if not line:
        return 0
    at, count = line.end(), int(line[2] or 0)
    if line[1] in "$=!" and line[2]:
        return text.find("\n", at + count) + 1
    for _ in range({"*": count, "~": count, ">": count, "%": 2 * count, "|": 2 * count + 1}.get(line[1], 0)):
        if not (at := resp_end(text, at)):
            break
    return at


def frame_sizes(text: str) -> tuple[int, int]:
    """Of a WebSocket frame's header, and of its data."""
    data = text[:10].encode("latin-1").ljust(2, b"\0")
    width = {126: 2, 127: 8}.get(data[1] & 127, 0)
    return 2 + width, int.from_bytes(data[2 : 2 + width], "big") if width else data[1] & 127

"""A 64 MB reply that differs in one byte or everywhere. Each row is the worst of bytes, lines and JSON."""

import random
import shlex
import shutil
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

from harness import HERE, Bench, Row, execute, peak_megabytes, received, require, under, within

LINES_ON_A_SCREEN = 60


def without_digits(data: bytes) -> bytes:
    """So that no reply holds the port's number, which captures replace by its name."""
    return data.translate(bytes.maketrans(b"0123456789", b"ghijklmnop"))


def random_bytes(size: int, seed: int) -> bytes:
    return without_digits(random.Random(seed).randbytes(size))


def lines(size: int, seed: int) -> bytes:
    return without_digits(random_bytes(size // 2, seed).hex("\n", 30).encode()[:size])


def json_array(size: int, seed: int) -> bytes:
    strings = lines(size * 61 // 63, seed).replace(b"\n", b'","')
    return b'["' + strings.rstrip(b'",') + b'"]\r\n'


def pair_of(make: Callable[[int, int], bytes], size: int, everywhere: bool) -> list[bytes]:
    first = make(size, 1)
    middle = first.index(b"a", size // 2)
    return [first, make(size, 2) if everywhere else first[:middle] + b"b" + first[middle + 1 :]]


def script_for(bench: Bench, replies: list[bytes]) -> Path:
    servers = {}
    for name, reply in zip(["one", "two"], replies, strict=True):
        (bench.folder / name).write_bytes(reply)
        server = shlex.join([sys.executable, str(HERE / "servers" / "send_file.py")])
        servers[name] = f"{server} $PORT {shlex.quote(str(bench.folder / name))}"
    return bench.script(servers=servers, probes=[{"name": "large", "steps": [{"line": "get"}]}])


def measure(bench: Bench) -> Iterator[Row]:
    size = bench.size(64_000_000, 500_000)
    for everywhere in (False, True):
        times, peaks, heights = [], [], []
        for make in (random_bytes, lines, json_array):
            tenth = bench.run_seconds(
                script_for(bench, pair_of(make, size // 10, everywhere)), "--no-confirm"
            )
            replies = pair_of(make, size, everywhere)
            script = script_for(bench, replies)
            times.append((bench.run_seconds(script, "--no-confirm"), tenth))
            peaks.append(peak_megabytes([bench.wireprobe, "run", script]))
            heights.append(
                execute([bench.wireprobe, "diff", "--script", script], statuses=[1]).stdout.count("\n")
            )
            captured = [received(entries) for entries in bench.captured(script).values()]
            require(captured == replies, "a large reply was not captured whole")
            shutil.rmtree(script.parent)
        whole, tenth = max(times, key=lambda pair: pair[0] / pair[1])
        work = f"a {size / 1e6:g} MB reply that differs {'everywhere' if everywhere else 'in one byte'}"
        yield within(work, whole, "a tenth of the size", tenth, 13)
        yield within("the same, peak memory with confirmation", max(peaks), "the reply", size / 1e6, 8, "MB")
        yield under("the same, length of the report", max(heights), LINES_ON_A_SCREEN, "lines")

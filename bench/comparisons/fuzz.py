"""Fuzzing, with shrinking and confirming: the example against the baseline, and real servers for a minute."""

import re
import shutil
import time
from collections.abc import Iterator
from pathlib import Path

from harness import (
    Bench,
    Command,
    Row,
    execute,
    peak_megabytes,
    require,
    require_same,
    seconds_of,
    under,
    within,
)
from workloads import queue_line, queue_probes

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"


def measure(bench: Bench) -> Iterator[Row]:
    yield from on_the_example(bench)
    if shutil.which("valkey-server"):
        yield from for_a_minute(bench, "resp", "Redis and Valkey", 5000)
    yield from for_a_minute(bench, "http", "six HTTP servers", 1500)


def for_a_minute(bench: Bench, example: str, servers: str, target: int) -> Iterator[Row]:
    seconds = bench.size(60, 10)
    command: Command = [bench.wireprobe, "fuzz", EXAMPLES / example / "probes.yaml", "-v"]
    execute([*command, "--cases", 1])  # builds the servers
    began = time.monotonic()
    said = " ".join(
        execute([*command, "--time", f"{seconds}s"], (0, 1, 2) if bench.quick else (0, 1)).stdout.split()
    )
    took = time.monotonic() - began
    counted = re.search(r"Searching took (\d+)% of the time\. Ran (\d+) case", said)
    require(counted is not None or bench.quick, "fuzz did not say how many cases it ran")
    share, cases = map(int, counted.groups()) if counted else (0, 0)
    yield Row(
        f"`fuzz --time {seconds}s` on {servers}",
        f"{cases:,} cases",
        "",
        f"{share}% of the time searching",
        f"at least {target:,} cases",
        cases >= target,
    )
    yield under("the same, time taken", took, seconds * 1.15, "s")


def on_the_example(bench: Bench) -> Iterator[Row]:
    [probe] = queue_probes(1)
    probe["steps"].append({"line": queue_line("unsubscribe", "t0")})
    script = bench.script(servers=bench.queues, probes=[probe])
    seconds_a_case, expected = bench.baseline(bench.queues, [probe])
    bench.run_seconds(script, "--reuse", "--no-confirm")
    require_same(bench.captured(script), expected)

    def fuzz(cases: int) -> Command:
        found = script.parent / "found.yaml"
        return [bench.wireprobe, "fuzz", script, "--seed", 1, "--cases", cases, "-o", found, "--force"]

    cases = bench.size(15_000, 100)
    pace = cases / seconds_of(fuzz(cases))
    ratio = pace * seconds_a_case
    yield Row(
        f"`fuzz`, {cases:,} cases on five servers",
        f"{pace:.0f} cases/s",
        f"baseline (on the three-step seed probe): {1 / seconds_a_case:.2f} cases/s",
        f"{ratio:.0f}× as fast",
        "at least 500×",
        ratio >= 500,
    )
    many, few = peak_megabytes(fuzz(cases)), peak_megabytes(fuzz(cases // 10))
    yield within("the same, peak memory", many, "a tenth of the cases", few, 1.5, "MB")

"""Accepting ten times the findings, and comparing ten times the steps with one finding accepted."""

from collections.abc import Iterator
from pathlib import Path

from harness import Bench, Probe, Row, execute, seconds_of, within


def captured(bench: Bench, probes: list[Probe]) -> Path:
    script = bench.script(servers={"echo": bench.echo, "other": bench.echo + " Z"}, probes=probes)
    execute([bench.wireprobe, "run", script, "--reuse"], statuses=[1])
    return script


def accept_all(bench: Bench, script: Path) -> float:
    (script.parent / "accepted.yaml").unlink(missing_ok=True)
    return seconds_of(
        [bench.wireprobe, "accept", "--all", "--why", "known", "--script", script], statuses=[0]
    )


def accept_seconds(bench: Bench, findings: int) -> float:
    script = captured(
        bench, [{"name": f"p{n}", "steps": [{"line": f'{{"key{n}":"A"}}'}]} for n in range(findings)]
    )
    return min(accept_all(bench, script) for _ in range(3))


def diff_seconds(bench: Bench, steps: int) -> float:
    script = captured(
        bench, [{"name": "long", "steps": [{"line": f'{{"n":{n},"key":"A"}}'} for n in range(steps)]}]
    )
    accept_all(bench, script)
    return min(seconds_of([bench.wireprobe, "diff", "--script", script], statuses=[0]) for _ in range(3))


def measure(bench: Bench) -> Iterator[Row]:
    count = bench.size(200, 2)
    few, many = accept_seconds(bench, count), accept_seconds(bench, 10 * count)
    yield within(f"`accept` of {10 * count:,} findings", many, f"{count:,} findings", few, 13)
    count = bench.size(1000, 2)
    few, many = diff_seconds(bench, count), diff_seconds(bench, 10 * count)
    yield within(
        f"`diff` of {10 * count:,} steps with one finding accepted", many, f"{count:,} steps", few, 13
    )

"""Ten times the probes, steps, servers, connections or findings, on echo servers."""

import json
from collections.abc import Iterator

from harness import Bench, Probe, Row, Servers, require, within
from workloads import echo_probes, require_echoed

SMALLER_SIZES = {"probes": 1000, "steps": 1000, "servers": 5, "connections": 80, "findings": 500}


def workload(bench: Bench, what: str, count: int) -> tuple[Servers, list[Probe]]:
    servers = {"echo": bench.echo, "other": bench.echo}
    if what == "probes":
        return servers, echo_probes(count)
    if what == "servers":
        return {"echo": bench.echo} | {f"echo-{n}": bench.echo for n in range(1, count)}, echo_probes(200)
    if what == "findings":
        probes = [{"name": f"probe-{n}", "steps": [{"line": f'{{"key{n}":"A"}}'}]} for n in range(count)]
        return servers | {"other": bench.echo + " Z"}, probes
    steps = [
        {"conn": f"c{n}" if what == "connections" else "main", "line": f"hello {n}"} for n in range(count)
    ]
    return servers, [{"name": "long", "steps": steps}]


def seconds_for(bench: Bench, what: str, count: int) -> float:
    servers, probes = workload(bench, what, count)
    script = bench.script(servers=servers, probes=probes)
    seconds = bench.run_seconds(script, "--reuse", "--no-confirm", tries=bench.size(3, 1))
    require_echoed(bench.captured(script), probes, "echo")
    findings = len(json.loads(bench.report(script).read_text())["findings"])
    require(findings == (count if what == "findings" else 0), f"{count} {what} gave {findings} findings")
    return seconds


def measure(bench: Bench) -> Iterator[Row]:
    for what, full in SMALLER_SIZES.items():
        count = bench.size(full, max(full // 50, 1))
        few, many = seconds_for(bench, what, count), seconds_for(bench, what, 10 * count)
        yield within(f"{10 * count:,} {what}", many, f"{count:,} {what}", few, 13)

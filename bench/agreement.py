#!/usr/bin/env python3
"""Checks that ending a step early misses nothing, with every core kept busy.

The baseline and `wireprobe run --patient` replay the example once. Then plain `wireprobe run` replays it
until enough steps have ended without a wait. All must give the same transcripts.
"""

import argparse
import contextlib
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from fnmatch import fnmatch
from pathlib import Path

import baseline
from harness import (
    ROOT,
    Bench,
    Probe,
    Transcripts,
    baseline_command,
    execute,
    require,
    require_same,
    transcripts_in,
)

SCRIPT = ROOT / "probes.yaml"
BASELINES_AT_ONCE = 6
SPIN_WHILE_PARENT_LIVES = "import os, sys\nwhile os.getppid() == int(sys.argv[1]): pass"


@contextlib.contextmanager
def busy_cores() -> Iterator[None]:
    command = [sys.executable, "-c", SPIN_WHILE_PARENT_LIVES, str(os.getpid())]
    spinners = [subprocess.Popen(command) for _ in os.sched_getaffinity(0)]
    try:
        yield
    finally:
        for spinner in spinners:
            spinner.kill()
            spinner.wait()


def uncompared_steps(probes: list[Probe]) -> set[tuple[str, int]]:
    return {
        (probe["name"], number)
        for probe in probes
        for number, step in enumerate(probe["steps"], 1)
        if step.get("compare") == "false"
    }


def compared(transcripts: Transcripts, probes: list[Probe]) -> Transcripts:
    left_out = uncompared_steps(probes)
    return {
        (probe, server): [entry for entry in entries if (probe, entry["step"]) not in left_out]
        for (probe, server), entries in transcripts.items()
    }


def from_baseline(bench: Bench, probes: list[Probe]) -> Transcripts:
    def replay(name: str) -> Transcripts:
        report = bench.folder / f"baseline-{name}.json"
        execute(baseline_command(SCRIPT, report, "--only", name, "--bind-sleep", "3"), statuses=[0])
        return transcripts_in(report)

    with ThreadPoolExecutor(BASELINES_AT_ONCE) as pool:
        parts = list(pool.map(replay, [probe["name"] for probe in probes]))
    return compared({key: entries for part in parts for key, entries in part.items()}, probes)


def from_wireprobe(bench: Bench, probes: list[Probe], *options: str) -> tuple[Transcripts, int]:
    """The transcripts, and at least how many of their steps ended without a wait."""
    report = bench.folder / "report.json"
    selection = [f"--only={probe['name']}" for probe in probes]
    files = [f"--captures={bench.folder / 'captures'}", f"--json={report}"]
    log = execute([bench.wireprobe, "run", SCRIPT, "-v", "--no-confirm", *selection, *files, *options]).stderr
    counts = re.findall(r"waited for in (\d+) of (\d+) step", log)
    fast = sum(int(steps) - int(waits) - len(uncompared_steps(probes)) for waits, steps in counts)
    return compared(transcripts_in(report), probes), fast


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--steps", type=int, default=50_000, help="how many steps must end without a wait")
    parser.add_argument("--only", default="*", metavar="GLOB", help="the probes to use")
    parser.add_argument("--wireprobe", type=Path, default=ROOT / "build" / "wireprobe", metavar="PATH")
    arguments = parser.parse_args()
    probes = [probe for probe in baseline.load(SCRIPT)["probes"] if fnmatch(probe["name"], arguments.only)]
    beyond = [probe for probe in probes if any(step.keys() & {"save", "then"} for step in probe["steps"])]
    require(len(probes) > len(beyond), "--only selects no probe that the baseline can replay")

    with tempfile.TemporaryDirectory(prefix="wireprobe-agreement-") as folder:
        bench = Bench(arguments.wireprobe.resolve(), Path(folder))
        servers = len(bench.queues)  # builds them while the cores are free
        with busy_cores():
            patient, _ = from_wireprobe(bench, probes, "--patient")
            require_same(patient, from_baseline(bench, [probe for probe in probes if probe not in beyond]))
            runs = steps = 0
            while steps < arguments.steps:
                transcripts, fast = from_wireprobe(bench, probes)
                require_same(transcripts, patient)
                require(fast > 0, "no step ended without a wait")
                runs, steps = runs + 1, steps + fast
                print(f"{steps:,} steps agree", file=sys.stderr)
    print(f"{len(probes)} probes on {servers} servers, with every core busy:")
    print(
        f"--patient agrees with the baseline on the {len(probes) - len(beyond)} that the baseline can replay"
    )
    print(f"the default agrees with --patient in {runs} runs, over {steps:,} steps that ended without a wait")


if __name__ == "__main__":
    main()

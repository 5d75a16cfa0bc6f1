#!/usr/bin/env python3
"""Checks that skipping a server's clock changes nothing, on real servers, with every core kept busy.

`wireprobe run --patient` takes each server once through plain requests and through one of its timers. Then
plain `wireprobe run` repeats that until enough steps have been skipped. All must give the same transcripts.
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
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path

from harness import ROOT, Bench, Transcripts, execute, require, require_same, transcripts_in
from real_servers import DIALECTS, built_server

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


@dataclass
class Trial:
    bench: Bench
    name: str
    script: Path

    def run(self, *options: str) -> tuple[Transcripts, int]:
        """The transcripts, and how many of their steps were skipped."""
        report = self.script.parent / "report.json"
        log = execute(
            [self.bench.wireprobe, "run", self.script, "-v", "--no-confirm", "--json", report, *options]
        )
        waits, steps = re.findall(r"waited for in (\d+) of (\d+) step", log.stderr)[0]
        return DIALECTS[self.name].without_noise(transcripts_in(report)), int(steps) - int(waits)

    def repeat(self, expected: Transcripts, wanted: int) -> tuple[int, int]:
        runs = total = 0
        while total < wanted:
            transcripts, skipped = self.run()
            require_same(transcripts, expected)
            require(skipped > 0, f"no step of {self.name} was skipped")
            runs, total = runs + 1, total + skipped
        print(f"{self.name}: {total:,} skipped steps agree, in {runs} runs", flush=True)
        return runs, total


def make_trial(bench: Bench, name: str, length: int) -> Trial:
    dialect = DIALECTS[name]
    probes = [dialect.plain_probe(length), *([dialect.timed_probe()] if dialect.timed else [])]
    return Trial(bench, name, bench.script(servers={name: built_server(name)}, probes=probes))


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--steps", type=int, default=50_000, help="how many steps must be skipped in all")
    parser.add_argument("--length", type=int, default=150, help="the steps in each server's plain probe")
    parser.add_argument("--only", default="*", metavar="GLOB", help="the servers to use")
    parser.add_argument("--wireprobe", type=Path, default=ROOT / "build" / "wireprobe", metavar="PATH")
    arguments = parser.parse_args()
    names = [name for name in DIALECTS if fnmatch(name, arguments.only)]
    require(bool(names), f"--only selects none of {', '.join(DIALECTS)}")

    with tempfile.TemporaryDirectory(prefix="wireprobe-agreement-") as folder:
        bench = Bench(arguments.wireprobe.resolve(), Path(folder))
        trials = [make_trial(bench, name, arguments.length) for name in names]
        with ThreadPoolExecutor(len(trials)) as pool:
            patient = list(pool.map(lambda trial: trial.run("--patient")[0], trials))
        each = -(-arguments.steps // len(trials))
        with busy_cores(), ThreadPoolExecutor(2 * len(os.sched_getaffinity(0))) as pool:
            counts = list(pool.map(lambda trial, expected: trial.repeat(expected, each), trials, patient))
    runs, steps = map(sum, zip(*counts, strict=True))
    print(
        f"{len(names)} servers, every core busy: {steps:,} skipped steps in {runs} runs agree with --patient"
    )


if __name__ == "__main__":
    main()

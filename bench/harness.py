"""What every comparison needs: scripts, timed runs, transcripts, and a row of the table."""

import contextlib
import itertools
import json
import shlex
import shutil
import subprocess
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import yaml

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent
BASELINE_START_SECONDS = 1.2

Command = Sequence[str | Path | int]
Probe = dict[str, Any]
Servers = dict[str, str]
Transcripts = dict[tuple[str, str], list[dict[str, Any]]]  # by probe and server


@dataclass
class Row:
    work: str
    ours: str
    against: str
    ratio: str
    target: str
    met: bool


def faster(work: str, ours: float, rival: str, theirs: float, target: float) -> Row:
    ratio = theirs / ours
    goal = f"at least {target}×"
    return Row(
        work, f"{ours:.3g} s", f"{rival}: {theirs:.3g} s", f"{ratio:.1f}× as fast", goal, ratio >= target
    )


def within(work: str, ours: float, yardstick: str, theirs: float, target: float, unit: str = "s") -> Row:
    ratio = ours / theirs
    against = f"{yardstick}: {theirs:.3g} {unit}"
    return Row(work, f"{ours:.3g} {unit}", against, f"{ratio:.2f}×", f"at most {target}×", ratio <= target)


def under(work: str, ours: float, limit: float, unit: str) -> Row:
    return Row(work, f"{ours:.3g} {unit}", "", "", f"under {limit} {unit}", ours < limit)


def require(condition: bool, complaint: str) -> None:
    """A figure is worthless unless both sides did the same work."""
    if not condition:
        raise SystemExit(f"bench: {complaint}")


def execute(command: Command, statuses: Sequence[int] = (0, 1)) -> subprocess.CompletedProcess[str]:
    words = [str(word) for word in command]
    done = subprocess.run(words, capture_output=True, text=True, errors="replace", stdin=subprocess.DEVNULL)
    output = (done.stdout + done.stderr)[-2000:]
    require(done.returncode in statuses, f"{shlex.join(words)} ended with {done.returncode}\n{output}")
    return done


def seconds_of(command: Command, statuses: Sequence[int] = (0, 1)) -> float:
    start = time.perf_counter()
    execute(command, statuses)
    return time.perf_counter() - start


def kilobytes(path: str, key: str) -> int:
    with contextlib.suppress(OSError):
        for line in Path(path).read_text().splitlines():
            if line.startswith(key):
                return int(line.split()[1])
    return 0


def own_processes(pid: int, program: Path) -> list[int]:
    """The process and those of its descendants that run the same program: not the servers."""
    try:
        if Path(f"/proc/{pid}/exe").readlink() != program:
            return []
        lists = [path.read_text() for path in Path(f"/proc/{pid}/task").glob("*/children")]
    except OSError:
        return []
    return [pid, *(own for child in " ".join(lists).split() for own in own_processes(int(child), program))]


def peak_megabytes(command: Command) -> float:
    """The main process at its peak, plus its helpers' largest proportional share. It is read every 5 ms."""
    quiet = subprocess.DEVNULL
    process = subprocess.Popen([str(word) for word in command], stdin=quiet, stdout=quiet, stderr=quiet)
    main = helpers = 0
    while process.poll() is None:
        main = max(main, kilobytes(f"/proc/{process.pid}/status", "VmHWM:"))
        others = own_processes(process.pid, Path(str(command[0])))[1:]
        helpers = max(helpers, sum(kilobytes(f"/proc/{pid}/smaps_rollup", "Pss:") for pid in others))
        time.sleep(0.005)
    require(process.returncode in (0, 1) and main > 0, f"no memory figure for {command}")
    return (main + helpers) * 1024 / 1e6


def transcripts_in(report: Path) -> Transcripts:
    compared = ("step", "conn", "hex", "end", "timeout")
    return {
        (probe["name"], server): [{key: entry.get(key) for key in compared} for entry in entries]
        for probe in json.loads(report.read_text())["probes"]
        for server, entries in probe["transcripts"].items()
    }


def received(entries: list[dict[str, Any]]) -> bytes:
    return bytes.fromhex("".join(entry["hex"] for entry in entries))


def require_same(ours: Transcripts, theirs: Transcripts) -> None:
    require(any(received(entries) for entries in theirs.values()), "there are no bytes to compare with")
    for key, entries in theirs.items():
        require(ours.get(key) == entries, f"the transcripts of {key} differ:\n{ours.get(key)}\n{entries}")


def baseline_command(script: Path, report: Path, *options: str) -> Command:
    return [sys.executable, HERE / "baseline.py", "run", script, "--json", report, *options]


@dataclass
class Bench:
    wireprobe: Path
    folder: Path
    quick: bool = False
    numbers: "itertools.count[int]" = field(default_factory=itertools.count)

    def size(self, full: int, quick: int) -> int:
        return quick if self.quick else full

    def script(self, **keys: Any) -> Path:
        """A script in a folder of its own, so that it has its own captures."""
        path = self.folder / str(next(self.numbers)) / "probes.yaml"
        path.parent.mkdir()
        path.write_text(yaml.safe_dump(keys, sort_keys=False, width=1000))
        return path

    def run_seconds(self, script: Path, *options: str, tries: int = 1) -> float:
        """The best time of `wireprobe run`, each try starting with no captures."""
        times = []
        for _ in range(tries):
            shutil.rmtree(script.parent / "captures", ignore_errors=True)
            times.append(seconds_of([self.wireprobe, "run", script, *options]))
        return min(times)

    def report(self, script: Path) -> Path:
        """The JSON report on what the last run of the script stored."""
        path = script.parent / "report.json"
        execute([self.wireprobe, "diff", "--script", script, "--json", path])
        return path

    def captured(self, script: Path) -> Transcripts:
        return transcripts_in(self.report(script))

    def baseline(self, servers: Servers, sample: list[Probe]) -> tuple[float, Transcripts]:
        """The baseline's seconds a probe with --reuse, less starting the servers, and what it captured."""
        script = self.script(servers=servers, probes=sample)
        report = script.parent / "baseline.json"
        total = seconds_of(baseline_command(script, report, "--reuse"), statuses=[0])
        return (total - BASELINE_START_SECONDS * len(servers)) / len(sample), transcripts_in(report)

    def baseline_total(self, servers: Servers, probes: list[Probe]) -> tuple[str, float, Transcripts]:
        """The baseline's label, time and transcripts for probes that are all alike, from a sample."""
        sample = probes[:: len(probes) // self.size(5, 1)]
        each, transcripts = self.baseline(servers, sample)
        label = f"baseline (scaled from {len(sample)} of the probes)"
        return label, BASELINE_START_SECONDS * len(servers) + each * len(probes), transcripts

    @cached_property
    def queues(self) -> Servers:
        """The example's five servers, built already."""
        home = ROOT / "servers"
        servers = yaml.safe_load((home / "servers.yaml").read_text())
        enter = f"cd {shlex.quote(str(home))} && "
        for server in servers.values():
            execute(["sh", "-c", enter + server.get("build", ":")], statuses=[0])
        return {name: f"{enter}exec {server['run']}" for name, server in servers.items()}

    @cached_property
    def echo(self) -> str:
        """The command of the echo server, built already."""
        program = self.folder / "echo"
        execute(["g++", "-std=c++20", "-O2", HERE / "servers" / "echo.cpp", "-o", program], statuses=[0])
        return f"exec {shlex.quote(str(program))} $PORT"

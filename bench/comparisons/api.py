"""The requests of examples/api's pytest suite, replayed, against that suite."""

import json
import shlex
import sys
import time
from collections.abc import Iterator

import yaml
from harness import ROOT, Bench, Command, Row, execute, faster, require, seconds_of
from workloads import listening

HOME = ROOT / "examples" / "api"


def suite_seconds(command: str) -> float:
    start = time.perf_counter()
    with listening(command) as port:
        suite: Command = [
            sys.executable,
            "-m",
            "pytest",
            "-q",
            "-p",
            "no:cacheprovider",
            HOME / "test_shop.py",
        ]
        execute(["env", f"PORT={port}", *suite], statuses=[0])
    return time.perf_counter() - start


def measure(bench: Bench) -> Iterator[Row]:
    """Both sides start the server once."""
    enter = f"cd {shlex.quote(str(HOME))} && "
    for name, server in yaml.safe_load((HOME / "servers.yaml").read_text()).items():
        execute(["sh", "-c", enter + server["build"]], statuses=[0])
        variables = " ".join(f"{key}={value}" for key, value in server.get("env", {}).items())
        command = f"{enter}{variables} exec {server['run']} 2>/dev/null"
        report = bench.folder / f"{name}.json"
        run: Command = [
            "run",
            HOME / "probes.yaml",
            "--server",
            f"{name}={command}",
            "--reuse",
            "--captures",
            bench.folder,
        ]
        ours = min(seconds_of([bench.wireprobe, *run, "--json", report]) for _ in range(bench.size(3, 1)))
        require(json.loads(report.read_text())["status"] == 0, f"the replay on {name} failed")
        theirs = min(suite_seconds(command) for _ in range(bench.size(3, 1)))
        yield faster(f"the recorded API suite on {name}, `--reuse`", ours, "pytest", theirs, 1)

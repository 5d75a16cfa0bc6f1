"""Confirmed runs against release 0.1.0, which took fewer samples. The first use builds that release."""

import shlex
from collections.abc import Iterator
from pathlib import Path

from harness import ROOT, Bench, Command, Row, execute, faster, seconds_of

RELEASE = "6aa0b69"


def built_release() -> Path:
    folder = ROOT / "out" / RELEASE
    if not (folder / "build" / "wireprobe").exists():
        folder.mkdir(parents=True, exist_ok=True)
        unpack = f"git -C {shlex.quote(str(ROOT))} archive {RELEASE} | tar -x -C {shlex.quote(str(folder))}"
        execute(["sh", "-c", unpack], statuses=[0])
        execute(["cmake", "-G", "Ninja", "-S", folder, "-B", folder / "build"], statuses=[0])
        execute(["cmake", "--build", folder / "build", "--target", "wireprobe"], statuses=[0])
    return folder / "build" / "wireprobe"


def measure(bench: Bench) -> Iterator[Row]:
    if bench.quick:
        return
    release = built_release()
    for work, script in [
        ("the example", "probes.yaml"),
        ("Redis against Valkey", "examples/resp/probes.yaml"),
    ]:
        run: Command = ["run", ROOT / script, "--captures", bench.folder / "released"]
        ours, theirs = (
            min(seconds_of([program, *run], statuses=[1]) for _ in range(3))
            for program in (bench.wireprobe, release)
        )
        yield faster(f"{work}, confirmed", ours, "0.1.0", theirs, 1)

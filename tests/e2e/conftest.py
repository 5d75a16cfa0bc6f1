"""Fixtures for tests that drive the real binary: $WIREPROBE, or build/wireprobe."""

import json
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest
import yaml

ROOT = Path(__file__).resolve().parents[2]
SERVERS = Path(__file__).resolve().parent / "servers"
BINARY = Path(os.environ.get("WIREPROBE", ROOT / "build" / "wireprobe")).resolve()
PYTHON = f"{sys.executable} -S"


@dataclass
class Result:
    status: int
    out: str
    err: str
    report: dict | None = None

    @property
    def text(self):
        return self.out + self.err

    @property
    def kinds(self):
        return [finding["kind"] for finding in self.report["findings"]]

    def entries(self, server, probe=0):
        return self.report["probes"][probe]["transcripts"][server]

    def replies(self, server, probe=0):
        return [bytes.fromhex(entry["hex"]) for entry in self.entries(server, probe)]


class Wireprobe:
    """The program, in an empty folder."""

    def __init__(self, folder):
        self.folder = folder

    def __call__(self, *arguments, env=None, prefix=(), timeout=300, **more):
        done = subprocess.run(
            [*prefix, BINARY, *map(str, arguments)],
            env=os.environ | (env or {}),
            capture_output=True,
            timeout=timeout,
            check=False,
            **{"cwd": self.folder} | more,
        )
        result = Result(done.returncode, done.stdout.decode(), done.stderr.decode())
        assert "Sanitizer" not in result.err and "runtime error:" not in result.err, result.err
        return result

    def json(self, *arguments, **more):
        """Runs a command with --json, and puts that report into the result."""
        path = self.folder / "report.json"
        path.unlink(missing_ok=True)
        result = self(*arguments, "--json", path, **more)
        assert path.exists(), result.text
        result.report = json.loads(path.read_text())
        return result

    def write(self, content, name="probes.yaml"):
        """Writes text as it is, and anything else as YAML."""
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content if isinstance(content, str) else yaml.safe_dump(content, sort_keys=False))
        return path


@pytest.fixture
def wireprobe(tmp_path):
    return Wireprobe(tmp_path)

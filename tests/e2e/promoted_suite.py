"""Runs promoted tests as their users would, in each language."""

import json
import os
import re
import shlex
import subprocess
import sys
import time
import xml.etree.ElementTree as ElementTree
from concurrent.futures import ThreadPoolExecutor

from conftest import PYTHON, SERVERS

FILE_NAMES = {"pytest": "test_{}.py", "gtest": "{}_test.cpp", "go": "{}_test.go", "node": "{}.test.js"}
PYTEST = [
    sys.executable,
    "-B",
    "-m",
    "pytest",
    "-q",
    "-p",
    "no:cacheprovider",
    "-p",
    "no:xdist",
    "-W",
    "error",
]


def canned(answers, transport="tcp", *options):
    return (
        f"{PYTHON} {SERVERS / 'canned.py'} {transport} {shlex.quote(json.dumps(answers))} {' '.join(options)}"
    )


def finding_of(report, probe, kind=""):
    return next(
        each["id"] for each in report["findings"] if probe in each["probes"] and each["kind"].startswith(kind)
    )


def in_parallel(jobs):
    with ThreadPoolExecutor(8) as pool:
        return dict(zip(jobs, pool.map(lambda job: job(), jobs.values()), strict=True))


def run_with_server(words, command, env=None, **more):
    env = os.environ | (env or {}) | ({} if command is None else {"SERVER_COMMAND": command})
    return subprocess.run(
        words, env=env, capture_output=True, text=True, errors="replace", timeout=300, check=False, **more
    )


def camel(name):
    return "".join(word.capitalize() for word in name.split("_"))


class Suite:
    """Tests in one language and one folder, by name."""

    def __init__(self, wireprobe, language):
        self.wireprobe, self.language, self.names = wireprobe, language, []
        self.folder = wireprobe.folder / language
        self.folder.mkdir(exist_ok=True)
        self.output = ""

    def path(self, name):
        return self.folder / FILE_NAMES[self.language].format(name)

    def promote(self, name, finding, *options, **more):
        result = self.wireprobe("promote", finding, "-o", self.path(name), *options, **more)
        assert result.status == 0, result.text
        self.names.append(name)
        return result

    def build(self):
        """Also holds the files to their language's checks."""
        if self.language == "go":
            (self.folder / "go.mod").write_text("module promoted\n\ngo 1.19\n")
            assert subprocess.check_output(["gofmt", "-d", "."], cwd=self.folder, text=True) == ""
            subprocess.run(
                "go vet . && go test -vet=off -c -o all .", shell=True, cwd=self.folder, check=True
            )
        if self.language == "gtest":
            # They share one translation unit, since their headers take most of the compiler's time.
            sources = {name: self.path(name).read_text() for name in self.names}
            text = "".join(
                sorted(
                    {line for each in sources.values() for line in re.findall(r"(?m)^#include .*\n", each)}
                )
            )
            text += "".join(f"namespace case_{name} {{\n{source}}}\n" for name, source in sources.items())
            (self.folder / "all.cpp").write_text(text)
            flags = "-std=c++17 -Wall -Wextra -Werror all.cpp -o all -lgtest -lgtest_main -lssl -lcrypto -lz"
            subprocess.run(["c++", *flags.split()], cwd=self.folder, check=True)

    def passing(self, command=None, names=None, env=None):
        """The names of the tests that pass. Without a command, they start their default server."""
        names = names or self.names

        def run(*words):
            done = run_with_server(words, command, env, cwd=self.folder)
            self.output = done.stdout + done.stderr
            print(self.output)
            return done

        if self.language == "pytest":
            report = self.folder / f"{time.monotonic_ns()}.xml"
            run(*PYTEST, f"--junitxml={report}", *map(self.path, names))
            cases = list(ElementTree.parse(report).iter("testcase"))
            assert len(cases) == len(names) and all(case.find("error") is None for case in cases)
            return {
                case.get("classname").rpartition(".")[2].removeprefix("test_")
                for case in cases
                if len(case) == 0
            }
        words = {
            "gtest": lambda name: ["./all", f"--gtest_filter=Promoted{camel(name)}Test.*"],
            "go": lambda name: ["./all", "-test.v", f"-test.run=^Test{camel(name)}$"],
            "node": lambda name: ["node", "--test-reporter=tap", self.path(name)],
        }[self.language]
        results = in_parallel({name: lambda name=name: run(*words(name)) for name in names})
        for done in results.values():
            # One test ran, and did not break for a fault of its own.
            assert re.search(r"1 test from|=== RUN|# tests 1", done.stdout), done.stdout + done.stderr
            assert done.returncode in (0, 1) and not re.search(r"TypeError|ReferenceError", done.stdout), (
                done.stdout
            )
        return {name for name, done in results.items() if done.returncode == 0}

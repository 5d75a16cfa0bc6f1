import os
import subprocess

import pytest
from conftest import BINARY, PYTHON
from puppets import wait_until

# Line 7 is watched by `small`, line 8 by nothing.
SERVER = """\
import os, socket, sys, time
listener = socket.create_server(("127.0.0.1", int(sys.argv[-1])))
while True:  # a comment with 1 == 1 in it
    client, _ = listener.accept()
    for line in client.makefile():
        answer = NOISE
        if line.isspace(): answer += "blank"
        if line.isupper(): answer += "loud"
        client.sendall(answer.encode())
"""
PROBES = [{"name": "small", "steps": [{"line": ""}]}, {"name": "other", "steps": [{"line": "a"}]}]


def project(wireprobe, noise="line", probes=PROBES, **server):
    wireprobe.write(SERVER.replace("NOISE", noise), "src/server.py")
    defaults = {"run": f"{PYTHON} src/server.py $PORT", "sources": ["**/*.py"]}
    wireprobe.write({"servers": {"s": defaults | server}, "probes": probes})


def mutate(wireprobe, *options):
    return wireprobe.json("mutate", "--target", "s", *options)


def results_on(result, line):
    return {mutant["result"] for mutant in result.report["mutants"] if mutant["line"] == line}


def snapshot(folder):
    return {
        path: (path.read_bytes(), path.stat().st_mtime_ns) for path in folder.rglob("*") if path.is_file()
    }


def test_lists_what_no_probe_notices_and_leaves_no_trace(wireprobe, tmp_path_factory):
    project(wireprobe)
    source, scratch = wireprobe.folder / "src" / "server.py", tmp_path_factory.mktemp("scratch")
    source.rename(wireprobe.folder / "src" / "real.txt")
    source.symlink_to(wireprobe.folder / "src" / "real.txt")
    before = snapshot(source.parent)
    result = wireprobe.json("mutate", "--target", "s", env={"TMPDIR": str(scratch)})
    assert result.status == 1
    assert [results_on(result, line) for line in (2, 7, 8, 9)] == [
        {"invalid"},
        {"noticed"},
        {"survived"},
        {"noticed"},
    ]
    assert [mutant["change"] for mutant in result.report["mutants"] if mutant["line"] == 3] == [
        "while «True → False»:"
    ]
    assert "src/server.py:8" in result.out
    assert snapshot(source.parent) == before
    assert os.listdir(scratch) == []


def test_sigkill_leaves_no_copy(wireprobe, tmp_path_factory):
    project(wireprobe, build="sleep 60")
    scratch = tmp_path_factory.mktemp("scratch")
    env = os.environ | {"TMPDIR": str(scratch)}
    with subprocess.Popen([BINARY, "mutate", "--target", "s"], cwd=wireprobe.folder, env=env) as run:
        try:
            wait_until(lambda: any(scratch.rglob("server.py")))
        finally:
            run.kill()
    wait_until(lambda: os.listdir(scratch) == [])


def test_one_more_probe_leaves_no_survivor_in_any_shard(wireprobe):
    project(wireprobe, probes=[*PROBES, {"name": "loud", "steps": [{"line": "A"}]}])
    whole, *shards = (mutate(wireprobe, "--shard", part) for part in ("1/1", "1/2", "2/2"))
    assert [result.status for result in (whole, *shards)] == [0, 0, 0]
    assert [shard.report["mutants"] for shard in shards] == [whole.report["mutants"][k::2] for k in (0, 1)]


def test_noise_neither_counts_nor_hides(wireprobe):
    project(wireprobe, noise='" ".join(map(str, [int(time.time()), os.urandom(8).hex(), __file__, line]))')
    result = mutate(wireprobe)
    assert (results_on(result, 7), results_on(result, 8)) == ({"noticed"}, {"survived"})


def test_a_mutant_that_hangs_does_not_cost_the_scripts_timeout(wireprobe):
    wireprobe.write("import sys\ninput()\nwhile False: pass\nprint(sys.platform)\n", "server.py")
    server = {"run": f"{PYTHON} server.py", "transport": "stdio", "sources": ["server.py"]}
    probes = [{"name": "ask", "steps": [{"line": "a", "until": "linux"}]}]
    wireprobe.write({"servers": {"s": server}, "timeout": "1h", "probes": probes})
    assert results_on(mutate(wireprobe), 3) == {"noticed"}


@pytest.mark.parametrize(
    ("server", "message"),
    [
        ({"run": f"{PYTHON} FOLDER/src/server.py $PORT"}, "does not run the copy"),
        (
            {"run": f"{PYTHON} FOLDER/src/server.py $PORT", "build": f"{PYTHON} -m py_compile src/server.py"},
            "does not run the copy",
        ),
        (
            {"run": f"{PYTHON} OUTSIDE/out.py $PORT", "build": "cp src/server.py OUTSIDE/out.py"},
            "must write inside",
        ),
        ({"build": "touch FOLDER/out"}, "use relative paths"),
        ({"build": "exit 1"}, "does not build in an unmutated copy"),
        ({"run": "exit 1"}, "does not run in an unmutated copy"),
        ({"sources": ["src/*.go"]}, "matches no file"),
        ({"sources": ["../*"]}, "matches no file"),
        ({"sources": ["probes.yaml"]}, "no Python, JavaScript"),
    ],
)
def test_refuses_unless_it_can_prove_that_the_copy_runs(wireprobe, tmp_path_factory, server, message):
    outside = str(tmp_path_factory.mktemp("outside"))

    def fill(value):
        if not isinstance(value, str):
            return value
        return value.replace("FOLDER", str(wireprobe.folder)).replace("OUTSIDE", outside)

    project(wireprobe, **{key: fill(value) for key, value in server.items()})
    result = wireprobe("mutate", "--target", "s")
    assert result.status == 2
    assert message in result.text


@pytest.mark.parametrize(
    ("file", "source", "build", "run"),
    [
        ("a.js", 'console.log("seen");\nif (process.env.UNSET) console.log("unseen");\n', None, "node a.js"),
        (
            "a.cpp",
            '#include <stdio.h>\nint main(int n, char**) { puts("seen");\nif (!n) return *"unseen"; }\n',
            "g++ a.cpp -o out",
            "./out",
        ),
        (
            "a.rs",
            'fn main() { println!("seen");\nif std::env::args().nth(9).is_some() { println!("unseen") } }\n',
            "rustc a.rs -o out",
            "./out",
        ),
        (
            "a.go",
            'package main\nimport "os"\nfunc main() { os.Stdout.WriteString("seen") }\nvar _ = "unseen"\n',
            "go build -o out a.go",
            "./out",
        ),
    ],
    ids=["javascript", "cpp", "rust", "go"],
)
def test_other_languages(wireprobe, file, source, build, run):
    wireprobe.write(source, file)
    server = {"run": run, "transport": "stdio", "sources": [file]} | ({"build": build} if build else {})
    probes = [{"name": "listen", "steps": [{"connect": "main", "until": "seen"}]}]
    wireprobe.write({"servers": {"s": server}, "probes": probes})
    mutants = mutate(wireprobe).report["mutants"]
    assert [mutant["result"] for mutant in mutants if '"Xseen"' in mutant["change"]] == ["noticed"]
    assert [mutant["result"] for mutant in mutants if '"Xunseen"' in mutant["change"]] == ["survived"]

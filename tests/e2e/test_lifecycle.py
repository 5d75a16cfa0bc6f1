"""Starting and stopping servers. Trouble is never agreement, and nothing is left behind."""

import os
import signal
import socket
import subprocess

import pytest
from conftest import BINARY
from puppets import free_port, play, processes_in, puppet, script, wait_until

DAEMON = "os.fork() and os._exit(0); os.setsid(); os.fork() and os._exit(0)"
STUBBORN = "import signal; signal.signal(signal.SIGTERM, signal.SIG_IGN)"


@pytest.mark.parametrize(
    ("server", "causes"),
    [
        ("echo no config >&2; exit 3", ["status 3", "no config", "command: echo no config"]),
        ("no-such-program", ["status 127", "not found"]),
        ("true", ["status 0"]),
        (f"PORT=$PORT2 {puppet()}", ["without", "listening on port"]),
        ("sleep 99", ["without", "listening on port"]),
        ({"run": puppet(), "ready": "^up$"}, ["`ready`"]),
        ({"run": puppet(), "build": "echo syntax error; false"}, ["build failed", "syntax error"]),
        (puppet("listening = 'time.sleep(9999)'"), ["does not accept"]),
        ({"run": "no-such-program", "transport": "stdio"}, ["status 127"]),
        ({"address": f"127.0.0.1:{free_port()}"}, ["does not accept", "refused"]),
    ],
    ids=lambda value: value[0] if isinstance(value, list) else "",
)
def test_a_server_in_trouble_is_named_and_the_others_are_compared(wireprobe, server, causes):
    servers = {"a": puppet("me = b'a'"), "bad": server, "b": puppet("me = b'b'")}
    result = play(wireprobe, "say(me)", servers=servers, startup="3s")
    assert result.status == 2
    [trouble] = result.report["trouble"]
    assert trouble["server"] == "bad"
    assert all(cause in trouble["message"] for cause in causes), trouble
    assert result.report["findings"][0]["groups"] == [["a"], ["b"]]
    assert wireprobe("diff").status == 2


def test_a_server_that_fails_at_its_second_start_takes_no_part(wireprobe):
    servers = {"a": puppet("me = b'a'"), "bad": "mkdir once && " + puppet("me = b'bad'")}
    result = play(wireprobe, "say(me)", servers=servers, probes=2, options=["--jobs", "1"])
    assert (result.status, result.kinds) == (2, [])


def test_a_port_that_somebody_else_holds_is_trouble(wireprobe):
    with socket.create_server(("127.0.0.1", 0), reuse_port=True) as other:
        result = play(wireprobe, "say(b'1')", port=other.getsockname()[1])
    assert result.status == 2
    assert "already in use" in result.report["trouble"][0]["message"]


def test_total_silence_is_trouble(wireprobe):
    result = play(wireprobe, "pass", servers={"a": puppet(), "b": puppet()})
    assert result.status == 2
    assert "single byte" in result.out


@pytest.mark.parametrize("fixed", [False, True])
def test_a_daemon_is_replaced_by_the_next_server_on_the_same_port(wireprobe, fixed):
    servers = {name: puppet(f"me = b'{name}'; {STUBBORN}; {DAEMON}") for name in "abc"}
    line = "open('ports', 'a').write(os.environ['PORT'] + os.environ['DIR'] + ' '); say(me); conn.close()"
    result = play(wireprobe, line, servers=servers, **({"port": free_port()} if fixed else {}))
    assert [result.replies(name) for name in "abc"] == [[b"a"], [b"b"], [b"c"]]
    assert len(set((wireprobe.folder / "ports").read_text().split())) == 1
    assert processes_in(wireprobe.folder) == []


def test_a_server_that_floods_its_own_output_still_answers(wireprobe):
    assert play(wireprobe, "print('x' * 20_000_000); say(b'1')").replies("a") == [b"1"]


def test_reuse_starts_a_server_once_and_again_after_a_crash(wireprobe):
    lines = ["say(b'%d' % len(peers))"] * 2 + ["os.abort()"] + ["say(b'%d' % len(peers))"]
    probes = [{"name": f"p{n}", "steps": [{"line": line}]} for n, line in enumerate(lines)]
    wireprobe.write({"servers": {"a": puppet()}, "probes": probes})
    result = wireprobe.json("run", "--reuse", "--no-confirm")
    assert [result.replies("a", probe) for probe in range(4)] == [[b"1"], [b"2"], [b""], [b"1"]]


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_nothing_outlives_wireprobe_and_earlier_captures_stay(wireprobe, how):
    folder, scratch = wireprobe.folder, wireprobe.folder / "tmp"
    scratch.mkdir()
    servers = {"a": {"run": puppet(f"{STUBBORN}; {DAEMON}"), "stop": "touch stopped"}}
    play(wireprobe, "say(b'1')", servers=servers)
    before = (folder / "captures/a/p0.txt").read_bytes()
    (folder / "stopped").unlink()
    wireprobe.write(script("open('up', 'w'); exec('while True: pass')", servers=servers, timeout="10m"))
    process = subprocess.Popen([BINARY, "run"], cwd=folder, env=os.environ | {"TMPDIR": str(scratch)})
    wait_until((folder / "up").exists)
    process.send_signal(how)
    assert process.wait(60) == -how
    if how == signal.SIGKILL:
        wait_until(lambda: not processes_in(folder))
    assert processes_in(folder) == []
    assert (folder / "stopped").exists()
    assert list(scratch.iterdir()) == []
    assert (folder / "captures/a/p0.txt").read_bytes() == before


def test_a_low_limit_on_descriptors_only_slows_it_down(wireprobe):
    wireprobe.write(script("say(b'1')", {"connect": "other"}, probes=6))
    result = wireprobe.json("run", prefix=["prlimit", "--nofile=48"])
    assert (result.status, result.replies("a", 5)) == (0, [b"1", b""])


def test_two_wireprobes_at_once(wireprobe):
    wireprobe.write(script("say(b'${PORT}')", probes=12, servers={"a": puppet(), "b": puppet()}))
    both = [subprocess.Popen([BINARY, "run"], cwd=wireprobe.folder) for _ in range(2)]
    assert [process.wait(120) for process in both] == [0, 0]
    assert wireprobe("diff").status == 0

"""A step ends early only if nothing more would have come."""

import os
import socket
import subprocess
import sys
import threading
import time

import pytest
from conftest import BINARY, PYTHON, SERVERS
from puppets import play, puppet, script

LATE = SERVERS / "late_server.py"
MODES = subprocess.check_output([sys.executable, LATE, "--list"], text=True).split()
UNPRIVILEGED = ["setpriv", "--bounding-set=-all", "--inh-caps=-all"]


@pytest.mark.parametrize("prefix", [[], UNPRIVILEGED] if os.geteuid() == 0 else [[]], ids=len)
def test_no_late_reply_is_missed(wireprobe, prefix):
    assert len(MODES) == 29
    for mode in MODES:
        stale = [{"connect": "main"}, {"wait": "880ms"}] if mode.startswith("stale") else []
        steps = [*stale, {"line": "go"}]
        servers = {"late": f"{PYTHON} {LATE} {mode} $PORT"}
        wireprobe.write({"servers": servers, "idle": "600ms", "probes": [{"name": mode, "steps": steps}]})
        replies = wireprobe.json("run", "--no-confirm", prefix=prefix).replies("late")
        assert sorted(b"".join(replies).split()) == [b"early", b"late"], mode


def test_an_idle_server_is_not_waited_for(wireprobe):
    result = play(
        wireprobe, "say(b'1')", "pass", {"connect": "other"}, {"close": "main"}, idle="1h", timeout="2h"
    )
    assert "a: waited for in 0 of 4 steps" in result.err


def test_a_timer_due_in_a_later_step_is_not_lost(wireprobe):
    result = play(wireprobe, "threading.Timer(0.9, say, [b'late']).start()", "pass", idle="600ms")
    assert result.replies("a") == [b"", b"late"]


def test_a_late_answer_from_a_backend_is_not_lost(wireprobe):
    def answer():
        with backend.accept()[0] as peer:
            peer.recv(1)
            time.sleep(0.3)
            peer.sendall(b"late")

    with socket.create_server(("127.0.0.1", 0)) as backend:
        threading.Thread(target=answer, daemon=True).start()
        ask = f"db = socket.create_connection({backend.getsockname()}); db.send(b'?'); say(db.recv(4))"
        assert play(wireprobe, ask, idle="2s").replies("a") == [b"late"]


def test_a_timerfd_that_was_once_set_and_reads_as_zero_is_not_trusted(wireprobe):
    """One that is due this very instant reads the same."""
    arm = "libc.timerfd_settime(libc.timerfd_create(1, 0), 0, (ctypes.c_long * 4)(0, 0, 0, 1), None)"
    server = puppet(f"import ctypes; libc = ctypes.CDLL(None); {arm}")
    result = play(wireprobe, "say(b'1')", servers={"a": server})
    assert "timerfd that may be due" in result.err


def test_verbose_says_why_a_server_was_waited_for(wireprobe):
    ticker = "threading.Thread(target=lambda: [time.sleep(0.05) for _ in range(9999)]).start()"
    result = play(wireprobe, "say(b'1')", servers={"a": puppet(ticker)})
    assert "a: waited for in 1 of 1 step\n  1 because" in result.err


def test_a_server_still_computing_is_waited_for_beyond_the_window(wireprobe):
    busy = "end = time.time() + 0.7; exec('while time.time() < end: pass'); say(b'done')"
    assert play(wireprobe, busy, idle="100ms").replies("a") == [b"done"]


def test_a_server_that_always_spins_gets_the_plain_window(wireprobe):
    spinner = puppet("threading.Thread(target=exec, args=['while True: pass']).start()")
    result = play(wireprobe, "say(b'1')", "pass", servers={"a": spinner}, timeout="1h")
    assert (result.status, result.replies("a")) == (0, [b"1", b""])


def test_a_server_that_accepts_long_after_listening_is_not_taken_for_silent(wireprobe):
    result = play(wireprobe, "say(b'1')", servers={"a": puppet("listening = 'time.sleep(1)'")}, idle="100ms")
    assert result.replies("a") == [b"1"]


def test_a_command_that_fails_under_the_filter_runs_without_it(wireprobe):
    count = "grep Seccomp_filters /proc/self/status"
    plain = subprocess.check_output(count, shell=True, text=True).strip()
    result = play(wireprobe, "say(b'1')", servers={"a": f'[ "$({count})" = "{plain}" ] && {puppet()}'})
    assert result.replies("a") == [b"1"]
    assert "cannot run under a seccomp filter" in result.err


def test_where_seccomp_is_refused_it_waits_and_says_so_once(wireprobe):
    """The kernel allows one listener in a chain of filters, so a wireprobe under a wireprobe gets none."""
    wireprobe.write(script("time.sleep(0.1); say(b'1')", probes=3), "inner/probes.yaml")
    inner = {"run": f"{BINARY} run inner/probes.yaml 2>&1", "transport": "stdio"}
    result = play(wireprobe, {"connect": "main", "until": "never"}, servers={"a": inner}, timeout="60s")
    assert result.replies("a")[0].count(b"seccomp is not available") == 1
    assert result.entries("a")[0]["status"] == 0

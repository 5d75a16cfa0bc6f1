"""When a step ends: nothing that --patient would have recorded is lost."""

import os
import socket
import subprocess
import sys
import threading
import time

import pytest
from conftest import PYTHON, SERVERS
from puppets import UNPRIVILEGED, outline, play, puppet, refusing, script

LATE = SERVERS / "late_server.py"
MODES = subprocess.check_output([sys.executable, LATE, "--list"], text=True).split()
BOTH_WAYS = pytest.mark.parametrize("options", [[], ["--patient"]], ids=["skipping", "patient"])
MACHINES = {
    "plain": [],
    "unprivileged": UNPRIVILEGED,
    "no-pidfd_getfd": refusing("pidfd_getfd"),
    "no-ptrace": refusing("ptrace"),
}


def later(seconds, action):
    return f"threading.Timer({seconds}, lambda say=say, conn=conn: {action}).start()"


@pytest.mark.parametrize("machine", MACHINES)
def test_no_late_reply_is_missed(wireprobe, machine):
    assert len(MODES) == 29
    stale = [{"connect": "main"}, {"wait": "280ms"}]
    server = f'read mode <mode && {PYTHON} {LATE} "$mode" $PORT'
    for mode in MODES:
        wireprobe.write(mode + "\n", "mode")
        wireprobe.write(
            script(*(stale if mode.startswith("stale") else []), "go", servers={"a": server}, idle="600ms")
        )
        result = wireprobe.json("run", "--no-confirm", "-v", prefix=MACHINES[machine])
        assert sorted(b"".join(result.replies("a")).split()) == [b"early", b"late"], mode
        if machine != "no-ptrace" and mode not in (
            "io-uring",
            "undumpable",
            "cork",
            "msg-more",
            "inner-cork",
            "cpu",
        ):
            assert "waited for in 0 of" in result.err, mode


def test_an_idle_server_is_not_waited_for(wireprobe):
    result = play(
        wireprobe, "say(b'1')", "pass", {"connect": "other"}, {"close": "main"}, idle="1h", timeout="2h"
    )
    assert "a: waited for in 0 of 4 steps" in result.err


@BOTH_WAYS
def test_a_timer_that_falls_due_during_a_slow_step_is_not_lost(wireprobe, options):
    remind = later(1.0, "say(b'RING')") + "; say(b'OK')"
    result = play(wireprobe, remind, "time.sleep(0.3); say(b'END')", options=options)
    assert result.replies("a") == [b"OK", b"ENDRING"]


def test_a_late_answer_from_a_backend_is_not_lost(wireprobe):
    def answer():
        with backend.accept()[0] as peer:
            peer.recv(1)
            time.sleep(0.3)
            peer.sendall(b"late")

    with socket.create_server(("127.0.0.1", 0)) as backend:
        threading.Thread(target=answer, daemon=True).start()
        ask = f"db = socket.create_connection({backend.getsockname()}); db.send(b'?'); say(b'>' + db.recv(4))"
        result = play(wireprobe, f"say(b'1'); {ask}", idle="1s")
    assert result.replies("a") == [b"1>late"]
    assert "talks to something outside" in result.err


@pytest.mark.parametrize("kind", [socket.SOCK_STREAM, socket.SOCK_DGRAM], ids=["tcp", "udp"])
def test_a_backend_that_calls_back_is_waited_for(wireprobe, kind):
    def call_back():
        peer = backend.accept()[0] if kind == socket.SOCK_STREAM else backend
        port = int(peer.recv(10))
        peer.close()
        time.sleep(0.05)
        socket.create_connection(("127.0.0.1", port)).close()

    with socket.socket(type=kind) as backend:
        backend.bind(("127.0.0.1", 0))
        if kind == socket.SOCK_STREAM:
            backend.listen()
        threading.Thread(target=call_back, daemon=True).start()
        server = puppet("hook = socket.create_server(('127.0.0.1', int(os.environ['PORT2'])))")
        post = f"job = socket.socket(type={int(kind)}); job.connect({backend.getsockname()})"
        post += "; job.send(os.environb[b'PORT2']); job.close(); say(b'posted '); hook.accept(); say(b'done')"
        assert play(wireprobe, post, servers={"a": server}, idle="1s").replies("a") == [b"posted done"]


def test_a_server_still_computing_is_waited_for_beyond_the_window(wireprobe):
    busy = "end = time.time() + 0.7; exec('while time.time() < end: pass'); say(b'done')"
    result = play(wireprobe, busy, "say(b'2')", idle="100ms")
    assert result.replies("a") == [b"done", b"2"]
    assert "after_ms" not in result.entries("a")[0]


def test_a_server_that_always_spins_gets_the_plain_window(wireprobe):
    spinner = puppet("threading.Thread(target=exec, args=['while True: pass']).start()")
    result = play(
        wireprobe, "say(b'1')", {"line": "pass", "expect": ""}, servers={"a": spinner}, timeout="1h"
    )
    assert (result.status, result.replies("a")) == (0, [b"1", b""])


def test_a_server_that_accepts_long_after_listening_is_not_taken_for_silent(wireprobe):
    server = puppet("listening = 'time.sleep(1)'")
    result = play(wireprobe, "say(b'1')", "say(b'2')", servers={"a": server}, idle="100ms")
    assert result.replies("a") == [b"1", b"2"]


def test_a_server_that_stops_reading_times_out_on_its_own_clock(wireprobe):
    flood = {"send": "x" * 1000, "repeat": 30_000}
    result = play(wireprobe, "say(b'1'); time.sleep(9999)", flood, timeout="1h")
    assert result.entries("a")[1]["timeout"]


def test_a_server_that_we_do_not_read_from_is_skipped(wireprobe):
    steps = [{"pause": "main"}, "say(b'x' * 30_000_000)", {"wait": "1h"}, {"resume": "main"}]
    assert len(b"".join(play(wireprobe, *steps).replies("a"))) == 30_000_000


@BOTH_WAYS
def test_an_unanswered_last_request_is_listened_for(wireprobe, options):
    result = play(wireprobe, "time.sleep(1); say(b'slow')", options=options)
    assert (result.replies("a"), result.entries("a")[0]["after_ms"]) == ([b"slow"], 1000)


@BOTH_WAYS
def test_a_late_answer_joins_the_request_of_its_own_connection(wireprobe, options):
    other = {"conn": "other", "line": "say(b'2'); " + later(0.7, "conn.shutdown(2)")}
    result = play(wireprobe, "time.sleep(1.5); say(b'1')", other, options=options)
    assert outline(result) == [(1, "main", b"1", "open"), (2, "other", b"2", "open")]


@BOTH_WAYS
def test_answers_that_lag_behind_their_requests_all_arrive(wireprobe, options):
    result = play(wireprobe, *(f"time.sleep(0.7); say(b'{n}')" for n in range(3)), options=options)
    assert b"".join(result.replies("a")) == b"012"
    assert all("after_ms" in entry for entry in result.entries("a") if entry["hex"])


def http_server(*chunks):
    """It sends the head of a chunked response, and then each chunk a second after the last."""
    head = b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n"
    greeting = (
        f"conn.recv(99); say({head}); [(time.sleep(1), conn.send(x)) for conn in peers for x in {chunks}]"
    )
    return {"a": puppet(f"greeting = {greeting!r}")}


@BOTH_WAYS
def test_the_rest_of_a_last_reply_is_listened_for(wireprobe, options):
    result = play(wireprobe, {"http": "GET /"}, servers=http_server(b"1\r\na\r\n0\r\n\r\n"), options=options)
    assert result.replies("a")[0].endswith(b"\r\n\r\n1\r\na\r\n0\r\n\r\n")


def test_a_last_reply_that_never_finishes_stays_as_it_was(wireprobe):
    result = play(wireprobe, {"http": "GET /"}, servers=http_server(*[b"1\r\na\r\n"] * 20))
    assert (result.status, result.replies("a")[0][-11:]) == (0, b"chunked\r\n\r\n")


def test_an_answer_that_waits_for_the_next_request_is_not_put_down_to_a_timer(wireprobe):
    result = play(wireprobe, "pass", "say(b'12')")
    assert [entry.get("after_ms") for entry in result.entries("a")] == [None, None]


def test_silence_that_is_expected_is_not_listened_to(wireprobe):
    result = play(wireprobe, "say(b'1')", {"line": later(2, "say(b'late')"), "expect": ""})
    assert (result.status, result.replies("a")) == (0, [b"1", b""])


@BOTH_WAYS
def test_a_stream_that_never_pauses_ends_at_its_match(wireprobe, options):
    ticks = "exec('for n in range(9999): say(b\"tick %d ok\\\\n\" % n); time.sleep(0.05)')"
    result = play(wireprobe, {"line": ticks, "until": "tick 2"}, timeout="1s", options=options)
    assert (result.status, result.replies("a")) == (0, [b"tick 0 ok\ntick 1 ok\ntick 2 ok\n"])


def test_a_command_that_fails_under_the_filter_runs_without_it(wireprobe):
    count = "grep Seccomp_filters /proc/self/status"
    plain = subprocess.check_output(count, shell=True, text=True).strip()
    result = play(wireprobe, "say(b'1')", servers={"a": f'[ "$({count})" = "{plain}" ] && {puppet()}'})
    assert result.replies("a") == [b"1"]
    assert "does not start under a tracer" in result.err


@pytest.mark.parametrize(
    ("call", "notice", "waits"),
    [("ptrace", "the skipping clock is not available", 0), ("seccomp", "seccomp is not available", 3)],
)
def test_a_machine_without_the_clock_says_so_once(wireprobe, call, notice, waits):
    wireprobe.write(script("time.sleep(0.1); say(b'1')", probes=3))
    result = wireprobe.json("run", "-v", prefix=refusing(call))
    assert (result.status, result.replies("a", 2)) == (0, [b"1"])
    assert result.err.count(notice + " (") - result.err.count("because " + notice) == 1
    assert f"waited for in {waits} of 3 steps" in result.err


MANY = [{"conn": f"c{number}", "line": "say(b'.')"} for number in range(40)]
POLLING = """
import select
while True:
    for conn in select.select([listener, *peers], [], [])[0]:
        if conn is listener:
            peers.append(conn.accept()[0])
        else:
            exec(conn.recv(999).strip(), globals(), {'say': conn.send})
"""


@pytest.mark.parametrize(
    "late",
    [
        "peers[3].send(b'late', socket.MSG_MORE)",
        "socket.socket(fileno=os.dup(peers[3].fileno())).send(b'late', socket.MSG_MORE)",
        "peers[3].setsockopt(6, socket.TCP_CORK, 1); r, w = os.pipe(); "
        "os.write(w, b'late'); os.splice(r, peers[3].fileno(), 4)",
    ],
    ids=["send", "dup", "splice"],
)
def test_bytes_held_for_one_of_many_connections_are_not_lost(wireprobe, late):
    servers = {"a": puppet(f"listening = {POLLING!r}")}
    result = play(wireprobe, *MANY, {"conn": "c39", "line": f"say(b'.'); {late}"}, servers=servers, idle="2s")
    assert outline(result)[40:] == [(41, "c3", b"late", "open"), (41, "c39", b".", "open")]


def test_a_pipe_to_the_outside_is_noticed_among_many_connections(wireprobe):
    os.mkfifo(wireprobe.folder / "fifo")
    servers = {"a": puppet(f"listening = {POLLING!r}")}
    result = play(wireprobe, *MANY, "say(b'.'); os.open('fifo', os.O_RDWR)", servers=servers)
    assert "waited for in 1 of 41 steps\n  1 because it has " in result.err

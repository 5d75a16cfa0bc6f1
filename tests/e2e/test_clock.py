"""The skipping clock: a server sees the time that it would have seen under --patient."""

import os
import shutil
import subprocess
import sys

import pytest
from conftest import ROOT
from puppets import UNPRIVILEGED, play, puppet, refusing, script

LIBC = "import ctypes, select, signal; libc = ctypes.CDLL(None, use_errno=True); long = ctypes.c_long"
NODE = ROOT / "out/node/bin/node"


def skipped(wireprobe, *steps, setup="", prefix=(), **settings):
    """The replies of a puppet that must not have been waited for."""
    wireprobe.write(script(*steps, servers={"a": puppet(f"{LIBC}; {setup}")}, **settings))
    result = wireprobe.json("run", "--no-confirm", "-v", prefix=prefix)
    assert "waited for in 0 of" in result.err, result.text
    return [reply for reply in result.replies("a") if reply]


def compile_c(wireprobe, source, *options):
    program = wireprobe.folder / "server"
    subprocess.run(["gcc", "-xc", "-", "-o", program, *options], input=source.encode(), check=True)
    return {"a": {"run": str(program), "transport": "stdio"}}


READINGS = {
    "monotonic": "time.monotonic()",
    "wall": "time.time()",
    "boot": "time.clock_gettime(time.CLOCK_BOOTTIME)",
    "coarse": "time.clock_gettime(5)",
    "time": "libc.time(None)",
    "gettimeofday": "(lambda t: (libc.gettimeofday(t, None), t[0] + t[1] / 1e6)[1])((long * 2)())",
    "raw": "(lambda t: (libc.syscall(228, 0, t), t[0])[1])((long * 2)())",
    "times": "os.times().elapsed",
    "child": "int(os.popen('date +%s').read())",
}


@pytest.mark.parametrize("reading", READINGS)
def test_every_clock_shows_the_time_that_was_skipped(wireprobe, reading):
    read = f"say(b'%d' % {READINGS[reading]})"
    before, after = map(int, skipped(wireprobe, read, {"wait": "1h"}, read))
    assert 3600 <= after - before < 3660


def test_time_passes_between_steps_for_a_server_with_no_timer(wireprobe):
    read = "say(b'%d' % time.monotonic())"
    first, second = map(int, skipped(wireprobe, read, read, idle="10m", timeout="1h"))
    assert 600 <= second - first < 660


def test_processor_time_is_not_skipped(wireprobe):
    assert skipped(wireprobe, {"wait": "1h"}, "say(b'%d' % (time.process_time() < 60))") == [b"1"]


def test_the_time_stamp_counter_keeps_up_in_a_static_program(wireprobe):
    source = r"""
    #include <stdio.h>
    #include <unistd.h>
    #include <x86intrin.h>
    int main() {
      unsigned core;
      unsigned long long start = __rdtsc();
      getchar(), sleep(100);
      unsigned long long first = __rdtscp(&core);
      sleep(300);
      printf("%.0f", (double)(__rdtsc() - first) / (first - start));
    }"""
    result = play(wireprobe, {"send": "x"}, {"wait": "10m"}, servers=compile_c(wireprobe, source, "-static"))
    assert result.replies("a") == [b"", b"3"]


@pytest.mark.parametrize("threads", [0, 3])
def test_a_sanitizer_build_can_check_for_leaks_as_it_exits(wireprobe, threads):
    source = r"""
    #include <pthread.h>
    #include <stdio.h>
    #include <unistd.h>
    void* rest(void* unused) { for (;;) pause(); }
    int main() {
      pthread_t thread;
      for (int n = 0; n < THREADS; ++n) pthread_create(&thread, 0, rest, 0);
      getchar(), sleep(3000), puts("woke");
    }"""
    servers = compile_c(wireprobe, source, "-fsanitize=address", f"-DTHREADS={threads}")
    result = play(wireprobe, {"send": "x"}, {"wait": "1h"}, servers=servers, probes=10)
    for probe in range(10):
        assert (result.replies("a", probe)[-1], result.entries("a", probe)[-1]["status"]) == (b"woke\n", 0)
    assert "waited for in 0 of" in result.err


def test_a_wait_that_a_signal_cuts_short_reports_the_time_left(wireprobe):
    sleep = "signal.alarm(100); left = (long * 2)(); libc.nanosleep((long * 2)(1000, 0), left)"
    report = "say(b'%d' % round(left[0], -1))"
    setup = "signal.signal(signal.SIGALRM, lambda *_: None); signal.pthread_sigmask(signal.SIG_BLOCK, [14])"
    unblock = "signal.pthread_sigmask(signal.SIG_UNBLOCK, [14])"
    assert skipped(wireprobe, f"{unblock}; {sleep}; {report}", {"wait": "1h"}, setup=setup) == [b"900"]


def test_select_reports_the_time_left(wireprobe):
    wake = "r, w = os.pipe(); threading.Timer(100, os.write, [w, b'x']).start()"
    wait = "left = (long * 2)(1000, 0); libc.select(r + 1, (long * 16)(1 << r), None, None, left)"
    assert skipped(wireprobe, f"{wake}; {wait}; say(b'%d' % round(left[0], -1))", {"wait": "1h"}) == [b"900"]


@pytest.mark.parametrize("timeout", [-1, 200_000])
def test_a_signal_that_is_ignored_does_not_end_a_wait(wireprobe, timeout):
    """The kernel wakes a traced thread even for those."""
    ping = "threading.Timer(100, signal.pthread_kill, [threading.get_ident(), signal.SIGWINCH]).start()"
    wake = "r, w = os.pipe(); e = select.epoll(); e.register(r)"
    wake += "; threading.Timer(250, os.write, [w, b'x']).start()"
    wait = f"t = time.time(); n = libc.epoll_wait(e.fileno(), (long * 2)(), 1, {timeout})"
    report = "say(b'%d %d' % (n, round(time.time() - t, -1)))"
    replies = skipped(wireprobe, f"{ping}; {wake}; {wait}; {report}", {"wait": "1h"})
    assert replies == [b"1 250" if timeout < 0 else b"0 200"]


@pytest.mark.parametrize("prefix", [[], refusing("pidfd_getfd")], ids=["borrowed", "refused"])
def test_a_timerfd_keeps_its_ticks_and_follows_its_descriptor(wireprobe, prefix):
    arm = "fd = libc.timerfd_create(1, 0); libc.timerfd_settime(fd, 0, (long * 4)(100, 0, 100, 0), None)"
    move = "globals()['timer'] = os.dup(fd); os.close(fd); libc.timerfd_create(1, 0)"
    left = "t = (long * 4)(); libc.timerfd_gettime(timer, t)"
    read = "say(b'%d %d %d' % (os.read(timer, 8)[0], t[0], round(t[2], -1)))"
    replies = skipped(wireprobe, f"{arm}; {move}", {"wait": "548s"}, f"{left}; {read}", prefix=prefix)
    assert replies == [b"5 100 50"]


def test_a_read_that_waits_for_all_its_bytes_is_not_cut_short(wireprobe):
    limit = "a, b = socket.socketpair(); a.setsockopt(1, socket.SO_RCVTIMEO, bytes((long * 2)(5, 0)))"
    feed = "b.send(b'1'); threading.Timer(0.1, b.send, [b'2']).start()"
    result = play(wireprobe, f"{LIBC}; {limit}; {feed}; say(a.recv(2, socket.MSG_WAITALL))")
    assert result.replies("a") == [b"12"]


@pytest.mark.parametrize("write", ["os.write(w, data)", "os.writev(w, [data])"])
def test_an_ignored_signal_does_not_cut_a_write_short(wireprobe, write):
    ping = "threading.Timer(0.05, signal.pthread_kill, [threading.get_ident(), signal.SIGWINCH]).start()"
    drain = "r, w = os.pipe(); data = bytes(99_999); threading.Timer(0.1, os.read, [r, 99_999]).start()"
    assert play(wireprobe, f"{LIBC}; {ping}; {drain}; say(b'%d' % {write})").replies("a") == [b"99999"]


def test_an_alarm_with_no_handler_ends_the_server_on_time(wireprobe):
    result = play(wireprobe, "import signal; signal.alarm(90); say(b'1')", {"wait": "1m"}, {"wait": "1m"})
    assert [(entry["step"], entry.get("died")) for entry in result.entries("a")] == [
        (1, None),
        (3, "signal 14"),
    ]


def test_cancelling_an_alarm_never_fails(wireprobe):
    program = """
        use POSIX; $| = 1; $SIG{CHLD} = sub { 1 while waitpid(-1, WNOHANG) > 0 };
        <STDIN>;
        for (1 .. 60) { alarm 1; fork or _exit(0); defined alarm 0 or print "failed " }
        print "ok";
        sleep while 1"""
    wireprobe.write(program, "server.pl")
    servers = {"a": {"run": "perl server.pl", "transport": "stdio"}}
    result = play(wireprobe, "go", {"wait": "2s"}, servers=servers, probes=10)
    assert [result.entries("a", probe) for probe in range(10)] == [result.entries("a")] * 10
    assert (result.status, result.replies("a")) == (0, [b"ok"])


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can make a setuid program for another user")
def test_a_setuid_helper_gives_its_real_reply(wireprobe):
    helper = shutil.copy("/usr/bin/id", wireprobe.folder)
    os.chown(helper, 12345, -1)
    os.chmod(helper, 0o4755)
    if subprocess.check_output([*UNPRIVILEGED, helper, "-u"]) != b"12345\n":
        pytest.skip("setuid has no effect here")
    wireprobe.write(script("say(b'1')", f"say(os.popen('{helper} -u').read().encode())"))
    result = wireprobe.json("run", "-v", prefix=UNPRIVILEGED)
    assert result.replies("a") == [b"1", b"12345\n"]
    assert "it runs a setuid program" in result.err


def test_a_server_that_turns_uninspectable_is_started_again_untouched(wireprobe):
    hide = "libc.prctl(4, 0, 0, 0, 0); time.sleep(0.1); say(b'2')"
    tracer = "say([line for line in open('/proc/self/status', 'rb') if b'TracerPid' in line][0])"
    wireprobe.write(script(tracer, hide, servers={"a": puppet(LIBC)}))
    assert wireprobe.json("run", prefix=UNPRIVILEGED).replies("a") == [b"TracerPid:\t0\n", b"2"]


def test_patient_leaves_a_server_untouched(wireprobe):
    names = (b"Tracer", b"Seccomp", b"NoNewPrivs")
    show = f"say(b''.join(line for line in open('/proc/self/status', 'rb') if line.startswith({names})))"
    plain = subprocess.check_output(
        [sys.executable, "-c", f"import sys; say = sys.stdout.buffer.write; {show}"]
    )
    assert play(wireprobe, show, options=["--patient"]).replies("a") == [plain]


def test_a_timer_is_stored_in_whole_seconds(wireprobe):
    result = play(wireprobe, "say(b'1'); time.sleep(75); conn.close()", {"wait": "2m"})
    assert [(entry["end"], entry.get("after_ms")) for entry in result.entries("a")] == [
        ("open", None),
        ("fin", 75_000),
    ]


def test_confirming_starts_the_clock_ahead(wireprobe):
    note = "open('starts', 'a').write('%f\\n' % time.time())"
    servers = {"a": puppet(f"{note}; reply = b'a'"), "b": puppet("reply = b'b'")}
    wireprobe.write(script("say(reply)", servers=servers))
    assert wireprobe("run").status == 1
    starts = sorted(map(float, (wireprobe.folder / "starts").read_text().split()))
    assert starts[-1] - starts[0] >= 1


@pytest.mark.skipif(not NODE.exists(), reason="scripts/test installs current Node")
@pytest.mark.parametrize("prefix", [[], refusing("pidfd_getfd")], ids=["plain", "container"])
def test_current_node_is_skipped_despite_its_io_uring(wireprobe, prefix):
    servers = {"a": f"{NODE} {ROOT}/examples/http/hello.js"}
    wireprobe.write(script({"send": "GET / HTTP/1.1\r\nHost: t\r\n\r\n"}, {"wait": "1m"}, servers=servers))
    result = wireprobe.json("run", "-v", "--no-confirm", prefix=prefix)
    assert "waited for in 0 of 2" in result.err
    assert result.entries("a")[1]["end"] == "fin"


def test_a_tree_of_processes_shares_one_clock(wireprobe):
    backend = "s = socket.create_server(('127.0.0.1', int(os.environ['PORT2']))); "
    backend += "os.fork() or (c := s.accept()[0], c.recv(1), time.sleep(600), c.send(b'db'), c.recv(1))"
    ask = "db = socket.create_connection(s.getsockname()); db.send(b'?'); say(db.recv(2))"
    assert skipped(wireprobe, ask, {"wait": "1h"}, setup=backend) == [b"db"]


@pytest.mark.slow
def test_the_timers_example_shows_who_drops_a_quiet_client(wireprobe):
    result = wireprobe.json("run", ROOT / "examples/timers/probes.yaml", "--captures", "captures", "-v")
    assert result.err.count("waited for in 0 of") == 6
    idle = {name: result.entries(name)[-1].get("after_ms") for name in ("nginx", "haproxy", "node", "go")}
    assert idle == {"nginx": 75_000, "haproxy": 60_000, "node": pytest.approx(6000, abs=1000), "go": None}
    assert "timing" in result.kinds and "unstable" not in result.kinds

"""Unix sockets, UDP, TLS, stdio, and servers that wireprobe does not start."""

import os
import subprocess
from contextlib import contextmanager

import pytest
from puppets import free_port, outline, play, puppet, script, wait_until

REDIS = "redis-server --dir $DIR --save '' --bind 127.0.0.1"


def over(transport, setup=""):
    return {"run": puppet(setup, transport), "transport": transport}


@pytest.fixture
def certificate(wireprobe):
    command = (
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem -out cert.pem"
    )
    subprocess.run([*command.split(), "-subj", "/CN=localhost"], cwd=wireprobe.folder, check=True)
    return wireprobe.folder / "cert.pem"


@contextmanager
def running(wireprobe, transport):
    port = free_port()
    command = "exec " + puppet('listening = \'open("up", "w")\'', transport)
    server = subprocess.Popen(command, shell=True, cwd=wireprobe.folder, env=os.environ | {"PORT": str(port)})
    try:
        wait_until((wireprobe.folder / "up").exists)
        yield port
        assert server.poll() is None
    finally:
        server.kill()
        server.wait()


def test_one_script_can_mix_transports(wireprobe, certificate):
    servers = {name: over(name) for name in ["tcp", "unix", "tls", "stdio", "udp"]}
    result = play(wireprobe, "say(b'one')", "say(b'two')", servers=servers)
    assert [result.replies(name) for name in servers] == [[b"one", b"two"]] * 5
    assert result.status == 0
    assert result.err.count("waited for in 0 of 2") == 5


def test_datagram_boundaries_are_a_difference(wireprobe):
    servers = {"a": over("udp", "parts = [b'ab', b'']"), "b": over("udp", "parts = [b'a', b'b']")}
    result = play(wireprobe, "list(map(say, parts))", servers=servers)
    assert [result.entries(name)[0]["datagrams"] for name in "ab"] == [[2, 0], [1, 1]]
    assert result.status == 1


def test_a_missing_close_notify_is_an_ending_of_its_own(wireprobe, certificate):
    servers = {"a": over("tls", "bye = 'unwrap'"), "b": over("tls", "bye = 'close'")}
    result = play(wireprobe, "say(b'x'); getattr(conn, bye)()", servers=servers)
    assert [result.entries(name)[0]["end"] for name in "ab"] == ["fin", "truncated"]
    assert result.kinds == ["disconnect"]


def test_exit_status_is_part_of_a_stdio_transcript(wireprobe):
    servers = {
        name: {"run": f"cat; exit {status}", "transport": "stdio"} for name, status in [("a", 0), ("b", 3)]
    }
    result = play(wireprobe, {"send": "hi", "then": "shutdown"}, servers=servers)
    assert outline(result, "b") == [(1, "main", b"hi", "fin")]
    assert [result.entries(name)[0]["status"] for name in "ab"] == [0, 3]
    assert result.status == 1


def test_an_exit_status_is_never_taken_for_a_signal(wireprobe):
    deaths = {"status": "os._exit(143)", "signal": "os.kill(os.getpid(), 15)", "interrupt": "os._exit(130)"}
    servers = {name: over("stdio", f"end = lambda: {death}") for name, death in deaths.items()}
    result = play(wireprobe, "end()", servers=servers)
    assert [result.entries(name)[0].get("status") for name in deaths] == [143, None, 130]
    assert [result.entries(name)[0].get("died") for name in deaths] == [None, "signal 15", None]


@pytest.mark.parametrize("step", [{"line": "hi"}, {"line": "hi", "then": "shutdown"}])
def test_a_stdio_server_that_fails_before_reading_is_trouble(wireprobe, step):
    result = play(wireprobe, step, servers={name: over("stdio", "import no_such_module") for name in "ab"})
    assert result.status == 2
    assert "No module named 'no_such_module'" in result.err


def test_a_stdio_server_may_refuse_an_empty_input(wireprobe):
    server = {"run": "cat; echo empty; exit 1", "transport": "stdio"}
    result = play(wireprobe, {"send": "", "then": "shutdown"}, servers={"a": server})
    assert (result.status, result.entries("a")[0]["status"]) == (0, 1)


def test_a_datagram_from_another_port_is_captured(wireprobe):
    other = "send = socket.socket(type=socket.SOCK_DGRAM).sendto"
    servers = {
        "a": over("udp", other),
        "b": over("udp", "send = lambda *what: sys.modules['__main__'].listener.sendto(*what)"),
    }
    result = play(wireprobe, "send(b'data', sys.modules['__main__'].peer)", servers=servers)
    assert [result.replies(name) for name in "ab"] == [[b"data"]] * 2
    assert result.status == 1


def test_a_burst_of_datagrams_is_whole_or_trouble(wireprobe):
    wireprobe.write(script("for n in range(1000): say(b'x' * 60000)", servers={"a": over("udp")}))
    result = wireprobe("run", "--no-confirm")
    if result.status == 2:
        assert "the kernel dropped some" in result.err
    else:
        assert (wireprobe.folder / "captures/a/p0.txt").read_text().count("datagram 60000") == 1000


def test_an_urgent_byte_is_captured_and_differs_from_a_plain_one(wireprobe):
    servers = {"a": puppet("flag = socket.MSG_OOB"), "b": puppet("flag = 0")}
    result = play(wireprobe, "conn.send(b'!', flag); say(b'OK')", servers=servers)
    assert [result.replies(name) for name in "ab"] == [[b"!OK"]] * 2
    assert result.status == 1


def test_a_tls_alert_is_named(wireprobe, certificate):
    wary = "def tune(c): c.verify_mode = 2; c.load_verify_locations('cert.pem')"
    result = play(wireprobe, "say(b'1')", servers={"a": over("tls", wary), "b": over("tls")})
    assert result.status == 1
    assert "certificate required" in result.out


def test_tls_options_reach_the_server(wireprobe, certificate):
    setup = (
        "def tune(c): c.verify_mode = 2; c.load_verify_locations('cert.pem'); c.set_alpn_protocols(['h2']); "
        "c.sni_callback = lambda conn, name, context: reads.append(name)"
    )
    tls = {"alpn": ["h3", "h2"], "name": "shop.example", "cert": "cert.pem", "key": "key.pem"}
    ask = "say(f'{conn.selected_alpn_protocol()} {reads[0]}'.encode())"
    result = play(wireprobe, ask, servers={"a": over("tls", setup) | {"tls": tls}})
    assert result.replies("a") == [b"h2 shop.example"]


@pytest.mark.parametrize("options", [[], ["--patient", "--idle", "200ms"]])
def test_starttls_goes_on_in_tls(wireprobe, certificate, options):
    upgrade = "say(b'go ahead'); me = sys.modules['__main__']; me.serve(me.secure(conn))"
    result = play(wireprobe, upgrade, {"starttls": "main"}, "say(conn.version().encode())", options=options)
    assert result.replies("a") == [b"go ahead", b"", b"TLSv1.3"]


def test_session_tickets_make_no_difference(wireprobe, certificate):
    servers = {name: over("tls", f"def tune(c): c.num_tickets = {n}") for name, n in [("a", 0), ("b", 2)]}
    leave = {"line": "time.sleep(0.05); state = conn.recv(9); reads.append(b'clean')", "then": "close"}
    result = play(wireprobe, leave, {"conn": "other", "line": "say(reads[1])"}, servers=servers)
    assert (result.status, result.replies("a")[-1]) == (0, b"clean")


def test_a_running_server_is_left_running_and_the_report_says_what_follows(wireprobe):
    with running(wireprobe, "tcp") as port:
        result = play(wireprobe, "say(b'1')", servers={"a": puppet(), "b": {"address": f"localhost:{port}"}})
    assert (result.status, result.replies("b")) == (0, [b"1"])
    assert "never restarted" in " ".join(result.out.split())


def test_a_running_tls_server_is_verified(wireprobe, certificate):
    with running(wireprobe, "tls") as port:

        def status(host, trust=None, **more):
            server = {"address": f"{host}:{port}", "transport": "tls", **more}
            env = {"SSL_CERT_FILE": str(trust)} if trust else None
            result = play(wireprobe, "say(b'1')", servers={"a": server}, env=env)
            assert (result.status == 2) == ("failed verification" in result.err)
            return result.status

        assert status("localhost") == 2
        assert status("localhost", verify=False) == 0
        assert status("localhost", certificate) == 0
        assert status("127.0.0.1", certificate) == 2


def test_ready_waits_for_the_backend_of_a_forwarder(wireprobe):
    """As under `docker run`: the port accepts, and hangs up, before there is anything behind it."""
    early = (
        "s = socket.create_server(('127.0.0.1', int(os.environ['PORT']))); s.settimeout(0.7)\n"
        "try:\n  while True: s.accept()[0].close()\n"
        "except OSError: s.close()\n"
        "listening = 'print(\"backend is up\", flush=True)'"
    )
    result = play(
        wireprobe, "say(b'1')", servers={"a": {"run": puppet(early), "ready": "is up$"}, "b": puppet(early)}
    )
    assert [result.replies(name) for name in "ab"] == [[b"1"], [b""]]


def test_stop_ends_a_server_that_lives_outside_the_tree(wireprobe):
    """As under `docker run -d`: a service starts the server, and the command returns at once."""
    os.mkfifo(wireprobe.folder / "orders")
    loop = f"for n in 1 2; do read PORT < orders; export PORT; {puppet()} & echo $! > pid; wait; done"
    service = subprocess.Popen(loop, shell=True, cwd=wireprobe.folder)
    server = {"run": "echo $PORT > orders", "stop": "kill $(cat pid)"}
    result = play(wireprobe, "say(b'%d' % len(peers))", servers={"a": server, "b": server})
    assert service.wait(60) == 0
    assert (result.status, result.replies("b")) == (0, [b"1"])


def test_redis_answers_alike_over_tcp_unix_and_tls(wireprobe, certificate):
    tls = f"--tls-cert-file {certificate} --tls-key-file {certificate.with_name('key.pem')}"
    tls += " --tls-auth-clients no"
    servers = {
        "tcp": f"{REDIS} --port $PORT",
        "unix": {"run": f"{REDIS} --port 0 --unixsocket $DIR/socket", "transport": "unix"},
        "tls": {"run": f"{REDIS} --port 0 --tls-port $PORT {tls}", "transport": "tls"},
    }
    result = play(wireprobe, "SET k v", {"line": "GET k", "split": [2]}, servers=servers)
    assert [result.replies(name) for name in servers] == [[b"+OK\r\n", b"$1\r\nv\r\n"]] * 3


def test_memcached_over_udp(wireprobe):
    server = {"run": "memcached -u nobody -l 127.0.0.1 -p 0 -U $PORT", "transport": "udp"}
    frame = "00 07 00 00 00 01 00 00"
    result = play(wireprobe, {"send": [{"hex": frame}, {"line": "get k"}]}, servers={"a": server})
    assert result.replies("a") == [bytes.fromhex(frame) + b"END\r\n"]
    assert result.entries("a")[0]["datagrams"] == [13]

"""record, with real clients and servers."""

import base64
import json
import signal
import subprocess
import sys

import pytest
import yaml
from conftest import BINARY, PYTHON, ROOT, SERVERS
from puppets import free_port

REDIS = "redis-server --bind 127.0.0.1 --port $PORT --dir $DIR --save ''"
WEB = f"{PYTHON} -m http.server $PORT --bind 127.0.0.1 --directory $DIR"
QUEUE = f"{PYTHON} {ROOT}/servers/python/mq.py $PORT 2"

# Greets, then repeats each line. "slow" is answered late, and the end of the input with "bye".
GREETER = """
import os, socketserver, time
class Handler(socketserver.StreamRequestHandler):
    def handle(self):
        self.wfile.write(b"hello\\r\\n")
        for line in self.rfile:
            time.sleep(0.6 if line.startswith(b"slow") else 0)
            self.wfile.write(line)
        self.wfile.write(b"bye\\r\\n")
socketserver.ThreadingTCPServer.allow_reuse_address = True
socketserver.ThreadingTCPServer(("127.0.0.1", int(os.environ["PORT"])), Handler).serve_forever()
"""

CLIENT = """
import os, socket, struct, sys, time
def connect(kind=socket.SOCK_STREAM):
    made = socket.socket(type=kind)
    made.connect(("127.0.0.1", int(os.environ["PORT"])))
    return made
def ask(conn, request):
    conn.sendall(request)
    return conn.recv(65536)
"""


def python(code):
    return [sys.executable, "-S", "-c", CLIENT + code]


def record(wireprobe, server, *client, **more):
    """Gives the result and the script that was written."""
    wireprobe.write({"servers": {"target": server}})
    result = wireprobe("record", "--target", "target", "-o", "out.yaml", "--", *client, **more)
    path = wireprobe.folder / "out.yaml"
    return result, yaml.safe_load(path.read_text()) if path.exists() else None


def steps(script, probe=0):
    """Less the waits, which a busy machine adds."""
    return [step for step in script["probes"][probe]["steps"] if "wait" not in step]


@pytest.fixture
def greeter(wireprobe):
    return f"{PYTHON} {wireprobe.write(GREETER, 'greeter.py')}"


def test_a_script_for_all_servers_runs_from_another_folder(wireprobe, greeter):
    servers = ["--server", f"one={PYTHON} greeter.py", "--server", f"two={greeter}"]
    client = python("c = connect(); c.recv(99); ask(c, b'ping\\r\\n')")
    result = wireprobe("record", *servers, "--target", "one", "-o", "sub/out.yaml", "--", *client)
    assert result.status == 0, result.text
    assert "Recorded 1 connection as 1 probe in sub/out.yaml." in result.out
    assert "every probe got the same replies" in result.out
    ran = wireprobe.json("run", "sub/out.yaml")
    assert ran.status == 0, ran.text
    assert b"".join(ran.replies("two")).startswith(b"hello\r\nping\r\n")


def test_connections_and_their_order_are_kept(wireprobe):
    client = python("""
reader, writer = connect(), connect()
ask(reader, b"SUBSCRIBE news\\r\\n")
ask(writer, b"PUBLISH news hi\\r\\n")
reader.recv(99)
reader.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
reader.close()
time.sleep(0.1)
ask(writer, b"PING\\r\\n")
writer.close()
connect().close()
ask(connect(), b"ECHO $" + b"{PORT}\\xff\\r\\n")
""")
    result, script = record(wireprobe, REDIS, *client)
    assert result.status == 0 and "same replies" in result.out, result.text
    assert [probe["name"] for probe in script["probes"]] == ["01-subscribe-news", "02-echo-port"]
    assert [step for step in steps(script) if "connect" not in step] == [
        {"conn": "c1", "line": "SUBSCRIBE news"},
        {"conn": "c2", "line": "PUBLISH news hi"},
        {"reset": "c1"},
        {"conn": "c2", "line": "PING"},
    ]
    assert steps(script, 1) == [{"send": [{"send": "ECHO $"}, {"line": "{PORT}\xff"}]}]


def test_a_greeting_a_slow_reply_and_a_half_close(wireprobe, greeter):
    client = python(
        "c = connect(); c.recv(99); ask(c, b'slow\\r\\n'); c.shutdown(socket.SHUT_WR); c.recv(99)"
    )
    result, script = record(wireprobe, greeter, *client)
    assert "same replies" in result.out, result.text
    assert steps(script) == [{"connect": "main"}, {"line": "slow"}, {"shutdown": "main"}]
    written = script["probes"][0]["steps"]
    assert "wait" in written[written.index({"line": "slow"}) + 1]


def test_probes_that_need_earlier_ones_are_joined_and_the_rest_are_named(wireprobe):
    commands = ["SET a 1", "GET a", "PING", "TIME"]
    result, script = record(wireprobe, REDIS, "; ".join(f"redis-cli -p $PORT {each}" for each in commands))
    assert result.status == 0, result.text
    assert [probe["name"] for probe in script["probes"]] == ["01-set-a", "03-ping", "04-time"]
    assert result.out.count("does not repeat") == 1 and "04-time does not repeat" in result.out
    assert ["note" in probe for probe in script["probes"]] == [False, False, True]


def assert_in_no_file(folder, *secrets):
    for path in folder.rglob("*"):
        if path.is_file() and path.name != "probes.yaml":
            for secret in secrets:
                for form in (
                    secret.encode(),
                    secret.encode().hex().encode(),
                    base64.b64encode(secret.encode()),
                ):
                    assert form not in path.read_bytes(), path


def test_a_redis_password_becomes_a_secret_also_in_the_server_command(wireprobe):
    password = "open sesame-42"
    server = f"{REDIS} --requirepass '{password}'"
    result, script = record(wireprobe, server, "redis-cli", "-p", "$PORT", "-a", password, "ECHO", password)
    assert "same replies" in result.out and script["secrets"] == ["AUTH_PASSWORD"], result.text
    assert "AUTH_PASSWORD is not set" in wireprobe("run", "out.yaml").err
    ran = wireprobe.json("run", "out.yaml", env={"AUTH_PASSWORD": password})
    assert b"".join(ran.replies("target")) == b"+OK\r\n$14\r\n${AUTH_PASSWORD}\r\n"
    assert_in_no_file(wireprobe.folder, password)


def test_curl_with_credentials(wireprobe):
    client = [
        "curl",
        "-s",
        "--noproxy",
        "*",
        "-u",
        "ann:pa55word",
        "-b",
        "id=c00kie-value",
        "http://127.0.0.1:$PORT/",
    ]
    result, script = record(wireprobe, WEB, *client, env={"MY_COOKIE": "id=c00kie-value"})
    assert "same replies" in result.out, result.text
    assert script["secrets"] == ["AUTHORIZATION", "MY_COOKIE", "PASSWORD"]
    headers = steps(script)[0]["headers"]
    assert (headers["Authorization"], headers["Cookie"]) == ("Basic ${AUTHORIZATION}", "${MY_COOKIE}")
    assert_in_no_file(wireprobe.folder, "pa55word", "ann:pa55word", "c00kie-value")


def test_a_password_that_is_cut_by_other_traffic_is_still_hidden(wireprobe):
    client = python(
        "a, b = connect(), connect(); ask(a, b'PING\\r\\nAUTH first'); "
        "ask(b, b'PING\\r\\n'); ask(a, b'second\\r\\n')"
    )
    result, script = record(wireprobe, REDIS, *client)
    assert result.status == 0, result.text
    assert "first" not in json.dumps(script) and "second" not in json.dumps(script)
    assert "AUTH ${AUTH_PASSWORD}" in json.dumps(script)


def test_a_large_exchange_passes_through_unchanged(wireprobe):
    client = python("""
c, value = connect(), bytes(range(256)) * 4000
ask(c, b"*3\\r\\n$3\\r\\nSET\\r\\n$1\\r\\nk\\r\\n$1024000\\r\\n" + value + b"\\r\\n")
c.sendall(b"GET k\\r\\n" * 8)
assert c.makefile("rb").read(8 * 1024012) == (b"$1024000\\r\\n" + value + b"\\r\\n") * 8
""")
    result, _ = record(wireprobe, REDIS, *client)
    assert result.status == 0 and "same replies" in result.out, result.text


def test_a_unix_target(wireprobe):
    server = {"run": "redis-server --port 0 --unixsocket $DIR/socket --dir $DIR", "transport": "unix"}
    result, script = record(wireprobe, server, "redis-cli -p $PORT PING")
    assert "PONG" in result.out and "same replies" in result.out, result.text
    assert script["servers"]["target"] == server


def test_a_tls_target(wireprobe):
    make_key = (
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=a -keyout k -out c"
    )
    tls = "--tls-port $PORT --tls-cert-file $PWD/c --tls-key-file $PWD/k --tls-auth-clients no"
    server = {
        "build": make_key,
        "run": f"redis-server --bind 127.0.0.1 --port 0 --dir $DIR {tls}",
        "transport": "tls",
    }
    result, _ = record(wireprobe, server, "redis-cli -p $PORT PING")
    assert "PONG" in result.out and "same replies" in result.out, result.text


def test_datagrams_stay_apart(wireprobe):
    echo = "s = socket.socket(type=socket.SOCK_DGRAM); s.bind(('127.0.0.1', int(os.environ['PORT'])))\n"
    wireprobe.write(CLIENT + echo + "while True: s.sendto(*s.recvfrom(999))", "echo.py")
    client = python("c = connect(socket.SOCK_DGRAM); c.send(b'a'); c.send(b'b'); c.recv(9); c.recv(9)")
    result, script = record(wireprobe, {"run": f"{PYTHON} echo.py", "transport": "udp"}, *client)
    assert "same replies" in result.out, result.text
    assert steps(script) == [{"send": "a"}, {"send": "b"}]


def test_the_example_test_suite(wireprobe):
    suite = ROOT / "servers" / "test_queue.py"
    result, script = record(
        wireprobe, QUEUE, sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", suite
    )
    assert result.status == 0 and "same replies" in result.out, result.text
    assert len(script["probes"]) > 3


@pytest.mark.parametrize(
    ("server", "client", "message"),
    [
        (WEB, "true", "the client sent nothing to $PORT"),
        (WEB, "no-such-client", "the client could not be run: it ended with status 127"),
        ("exit 3", "true", "target: did not start"),
        ({"run": "cat", "transport": "stdio"}, "true", "target is on stdio"),
    ],
)
def test_trouble_writes_nothing(wireprobe, server, client, message):
    result, script = record(wireprobe, server, client)
    assert (result.status, script) == (2, None)
    assert message in result.err


def test_a_failing_client_is_trouble_but_its_traffic_is_kept_and_never_overwritten(wireprobe, greeter):
    result, script = record(wireprobe, greeter, *python("ask(connect(), b'hi\\r\\n'); sys.exit(3)"))
    assert result.status == 2 and "the client failed with status 3" in result.err
    assert {"line": "hi"} in steps(script)
    again, kept = record(wireprobe, greeter, "touch ran")
    assert again.status == 2 and "--force" in again.err
    assert kept == script and not (wireprobe.folder / "ran").exists()


def test_ctrl_c_keeps_what_was_recorded(wireprobe):
    client = python("c = connect(); ask(c, b'PING\\r\\n'); print('asked', flush=True); time.sleep(60)")
    command = [BINARY, "record", "--server", f"r={REDIS}", "--target", "r", "-o", "out.yaml", "--", *client]
    with subprocess.Popen(command, cwd=wireprobe.folder, stdout=subprocess.PIPE) as process:
        assert process.stdout.readline() == b"asked\n"
        process.send_signal(signal.SIGINT)
        assert b"The probes were not replayed." in process.communicate(timeout=50)[0]
    assert process.returncode != 0
    assert steps(yaml.safe_load((wireprobe.folder / "out.yaml").read_text())) == [{"line": "PING"}]


SHOPS = {"a": f"{PYTHON} {SERVERS / 'shop.py'} 20", "b": f"{PYTHON} {SERVERS / 'shop.py'} 20"}

# A new connection for each request, as with urllib.
SUITE = """
import json, os, urllib.request
headers = {}
def call(path, data=None):
    url = f"http://127.0.0.1:{os.environ['PORT']}{path}"
    request = urllib.request.Request(url, data and json.dumps(data).encode(), headers)
    return json.load(urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request))
def login(user, password):
    headers["Authorization"] = "Bearer " + call("/login", {"user": user, "password": password})["token"]
"""


def record_suite(wireprobe, code, servers=SHOPS, **more):
    wireprobe.write({"servers": servers})
    wireprobe.write(SUITE + code, "suite.py")
    result = wireprobe("record", "--target", "a", "-o", "out.yaml", "--", sys.executable, "suite.py", **more)
    return result, yaml.safe_load((wireprobe.folder / "out.yaml").read_text())


def statuses(result, server):
    replies = [
        reply for probe in range(len(result.report["probes"])) for reply in result.replies(server, probe)
    ]
    return {reply.split()[1].decode() for reply in replies if reply}


def test_a_suites_fixed_password_is_read_from_its_file_and_ids_are_followed(wireprobe):
    servers = SHOPS | {"b": f"{PYTHON} {SERVERS / 'shop.py'} 150 7000"}
    code = "login(\"ada\", \"correct-horse\")\ncall(f\"/items/{call('/items', {'n': 1})['id']}\")"
    result, script = record_suite(wireprobe, code, servers)
    assert result.status == 0 and "PASSWORD: read from suite.py" in result.out, result.text
    assert script["protocol"] == "http"
    ran = wireprobe.json("run", "out.yaml", "--no-confirm")
    assert statuses(ran, "a") == statuses(ran, "b") == {"200", "201"}
    (wireprobe.folder / "suite.py").unlink()
    assert_in_no_file(wireprobe.folder, "correct-horse")


def test_probes_get_the_earlier_requests_that_they_need_and_a_made_up_password(wireprobe):
    code = """
call("/users", {"user": "bob", "password": "Real-" + "pass9"})
for _ in range(9): call("/health")
login("bob", "Real-" + "pass9")
for n in range(9): call("/items", {"n": n})
"""
    result, script = record_suite(wireprobe, code)
    assert result.status == 0 and "PASSWORD: a made-up value" in result.out, result.text
    last = script["probes"][-1]["steps"]
    assert [(step["http"], step.get("compare", True)) for step in last if "http" in step] == [
        ("POST /users", False),
        ("POST /login", False),
        ("POST /items", True),
    ]
    ran = wireprobe.json("run", "out.yaml", "--only", script["probes"][-1]["name"], "--no-confirm")
    assert statuses(ran, "b") == {"200", "201"}
    assert_in_no_file(wireprobe.folder, "Real-pass9")


def test_a_password_from_the_environment_stays_there(wireprobe):
    env = {"SHOP_PASSWORD": "correct-horse"}
    result, script = record_suite(wireprobe, 'login("ada", os.environ["SHOP_PASSWORD"])', env=env)
    assert (script["secrets"], script.get("fallbacks")) == (["SHOP_PASSWORD"], None), result.text
    assert statuses(wireprobe.json("run", "out.yaml", "--no-confirm", env=env), "b") == {"200"}


def test_a_replay_that_turns_success_into_failure_is_trouble(wireprobe):
    wireprobe.write(
        CLIENT
        + """
listener, challenge = socket.create_server(("127.0.0.1", int(os.environ["PORT"]))), os.urandom(8).hex()
while conn := listener.accept()[0]:
    while line := conn.recv(99).decode().strip():
        reply = "+" + challenge if line == "HELLO" else "+OK" if line == challenge[::-1] else "-ERR no"
        conn.sendall(reply.encode() + b"\\r\\n")
""",
        "server.py",
    )
    client = python("c = connect(); ask(c, ask(c, b'HELLO\\r\\n')[-3:0:-1] + b'\\r\\n')")
    result, script = record(wireprobe, f"{PYTHON} server.py", *client)
    assert result.status == 2 and script["probes"], result.text
    assert "01-hello, step 2: the client got success, the replay no" in result.err


STDIO = {"run": 'while read -r line; do echo "[$line]"; done', "transport": "stdio"}


def test_each_start_of_a_stdio_server_is_a_probe(wireprobe):
    result, script = record(wireprobe, STDIO, 'echo 1 | $SERVER; echo 2 | "$SERVER"')
    assert result.status == 0 and result.out.startswith("[1]\n[2]\n"), result.text
    assert script["servers"]["target"] == STDIO
    assert [steps(script, probe)[0] for probe in (0, 1)] == [{"line": "1"}, {"line": "2"}]


def test_with_no_client_it_stands_in_for_a_stdio_server(wireprobe):
    wireprobe.write({"servers": {"target": STDIO}})
    result = wireprobe("record", "--target", "target", "-o", "out.yaml", input=b"1\n")
    assert (result.status, result.out) == (0, "[1]\n") and "same replies" in result.err, result.text


def test_listen_ends_with_ctrl_c_and_still_replays(wireprobe):
    port = free_port()
    command = [
        BINARY,
        "record",
        "--server",
        f"r={REDIS}",
        "--target",
        "r",
        "-o",
        "o.yaml",
        "--listen",
        str(port),
    ]
    with subprocess.Popen(
        command, cwd=wireprobe.folder, stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as process:
        assert f"Listening on 127.0.0.1:{port}".encode() in process.stderr.readline()
        subprocess.run(["redis-cli", "-p", str(port), "PING"], check=True)
        process.send_signal(signal.SIGINT)
        assert b"every probe got the same replies" in process.communicate(timeout=50)[0]
    assert process.returncode == 0


def test_datagrams_from_separate_sockets_are_separate_probes(wireprobe):
    echo = "s = socket.socket(type=socket.SOCK_DGRAM); s.bind(('127.0.0.1', int(os.environ['PORT'])))\n"
    wireprobe.write(CLIENT + echo + "while True: s.sendto(*s.recvfrom(999))", "echo.py")
    client = python("kept = [(c := connect(socket.SOCK_DGRAM), ask(c, word)) for word in (b'one', b'two')]")
    _, script = record(wireprobe, {"run": f"{PYTHON} echo.py", "transport": "udp"}, *client)
    assert [probe["name"] for probe in script["probes"]] == ["01-one", "02-two"]


def test_from_a_packet_capture(wireprobe):
    typed = [
        {"http": "POST /login", "json": '{"user":"u"}', "save": {"TOKEN": {"field": "body.token"}}},
        {"http": "POST /check", "json": '{"token":"${TOKEN}"}'},
    ]
    wireprobe.write({"servers": {"a": SHOPS["a"]}, "probes": [{"name": "p", "steps": typed}]})
    wireprobe("run", "--no-confirm", "--pcap", "run.pcapng")
    result = wireprobe("record", "--from", "run.pcapng", "--target", "a", "-o", "out.yaml")
    assert result.status == 0, result.text
    assert steps(yaml.safe_load((wireprobe.folder / "out.yaml").read_text())) == typed


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--target", "a"], "give the client's command after --"),
        (["--", "true"], "--target is required"),
        (["--from", "probes.yaml"], "probes.yaml"),
        (["--from", "absent.har"], "absent.har"),
        (["--from", "a.har", "--listen", "9"], "--from takes the place of a client"),
    ],
)
def test_a_source_of_traffic_must_be_given_and_readable(wireprobe, arguments, message):
    wireprobe.write({"servers": SHOPS})
    result = wireprobe("record", "-o", "out.yaml", *arguments)
    assert result.status == 2 and message in result.err, result.text

"""An ordinary test suite: it parses each reply, then compares. All five servers pass it.

It starts each server of servers.yaml in turn. With PORT set, it tests the one that listens there.
"""

import json
import os
import socket
import subprocess
import time
from contextlib import ExitStack
from pathlib import Path

import pytest
import yaml

HERE = Path(__file__).parent
SERVERS = yaml.safe_load((HERE / "servers.yaml").read_text())
OK = {"success": True}


class Client:
    def __init__(self, stream):
        self.stream = stream

    def write(self, line):
        self.stream.write(line.encode() + b"\r\n")
        self.stream.flush()

    def read(self):
        return json.loads(self.stream.readline())

    def call(self, command, topic, **fields):
        """Sends a command that must succeed. Returns the messages that came before its reply."""
        self.write(json.dumps({"command": command, "topic": topic, **fields}))
        messages = []
        while "success" not in (reply := self.read()):
            messages.append(reply)
        assert reply == OK
        return messages

    def send(self, topic, msg, delivery="all", **fields):
        self.call("send", topic, msg=msg, delivery=delivery, **fields)

    def subscribe(self, topic, **fields):
        return [message["msg"] for message in self.call("subscribe", topic, **fields)]

    def received(self):
        """The texts delivered so far: a round trip shows that no more are on their way."""
        return self.subscribe("nothing")


def wait_until_listening(port, process):
    while process.poll() is None:
        with socket.socket() as trial:
            if trial.connect_ex(("127.0.0.1", port)) == 0:
                return
        time.sleep(0.01)
    pytest.fail(f"the server ended with status {process.returncode}")


@pytest.fixture(scope="module", params=["running"] if "PORT" in os.environ else SERVERS)
def port(request):
    if request.param == "running":
        yield int(os.environ["PORT"])
        return
    server = SERVERS[request.param]
    subprocess.run(server.get("build", "true"), shell=True, cwd=HERE, check=True)
    with socket.create_server(("127.0.0.1", 0)) as spare:
        free = spare.getsockname()[1]
    with subprocess.Popen(f"PORT={free}; exec {server['run']}", shell=True, cwd=HERE) as process:
        wait_until_listening(free, process)
        yield free
        process.kill()


@pytest.fixture
def connect(port):
    with ExitStack() as stack:

        def connect():
            connection = stack.enter_context(socket.create_connection(("127.0.0.1", port), timeout=30))
            return Client(stack.enter_context(connection.makefile("rwb")))

        yield connect


def test_a_message_reaches_every_subscriber(connect):
    first, second, writer = connect(), connect(), connect()
    first.subscribe("news")
    second.subscribe("news")
    writer.send("news", "héllo")
    expected = {"command": "send", "topic": "news", "msg": "héllo", "delivery": "all", "index": 0}
    assert first.read() == expected
    assert second.read() == expected
    assert writer.received() == []


def test_delivery_one_reaches_one_subscriber(connect):
    first, second, writer = connect(), connect(), connect()
    first.subscribe("jobs")
    second.subscribe("jobs")
    writer.send("jobs", "a", "one")
    assert first.received() + second.received() == ["a"]


def test_each_topic_counts_from_zero(connect):
    client = connect()
    for topic in ("left", "left", "right"):
        client.send(topic, "x")
    assert [message["index"] for message in client.call("subscribe", "left")] == [0, 1]
    assert [message["index"] for message in client.call("subscribe", "right")] == [0]


def test_unsubscribe_stops_delivery(connect):
    reader, writer = connect(), connect()
    reader.subscribe("brief")
    reader.call("unsubscribe", "brief")
    writer.send("brief", "a")
    assert reader.received() == []


def test_the_cache_keeps_the_latest_messages(connect):
    writer = connect()
    for msg in "abc":
        writer.send("log", msg)
    writer.send("log", "d", cache=False)
    assert connect().subscribe("log") == ["b", "c"]
    assert connect().subscribe("log", last_seen=1) == ["c"]
    assert connect().subscribe("log", cache=False) == []


def test_delivery_one_is_cached_until_received(connect):
    connect().send("once", "a", "one")
    assert connect().subscribe("once") == ["a"]
    assert connect().subscribe("once") == []


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("{", "Could not parse json"),
        ("[]", "Malformed json message"),
        ('{"command":"dance","topic":"t"}', "Malformed json message"),
        ('{"command":"subscribe"}', "Malformed json message"),
        ('{"command":"subscribe","topic":7}', "Malformed json message"),
        ('{"command":"subscribe","topic":"t","last_seen":"1"}', "Malformed json message"),
        ('{"command":"subscribe","topic":"t","colour":"red"}', "Malformed json message"),
        ('{"command":"send","topic":"t","msg":"a","delivery":"some"}', "Malformed json message"),
    ],
)
def test_a_bad_request_is_refused_and_the_connection_lives(connect, line, reason):
    client = connect()
    client.write(line)
    assert client.read() == {"success": False, "reason": reason}
    assert client.received() == []


def test_quit_closes_the_connection(connect):
    client = connect()
    client.write("quit")
    client.stream.read()
    assert client.stream.read() == b""

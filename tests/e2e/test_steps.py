"""What each kind of step does on the wire, and what the transcript says of it."""

import pytest
from puppets import outline, play, puppet, script


@pytest.mark.parametrize("options", [[], ["--patient", "--idle", "150ms"]])
@pytest.mark.parametrize(("action", "end"), [("pass", "open"), ("conn.close()", "fin"), ("reset()", "reset")])
def test_endings_are_told_apart(wireprobe, action, end, options):
    result = play(wireprobe, f"say(b'x'); {action}", options=options)
    assert outline(result) == [(1, "main", b"x", end)]


def test_bytes_on_another_connection_belong_to_the_step_that_caused_them(wireprobe):
    result = play(
        wireprobe, {"connect": "reader"}, "peers[0].sendall(b'news')", "peers[0].shutdown(1)", "say(b'.')"
    )
    assert outline(result) == [
        (1, "reader", b"", "open"),
        (2, "reader", b"news", "open"),
        (2, "main", b"", "open"),
        (3, "reader", b"", "fin"),
        (3, "main", b"", "open"),
        (4, "main", b".", "open"),
    ]


def test_a_greeting_and_a_half_close(wireprobe):
    server = puppet("greeting = 'say(b\"hi\")'; farewell = 'say(b\"bye\")'")
    result = play(wireprobe, {"connect": "main"}, {"shutdown": "main"}, servers={"a": server, "b": server})
    assert outline(result, "b") == [(1, "main", b"hi", "open"), (2, "main", b"bye", "fin")]


@pytest.mark.parametrize(("action", "heard"), [("close", b"left"), ("reset", b"")])
def test_close_and_reset_reach_the_server_as_such(wireprobe, action, heard):
    server = puppet("farewell = 'peers[0].sendall(b\"left\")'")
    result = play(wireprobe, {"connect": "watcher"}, "pass", {action: "main"}, servers={"a": server})
    assert b"".join(result.replies("a")) == heard
    assert outline(result)[-1] == (3, "main", b"", "closed")


def test_each_piece_of_a_split_is_read_on_its_own(wireprobe):
    steps = [{"line": "pass", "split": "each"}, {"line": "say(b'|'.join(reads))", "split": [3]}]
    assert play(wireprobe, *steps).replies("a")[1] == b"p|a|s|s|\r|\n|say|(b'|'.join(reads))\r\n"


def test_it_reads_while_it_writes(wireprobe):
    result = play(wireprobe, {"line": f"say(b'{'x' * 10_000}')", "repeat": 1500})
    assert result.replies("a") == [b"x" * 15_000_000]


def test_what_arrived_before_a_write_failed_is_kept(wireprobe):
    payload = [{"line": "say(b'too big'); reset()"}, {"send": "x", "repeat": 50_000_000}]
    [entry] = play(wireprobe, {"send": payload}).entries("a")
    assert (bytes.fromhex(entry["hex"]), entry["end"]) == (b"too big", "reset")
    assert entry["unsent"] > 0


def test_a_paused_connection_is_read_when_it_resumes(wireprobe):
    result = play(
        wireprobe, {"connect": "slow"}, {"pause": "slow"}, "peers[0].sendall(b'held')", {"resume": "slow"}
    )
    assert result.replies("a") == [b"", b"", b"", b"held"]


def test_until_and_wait_outlast_the_idle_window(wireprobe):
    slow = "time.sleep(0.6); say(b'done')"
    result = play(wireprobe, {"line": slow, "until": "done"}, slow, {"wait": "2s"}, idle="100ms")
    assert [(step, reply) for step, _, reply, _ in outline(result)] == [(1, b"done"), (2, b""), (3, b"done")]
    assert result.status == 0


@pytest.mark.parametrize(
    "step",
    [
        {"line": "say(b'no')", "until": "yes"},
        "while True: pass",
        "while True: say(b'.'); time.sleep(0.01)",
        {"send": [{"line": "time.sleep(99)"}, {"send": "x", "repeat": 50_000_000}]},
    ],
    ids=["unmet", "spins", "chatters", "does-not-read"],
)
def test_running_into_the_timeout_is_a_hang(wireprobe, step):
    result = play(wireprobe, step, timeout="1s")
    assert result.entries("a")[0]["timeout"]
    assert (result.status, result.kinds) == (1, ["hang"])


def test_a_flood_is_a_hang_with_its_start_kept(wireprobe):
    result = play(wireprobe, "while True: say(b'x' * 1000000)", timeout="60s")
    assert result.kinds == ["hang"]
    assert result.replies("a") == [b"x" * 65536]


@pytest.mark.parametrize("prefix", ["", "exec "])
def test_a_death_is_recorded_in_its_step(wireprobe, prefix):
    result = play(
        wireprobe, "say(b'ok')", "os.abort()", {"connect": "late"}, servers={"a": prefix + puppet()}
    )
    assert [entry.get("died") for entry in result.entries("a")] == [None, "signal 6", None]
    assert result.entries("a")[2]["end"] == "refused"
    assert result.kinds == ["crash"]


def test_ports_folder_and_secrets_are_named_in_transcripts(wireprobe):
    line = "say(b'${PORT} ${PORT2} ${DIR} ${TOKEN} $HOME')"
    result = play(wireprobe, line, secrets=["TOKEN"], env={"TOKEN": "hunter2"})
    assert result.replies("a") == [b"${PORT} ${PORT2} ${DIR} ${TOKEN} $HOME"]


def test_saved_values_are_each_servers_own(wireprobe):
    servers = {name: puppet(f"key = b'{name * 3}'") for name in "ab"}
    first = {"line": "say(b'id=' + key)", "save": {"ID": r"id=(\w+)"}, "compare": False}
    second = {"line": "say(b'%d' % (key == b'${ID}'))", "expect": "1"}
    assert play(wireprobe, first, second, servers=servers).status == 0


@pytest.mark.parametrize("expect", ["h", {"match": "^i"}, {"not": "h"}, {"end": "fin"}])
def test_an_expectation_fails_even_on_every_server(wireprobe, expect):
    assert play(wireprobe, {"line": "say(b'hi')", "expect": expect}).kinds == ["expectation"]


def test_files_environment_and_locale_are_fixed(wireprobe):
    server = {"run": puppet(), "files": {"sub/conf": "port ${PORT}"}, "env": {"WHERE": "${DIR}/sub/conf"}}
    line = (
        "e = os.environ; s = os.stat(e['WHERE']); "
        'say(f\'{open(e["WHERE"]).read()} {s.st_mode:o} {s.st_mtime:.0f} {e["LC_ALL"]} {e["TZ"]}\'.encode())'
    )
    wireprobe.write(script(line, servers={"a": server}))
    result = wireprobe.json("run", env={"LC_ALL": "de_DE", "TZ": "Asia/Tokyo"}, umask=0o077)
    assert result.replies("a") == [b"port ${PORT} 100644 1577836800 C.UTF-8 UTC"]

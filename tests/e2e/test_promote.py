"""Promoted tests are run for real, in each language, against the servers that they must tell apart."""

import re
import shlex
import socket
import subprocess

import pytest
from conftest import Wireprobe
from promoted_suite import FILE_NAMES, Suite, canned, finding_of, in_parallel

HOSTILE = '<script>]]>`|\x1b[31m\x00\xffa"""\'\'\')"??/${x}{{y}}*/\\'
ISO = "%Y-%m-%dT%H:%M:%SZ"
GZIP = "Content-Encoding: gzip"


def head(status, *headers):
    return "".join(f"{line}\r\n" for line in [f"HTTP/1.1 {status}", *headers, "Content-Length: 0", ""])


def http(body, *headers):
    return [["http", body, *headers]]


# The name starts with the kind. Then: what `old` answers, what `new` answers, and an answer that is `old`'s
# in the point of the finding alone. The tests are promoted like `old`.
CASES = {
    "crash": (["ok\n"], [["exit", 3]], ["fine\n"]),
    "hang": (["done\n"], [], ["well done\n"]),
    "expectation": (["1 apple\n"], ["no apple\n"], ["22 apples\n"]),
    "expectation-field": (
        ['{"a":{"b":"x"}}\n'],
        ['{"a":{"b":"y"}}\n'],
        ['{"b": "y", "a": {"b": "\\u0078"}}\n'],
    ),
    "reply": (['{"success":true}\n'], ['{"success":false}\n'], ['{ "n": 1, "success" : true }\r\n']),
    "reply-silent": ([], ["what?\n"], []),
    "reply-twice": (["+OK\r\n"], ["+OK\r\n+OK\r\n"], ["+FINE\r\n"]),
    "reply-http": ([head("200 OK")], [head("400 Bad Request"), ["close"]], [head("200 Fine", "Server: x")]),
    "reply-overlong": ([head("200 OK")], [head("200 OK") + "stray"], [head("200 Fine", "Server: x")]),
    "message-order": (
        ['{"a":"one"}\n{"b":"two"}\n'],
        ['{"b":"two"}\n{"a":"one"}\n'],
        ['{"a": "one"}\n{"b": "two"}\n'],
    ),
    "disconnect": (["bye\n"], ["bye\n", ["close"]], ["so long\n"]),
    "disconnect-reset": ([["close"]], [["reset"]], [["close"]]),
    "timing": ([["sleep", 0.5], ["close"]], [["sleep", 9], ["close"]], [["sleep", 0.8], ["close"]]),
    "error-code": ([head("400 No")], [head("505 No")], [head("400 Bad Request", "Server: x")]),
    "error-text": (
        ['{"error":"no topic","at":<<clock>>}\n'],
        ['{"error":"no topic given","at":<<clock>>}\n'],
        ['{"at": 0, "error": "no topic"}\n'],
    ),
    "value-nested": (
        ['{"u":{"id":1},"id":1}\n'],
        ['{"u":{"id":2},"id":1}\n'],
        ['{"id": 2, "u": {"id": 1}}\n'],
    ),
    "value-absent": (['{"a":1}\n'], ['{"a":1,"extra":2}\n'], ['{"a": 7}\n']),
    "value-hostile": ([f"say {HOSTILE}\n"], ["say nothing\n"], [f"say {HOSTILE}\r\n"]),
    "value-resp": (
        ["*2\r\n$1\r\na\r\n:1\r\n"],
        ["*2\r\n$1\r\na\r\n:2\r\n"],
        ["*2\r\n$4\r\n:2\r\n\r\n:1\r\n"],
    ),
    "value-null-for-empty": (http('{"loans":[]}'), http('{"loans":null}'), http('{"n": null, "loans": [ ]}')),
    "value-wide-id": (
        http('[{"id":9007199254740993}]'),
        http('[{"id":9007199254740992}]'),
        http('[{"x": "}", "id": 9007199254740993}]', "Transfer-Encoding: chunked"),
    ),
    "value-list-order": (
        http('{"books":[{"title":"Dune"},{"title":"Emma"}]}', "Vary: Origin"),
        http('{"books":[{"title":"Emma"},{"title":"Dune"}]}', "Vary: Origin"),
        http('{"books": [{"n": 1, "title": "Dune"}, {"title": "Emma"}]}'),
    ),
    "value-cookie": (
        http("{}", "Set-Cookie: a=1", "Set-Cookie: sid=<<token>>; Path=/; HttpOnly"),
        http("{}", "Set-Cookie: a=1", "Set-Cookie: sid=<<token>>; Path=/"),
        http("{}", "Set-Cookie: a=1", "set-cookie: sid=x;httponly;Path=/a"),
    ),
    "value-in-gzip": (
        http('{"id":"<<token>>","total":6}', GZIP),
        http('{"id":"<<token>>","total":999}', GZIP),
        http('{"total": 6}', GZIP, "Transfer-Encoding: chunked"),
    ),
    "value-expiry": (
        http(f'{{"expires":"<<time 3600 {ISO}>>"}}'),
        http(f'{{"expires":"<<time 86400 {ISO}>>"}}'),
        http('{"expires":"<<time 10800 %Y-%m-%dT%H:%M:%S.5+02:00>>"}'),
    ),
    "value-cookie-expiry": tuple(
        http("{}", f"Set-Cookie: s=1; Expires=<<time {ahead} %a, %d %b %Y %H:%M:%S GMT>>")
        for ahead in (900, 9000, 905)
    ),
    "value-time-layout": (
        [f'{{"at":"<<time 0 {ISO}>>"}}\n'],
        ['{"at":"<<time 0 %Y-%m-%d %H:%M:%S>>"}\n'],
        ['{"at":"2031-12-31T23:59:59Z"}\n'],
    ),
    "value-set-member": (
        ['{"roles":[<<shuffled "admin" "dev" "ops" "qa" "web">>]}\n'],
        ['{"roles":[<<shuffled "guest" "dev" "ops" "qa" "web">>]}\n'],
        ['{"roles":[<<shuffled "admin" "dev" "ops" "qa" "web">>],"was":"guest"}\n'],
    ),
    "value-id-size": (['{"id":<<random 30>>}\n'], ['{"id":<<random 63>>}\n'], ['{"id":7}\n']),
    "number": (['{"x":0.1}\n'], ['{"x":0.10}\n'], ['{"y": 0.10, "x": 0.1}\n']),
    "escape": (['{"s":"\\u00e9"}\n'], ['{"s":"\xc3\xa9"}\n'], ['{"t": 1, "s": "\\u00e9"}\n']),
    "letter-case": (["mode Fast\n"], ["mode FAST\n"], ["mode  Fast\r\n"]),
    "key-order": (['{"a":1,"b":2}\n'], ['{"b":2,"a":1}\n'], ['{"a": 5, "b": 6}\n']),
    "whitespace": (['{"a":1,"b":2}\n'], ['{"a": 1, "b": 2}\n'], ['{"b":7,"a":"x"}\n']),
    "line-ending": (["one\n"], ["one\r\n"], ["two\n"]),
    "encoding": (http("[1, 2, 3]", GZIP),) * 3,
    "bytes": (
        [["say", "\x00\x01", 50_000], "\x02\x03"],
        [["say", "\x00\x01", 50_000], "\x02\x04"],
        [["say", "\x00\x01", 50_000], "\x07\x03"],
    ),
    "unstable": (['{"id":"fixed"}\n'], ['{"id":"<<token>>"}\n'], ['{"id": "other"}\n']),
}
EXTRAS = {
    "hang": {"until": r"(?i)\bDONE$|done\n\z"},
    "expectation": {"expect": {"match": r"^[[:digit:]]+ app"}},
    "expectation-field": {"expect": {"fields": {".a.b": "x"}}},
}
# wireprobe itself runs the readers of GoogleTest files, and each file takes seconds to compile.
COMPILED = [
    "crash",
    "disconnect-reset",
    "timing",
    "value-hostile",
    "value-in-gzip",
    "value-expiry",
    "bytes",
    "unstable",
]


def server_for(side):
    return canned(
        {name: answers[side] for name, answers in CASES.items()}, "tcp", "fast" if side == 1 else ""
    )


@pytest.fixture(scope="module")
def kinds(tmp_path_factory):
    wireprobe = Wireprobe(tmp_path_factory.mktemp("kinds"))
    note = "+build ignore\n" + HOSTILE.replace("\0", "")
    probes = [
        {"name": name, "note": note, "steps": [{"line": name} | EXTRAS.get(name, {})]} for name in CASES
    ]
    probes[list(CASES).index("timing")]["steps"] = [{"line": "timing", "expect": ""}, {"wait": "20s"}]
    servers = {"old": server_for(0), "new": server_for(1)}
    wireprobe.write({"servers": servers, "timeout": "3s", "idle": "200ms", "probes": probes})

    def examine(name):
        result = wireprobe("run", "--only", name, "--captures", name, "--json", f"{name}.json")
        assert result.status == 1, result.text
        kinds = re.findall(
            r'"id": *"(([a-z-]+)-[0-9a-f]{8})"', (wireprobe.folder / f"{name}.json").read_text()
        )
        return next(finding for finding, kind in kinds if name.startswith(kind) or name == "value-hostile")

    wireprobe.findings = in_parallel({name: lambda name=name: examine(name) for name in CASES})
    return wireprobe


@pytest.mark.parametrize("language", FILE_NAMES)
def test_each_kind_passes_where_only_its_point_is_right(kinds, language):
    suite = Suite(kinds, language)
    for name in COMPILED if language == "gtest" else CASES:
        suite.promote(
            name.replace("-", "_"), kinds.findings[name], "--like", "old", "--only", name, "--captures", name
        )
    suite.build()
    passed = in_parallel(
        {side: lambda side=side: suite.passing(server_for(side) if side else None) for side in range(3)}
    )
    assert passed == {0: set(suite.names), 1: set(), 2: set(suite.names)}


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    """Captures of three servers, of which `old` and `twin` agree but for spaces."""
    wireprobe = Wireprobe(tmp_path_factory.mktemp("small"))
    replies = {
        "old": '{"n":1,"at":<<clock>>}\n',
        "twin": '{"n": 1, "at": <<clock>>}\n',
        "new": '{"n":2,"at":<<clock>>}\n',
    }
    wireprobe.servers = {name: canned({"ask": [reply]}) for name, reply in replies.items()}
    wireprobe.write({"servers": wireprobe.servers, "probes": [{"name": "ask", "steps": [{"line": "ask"}]}]})
    wireprobe.finding = finding_of(wireprobe.json("run").report, "ask", "value")
    return wireprobe


def test_exact_asserts_every_byte_but_noise(small):
    suite = Suite(small, "pytest")
    result = suite.promote("exact", small.finding, "--like", "old", "--exact")
    assert re.search(r"passes on +old\n +fails on +twin and new", result.err), result.text
    assert [name for name, run in small.servers.items() if suite.passing(run)] == ["old"]


@pytest.mark.parametrize("language", ["pytest", "go", "node"])
def test_a_server_that_runs_already_is_reached_at_its_address(small, language):
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    small.write({"old": {"address": f"127.0.0.1:{port}"}, "new": small.servers["new"]}, "running.yaml")
    finding = finding_of(small.json("diff", "--servers", "running.yaml").report, "ask", "value")
    suite = Suite(small, language)
    suite.promote("address", finding, "--like", "old", "--servers", "running.yaml")
    suite.build()
    assert suite.passing() == set()
    words = shlex.split(small.servers["old"] + " slow")
    with subprocess.Popen(words, env={"PORT": str(port), "DIR": ""}, stdout=subprocess.PIPE) as server:
        try:
            server.stdout.readline()
            assert suite.passing() == {"address"}
            assert server.poll() is None
        finally:
            server.kill()


def test_a_file_fits_into_the_project_around_it(small):
    small.write('{"type": "module"}', "shop/package.json")
    small.write("package shop\n", "shop/shop.go")
    for name in ("shop/a.test.js", "shop/b.test.cjs", "shop/c_test.go"):
        assert small("promote", small.finding, "--like", "old", "-o", name).status == 0
    for name in ("a.test.js", "b.test.cjs"):
        subprocess.run(["node", "--test", name], cwd=small.folder / "shop", check=True)
    assert "\npackage shop_test\n" in (small.folder / "shop/c_test.go").read_text()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["-o", "test_a.py"], "--like SERVER"),
        (["--like", "nobody", "-o", "test_a.py"], "no server named nobody"),
        (["--like", "old", "-o", "test_a"], "--to"),
        (["--like", "old", "--to", "junit", "-o", "test_a.py"], "pytest"),
        (["--like", "old", "--to", "pytest", "-o", "probes.yaml"], "--force"),
        (["--like", "old", "--captures", "nowhere", "-o", "test_a.py"], "captures are incomplete"),
    ],
)
def test_refusals_say_why_and_write_nothing(small, arguments, message):
    script = (small.folder / "probes.yaml").read_text()
    result = small("promote", small.finding, *arguments)
    assert result.status == 2 and message in result.err, result.text
    assert not list(small.folder.glob("test_a.*")) and (small.folder / "probes.yaml").read_text() == script

"""Promoted tests are run for real, in both frameworks, against the servers that they must tell apart."""

import json
import os
import re
import shlex
import socket
import subprocess
import sys
import time
import xml.etree.ElementTree as ElementTree
from concurrent.futures import ThreadPoolExecutor

import pytest
from conftest import PYTHON, SERVERS, Wireprobe

HOSTILE = '<script>]]>`|\x1b[31m\x00\xffa"""\'\'\')"??/%{name}*/\\'
PASSWORD = "correct-horse-battery"
SUFFIXES = {"pytest": "py", "gtest": "cpp"}


def canned(answers, transport="tcp", *options):
    return (
        f"{PYTHON} {SERVERS / 'canned.py'} {transport} {shlex.quote(json.dumps(answers))} {' '.join(options)}"
    )


def http(status, *headers):
    return "".join(f"{line}\r\n" for line in [f"HTTP/1.1 {status}", *headers, "Content-Length: 0", ""])


# For each kind: what `old` answers, what `new` answers, and an answer that is `old`'s in the point of the
# finding alone. The tests are promoted like `old`.
KINDS = {
    "crash": (["ok\n"], [["exit", 3]], ["fine\n"]),
    "hang": (["done\n"], [], ["well done\n"]),
    "expectation": (["1 apple\n"], ["no apple\n"], ["22 apples\n"]),
    "reply": (['{"success":true}\n'], ['{"success":false}\n'], ['{ "n": 1, "success" : true }\r\n']),
    "reply-silent": ([], ["what?\n"], []),
    "reply-twice": (["+OK\r\n"], ["+OK\r\n+OK\r\n"], ["+FINE\r\n"]),
    "reply-http": ([http("200 OK")], [http("400 Bad Request"), ["close"]], [http("200 Fine", "Server: x")]),
    "message-order": (
        ['{"a":"one"}\n{"b":"two"}\n'],
        ['{"b":"two"}\n{"a":"one"}\n'],
        ['{"a": "one"}\n{"b": "two"}\n'],
    ),
    "disconnect": (["bye\n"], ["bye\n", ["close"]], ["so long\n"]),
    "disconnect-reset": ([["close"]], [["reset"]], [["close"]]),
    "error-code": ([http("400 No")], [http("505 No")], [http("400 Bad Request", "Server: x")]),
    "error-text": (
        ['{"error":"no topic","at":<<clock>>}\n'],
        ['{"error":"no topic given","at":<<clock>>}\n'],
        ['{"at": 0, "error": "no topic"}\n'],
    ),
    "value": (['{"n":1,"m":12}\n'], ['{"n":12,"m":12}\n'], ['{"m": 5, "n": 1}\n']),
    "value-absent": (['{"a":1}\n'], ['{"a":1,"extra":2}\n'], ['{"a": 7}\n']),
    "value-header": (
        [http("200 OK", "X-Mode: a")],
        [http("200 OK", "X-Mode: ab")],
        [http("200 OK", "x-mode:a")],
    ),
    "value-hostile": ([f"say {HOSTILE}\n"], ["say nothing\n"], [f"say {HOSTILE}\r\n"]),
    "number": (['{"x":0.1}\n'], ['{"x":0.10}\n'], ['{"y": 0.10, "x": 0.1}\n']),
    "escape": (['{"s":"\\u00e9"}\n'], ['{"s":"\xc3\xa9"}\n'], ['{"t": 1, "s": "\\u00e9"}\n']),
    "letter-case": (["mode Fast\n"], ["mode FAST\n"], ["mode  Fast\r\n"]),
    "key-order": (['{"a":1,"b":2}\n'], ['{"b":2,"a":1}\n'], ['{"a": 5, "b": 6}\n']),
    "whitespace": (['{"a":1,"b":2}\n'], ['{"a": 1, "b": 2}\n'], ['{"b":7,"a":"x"}\n']),
    "line-ending": (["one\n"], ["one\r\n"], ["two\n"]),
    "bytes": ([["say", "\x00\x01", 100_000], "\x02\x03"], [["say", "\x00\x01", 100_000], "\x02\x04"], None),
    "unstable": (['{"id":"fixed"}\n'], ['{"id":"<<token>>"}\n'], ['{"id": "other"}\n']),
}
EXTRAS = {
    "hang": {"until": r"(?i)\bDONE$|done\n\z"},
    "expectation": {"expect": {"match": r"^[[:digit:]]+ app"}},
}


class Suite:
    """Tests promoted into one folder, to be run together."""

    def __init__(self, wireprobe):
        self.wireprobe, self.folder, self.names = wireprobe, wireprobe.folder, []

    def promote(self, name, finding, *options, **more):
        for framework, suffix in SUFFIXES.items():
            result = self.wireprobe(
                "promote", finding, "--to", framework, "-o", f"test_{name}.{suffix}", *options, **more
            )
            assert result.status == 0, result.text
        self.names.append(name)

    def compile(self):
        """The files share one translation unit, since their headers take most of the compiler's time."""
        sources = [(self.folder / f"test_{name}.cpp").read_text() for name in self.names]
        text = "".join(
            sorted({line for source in sources for line in re.findall(r"(?m)^#include .*\n", source)})
        )
        for name, source in zip(self.names, sources, strict=True):
            text += (
                f"namespace case_{name} {{\n{re.sub(r'(?m)^TEST[(][^,]*', f'TEST(test_{name}', source)}}}\n"
            )
        (self.folder / "all.cpp").write_text(text)
        compile_gtest([self.folder / "all.cpp"], self.folder / "all", "-lssl", "-lcrypto")

    def run(self, framework, command, names=None, env=None):
        """The names of the tests that pass. Without a command, they start their default server."""
        names = names or self.names
        report = self.folder / f"{framework}-{time.monotonic_ns()}.xml"
        if framework == "gtest":
            chosen = ":".join(f"test_{name}.*" for name in names)
            words = [self.folder / "all", f"--gtest_filter={chosen}", f"--gtest_output=xml:{report}"]
        else:
            words = [*PYTEST, f"--junitxml={report}", *(f"test_{name}.py" for name in names)]
        done = run_with_server(words, command, cwd=self.folder, env=env)
        cases = list(ElementTree.parse(report).iter("testcase"))
        assert len(cases) == len(names) and done.returncode in (0, 1), done.stdout
        print(done.stdout)
        return {case.get("classname").removeprefix("test_") for case in cases if len(case) == 0}


PYTEST = [sys.executable, "-B", "-m", "pytest", "-q", "-p", "no:cacheprovider", "-W", "error"]


def compile_gtest(sources, program, *libraries):
    flags = ["-std=c++17", "-Wall", "-Wextra", "-Werror"]
    subprocess.run(
        ["c++", *flags, *sources, "-o", program, "-lgtest", "-lgtest_main", *libraries], check=True
    )


def run_with_server(words, command, env=None, **more):
    env = os.environ | (env or {}) | ({} if command is None else {"SERVER_COMMAND": command})
    return subprocess.run(
        words, env=env, capture_output=True, text=True, errors="replace", timeout=300, check=False, **more
    )


def in_parallel(jobs):
    with ThreadPoolExecutor(6) as pool:
        return dict(zip(jobs, pool.map(lambda job: job(), jobs.values()), strict=True))


def finding_of(report, probe, kind=""):
    return next(
        each["id"] for each in report["findings"] if probe in each["probes"] and each["kind"].startswith(kind)
    )


def test_every_kind_passes_on_its_group_alone_and_asserts_only_its_point(wireprobe):
    old, new, cousin = (
        canned({name: answers[at] or answers[0] * (at == 2) for name, answers in KINDS.items()})
        for at in range(3)
    )
    probes = [
        {
            "name": name,
            "note": HOSTILE[:-1].replace("\0", "") + "\\",
            "steps": [{"line": name} | EXTRAS.get(name, {})],
        }
        for name in KINDS
    ]
    wireprobe.write({"servers": {"old": old, "new": new}, "timeout": "3s", "idle": "200ms", "probes": probes})
    assert wireprobe("run").status == 1
    suite = Suite(wireprobe)
    for name in KINDS:
        findings = wireprobe.json("diff", "--only", name).report["findings"]
        finding = next(each for each in findings if name.startswith(each["kind"]) or name == "value-hostile")
        suite.promote(name.replace("-", "_"), finding["id"], "--like", "old", "--only", name)
    suite.compile()

    commands = {"default": None, "new": new, "cousin": cousin}
    passed = in_parallel(
        {
            (to, who): lambda to=to, who=who: suite.run(to, commands[who])
            for to in SUFFIXES
            for who in commands
        }
    )
    for framework in SUFFIXES:
        assert passed[framework, "default"] == set(suite.names)
        assert passed[framework, "new"] == set()
        assert passed[framework, "cousin"] == set(suite.names)


def test_every_step_and_server_setting_and_transport(wireprobe):
    certificate = wireprobe.folder / "key-and-certificate.pem"
    subprocess.run(
        f"openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test "
        f"-keyout {certificate} -out {certificate}",
        shell=True,
        check=True,
        capture_output=True,
    )
    ask = [{"line": "ask"}]
    yes, no = {"ask": ["answer yes\n"]}, {"ask": ["answer no\n"]}
    chat = {
        "(connect)": ["hello\n"],
        "tell": [["tell_others", "news\n"], "told\n"],
        "(eof)": [["tell_others", "left\n"]],
    }
    login = {"(connect)": ["token <<token>>\n"], "auth": ["<<is secret>>\n"]}
    # name: the steps, what old answers, what new answers, and the settings of the servers and of the script
    cases = {
        "payload": (
            [
                {
                    "send": [
                        {"hex": "61 73 6b 20 00 ff"},
                        {"send": "xy", "repeat": 70_000},
                        {"file": "part"},
                        {"line": ""},
                    ],
                    "repeat": 2,
                }
            ],
            {"ask": ["size <<size>>\n"]},
            {"ask": ["size 1<<size>>\n"]},
            {},
            {},
        ),
        "cuts": (
            [{"line": "tell", "split": "each"}, {"line": "ask", "split": [1, 2]}],
            {"ask": ["reads <<reads>>\n"]},
            {"ask": ["reads 1\n"]},
            {},
            {},
        ),
        "connections": (
            [
                {"connect": "class"},
                {"connect": "b-1"},
                {"connect": "b_1"},
                {"pause": "class"},
                {"line": "tell"},
                {"close": "b-1"},
                {"reset": "b_1"},
                {"resume": "class"},
                {"wait": "50ms"},
                {"line": "ask", "conn": "class"},
            ],
            chat | yes,
            chat | no,
            {},
            {},
        ),
        "shutdown": (
            [{"line": "x", "then": "shutdown"}],
            {"(eof)": ["answer yes\n"]},
            {"(eof)": ["answer no\n"]},
            {},
            {},
        ),
        "late": (
            [{"line": "ask", "until": "(?m)^answer.*$"}],
            {"ask": [["sleep", 0.6], "answer yes\n"]},
            no,
            {},
            {},
        ),
        "login": (
            [{"line": "ask ${TOKEN}"}],
            login | {"ask": ["valid <<is token>>\n"]},
            login | {"ask": ["valid False\n"]},
            {},
            {
                "secrets": ["PASSWORD"],
                "setup": [
                    {"connect": "main", "save": {"TOKEN": r"token (?P<t>\w+)"}},
                    {"line": "auth ${PASSWORD}"},
                ],
            },
        ),
        "names": (
            [{"line": "ask ${PASSWORD}"}],
            {"ask": ['{"at":"<<PORT>> <<DIR>> <<rest>>"}\n']},
            {"ask": ['{"at":"nowhere"}\n']},
            {},
            {"secrets": ["PASSWORD"]},
        ),
        "settings": (
            ask,
            {"ask": ['{"is":"<<file etc/a>> <<MODE>>"}\n']},
            {"ask": ['{"is":"bare"}\n']},
            {"files": {"etc/a": "port ${PORT}"}, "env": {"MODE": "in ${DIR}"}, "stop": "echo >> stopped"},
            {},
        ),
        "daemon": (ask, yes, no, {"options": ["daemon", str(wireprobe.folder)]}, {}),
        "ready": (ask, yes, no, {"options": ["slow"], "ready": "(?i)now serving"}, {}),
        "unix": (ask, yes, no, {"transport": "unix"}, {}),
        "udp": (ask, {"ask": ["ab", "cd"]}, {"ask": ["abcd"]}, {"transport": "udp"}, {}),
        "stdio": (
            [{"line": "ask"}, {"shutdown": "main"}],
            yes,
            yes | {"(eof)": [["exit", 4]]},
            {"transport": "stdio"},
            {},
        ),
        "tls": (
            [{"line": "ask"}, {"line": "bye"}],
            yes | {"bye": [["close"]]},
            yes | {"bye": [["drop"]]},
            {"transport": "tls", "options": [str(certificate)]},
            {},
        ),
    }
    wireprobe.write("from a file", "part")
    secret = {"PASSWORD": PASSWORD}
    suite, rivals = Suite(wireprobe), {}

    def prepare(name, steps, old, new, server, top):
        options = server.pop("options", [])
        old, rivals[name] = (
            canned(answers, server.get("transport", "tcp"), *options) for answers in (old, new)
        )
        servers = {"old": server | {"run": old}, "new": server | {"run": rivals[name]}}
        script = {
            "servers": servers,
            "reference": "old",
            "timeout": "3s",
            "idle": "200ms",
            "probes": [{"name": name, "steps": steps}],
        }
        wireprobe.write(script | top, f"{name}.yaml")
        result = wireprobe("run", f"{name}.yaml", "--json", f"{name}.json", "--captures", name, env=secret)
        assert result.status == 1, result.text
        finding = finding_of(json.loads((wireprobe.folder / f"{name}.json").read_text()), name)
        suite.promote(name, finding, "--script", f"{name}.yaml", "--captures", name, env=secret)
        if name in ("login", "names", "udp"):
            suite.promote(
                f"{name}_exact",
                finding,
                "--script",
                f"{name}.yaml",
                "--captures",
                name,
                "--exact",
                env=secret,
            )
            rivals[f"{name}_exact"] = rivals[name]

    in_parallel({name: lambda name=name: prepare(name, *cases[name]) for name in cases})
    suite.compile()
    assert all(PASSWORD not in path.read_text() for path in wireprobe.folder.glob("test_*"))
    (wireprobe.folder / "stopped").unlink()

    for framework, passed in in_parallel(
        {to: lambda to=to: suite.run(to, None, env=secret) for to in SUFFIXES}
    ).items():
        assert passed == set(suite.names), framework
    assert (wireprobe.folder / "stopped").read_text() == "\n\n"
    jobs = {
        (to, name): lambda to=to, name=name: suite.run(to, rivals[name], [name], secret)
        for to in SUFFIXES
        for name in rivals
    }
    assert {job for job, passed in in_parallel(jobs).items() if passed} == set()
    assert subprocess.run(["pgrep", "-f", f"daemon {wireprobe.folder}"], check=False).returncode == 1

    for framework in SUFFIXES:
        # Each of these would otherwise pass, or wait out the half minute that a server may take to start.
        assert suite.run(framework, None, ["login"], {"PASSWORD": ""}) == set()
        assert suite.run(framework, "no-such-server", ["stdio"]) == set()
    for words in ([*PYTEST, "test_unix.py"], ["./all", "--gtest_filter=test_unix.*"]):
        output = run_with_server(
            words, "echo out of $((6 * 7)) ideas >&2; exit 7", cwd=wireprobe.folder
        ).stdout
        assert "did not start (status 7)" in output and "out of 42 ideas" in output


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
    result = small("promote", small.finding, "--like", "old", "--exact", "-o", "test_exact.py")
    assert re.search(r"passes on +old\n +fails on +twin and new", result.err), result.text
    jobs = {
        name: lambda run=run: run_with_server([*PYTEST, "test_exact.py"], run, cwd=small.folder).returncode
        for name, run in small.servers.items()
    }
    assert in_parallel(jobs) == {"old": 0, "twin": 1, "new": 1}


def test_a_server_that_runs_already_is_reached_at_its_address(small):
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    small.write({"old": {"address": f"127.0.0.1:{port}"}, "new": small.servers["new"]}, "running.yaml")
    small.write((small.folder / "probes.yaml").read_text(), "again.yaml")
    finding = finding_of(small.json("diff", "--servers", "running.yaml").report, "ask", "value")
    suite = Suite(small)
    suite.promote("address", finding, "--like", "old", "--servers", "running.yaml")
    suite.compile()
    assert [suite.run(framework, None) for framework in SUFFIXES] == [set(), set()]
    with subprocess.Popen(
        shlex.split(small.servers["old"] + " slow"),
        env={"PORT": str(port), "DIR": ""},
        stdout=subprocess.PIPE,
    ) as server:
        try:
            server.stdout.readline()
            assert [suite.run(framework, None) for framework in SUFFIXES] == [{"address"}, {"address"}]
            assert server.poll() is None
        finally:
            server.kill()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["-o", "test_a.py"], "--like SERVER"),
        (["--like", "nobody", "-o", "test_a.py"], "no server named nobody"),
        (["--like", "old", "-o", "test_a"], "--to gtest or --to pytest"),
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

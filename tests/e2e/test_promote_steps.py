"""Promoted tests replay every step, server setting and transport, in each language."""

import json
import subprocess

import pytest
from conftest import Wireprobe
from promoted_suite import FILE_NAMES, Suite, canned, finding_of, in_parallel

SECRET = {"PASSWORD": "correct-horse-battery"}
CERTIFICATE = "key-and-certificate.pem"
SPELLINGS = ["u16be", "u24le", "u32be", "varint", "decimal", "hex"]

ask = [{"line": "ask"}]
yes, no = {"ask": ["answer yes\n"]}, {"ask": ["answer no\n"]}
chat = {
    "(connect)": ["hello\n"],
    "tell": [["tell_others", "news\n"], "told\n"],
    "(eof)": [["tell_others", "left\n"]],
}
login = {"(connect)": ["token <<token>>\n"], "auth": ["<<is secret>>\n"]}
session = {
    '{"password":"a': [
        [
            "http",
            '{"id":1,"user":{"id":"a/<<token>>"}}',
            "Set-Cookie: sid=<<token>>",
            "Set-Cookie: gone=1; Max-Age=0",
            "Set-Cookie: far=1; Path=/far",
        ]
    ],
    "PUT": [["http", "{}"]],
}
upgrade = {"GET": ["HTTP/1.1 101 Switching Protocols\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n\r\n"]}
# name: the steps, what old answers, what new answers, and the settings of the servers and of the script
CASES = {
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
    "daemon": (ask, yes, no, {"options": ["daemon", "$PWD"]}, {}),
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
        {"transport": "tls", "options": [CERTIFICATE]},
        {},
    ),
    "starttls": (
        [{"line": "secure"}, {"starttls": "main"}, {"line": "ask"}],
        {"secure": ["go on\n", ["starttls"]], "ask": ['{"heard":"<<heard>>"}\n']},
        {"secure": ["go on\n", ["starttls"]], "ask": ['{"heard":"nothing"}\n']},
        {"options": [CERTIFICATE], "tls": {"alpn": ["canned"]}},
        {},
    ),
    "session": (
        [
            {
                "http": "POST /login",
                "json": '{"password":"${SPOKEN:json}"}\n',
                "save": {"ID": {"field": "body.user.id"}},
            },
            {"http": "PUT /users/${ID:url}", "body": "${BASIC}\n"},
            {"http": "GET /"},
        ],
        session | {"GET": [["http", '{"heard":"<<digest>>"}']]},
        session | {"GET": [["http", '{"heard":"nothing"}']]},
        {},
        {
            "secrets": ["SPOKEN", "BASIC"],
            "fallbacks": {
                "SPOKEN": {"file": "part", "match": "from (.*)"},
                "BASIC": {"base64": "ann:${SPOKEN}"},
            },
        },
    ),
    "reconnect": (
        [{"http": "POST /"}, {"http": "PUT /"}],
        {"POST": [["http", "{}"], ["close"]], "PUT": [["http", '{"n":1}']]},
        {"POST": [["http", "{}"], ["close"]], "PUT": [["http", '{"n":2}']]},
        {},
        {},
    ),
    "lengths": (
        [
            {"line": "x"},
            {
                "send": [
                    *({"length": each, "plus": 1, "between": ":", "of": "x" * 300} for each in SPELLINGS),
                    {"command": "wc -c; echo $PASSWORD"},
                    {"line": "ask"},
                ]
            },
        ],
        {"x": ["hello\n"], "ask": ['{"heard":"<<digest>>"}\n']},
        {"x": ["hello\n"], "ask": ['{"heard":"nothing"}\n']},
        {},
        {"secrets": ["PASSWORD"]},
    ),
    "websocket": (
        [{"websocket": "/chat"}, {"frame": "\nask\n"}],
        upgrade | {"ask": ['\x81\x02hi\x81\x0b{"n":1    }']},
        upgrade | {"ask": ['\x81\x02hi\x81\x0b{"n":2    }']},
        {},
        {},
    ),
}
# Each GoogleTest file takes seconds to compile, so those are left out that use no helper of their own.
NOT_COMPILED = {
    "payload",
    "late",
    "names",
    "ready",
    "reconnect",
    "websocket",
    "login_exact",
    "names_exact",
    "udp_exact",
}


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    """For each test: the arguments of `promote`, and the command of the server that must fail."""
    wireprobe = Wireprobe(tmp_path_factory.mktemp("steps"))
    request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test".split()
    subprocess.run(
        [*request, "-keyout", CERTIFICATE, "-out", CERTIFICATE],
        cwd=wireprobe.folder,
        check=True,
        capture_output=True,
    )
    wireprobe.write('from a "file"', "part")

    def examine(name, steps, old, new, server, top):
        keys = {key: value for key, value in server.items() if key != "options"}
        old, new = (
            canned(each, server.get("transport", "tcp"), *server.get("options", [])) for each in (old, new)
        )
        servers = {"old": keys | {"run": old}, "new": keys | {"run": new}}
        script = {"servers": servers, "reference": "old", "timeout": "3s", "idle": "200ms"}
        wireprobe.write(script | top | {"probes": [{"name": name, "steps": steps}]}, f"{name}.yaml")
        result = wireprobe("run", f"{name}.yaml", "--json", f"{name}.json", "--captures", name, env=SECRET)
        assert result.status == 1, result.text
        finding = finding_of(json.loads((wireprobe.folder / f"{name}.json").read_text()), name)
        return [finding, "--script", f"{name}.yaml", "--captures", name], new

    wireprobe.cases = in_parallel({name: lambda name=name: examine(name, *CASES[name]) for name in CASES})
    for name in ("login", "names", "udp"):
        arguments, rival = wireprobe.cases[name]
        wireprobe.cases[f"{name}_exact"] = [*arguments, "--exact"], rival
    return wireprobe


@pytest.mark.parametrize("language", FILE_NAMES)
def test_every_step_and_server_setting_and_transport(runs, language):
    suite = Suite(runs, language)
    for name, (arguments, _) in runs.cases.items():
        if name == "tls" and language in ("go", "node"):
            refusal = runs("promote", *arguments, "-o", suite.path(name))
            assert refusal.status == 2 and "cannot tell apart" in refusal.err
        elif language != "gtest" or name not in NOT_COMPILED:
            suite.promote(name, *arguments, env=SECRET)
    suite.build()
    assert all(SECRET["PASSWORD"] not in suite.path(name).read_text() for name in suite.names)
    (runs.folder / "stopped").unlink(missing_ok=True)

    assert suite.passing(env=SECRET) == set(suite.names)
    assert (runs.folder / "stopped").read_text() == "\n"
    jobs = {
        name: lambda name=name: suite.passing(runs.cases[name][1], [name], SECRET) for name in suite.names
    }
    assert {name for name, passed in in_parallel(jobs).items() if passed} == set()
    assert subprocess.run(["pgrep", "-f", f"daemon {runs.folder}"], check=False).returncode == 1

    # Each of these would otherwise pass, or wait out the half minute that a server may take to start.
    assert suite.passing(None, ["login"], {"PASSWORD": ""}) == set()
    assert "set the environment variable PASSWORD" in suite.output
    assert suite.passing("no-such-server", ["stdio"]) == set()
    assert suite.passing("echo out of $((6 * 7)) ideas >&2; exit 7", ["unix"]) == set()
    assert "did not start (status 7)" in suite.output and "out of 42 ideas" in suite.output

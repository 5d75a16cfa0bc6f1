"""Noise, `accept` and secrets, from one run to the next."""

import base64
import os
import subprocess
import sys

import pytest
from conftest import ROOT
from puppets import puppet, script

STORED = ROOT / "tests" / "e2e" / "data" / "accepted-format-1.yaml"
CLOCK = (
    'me = lambda: b\'{"at":%%d,"id":"%%s","error":"%s"}\\n\' %% (time.time(), os.urandom(8).hex().encode())'
)


def answering(reply):
    return puppet(f"me = {reply!r}")


def write_pair(wireprobe, other=b'{"n": 2}\n', probes=1):
    servers = {"a": answering(b'{"n":1}\n'), "b": answering(other)}
    wireprobe.write(script("say(me)", servers=servers, probes=probes))


@pytest.fixture
def accepted(wireprobe):
    write_pair(wireprobe)
    assert wireprobe.json("run").kinds == ["value", "whitespace"]
    result = wireprobe("accept", "value", "whitespace", "--why", "known: it's #1")
    assert result.status == 0, result.text
    return wireprobe.folder / "accepted.yaml"


def new_kinds(result):
    return [finding["kind"] for finding in result.report["findings"] if not finding["accepted"]]


def test_only_what_is_new_fails(wireprobe, accepted):
    again = wireprobe.json("run")
    assert (again.status, new_kinds(again)) == (0, []) and "known: it's #1" in again.out
    write_pair(wireprobe, probes=2)
    assert new_kinds(wireprobe.json("run")) == ["value"]
    write_pair(wireprobe, b'{"n": 3}\n')
    changed = wireprobe.json("run")
    assert (changed.status, new_kinds(changed)) == (1, ["value"])


def test_a_stale_entry_is_pointed_out(wireprobe, accepted):
    write_pair(wireprobe, b'{"n": 1}\n')
    result = wireprobe.json("run")
    [stale] = result.report["stale"]
    assert result.status == 0 and stale.startswith("value-") and stale in result.out


def test_accepting_again_replaces_one_entry_and_keeps_comments(wireprobe, accepted):
    text = accepted.read_text().replace("  - id: white", "  # ask first\n  - id: white") + "# the end"
    accepted.write_bytes(text.replace("\n", "\r\n").encode())
    assert wireprobe("accept", "value", "--why", "later").status == 0
    assert accepted.read_text() == text.replace("'known: it''s #1'", "later", 1) + "\n"


def test_accepting_in_one_probe_keeps_the_others(wireprobe, accepted):
    write_pair(wireprobe, probes=2)
    wireprobe("run")
    assert wireprobe("accept", "value", "--only", "p1", "--why", "this too").status == 0
    assert wireprobe("diff").status == 0


def test_hostile_bytes_are_accepted_as_they_are(wireprobe):
    write_pair(wireprobe, b'{"n":"\xff\x7f\\" #\' ]]>"}\n')
    wireprobe("run")
    assert wireprobe("accept", "value", "--why", "two\nlines").status == 0
    assert wireprobe("diff").status == 0


def test_format_1_still_opens(wireprobe):
    write_pair(wireprobe)
    wireprobe.write(STORED.read_text(), "accepted.yaml")
    result = wireprobe.json("run")
    assert (result.status, result.kinds) == (0, ["value", "whitespace"])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("format: 1\naccepted:\n  - {id: x, kind: value, wy: y}\n", 'accepted.yaml:3: unknown key "wy"'),
        ("format: 3\naccepted:\n", "formats 1 and 2 only"),
        ("{format: 1, accepted: [{id: x, kind: value, why: y}]}\n", "as it is laid out"),
    ],
)
def test_a_file_that_cannot_be_used_is_left_alone(wireprobe, accepted, content, message):
    accepted.write_text(content)
    result = wireprobe("accept", "value", "--why", "known")
    assert result.status == 2 and message in result.err, result.text
    assert accepted.read_text() == content


@pytest.mark.parametrize("reuse", [[], ["--reuse"]])
def test_clocks_and_ids_agree_but_hide_nothing(wireprobe, reuse):
    same = {"a": puppet(CLOCK % "no"), "b": puppet(CLOCK % "no")}
    wireprobe.write(script("say(me())", servers=same, probes=3))
    assert wireprobe("run", *reuse).status == wireprobe("diff").status == 0
    wireprobe.write(script("say(me())", servers=same | {"c": puppet(CLOCK % "never")}, probes=3))
    result = wireprobe.json("run", *reuse)
    assert [(each["kind"], each["groups"]) for each in result.report["findings"]] == [
        ("error-text", [["a", "b"], ["c"]])
    ]
    assert wireprobe("accept", "error-text", "--why", "known").status == 0
    assert wireprobe("run", *reuse).status == 0


def test_a_secret_reaches_no_file(wireprobe):
    secret = b"correct-horse-battery"
    env = {"TOKEN": secret.decode()}
    servers = {"a": puppet("me = b'a'"), "b": puppet("me = b'b'")}
    echo = "import base64; s = b'${TOKEN}'; say(b' '.join([me, s, s.hex().encode(), base64.b64encode(s)]))"
    wireprobe.write(script(echo, servers=servers, secrets=["TOKEN"]))
    reports = [f"--{kind}=report.{kind}" for kind in ("json", "junit", "markdown", "html")]
    assert wireprobe("run", *reports, env=env).status == 1
    assert wireprobe("accept", "value", "--why", f"about {secret.decode()}", env=env).status == 0
    assert wireprobe("promote", "value", "--like", "a", "--exact", "-o", "test_a.py", env=env).status == 0
    written = b"".join(path.read_bytes() for path in wireprobe.folder.rglob("*.*"))
    for form in (secret, secret.hex().encode(), base64.b64encode(secret)):
        assert form not in written and form.hex().encode() not in written


def test_an_escaped_secret_reaches_no_capture_and_its_probe_can_be_promoted(wireprobe):
    env = {"TOKEN": "correct hörse/battery"}
    echo = "import json; say(json.dumps([me, '${TOKEN}']).encode())"
    wireprobe.write(
        script(echo, servers={name: puppet(f"me = '{name}'") for name in "ab"}, secrets=["TOKEN"])
    )
    assert wireprobe("run", env=env).status == 1
    assert wireprobe("promote", "value", "--like", "a", "--exact", "-o", "test_it.py", env=env).status == 0
    for name in ("captures/a/p0.txt", "test_it.py"):
        assert "battery" not in (wireprobe.folder / name).read_text()
    subprocess.run(
        [sys.executable, "-m", "pytest", "-q"], cwd=wireprobe.folder, env=os.environ | env, check=True
    )

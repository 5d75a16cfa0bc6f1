"""Noise, `accept` and secrets, from one run to the next."""

import base64
import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
import yaml
from conftest import ROOT
from puppets import puppet, script

DATA = ROOT / "tests" / "e2e" / "data"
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
    assert changed.report["stale"] == [] and "stale" not in changed.out
    assert "accepted was  a: 1\n" in changed.out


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


@pytest.mark.parametrize("stored", ["accepted-format-1.yaml", "accepted-format-2.yaml"])
def test_every_format_opens(wireprobe, stored):
    write_pair(wireprobe)
    wireprobe.write((DATA / stored).read_text(), "accepted.yaml")
    result = wireprobe.json("run")
    assert (result.status, result.kinds) == (0, ["value", "whitespace"])


def test_adding_to_format_1_keeps_its_entries_as_they_are(wireprobe):
    write_pair(wireprobe, b'{"n": 2, "more": true}\n')
    old = (DATA / "accepted-format-1.yaml").read_text()
    path = wireprobe.write(old, "accepted.yaml")
    assert new_kinds(wireprobe.json("run")) == ["value"]
    assert wireprobe("accept", "--all", "--why", "new").status == 0
    assert path.read_text().startswith(old.replace("format: 1", "format: 2"))
    assert wireprobe("diff").status == 0


def write_prices(wireprobe, count):
    """Probe pN gets a price of N from `a`, and of N + 100 from `b`."""
    servers = {"a": puppet("me = 0"), "b": puppet("me = 100")}
    probes = [
        {"name": f"p{n}", "steps": [{"line": f"""say(b'{{"price":%d}}' % (me + {n}))"""}]}
        for n in range(count)
    ]
    wireprobe.write({"servers": servers, "reuse": True, "probes": probes})


def test_no_content_is_accepted_unseen(wireprobe):
    write_prices(wireprobe, 8)
    result = wireprobe.json("run")
    [finding] = result.report["findings"]
    named = [f".price: {n} (a) against {n + 100} (b)" for n in range(8)]
    plain = [f".price: {n} against {n + 100}" for n in range(8)]
    assert [content["summary"] for content in finding["contents"]] == named
    assert all(line in result.out for line in plain[:5])
    assert f"and 3 more: wireprobe show {finding['id']}" in result.out
    for command, lines in ((["show", "value"], plain), (["accept", "value", "--why", "known"], named)):
        told = wireprobe(*command)
        assert told.status == 0 and all(line in told.out for line in lines), told.text


def test_everywhere_covers_new_probes_but_no_new_content(wireprobe):
    write_pair(wireprobe)
    wireprobe("run")
    assert "wherever it shows" in wireprobe("accept", "--all", "--everywhere", "--why", "known").out
    write_pair(wireprobe, probes=3)
    assert wireprobe("run").status == 0
    write_pair(wireprobe, b'{"n": 3}\n')
    assert new_kinds(wireprobe.json("run")) == ["value"]


def test_all_leaves_earlier_reasons_alone(wireprobe, accepted):
    before = accepted.read_text()
    result = wireprobe("accept", "--all", "--why", "other")
    assert (result.status, accepted.read_text()) == (0, before) and "nothing to accept" in result.out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(["--why", "x"], "or pass --all"), (["value"], "--why is required"), (["value", "--all"], "not both")],
)
def test_accept_says_what_it_lacks(wireprobe, arguments, message):
    result = wireprobe("accept", *arguments)
    assert result.status == 2 and message in result.err


def test_eight_commands_at_once_give_eight_entries(wireprobe):
    replies = [json.dumps(dict.fromkeys("abcdefgh", value)).encode() for value in (1, 2)]
    wireprobe.write(script("say(me)", servers={"a": answering(replies[0]), "b": answering(replies[1])}))
    ids = [finding["id"] for finding in wireprobe.json("run").report["findings"]]
    with ThreadPoolExecutor(8) as pool:
        statuses = list(pool.map(lambda one: wireprobe("accept", one, "--why", "known").status, ids))
    entries = yaml.safe_load((wireprobe.folder / "accepted.yaml").read_text())["accepted"]
    assert statuses == [0] * 8 and sorted(entry["id"] for entry in entries) == sorted(ids)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("format: 1\naccepted:\n  - {id: x, kind: value, wy: y}\n", 'accepted.yaml:3: unknown key "wy"'),
        ("format: 3\naccepted:\n", "formats 1 and 2 only"),
        ("{format: 1, accepted: [{id: x, kind: value, why: y}]}\n", "as it is laid out"),
        ("format: 2\naccepted:\n  - {id: value-1, why: y, seen: []}\n", "where it is accepted"),
        ("format: 2\naccepted:\n  - {id: value-1, why: y, in: {}, seen: []}\n", "names no step"),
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

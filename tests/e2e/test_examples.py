"""The examples, against their real servers, give the findings that their READMEs describe."""

import functools
import shutil

import pytest
from conftest import ROOT, Wireprobe

needs_valkey = pytest.mark.skipif(not shutil.which("valkey-server"), reason="valkey-server is not on PATH")

QUEUE = "probes.yaml"
RESP = "examples/resp/probes.yaml"
HTTP = "examples/http/probes.yaml"
READER = "examples/strict-reader/probes.yaml"


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """Runs a script once for all the tests, keeping its captures out of the checkout."""

    @functools.cache
    def run(script):
        wireprobe = Wireprobe(tmp_path_factory.mktemp("example"))
        result = wireprobe.json("run", ROOT / script, "--captures", "captures")
        assert (result.status, result.report["trouble"]) == (1, []), result.text
        result.captures = wireprobe.folder / "captures"
        return result

    return run


def findings_in(result, probe):
    return [finding for finding in result.report["findings"] if probe in finding["probes"]]


def groups_in(result, probe, kind):
    findings = [finding for finding in findings_in(result, probe) if finding["kind"] == kind]
    return [set(group) for finding in findings for group in finding["groups"]]


def contents(folder):
    return {str(path.relative_to(folder)): path.read_text() for path in folder.rglob("*.txt")}


@pytest.mark.parametrize(
    ("probe", "kind", "servers"),
    [
        ("stuck-subscriber", "hang", {"cpp"}),
        ("quit", "reply", {"python"}),
        ("unsubscribe-never-subscribed", "reply", {"python"}),
        ("last-seen-fraction", "reply", {"js"}),
        ("empty-line", "disconnect", {"js"}),
        ("bad-utf8", "error-text", {"js", "cpp"}),
        ("delivery", "key-order", {"rust", "go"}),
        ("subscribe", "whitespace", {"python"}),
    ],
)
def test_queue_difference(run, probe, kind, servers):
    assert servers in groups_in(run(QUEUE), probe, kind)


def test_queue_has_eight_findings(run):
    assert len(run(QUEUE).kinds) == 8, run(QUEUE).out


def test_committed_captures_are_current(run):
    fresh = contents(run(QUEUE).captures)
    assert len(fresh) == 5 * len(run(QUEUE).report["probes"])
    assert contents(ROOT / "captures") == fresh, "run build/wireprobe run, and commit captures/"


@needs_valkey
def test_redis_against_valkey(run):
    found = [(probe, each["kind"]) for each in run(RESP).report["findings"] for probe in each["probes"]]
    assert sorted(found) == [
        ("bulk-without-crlf", "reply"),
        ("client-setinfo", "reply"),
        ("inline-byte-ff", "value"),
        ("inline-quote-then-text", "reply"),
        ("multi-twice", "error-text"),
        ("multi-twice", "reply"),
        ("noscript-wording", "error-text"),
        ("publish-long-name-to-self", "reply"),
        ("publish-to-self", "message-order"),
        ("resp3-nan", "number"),
        ("smembers-order", "unstable"),
        ("xreadgroup-key-deleted", "error-code"),
        ("zscore-float", "number"),
    ]


@needs_valkey
@pytest.mark.parametrize("server", ["redis", "valkey"])
def test_a_reply_from_a_timer_is_captured(run, server):
    names = [probe["name"] for probe in run(RESP).report["probes"]]
    assert run(RESP).replies(server, names.index("blpop-short-timeout")) == [b"*-1\r\n"]


@pytest.mark.parametrize(
    ("probe", "kind", "servers"),
    [
        ("header-name-case", "letter-case", {"haproxy"}),
        ("head-length", "value", {"node"}),
        ("http-1.0", "value", {"node"}),
        ("http-1.0", "value", {"lighttpd", "go"}),
        ("http-0.9", "reply", {"nginx"}),
        ("http-0.9", "reply", {"haproxy", "go"}),
        ("unknown-version", "reply", {"haproxy"}),
        ("unknown-version", "reply", {"python"}),
        ("unknown-version", "error-code", {"node"}),
        ("bare-lf", "reply", {"lighttpd", "node"}),
        ("space-before-colon", "reply", {"python"}),
        ("blank-line-between-gets", "reply", {"python"}),
        ("blank-line-between-gets", "reply", {"go"}),
        ("blank-line-uncut", "reply", {"python"}),
        ("blank-line-uncut", "reply", {"go"}),
        ("blank-line-cut", "reply", {"lighttpd", "go"}),
        ("post-no-length", "reply", {"lighttpd"}),
        ("duplicate-length", "reply", {"nginx", "lighttpd", "node"}),
        ("expect-continue", "reply", {"nginx", "node", "python"}),
        ("chunk-extension", "reply", {"python"}),
        ("unread-upload", "reply", {"python"}),
        ("two-hosts", "reply", {"nginx", "go"}),
        ("header-without-colon", "reply", {"nginx", "python"}),
        ("length-of-2-to-the-63", "reply", {"node", "python"}),
        ("fragment-in-target", "reply", {"haproxy"}),
    ],
)
def test_http_difference(run, probe, kind, servers):
    assert servers in groups_in(run(HTTP), probe, kind)


@pytest.mark.parametrize("probe", ["plain-get", "half-close"])
def test_http_agreement(run, probe):
    assert findings_in(run(HTTP), probe) == []


def test_the_http_report_stays_short(run):
    findings = run(HTTP).report["findings"]
    assert len([finding for finding in findings if finding["probes"] != ["header-name-case"]]) <= 30


@pytest.mark.parametrize(
    ("probe", "item"),
    [("duplicate-key", "roadmap"), ("no-for-false", "contracts"), ("trailing-comment", "launch")],
)
def test_the_gate_shows_the_item_that_would_leak(run, probe, item):
    assert findings_in(run(READER), probe)
    assert f"{item}: published" in run(READER).out


def test_the_readers_agree_on_a_plain_file(run):
    assert findings_in(run(READER), "every-key") == []


ALLOW_LISTED = ("--servers", ROOT / "examples/strict-reader/allow-listed.yaml")
FUZZ_READER = ("fuzz", ROOT / READER, "--only", "every-key", "--seed", 1, "--cases", 150, "-o", "found.yaml")


@pytest.mark.slow
def test_fuzz_finds_the_lookalike_key_that_both_readers_skip(wireprobe):
    result = wireprobe.json(*FUZZ_READER)
    ignored = [finding["groups"] for finding in result.report["findings"] if finding["kind"] == "ignored-key"]
    assert [["lenient", "strict"]] in ignored, result.text


@pytest.mark.slow
def test_an_allow_list_closes_that_hole(wireprobe):
    result = wireprobe.json(*FUZZ_READER, *ALLOW_LISTED)
    assert result.report["trouble"] == []
    assert "ignored-key" not in result.kinds, result.text


def test_every_real_key_passes_the_allow_list(wireprobe):
    result = wireprobe.json(
        "run", ROOT / READER, "--only", "every-key", "--captures", "captures", *ALLOW_LISTED
    )
    assert result.status == 0, result.text
    assert result.replies("strict") == [b"handbook: published\nsalaries: withheld\nmenu: published\n"]

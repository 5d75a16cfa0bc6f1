import pytest
from conftest import PYTHON, ROOT

EXACT = {"encode": "cat", "decode": "cat"}
ROUNDING = "sed s/9007199254740993/9007199254740992/"
BIG = {"name": "big", "value": "9007199254740993"}
SMALL = {"name": "small", "value": '{"a":[1,"b"]}'}


def roundtrip(wireprobe, codecs, cases, *options, **more):
    wireprobe.write({"codecs": codecs, "cases": cases, **more})
    return wireprobe.json("roundtrip", *options)


def failures(result):
    checks = result.report["checks"]
    return {(c["case"], c["encoder"], c["decoder"]): c["result"] for c in checks if c["result"] != "ok"}


def test_a_loss_between_two_codecs_that_each_pass_their_own_round_trip(wireprobe):
    reversing = {"encode": "tr 12 21", "decode": "tr 12 21"}
    result = roundtrip(wireprobe, {"plain": EXACT, "odd": reversing}, [SMALL])
    assert result.status == 1
    assert failures(result) == {("small", "plain", "odd"): "changed", ("small", "odd", "plain"): "changed"}
    assert "at .a[0], 1 became 2" in result.out


def test_numbers_are_exact_and_a_change_ranks_above_an_error(wireprobe):
    codecs = {"exact": EXACT, "double": {"decode": f"{ROUNDING} | grep -v a"}}
    result = roundtrip(wireprobe, codecs, [SMALL, BIG])
    assert failures(result) == {
        ("small", "exact", "double"): "decode-error",
        ("big", "exact", "double"): "changed",
    }
    assert result.out.index("big") < result.out.index("small")


def test_spelling_and_key_order_do_not_matter(wireprobe):
    case = {"name": "a", "wire": ' {"b": 15e-1, "a": "\\u0436"}\n', "value": '{"a":"ж","b":1.50}'}
    result = roundtrip(wireprobe, {"exact": EXACT}, [case])
    assert result.status == 0
    assert [(check["encoder"], check["result"]) for check in result.report["checks"]] == [(None, "ok")]


def test_each_distinct_input_is_converted_once(wireprobe):
    codecs = {name: {side: f"echo >> {name}.{side}; cat" for side in EXACT} for name in "abc"}
    result = roundtrip(wireprobe, codecs, [SMALL, BIG, BIG | {"name": "again"}])
    assert (result.status, len(result.report["checks"])) == (0, 27)
    assert [path.read_text() for path in wireprobe.folder.glob("?.*code")] == ["\n\n"] * 6


@pytest.mark.parametrize("side", ["encode", "decode"])
@pytest.mark.parametrize(
    ("command", "shown"),
    [("echo gave up >&2; exit 3", "gave up"), ("kill -SEGV $$", "signal 11"), ("sleep 60", "within 1s")],
)
def test_a_failing_command_fails_its_check_and_is_shown(wireprobe, side, command, shown):
    result = roundtrip(wireprobe, {"bad": EXACT | {side: command}}, [SMALL], timeout="1s")
    assert result.status == 1
    assert failures(result) == {("small", "bad", "bad"): f"{side}-error"}
    assert shown in result.out


def test_rubbish_is_shown_as_text(wireprobe):
    result = roundtrip(wireprobe, {"bad": EXACT | {"decode": r"printf 'some rubbish \033[2J'"}}, [SMALL])
    assert failures(result) == {("small", "bad", "bad"): "decode-error"}
    assert r"some rubbish \x1b[2J" in result.out


@pytest.mark.parametrize(
    "fault", [{"encode": "no-such-program"}, {"decode": f"{PYTHON} missing.py"}, {"build": "exit 1"}]
)
def test_a_codec_that_cannot_run_is_trouble_and_the_rest_are_checked(wireprobe, fault):
    result = roundtrip(wireprobe, {"good": EXACT, "absent": EXACT | fault}, [SMALL])
    assert result.status == 2
    assert [trouble["server"] for trouble in result.report["trouble"]] == ["absent"]
    assert [(check["encoder"], check["decoder"]) for check in result.report["checks"]] == [("good", "good")]


@pytest.mark.parametrize(
    ("script", "options", "message"),
    [
        ({"codecs": {"a": EXACT}}, [], "no `cases`"),
        ({"cases": [BIG]}, [], "no `codecs`"),
        ({"codecs": {"a": {"decode": "cat"}}, "cases": [BIG]}, [], "no codec has `encode`"),
        ({"codecs": {"a": EXACT}, "cases": [{"name": "x", "value": "{"}]}, [], "JSON"),
        ({"codecs": {"a": EXACT}, "cases": [BIG]}, ["--only", "x"], "selects no case"),
        ({"codecs": {"a": EXACT}, "cases": [BIG]}, ["--skip", "b"], "no codec of that name"),
    ],
)
def test_nothing_to_check_is_trouble(wireprobe, script, options, message):
    wireprobe.write(script)
    result = wireprobe("roundtrip", *options)
    assert result.status == 2
    assert message in result.err


def test_generated_values_are_seeded_and_shrunk(wireprobe):
    codecs = {"exact": EXACT, "forgetful": {"decode": "sed s/true/null/"}}
    first, second = (roundtrip(wireprobe, codecs, [BIG], "--cases", 60, "--seed", 3) for _ in range(2))
    assert first.status == 1
    assert first.report["checks"] == second.report["checks"]
    shrunk = {check["value"] for check in first.report["checks"] if check["result"] != "ok"}
    assert "true" in shrunk
    assert shrunk <= {"true", '"true"'}


def test_generated_values_are_json_and_invent_no_failure(wireprobe):
    wireprobe.write({"codecs": {"a": {"encode": "cat", "decode": "cat"}}})
    result = wireprobe.json("roundtrip", "--cases", 100)
    assert (result.status, len(result.report["checks"])) == (0, 100)


def test_verdicts_follow_the_claims_in_every_report(wireprobe):
    def claiming(version):
        return {
            "decode": ROUNDING,
            "claims": {"version": version, "evidence": "its manual", "verified": "2026-12-01"},
        }

    codecs = {"exact": EXACT, "old": claiming("3.3"), "new": claiming("3.10"), "silent": {"decode": ROUNDING}}
    spec = {"current": "3.10", "rules": [{"id": "exact", "since": "3.10", "side": "decoder"}]}
    files = ["--junit", "r.xml", "--markdown", "r.md", "--html", "r.html"]
    result = roundtrip(wireprobe, codecs, [BIG | {"rule": "exact"}], *files, spec=spec)
    assert {verdict["who"]: verdict["verdict"] for verdict in result.report["verdicts"]} == {
        "old": "behind",
        "new": "violates-claimed",
        "silent": "violates-current",
    }
    for text in [result.out, *((wireprobe.folder / name).read_text() for name in files[1::2])]:
        assert "behind" in text and "its manual" in text and "citation pending" in text


def test_a_server_that_fails_an_expectation_gets_a_verdict(wireprobe):
    wireprobe.write(
        {
            "servers": {
                "right": {"run": "echo yes", "transport": "stdio"},
                "wrong": {"run": "echo no", "transport": "stdio", "claims": {"version": "1"}},
            },
            "spec": {"current": "2", "rules": [{"id": "yes", "since": "2", "side": "server"}]},
            "probes": [{"name": "ask", "rule": "yes", "steps": [{"connect": "main", "expect": "yes\n"}]}],
        }
    )
    for command in ("run", "diff"):
        verdicts = wireprobe.json(command).report["verdicts"]
        assert [(v["rule"], v["who"], v["verdict"]) for v in verdicts] == [("yes", "wrong", "behind")]


@pytest.mark.slow
def test_the_toon_example(wireprobe):
    result = wireprobe.json("roundtrip", ROOT / "examples" / "toon" / "codecs.yaml", timeout=900)
    assert (result.status, result.report["verdicts"]) == (1, []), result.text
    failed = failures(result)
    assert {pair[1:] for pair in failed if pair[0] == "above-2-to-53"} == {
        ("js", "js"),
        ("js", "python"),
        ("js", "rust"),
        ("python", "js"),
        ("rust", "js"),
    }
    assert {case for case, _, _ in failed} == {
        "above-2-to-53",
        "above-2-to-64",
        "long-fraction",
        "beyond-double",
    }

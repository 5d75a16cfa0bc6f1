"""The command line of run, diff, show and check."""

import shutil
import subprocess

import pytest
from conftest import BINARY
from puppets import puppet, script

PAIR = {"a": puppet("me = b'one\\n'"), "b": puppet("me = b'two\\n'")}


@pytest.fixture
def project(wireprobe):
    wireprobe.write(script("say(me)", servers=PAIR, probes=3))
    return wireprobe


def test_diff_gives_what_run_gave_and_captures_repeat(project):
    first = project.json("run")
    stored = {path: path.read_bytes() for path in project.folder.glob("captures/*/*")}
    assert (first.status, len(first.kinds), len(stored)) == (1, 1, 6)
    again = project.json("diff")
    assert (again.status, again.report["findings"]) == (1, first.report["findings"])
    project("run")
    assert {path: path.read_bytes() for path in stored} == stored
    shown = project("show", "p1")
    assert shown.status == 0 and "one" in shown.out and "two" in shown.out


def test_servers_can_come_from_the_command_line_alone(wireprobe):
    wireprobe.write({"probes": script("say(me)")["probes"]})
    assert "--server" in wireprobe("run").err
    assert (
        wireprobe("run", "probes.yaml", "--server", f"a={PAIR['a']}", "--server", f"b={PAIR['b']}").status
        == 1
    )
    assert wireprobe("diff").status == 1
    assert wireprobe("diff", "--skip", "b").status == 0


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("run --only nothing", "no probe"),
        ("run --skip c", "no server named c"),
        ("run --against captures", "compared with themselves"),
        ("run --against ./captures/ --captures captures", "compared with themselves"),
        ("run --shard 3/2", "K/N"),
        ("run --idle 400", "unit"),
        ("run --jobs 0", "whole number"),
        ("run --frobnicate", "--frobnicate"),
        ("run missing.yaml", "missing.yaml"),
        ("diff", "capture"),
        ("show nothing", "no probe named"),
        ("", "Usage"),
    ],
)
def test_misuse_is_trouble_that_names_its_cause(project, arguments, cause):
    result = project(*arguments.split())
    assert result.status == 2
    assert cause in result.text


def test_captures_of_another_version_of_a_probe_are_trouble(project):
    project("run", "--no-confirm")
    project.write(script("say(me) ", servers=PAIR, probes=3))
    assert project("diff").status == 2


def test_against_compares_each_server_with_its_own_past(project):
    project("run", "--no-confirm", "--captures", "before")
    assert project("run", "--against", "before").status == 0
    project.write(script("say(me)", servers=PAIR | {"b": PAIR["a"]}, probes=3))
    for command in ["run", "diff"]:
        [finding] = project.json(command, "--against", "before").report["findings"]
        assert sorted(finding["groups"]) == [["b"], ["b@stored"]]


def test_shards_under_gnu_parallel_merge_into_the_whole_run(project):
    whole = project.json("run").report["findings"]
    job = f"{BINARY} run --shard {{}}/4 --captures shard-{{}}"
    done = subprocess.run(["parallel", job, ":::", *"1234"], cwd=project.folder, check=False)
    assert done.returncode == 3  # the number of jobs that failed: the empty shard does not
    shards = [f"shard-{n}" for n in "1234"]
    assert project.json("diff", *shards).report["findings"] == whole
    shutil.rmtree(project.folder / "shard-2")
    assert project("diff", "shard-1", "shard-3").status == 2


def test_a_closed_pipe_changes_neither_status_nor_captures(project):
    command = f"{BINARY} run --no-confirm | true; exit ${{PIPESTATUS[0]}}"
    assert subprocess.run(["bash", "-c", command], cwd=project.folder, check=False).returncode == 1
    assert project("diff").status == 1


def test_captures_that_cannot_be_written_are_trouble_but_the_report_is_given(project):
    (project.folder / "captures").write_text("in the way")
    result = project.json("run", "--no-confirm")
    assert (result.status, len(result.kinds)) == (2, 1)


def test_a_report_that_cannot_be_written_is_trouble(project):
    result = project("run", "--no-confirm", "--json", "/dev/full")
    assert result.status == 2
    assert "No space left" in result.err


def test_help_has_examples_and_version_works(wireprobe):
    assert wireprobe("--version").out.startswith("wireprobe 0.")
    for command in ["", "run", "diff", "fuzz", "promote"]:
        result = wireprobe(*command.split(), "--help")
        assert result.status == 0 and "Examples:\n  wireprobe" in result.out

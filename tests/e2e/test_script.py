"""Scripts and captures, as a user meets them."""

import os
import re
import shutil

import pytest
import yaml
from conftest import PYTHON, ROOT

ECHO = {"run": "cat", "transport": "stdio"}
EVERY_KEY = ROOT / "tests" / "unit" / "script" / "data" / "every-key.yaml"


def echo_script(*names, line="hi"):
    return {
        "servers": {"a": ECHO, "b": ECHO},
        "probes": [{"name": name, "steps": [{"line": line}]} for name in names],
    }


def test_init_writes_a_starter_that_checks_and_runs(wireprobe):
    assert wireprobe("init").status == 0
    assert wireprobe("check").status == 0
    result = wireprobe.json("run")
    assert result.status == 1 and result.report["trouble"] == [], result.text


def test_init_overwrites_only_with_force_and_takes_servers(wireprobe):
    path = wireprobe.write("mine")
    refused = wireprobe("init")
    assert refused.status == 2 and "probes.yaml exists already; pass --force to overwrite it" in refused.err
    assert path.read_text() == "mine"
    assert wireprobe("init", "--force", "--server", f"mine={PYTHON} -c 'print(1)' # $PORT").status == 0
    assert "http.server" not in path.read_text() and "mine:" in path.read_text()
    assert wireprobe("check").status == 0


def test_a_script_with_every_key_passes(wireprobe):
    result = wireprobe("check", EVERY_KEY, env={"TOKEN": "t"})
    assert result.status == 0, result.text


def test_the_scripts_in_the_reference_pass(wireprobe):
    examples = re.findall(r"```yaml\n(.*?)```", (ROOT / "docs" / "script.md").read_text(), re.DOTALL)
    assert len(examples) >= 5
    for example in examples:
        probes = "" if "probes:" in example else "probes: [{name: p, steps: [line: x]}]\n"
        is_steps = example.startswith("steps:")
        wireprobe.write(
            {"probes": [{"name": "p"} | yaml.safe_load(example)]} if is_steps else example + probes
        )
        result = wireprobe("check", env={"API_TOKEN": "t"})
        assert result.status == 0, result.text


@pytest.mark.parametrize("locale", ["C", "tr_TR.ISO-8859-9"])
def test_a_file_from_windows_sends_the_same_bytes_in_any_locale(wireprobe, locale):
    text = "servers: {a: {run: cat, transport: stdio}}\nidle: 0.4s\n"
    text += 'probes:\n- name: é\n  steps:\n  - send: "é\\xff"\n  - send: |\n      x\n'
    (wireprobe.folder / "probes.yaml").write_bytes(b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode())
    assert wireprobe.json("run", env={"LC_ALL": locale}).replies("a") == [b"\xc3\xa9\xff", b"x\n"]


def test_an_error_in_a_file_of_servers_names_that_file(wireprobe):
    wireprobe.write("servers: servers.yaml\n", "sub/probes.yaml")
    wireprobe.write("a:\n  rnu: cat\n", "sub/servers.yaml")
    result = wireprobe("run", "sub/probes.yaml")
    assert result.status == 2
    assert result.err == (
        'sub/servers.yaml:2: unknown key "rnu" in a server\n'
        '  2 |   rnu: cat\n    |   ^\n  Did you mean "run"?\n'
    )


def test_names_cannot_leave_the_captures_folder_or_collide(wireprobe):
    script = echo_script("../../up", "a/b", "a%2Fb", "..", "x" * 300 + "1", "x" * 300 + "2")
    wireprobe.write(script | {"servers": {"../a": ECHO, ".": ECHO}})
    assert wireprobe("run").status == 0
    files = [path.relative_to(wireprobe.folder) for path in wireprobe.folder.rglob("*.txt")]
    assert len(files) == 12 and all(path.parts[0] == "captures" and len(path.parts) == 3 for path in files)
    wireprobe.write({"probes": script["probes"]})
    result = wireprobe.json("diff")
    assert (result.status, result.report["servers"]) == (0, [".", "../a"])


def test_unusable_captures_are_trouble_until_the_next_run(wireprobe):
    wireprobe.write(echo_script("one", "two"))
    assert wireprobe("run").status == 0
    capture = wireprobe.folder / "captures" / "a" / "one.txt"
    whole = capture.read_text()
    assert "  | hi\\r\\n\n" in whole
    for damage, reason in [
        (whole[:60], "cut short"),
        (whole.replace("| hi", "| ho"), "checksum"),
        ("", "cut short"),
    ]:
        capture.write_text(damage)
        result = wireprobe("diff")
        assert result.status == 2 and reason in result.text and "captures/a/one.txt" in result.text
    assert wireprobe("run").status == 0 and capture.read_text() == whole
    wireprobe.write(echo_script("one", "two", line="changed"))
    assert "different version of 2 probes (one, two)" in wireprobe("diff").text
    wireprobe.write(echo_script("one", "two"))
    shutil.rmtree(capture.parent)
    assert "missing for 2 probes (one, two)" in wireprobe("diff").text


def test_old_captures_do_not_hide_a_server_that_fails_now(wireprobe):
    wireprobe.write(echo_script("one"))
    assert wireprobe("run").status == 0
    wireprobe.write(echo_script("one") | {"servers": {"a": ECHO, "b": "exit 3"}})
    failed = wireprobe.json("run")
    assert failed.status == 2 and wireprobe.json("diff").report["trouble"] == failed.report["trouble"]
    assert (wireprobe.folder / "captures" / "b" / "one.txt").exists()
    wireprobe.write(echo_script("one"))
    assert wireprobe("run").status == 0 and wireprobe("diff").status == 0


def test_a_read_only_folder_is_trouble_and_keeps_its_captures(wireprobe):
    wireprobe.write(echo_script("one"))
    assert wireprobe("run").status == 0
    folder = wireprobe.folder / "captures" / "a"
    before = (folder / "one.txt").read_text()
    folder.chmod(0o555)
    wireprobe.write(echo_script("one", line="changed"))
    result = wireprobe("run", prefix=["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else [])
    folder.chmod(0o755)
    assert result.status == 2 and "cannot write captures/a/one.txt: Permission denied" in result.text
    assert [path.read_text() for path in folder.iterdir()] == [before]

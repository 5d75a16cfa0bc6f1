"""The tests in tests/promoted pass and fail where they should, on the example's five servers."""

import subprocess

import pytest
import yaml
from conftest import ROOT
from test_promote import PYTEST, compile_gtest, run_with_server

pytestmark = pytest.mark.slow

HOME = ROOT / "servers"
PROMOTED = ROOT / "tests" / "promoted"
QUEUES = yaml.safe_load((HOME / "servers.yaml").read_text())
# The start of the finding's id, the server to be like, and those that must fail.
TESTS = {
    "empty_line": ("disconnect", "python", {"js"}),
    "quit": ("reply-dfc5", "js", {"python"}),
    "key_order": ("key-order", "go", {"python", "js", "cpp"}),
    "stuck_subscriber": ("hang", "go", {"cpp"}),
}


@pytest.fixture(scope="module", autouse=True)
def built():
    for server in QUEUES.values():
        subprocess.run(server.get("build", ":"), shell=True, cwd=HOME, check=True)


@pytest.mark.parametrize("name", TESTS)
def test_each_fails_on_its_servers_alone(name, tmp_path):
    compile_gtest([PROMOTED / f"{name}_test.cpp"], tmp_path / "test")
    for words in ([*PYTEST, PROMOTED / f"test_{name}.py"], [tmp_path / "test"]):
        statuses = {
            server: run_with_server(words, keys["run"], env={"SERVER_FOLDER": str(HOME)}).returncode
            for server, keys in QUEUES.items()
        }
        assert statuses == {server: int(server in TESTS[name][2]) for server in QUEUES}


@pytest.mark.parametrize("name", TESTS)
def test_each_is_what_promote_writes_today(name, wireprobe):
    finding, like, _ = TESTS[name]
    for file in (f"test_{name}.py", f"{name}_test.cpp"):
        result = wireprobe("promote", finding, "--script", ROOT / "probes.yaml", "--like", like, "-o", file)
        assert result.status == 0, result.text
        written = (wireprobe.folder / file).read_text()
        assert without_folder(written) == without_folder((PROMOTED / file).read_text())


def without_folder(text):
    return [line for line in text.splitlines() if '/servers"' not in line]

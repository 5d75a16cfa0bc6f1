"""The tests in tests/promoted pass and fail where they should, on the example's five servers."""

import shutil
import subprocess

import pytest
import yaml
from conftest import ROOT
from promoted_suite import FILE_NAMES, Suite, in_parallel

pytestmark = pytest.mark.slow

HOME = ROOT / "servers"
PROMOTED = ROOT / "tests" / "promoted"
QUEUES = yaml.safe_load((HOME / "servers.yaml").read_text())
# The start of the finding's id, the server to be like, those that must fail, and the languages.
TESTS = {
    "empty_line": ("disconnect", "python", {"js"}, ["pytest", "gtest"]),
    "quit": ("reply-dfc5", "js", {"python"}, ["pytest", "gtest", "node"]),
    "key_order": ("key-order", "go", {"python", "js", "cpp"}, ["pytest", "gtest", "go", "node"]),
    "stuck_subscriber": ("hang", "go", {"cpp"}, ["pytest", "gtest", "go"]),
}


def names_in(language):
    return [name for name, (*_, languages) in TESTS.items() if language in languages]


@pytest.fixture(scope="module")
def built():
    for server in QUEUES.values():
        subprocess.run(server.get("build", ":"), shell=True, cwd=HOME, check=True)


@pytest.mark.parametrize("language", FILE_NAMES)
def test_each_fails_on_its_servers_alone(built, language, wireprobe):
    suite = Suite(wireprobe, language)
    suite.names = names_in(language)
    for name in suite.names:
        shutil.copy(PROMOTED / suite.path(name).name, suite.folder)
    suite.build()
    folder = {"SERVER_FOLDER": str(HOME)}
    passed = in_parallel(
        {server: lambda keys=keys: suite.passing(keys["run"], env=folder) for server, keys in QUEUES.items()}
    )
    assert passed == {
        server: {name for name in suite.names if server not in TESTS[name][2]} for server in QUEUES
    }


@pytest.mark.parametrize("language", FILE_NAMES)
def test_each_is_what_promote_writes_today(language, wireprobe):
    suite = Suite(wireprobe, language)
    for name in names_in(language):
        finding, like, *_ = TESTS[name]
        suite.promote(name, finding, "--script", ROOT / "probes.yaml", "--like", like)
        file = suite.path(name).name
        advice = f"wireprobe promote {finding} --like {like} --force -o tests/promoted/{file}"
        assert without_folder(suite.path(name)) == without_folder(PROMOTED / file), advice


def without_folder(path):
    return [line for line in path.read_text().splitlines() if '/servers"' not in line]

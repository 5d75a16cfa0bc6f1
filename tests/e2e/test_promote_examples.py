"""Every finding of every example is promoted, like each of its groups, or refused with the reason.

`promote` itself tries each test on mended and planted replies. Some of them are then run for real.
"""

import re
import shutil

import pytest
from conftest import ROOT
from promoted_suite import Suite, in_parallel

pytestmark = pytest.mark.slow

SCRIPTS = [ROOT / "probes.yaml", *sorted(ROOT.glob("examples/*/probes.yaml"))]
# The languages in which some tests of an example are run.
REAL_RUNS = {
    "api": ["pytest", "go", "node"],
    "dns": ["node"],
    "mcp": ["go"],
    "mqtt": ["pytest", "go", "node", "gtest"],
    "postgres": ["pytest"],
    "resp": ["go", "node"],
}
SAMPLE_SIZE = 3


@pytest.mark.parametrize("script", SCRIPTS, ids=lambda script: str(script.relative_to(ROOT)))
def test_at_most_one_finding_in_ten_is_refused(wireprobe, script):
    if script.parent.name == "resp" and not shutil.which("valkey-server"):
        pytest.skip("valkey-server is not on PATH")
    result = wireprobe.json("run", script, "--captures", "captures")
    assert result.status in (0, 1), result.text
    where = ["--script", script, "--captures", "captures"]
    choices = [(each["id"], group[0]) for each in result.report["findings"] for group in each["groups"]]

    def promote(finding, like):
        return wireprobe("promote", finding, "--like", like, "-o", f"test_{finding}_{like}.py", *where)

    results = in_parallel({choice: lambda choice=choice: promote(*choice) for choice in choices})
    refusals = {choice: each.err for choice, each in results.items() if each.status != 0}
    for (finding, like), reason in refusals.items():
        assert re.match(rf"cannot promote {finding}: \w.{{20}}", reason), reason
        assert not (wireprobe.folder / f"test_{finding}_{like}.py").exists()
    assert len(refusals) <= len(choices) / 10, "".join(refusals.values())

    # One of each kind. A test of `unstable` or `timing` takes too long.
    quick = [
        each for each in choices if each not in refusals and not each[0].startswith(("unstable", "timing"))
    ]
    sample = list({finding.rpartition("-")[0]: (finding, like) for finding, like in reversed(quick)}.values())
    for language in REAL_RUNS.get(script.parent.name, []):
        suite = Suite(wireprobe, language)
        for index, (finding, like) in enumerate(sample[:SAMPLE_SIZE]):
            suite.promote(f"sample{index}", finding, "--like", like, *where)
        suite.build()
        assert suite.names and suite.passing() == set(suite.names)

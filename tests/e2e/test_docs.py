"""Every wireprobe command in the docs runs, page by page, in a copy of the example."""

import os
import re
import shutil
import subprocess
import sys

import pytest
from conftest import BINARY, ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
SAYS = {
    "porting.md": r"body\.sku",
    "mutate.md": r"score (9\d|100)%",
    "README.md": "8 findings",
    "promote.md": "fails on +python, js and cpp",
}


def commands_in(page):
    blocks = re.findall(r"```sh\n(.*?)```", page.read_text(), re.DOTALL)
    return [
        line
        for block in blocks
        if re.search(r"\bwireprobe \w", block)
        for line in block.replace("\\\n", "").splitlines()
    ]


@pytest.mark.slow
@pytest.mark.parametrize("page", [page for page in PAGES if commands_in(page)], ids=lambda page: page.name)
def test_commands(page, tmp_path):
    shutil.copy(ROOT / "probes.yaml", tmp_path)
    shutil.copytree(ROOT / "captures", tmp_path / "captures")
    for folder in ("servers", "examples"):
        (tmp_path / folder).symlink_to(ROOT / folder)
    env = os.environ | {"PATH": f"{BINARY.parent}:{os.environ['PATH']}:{os.path.dirname(sys.executable)}"}
    said = ""
    for command in commands_in(page):
        done = subprocess.run(
            ["bash", "-c", command], cwd=tmp_path, env=env, capture_output=True, text=True, check=False
        )
        said += done.stdout + done.stderr
        assert done.returncode in (0, 1) and "trouble" not in done.stdout, (
            f"{command}\n{done.stdout}{done.stderr}"
        )
    assert re.search(SAYS.get(page.name, "."), said), said


@pytest.mark.parametrize(
    "page", [*PAGES, ROOT / "CONTRIBUTING.md", *ROOT.glob("examples/*/README.md")], ids=str
)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https:|#)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []

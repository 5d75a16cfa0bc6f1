"""The Debian package and `cmake --install`, used away from the checkout."""

import json
import subprocess

import jsonschema
import pytest
import yaml
from conftest import BINARY, ROOT

pytestmark = pytest.mark.slow


def output_of(*words, **more):
    return subprocess.run(words, capture_output=True, text=True, check=True, **more).stdout


@pytest.fixture(scope="module", params=["deb", "cmake"])
def prefix(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed")
    if request.param == "cmake":
        output_of("cmake", "--install", BINARY.parent, "--prefix", folder / "usr")
    else:
        output_of("cpack", "--config", BINARY.parent / "CPackConfig.cmake", cwd=folder)
        [package] = folder.glob("*.deb")
        assert "libyaml-cpp" in output_of("dpkg-deb", "--field", package, "Depends")
        output_of("dpkg-deb", "--extract", package, folder)
    return folder / "usr"


def test_the_main_job_runs_in_an_empty_folder(prefix, tmp_path):
    program = prefix / "bin" / "wireprobe"
    output_of(program, "init", cwd=tmp_path)
    done = subprocess.run([program, "run"], cwd=tmp_path, capture_output=True, text=True, check=False)
    assert done.returncode == 1 and "finding" in done.stdout, done.stderr


def test_the_manual_renders(prefix):
    page = prefix / "share/man/man1/wireprobe.1"
    done = subprocess.run(
        ["groff", "-man", "-ww", "-Tascii", "-P-cbou", page], capture_output=True, text=True, check=True
    )
    assert "--no-confirm" in done.stdout and done.stderr == ""


@pytest.mark.parametrize(
    ("words", "offer"), [("wireprobe pro", "promote"), ("wireprobe run --pat", "--patient")]
)
def test_completion(prefix, words, offer):
    share = prefix / "share"
    ask = f"COMP_WORDS=({words}); COMP_CWORD={words.count(' ')}; _wireprobe; echo ${{COMPREPLY[@]}}"
    assert output_of("bash", "-c", f". {share}/bash-completion/completions/wireprobe; {ask}") == offer + "\n"
    ask = f"source {share}/fish/vendor_completions.d/wireprobe.fish; complete -C '{words}'"
    assert output_of("fish", "--no-config", "-c", ask).split()[0] == offer
    output_of("zsh", "-n", share / "zsh/vendor-completions/_wireprobe")


def test_the_schema_takes_good_scripts_and_refuses_a_slip(prefix):
    schema = json.loads((prefix / "share/wireprobe/wireprobe.schema.json").read_text())
    for name in ["probes.yaml", "examples/http/probes.yaml", "examples/resp/probes.yaml"]:
        jsonschema.validate(yaml.safe_load((ROOT / name).read_text()), schema)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate({"probes": [{"name": "p", "steps": [{"lien": "x"}]}]}, schema)

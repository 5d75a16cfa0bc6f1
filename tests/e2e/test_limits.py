"""Past a stated limit, wireprobe says so within a cap on memory and processor time."""

import os

import pytest
from puppets import script

pytestmark = pytest.mark.slow  # ASan cannot start under a cap on memory.

CAP = ["prlimit", f"--data={1 << 30}", "--cpu=30"]
PROBE = "probes: [{name: p, steps: [%s]}]\n"
BOMB = "x-0: &a0 [x]\n" + "".join(f"x-{n + 1}: &a{n + 1} [{f'*a{n},' * 9}]\n" for n in range(20))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("probes: " + "[" * 5_000_000, "nested more than 32 deep"),
        ("probes:\n" + "- " * 5000 + "x", "nested more than 32 deep"),
        (BOMB, "too large"),
        (PROBE % "{send: 0123456789, repeat: 100000000}", "256 MiB"),
    ],
    ids=["brackets", "indentation", "aliases", "payload"],
)
def test_a_script_past_a_limit_is_refused(wireprobe, text, cause):
    wireprobe.write(text)
    result = wireprobe("check", prefix=CAP)
    assert result.status == 2 and cause in result.err, result.err


def test_a_huge_script_is_refused_unread(wireprobe):
    os.truncate(wireprobe.write("#"), 1 << 36)
    result = wireprobe("check", prefix=CAP)
    assert result.status == 2 and "over the limit of 32 MiB" in result.err


def test_an_endless_reply_is_a_hang(wireprobe):
    wireprobe.write(script("while True: say(b'x' * 1000000)", timeout="60s"))
    assert wireprobe.json("run", prefix=CAP).kinds == ["hang"]


def test_many_endless_replies_fit_into_the_same_cap(wireprobe):
    wireprobe.write(
        script("time.sleep(0.1); exec('while True: say(bytes(1000000))')", timeout="60s", probes=20)
    )
    result = wireprobe("run", prefix=CAP)
    assert result.status == 1 and "hang-" in result.out, result.err

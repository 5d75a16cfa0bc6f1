"""A lone server's captures hold what a later --against needs."""

import pytest


def run(wireprobe, reply, *options):
    wireprobe.write(
        {
            "servers": {"lone": {"run": f'read line; echo "{reply}"', "transport": "stdio"}},
            "probes": [{"name": "ask", "steps": [{"send": "ask\n"}]}],
        }
    )
    return wireprobe.json("run", *options)


@pytest.mark.parametrize(
    ("steady", "random"),
    [("[7]", "[$(shuf -n1 -i 1-999)]"), ("[1,2,3]", "[$(shuf -i 1-3 | paste -sd,)]")],
)
def test_what_became_random_is_a_finding(wireprobe, steady, random):
    assert run(wireprobe, steady, "--captures", "steady").status == 0
    assert run(wireprobe, steady, "--against", "steady").status == 0
    assert run(wireprobe, random, "--against", "steady").kinds == ["unstable"]
    assert run(wireprobe, random, "--captures", "random").status == 0
    assert run(wireprobe, random, "--against", "random").status == 0


def test_a_date_that_moved_is_a_finding(wireprobe):
    assert run(wireprobe, "due $(date -u +%F)", "--captures", "before").status == 0
    assert run(wireprobe, "due $(date -u +%F)", "--against", "before").status == 0
    assert run(wireprobe, "due $(date -u -d '2 days' +%F)", "--against", "before").kinds == ["value"]

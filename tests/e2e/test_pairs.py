"""Pairs of tiny servers, each with the right verdict. pairs/check.py runs them as often as you like."""

import pytest
import yaml
from conftest import BINARY
from pairs.check import HERE, fault_of


def pairs_in(name, *marks):
    pairs = yaml.safe_load((HERE / name).read_text())
    return [pytest.param(pair, id=name, marks=marks) for name, pair in pairs.items()]


@pytest.mark.parametrize("pair", pairs_in("pairs.yaml") + pairs_in("more-pairs.yaml", pytest.mark.slow))
def test_a_pair_gets_its_verdict(pair):
    assert fault_of(pair, BINARY) is None

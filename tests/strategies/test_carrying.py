import json
from collections import deque

import pytest

from golem.strategies.carrying import carry_over
from golem.strategies.loading import load_strategy
from golem.strategies.running import Running

FILE = """
from collections import deque
from dataclasses import dataclass, field
from golem.strategies import *

@dataclass
class Swing:
    {fields}

class Mine(Strategy):
    held = {declaration}
    def on_candle(self, view): pass
"""


def kind_of(declaration, fields="low: float"):
    return load_strategy({"mine.py": FILE.format(declaration=declaration, fields=fields)})


def carried(old, new):
    remembered, *names = carry_over(Running(old, {}, 3600, None).save(), new)
    return Running(new, {}, 3600, remembered).strategy.held, names


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("state(2.5)", "state(0)", 2.5),
        ("state({'a': 1})", "state(None)", {"a": 1}),
        ("state({1})", "state(set())", {1}),
        ("state(deque([1, 2, 3], 3))", "state(deque(maxlen=2))", deque([2, 3])),
        ("state(deque([1, 2]))", "state([])", [1, 2]),
    ],
)
def test_state_that_still_fits_is_kept(old, new, expected):
    assert carried(kind_of(old), kind_of(new)) == (expected, [["held"], [], []])


def test_a_dataclass_comes_back_as_the_new_files_own():
    new = kind_of("state(Swing(0))")
    held, _ = carried(kind_of("state(Swing(7))"), new)
    assert (held.low, type(held)) == (7, type(new.slots["held"].initial))


@pytest.mark.parametrize(
    ("old", "new", "fields", "expected"),
    [
        ("state(3)", "state([])", "low: float", []),
        ("indicator(SMA(3))", "state(0)", "low: float", 0),
        ("state([Swing(7)])", "state([])", "low: float\n    high: float", []),
    ],
)
def test_state_that_no_longer_fits_starts_anew(old, new, fields, expected):
    assert carried(kind_of(old), kind_of(new, fields)) == (expected, [[], ["held"], ["held"]])


def test_an_indicator_is_never_carried():
    remembered, *names = carry_over(Running(kind_of("state(1)"), {}, 3600, None).save(), kind_of("indicator(SMA(3))"))
    assert (json.loads(remembered), names) == ({}, [[], [], []])

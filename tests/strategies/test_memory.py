import json
from collections import defaultdict, deque
from dataclasses import dataclass
from datetime import UTC, datetime
from zoneinfo import ZoneInfo, available_timezones

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from golem.strategies import SMA, Candle, Cross, memory
from golem.strategies.loading import load_strategy, package_of

hashables = st.one_of(
    st.none(),
    st.booleans(),
    st.integers(),
    st.floats(allow_nan=False),
    st.text(max_size=5),
    st.decimals(allow_nan=False),
    st.dates(),
    st.datetimes(timezones=st.sampled_from([None, UTC])),
    st.timedeltas(),
)
values = st.recursive(
    hashables,
    lambda inner: st.one_of(
        st.lists(inner),
        st.tuples(inner, inner),
        st.dictionaries(hashables, inner),
        st.builds(deque, st.lists(inner), st.sampled_from([None, 3])),
    ),
    max_leaves=8,
)


def round_trip(value):
    return memory.load(memory.dump({"kept": value}, ""), "")["kept"]


@given(values)
def test_state_comes_back_with_the_same_types_order_and_digits(value):
    assert repr(round_trip(value)) == repr(value)


@pytest.mark.parametrize(
    "value",
    [
        float("nan"),
        -0.0,
        {1, 2},
        frozenset({(1, 2)}),
        {"tuple": [1]},
        Candle(1, 2.0, 3.0, 1.0, 2.5, 0.0),
        Cross(-1),
        SMA(2, deque([10**21]), 10**21, value=1000.0),
    ],
    ids=repr,
)
def test_awkward_values_and_golems_own_come_back_too(value):
    assert repr(round_trip(value)) == repr(value)


@pytest.mark.skipif("Europe/Paris" not in available_timezones(), reason="this machine has no time zone data")
def test_a_local_time_keeps_its_zone_and_so_its_summer_time():
    winter = round_trip(datetime(2023, 1, 1, 12, tzinfo=ZoneInfo("Europe/Paris")))
    assert winter.replace(month=7).isoformat() == "2023-07-01T12:00:00+02:00"


def test_a_numpy_number_comes_back_as_a_plain_one():
    assert repr(round_trip([np.float64(0.1), np.int32(3), np.bool_(True)])) == "[0.1, 3, True]"


def test_what_a_dataclass_holds_outside_its_fields_is_not_lost():
    class_source = """
from golem.strategies import Indicator, Strategy
class Highest(Indicator):
    best = 0.0
    def update(self, candle): self.best = max(self.best, candle.high)
class Mine(Strategy):
    KIND = Highest
"""
    kind = load_strategy({"mine.py": class_source})
    highest = kind.KIND(1)
    highest.update(Candle(0, 1, 9, 1, 1, 1))
    assert memory.load(memory.dump({"it": highest}, package_of(kind)), package_of(kind))["it"].best == 9


def test_state_loads_under_a_copy_of_the_code_that_has_not_yet_imported_its_class():
    entry = "from golem.strategies import Strategy\nclass Mine(Strategy):\n"
    entry += " def make():\n  import notes\n  return notes.N(3)"
    notes = "from dataclasses import dataclass\n@dataclass\nclass N:\n size: int"
    first, second = (load_strategy({"mine.py": entry + tail, "notes.py": notes}) for tail in ("", "\n"))
    assert memory.load(memory.dump({"it": first.make()}, package_of(first)), package_of(second))["it"].size == 3


def endless():
    loop = []
    loop.append(loop)
    return loop


def local_record():
    @dataclass
    class Local:
        pass

    return Local()


@pytest.mark.parametrize(
    ("value", "message"),
    [
        (defaultdict(int), "kept cannot be saved: it holds a defaultdict"),
        (np.zeros(2), "holds a ndarray"),
        (local_record(), "holds a Local"),
        (Cross, "holds a type"),
        (endless(), "held twice"),
        (json.loads("[" * 20 + "]" * 20), "nested more than 16 deep"),
        (["x" * 300_000], "over 256 KiB"),
    ],
)
def test_what_would_not_come_back_is_refused_when_it_is_saved(value, message):
    with pytest.raises(TypeError, match=message):
        memory.dump({"kept": value}, "")

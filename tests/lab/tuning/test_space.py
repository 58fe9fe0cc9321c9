from collections import Counter
from itertools import islice

import pytest

from golem.core.errors import BadInput
from golem.core.trading.declarations import Parameter
from golem.lab.tuning.space import neighbours_of, parse_space, spread

DECLARED = {
    "fast": Parameter(20, 1, 5000, tunable=True),
    "level": Parameter(30, 10, 40, tunable=True),
    "stop": Parameter(0.1, 0.001, 1),
    "careful": Parameter(False, tunable=True),
    "average": Parameter("sma"),
}


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("fast=5..8", [5, 6, 7, 8]),
        ("fast = 5..22:5", [5, 10, 15, 20]),
        ("fast=30, 10,30", [10, 30]),
        ("fast=7", [7]),
        ("stop=0.1..0.3:0.1", [0.1, 0.2, 0.3]),
        ("stop=2%..4%:1%", [0.02, 0.03, 0.04]),
        ("stop=0.1..0.305", [*(n / 100 for n in range(10, 31)), 0.305]),
        ("stop=0.1..0.1", [0.1]),
        ("careful=true,false", [True, False]),
        ("average=sma,ema", ["sma", "ema"]),
    ],
)
def test_a_range_a_stepped_range_and_a_list_give_their_values(text, values):
    assert list(*parse_space([text], DECLARED).values()) == values


@pytest.mark.parametrize(
    ("asked", "cause"),
    [
        (["fast"], "takes NAME=5..50"),
        (["fst=1..2"], "Did you mean fast"),
        (["fast=9..5"], "lower end"),
        (["stop=0.1...5"], "two dots"),
        (["fast=0..5"], "fast=0..5: fast must be at least 1"),
        (["fast=5..x"], "must be a number"),
        (["fast=5..9:0"], "above 0"),
        (["fast=5..9:0.5"], "whole"),
        (["stop=0.1..0.9:1e-300"], "larger step"),
        (["fast=1..2", "fast=3"], "twice"),
    ],
)
def test_a_bad_range_is_refused_with_its_cause(asked, cause):
    with pytest.raises(BadInput, match=cause):
        parse_space(asked, DECLARED)


def test_with_no_ranges_the_tunable_parameters_get_sensible_ones():
    space = parse_space([], DECLARED)
    assert space == {"fast": list(range(5, 81)), "level": list(range(10, 41)), "careful": (False, True)}
    assert list(parse_space([], DECLARED, pinned=["fast"])) == ["level", "careful"]


@pytest.mark.parametrize("declared", [Parameter(1), Parameter(0, tunable=True), Parameter("a", tunable=True)])
def test_with_nothing_to_go_on_it_asks_for_a_range(declared):
    with pytest.raises(BadInput, match="--param"):
        parse_space([], {"x": declared})


@pytest.mark.parametrize("seed", range(5))
def test_forty_draws_share_out_evenly_among_the_quarters(seed):
    points = islice(spread({"a": range(100), "b": range(100)}, seed, 1000), 40)
    quarters = Counter((point["a"] // 50, point["b"] // 50) for point in points)
    assert all(7 <= count <= 13 for count in quarters.values())


def test_a_small_space_is_given_whole_and_once_in_an_order_that_the_seed_fixes():
    space = {"a": range(6), "b": range(5)}
    first = list(spread(space, 0, 30))
    assert sorted(tuple(point.values()) for point in first) == [(a, b) for a in range(6) for b in range(5)]
    assert first == list(spread(space, 0, 30)) != list(spread(space, 1, 30))


def test_neighbours_are_a_tenth_of_the_range_away_and_inside_it():
    found = neighbours_of({"a": 50, "b": 1}, {"a": range(100), "b": [1, 2]})
    assert found == [{"a": 40, "b": 1}, {"a": 60, "b": 1}, {"a": 50, "b": 2}]

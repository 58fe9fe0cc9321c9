"""--market synthetic:NAME."""

from math import log

import pytest

from golem.assembly.planning import make_plan
from golem.core.calendar import DAY_S, HOUR_S
from golem.core.errors import BadInput
from golem.markets.planted import EDGES


@pytest.mark.parametrize("name", EDGES)
def test_each_edge_is_a_market_that_says_it_is_made_up_and_what_was_planted(name):
    market = make_plan({"market": f"synthetic:{name}", "to": "2024-01-02"}).charter.market
    assert (market.is_replay, market.candle_s, market.candles) == (True, 300, 288)
    assert "made-up prices" in market.label
    assert EDGES[name].words in market.label


def test_it_lasts_sixty_days_and_a_strength_multiplies_the_drift():
    def nightly_move(market):
        plan = make_plan({"market": market})
        assert len(plan.candles) == 60 * 288
        night = [each for each in plan.candles if each.time_s % DAY_S < 10 * HOUR_S]
        return sum(log(each.close / each.open) for each in night), plan.charter.market.label

    (usual, _), (strong, label) = nightly_move("synthetic:night"), nightly_move("synthetic:night:3")
    assert usual < 0
    assert strong / usual == pytest.approx(3, rel=0.2)
    assert "3 times the usual strength" in label


@pytest.mark.parametrize(
    ("market", "cause"),
    [
        ("synthetic:nihgt", "Did you mean night"),
        ("synthetic:", "one of live, walk"),
        ("synthetic:night:", "strength from 1 to 10"),
        ("synthetic:night:11", "strength from 1 to 10"),
        ("synthetic:night:nan", "strength from 1 to 10"),
    ],
)
def test_a_wrong_name_or_strength_is_explained(market, cause):
    with pytest.raises(BadInput, match=cause):
        make_plan({"market": market})

import hashlib
import json
from dataclasses import asdict

import pytest

from golem.core.death.reflection import draft
from golem.core.trading.positions import Trade
from tests.core.rigs import SHORT_LIFE, USD, dying, holding, replay, succeeded, ticked


def will_of(life):
    return life.ports.journal.testament


def trade(pnl, regime, reason="signal"):
    return Trade(0, 100 * 10**18, 60, 101 * 10**18, 10**18, USD, pnl * USD, reason, regime)


def test_the_testament_tells_the_real_record_and_its_checksum_covers_it():
    # Bought at 100 and stopped at 90; bought again at 80 and settled at 120.
    prices = [100, 100, (100, 100, 80, 80), 80, 120]
    world = replay(prices, fee_bps=0, slippage_bps=0, learning="advise").run_to_end()  # or fear would cut the second
    will = will_of(world.life)
    life = will.lifetime
    assert (life.born, life.died) == ("2023-01-01T00:00:00Z", "2023-01-01T05:00:00Z")
    assert (life.ticks, life.trades, life.wins, life.pnl_usd) == (5, 2, 1, 400)
    assert "1 of my 2 round trips gained" in will.what_i_learned[0]
    assert "$500.00" in will.what_i_learned[2]
    assert "(stop-loss), -$100.00" in will.what_i_got_wrong[0]
    assert "the candles ran out" in will.what_killed_me[0]
    body = asdict(will)
    checksum = body.pop("checksum")
    assert checksum == hashlib.sha256(json.dumps(body, sort_keys=True, separators=(",", ":")).encode()).hexdigest()
    assert checksum == world.state.death.testament_checksum


def test_a_golem_that_did_nothing_claims_nothing():
    will = will_of(replay([100] * 3, settings=["usd=0"]).run_to_end().life)
    assert will.what_i_learned == will.what_i_got_wrong == will.what_i_suspect == will.what_i_would_change == []
    assert "I closed no trade" in will.what_i_never_tested[0]


def test_each_generation_answers_only_for_its_own_time():
    world = succeeded(holding([100, 100] + [101] * 60, credit=SHORT_LIFE, fee_bps=0, slippage_bps=0))
    world.command("kill")
    elder, heir = map(will_of, world.run_to_end().lives)
    assert (elder.lifetime.pnl_usd, heir.lifetime.pnl_usd) == (10, 0)
    assert elder.successor_advice == ["You take over 10 SYN."]
    assert "more credit: compute alone" in elder.what_i_would_change[0]


def test_a_successor_is_told_why_signals_were_skipped():
    world = replay(credit=SHORT_LIFE).start()
    world.command("steer", "stop buying")
    assert "the owner said to stop buying" in will_of(succeeded(world).lives[0]).successor_advice[0]


@pytest.mark.parametrize(
    ("prices", "section", "verdict"),
    [
        (range(100, 130), "what_i_learned", "100% of 28 forecasts: more often than chance"),
        ([100, 101] * 15, "what_i_got_wrong", "0% of 28 forecasts: less often than chance"),
        (
            [100, 101, 102, 101] * 7 + [100, 101],
            "what_confused_me",
            "50% of 28 forecasts, which I cannot tell from a coin",
        ),
    ],
)
def test_forecasts_are_judged_against_a_coin(prices, section, verdict):
    will = will_of(replay(prices, settings=["usd=0"]).run_to_end().life)
    assert f"I was right about the price direction in {verdict}." in getattr(will, section)


def test_a_regime_is_suspected_only_after_three_trades_in_it():
    world = ticked(replay(), 1)
    world.command("destroy")
    dying(world, "reflection")
    trades = [trade(2, "calm, rising")] * 3 + [trade(-1, "volatile, falling")] * 3 + [trade(4, "normal, rising")] * 2
    will = draft(world.life, world.state.death, [*trades, trade(0, "")])
    assert will.what_i_suspect == [
        "Entries in a volatile, falling market may lose: my 3 came to -$3.00. Untested.",
        "Entries in a calm, rising market may pay: my 3 came to $6.00. Untested.",
    ]
    assert will.what_i_would_change == ["I would trade less often: fees took $9.00, against a result of $11.00."]

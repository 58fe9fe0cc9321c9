"""Golems with rules planted in them, since proving one takes thousands of candles."""

import random
from math import exp, log

from golem.core.candles import Candle
from golem.core.mind.admission import new_entry
from golem.core.mind.climbing import put_on_trial, settle_trial
from golem.core.mind.entries import Proposal, Source
from golem.core.mind.ladder import Evidence, Status
from golem.core.mind.rules import VETO, Clause, Effect, Kind, rule_of
from golem.core.payloads import Stage
from golem.markets.replay import ReplayMarket
from tests.trading_fakes import FREE, NO_EXITS, script_source, write_strategy
from tests.world import START_S, World

HOUR = 3_600
DAY = 24 * HOUR
ALWAYS = Clause("hour_utc", ">", -1)
NEVER = Clause("hour_utc", ">", 23)
NO_RATE_LIMITS = tuple(
    f"{limit}=off"
    for limit in (
        "daily_loss_pct",
        "max_drawdown_pct",
        "max_daily_navs",
        "max_trades_per_day",
        "max_rebalances_per_day",
        "min_rebalance_hours",
    )
)


def walk(count, seed=1, deviation=0.004, candle_s=HOUR, price=100.0):
    """A random walk whose candles have wicks, and open a little away from the last close."""
    draw, candles = random.Random(seed), []
    for place in range(count):
        open_ = price * exp(draw.gauss(0, deviation / 5))
        price = open_ * exp(draw.gauss(0, deviation))
        high = max(open_, price) * (1 + draw.random() * deviation / 2)
        low = min(open_, price) * (1 - draw.random() * deviation / 2)
        candles.append(Candle(START_S + place * candle_s, open_, high, low, price, 1 + draw.random()))
    return candles


def golem(candles, settings=(), candle_s=HOUR, **fields):
    """Immortal and free of fees, unless told otherwise. It trades by sma-cross if no strategy is given."""
    dates = {"from": "2023-01-01", "to": "2023-01-02"}
    return World(settings, market=ReplayMarket(candles, candle_s), **FREE | dates | fields).start()


def coded(folder, source, candles, settings=(), **fields):
    return golem(candles, settings, strategy=write_strategy(folder, source), **fields)


def following(folder, script, candles=None, settings=(), exits=NO_EXITS, **fields):
    """`script` maps a candle's number, from 0, to what the strategy returns at its close."""
    return coded(folder, script_source(script, exits), candles or walk(120), settings, **fields)


def through(world, number):
    """Until the tick of that candle is over, and any dream that it began."""
    time_s = START_S + number * HOUR
    return world.run_until(
        lambda world: (world.state.estate.last_candle_s or 0) >= time_s and world.state.stage is not Stage.DREAMING
    )


def veto(*clauses):
    return rule_of(clauses or [ALWAYS], VETO)


def scale(factor, *clauses):
    return rule_of(clauses or [ALWAYS], Effect(Kind.SCALE, factor=factor))


def setting(name, value, *clauses):
    return rule_of(clauses or [ALWAYS], Effect(Kind.PARAMETER, name=name, value=value))


def forecast(outcome, *clauses, lag=0):
    return rule_of(clauses or [ALWAYS], Effect(Kind.FORECAST, domain="price_direction", outcome=outcome, lag=lag))


def staged(world, rule, e=1, source=Source.MINER):
    entry = new_entry(world.life, Proposal(rule, source), rule.id, Status.WAITING)
    put_on_trial(world.life, entry, Evidence.starting_at(log(e)))
    return entry


def tried(world, entry, *gains):
    """Trials whose scale is 1."""
    for gain in gains:
        settle_trial(world.life, entry, gain, 1.0, acted=False)
    return entry


def proved(world, rule):
    entry = tried(world, staged(world, rule), *[1.0] * 33)
    assert entry.status is Status.PROMOTED
    return entry


def moves(world, entry):
    world.life.commit()
    return [event.move for event in world.events() if getattr(event, "entry_id", None) == entry.id]


def entries_decided(world):
    return [event for event in world.events("permit.decided") if event.side == "buy"]


def later(world, span_s):
    """Move the clock alone, for what is worked out from the time."""
    world.state.estate.now_s += int(span_s)
    return world

"""From the strategy's intents to entries and exits."""

from collections.abc import Sequence
from typing import assert_never

from golem.core import bounds
from golem.core.calendar import WEEK_S, iso
from golem.core.candles import Candle
from golem.core.conditions import Conditions
from golem.core.errors import StrategyFault
from golem.core.life import Life
from golem.core.mind.episodes import remember
from golem.core.money import exact, share_of, to_micros, to_usd, units_for
from golem.core.state import nav_micros
from golem.core.trading import staking
from golem.core.trading.book import Exit
from golem.core.trading.entering import count_cut, decided, enter, exposure_micros, held_units
from golem.core.trading.exits import pursue_exit, want_exit
from golem.core.trading.intents import (
    REBALANCE_BAND,
    Alert,
    Buy,
    CloseRange,
    Intent,
    OpenRange,
    Sell,
    Supply,
    TargetExposure,
    Withdraw,
)
from golem.core.trading.orders import Side


def consult(life: Life, candles: Sequence[Candle], conditions: Conditions | None) -> Sequence[Intent]:
    """Show the strategy each closed candle once, and return what may be acted on now."""
    estate = life.state.estate
    strategy = estate.strategy
    due: Sequence[Intent] = ()
    for candle in candles:
        if due:  # one tick brought several candles, and each must see the orders of the one before
            act_on(life, _after_missed(life, due))
            due = ()
        estate.last_candle_s = candle.time_s
        if strategy.fault:
            continue
        try:
            intents = life.ports.strategy.decide(candle, estate.price or candle.close, estate.book, conditions)
        except StrategyFault as fault:
            life.halt_strategy(fault)
            continue
        strategy.exits = life.ports.strategy.moved_exits() or strategy.exits
        if intents:
            due = _timely(life, candle.time_s + life.charter.market.candle_s, intents)
    if (strategy.missed_exit or strategy.missed_buy) and not estate.mandate.paused:
        return _after_missed(life, due)
    return due


def _after_missed(life: Life, due: Sequence[Intent]) -> Sequence[Intent]:
    strategy = life.state.estate.strategy
    # The price has moved since, and a target that was a sale then may be a buy now.
    missed = (strategy.missed_exit if _is_exit(life, strategy.missed_exit) else None, strategy.missed_buy)
    strategy.missed_exit = strategy.missed_buy = None
    return [*filter(None, missed), *due]


def _is_exit(life: Life, intent: Intent | None) -> bool:
    if isinstance(intent, TargetExposure):
        return _gap_micros(life, intent) < 0
    return isinstance(intent, Sell | Withdraw | CloseRange)


def _timely(life: Life, closed_s: int, intents: Sequence[Intent]) -> Sequence[Intent]:
    """A late signal opens nothing. The latest exit and one scheduled buy are kept for when acting resumes."""
    estate = life.state.estate
    strategy, paused = estate.strategy, estate.mandate.paused
    if not paused and estate.now_s - closed_s <= bounds.SIGNAL_LIFE_S:
        return intents
    for intent in intents:
        if _is_exit(life, intent):
            strategy.missed_exit = intent
        elif isinstance(intent, Buy) and intent.scheduled and not paused and strategy.missed_buy is None:
            strategy.missed_buy = intent
        elif not isinstance(intent, Alert):
            count_cut(life, "the Golem was paused" if paused else "the signal came during downtime", 0, 0)
    return ()


def act_on(life: Life, intents: Sequence[Intent]) -> None:
    estate = life.state.estate
    for intent in intents:
        match intent:
            case Buy():
                estate.strategy.target_exposure = None
                free = estate.book.free_micros
                wanted = share_of(free, intent.fraction) if intent.usd is None else to_micros(intent.usd)
                enter(life, intent, share_of(wanted, estate.mandate.risk_scale), rebalance=False)
            case Sell():
                estate.strategy.target_exposure = None
                held = held_units(life)
                _leave(life, held - share_of(held, intent.fraction), intent.reason)
            case TargetExposure():
                _rebalance(life, intent)
            case Alert():
                life.alert("strategy", intent.reason, "info")
            case Supply() | Withdraw() | OpenRange() | CloseRange():
                staking.act_on(life, intent)
            case _:
                assert_never(intent)
    _warn_of_unfunded_schedule(life)


def _target(life: Life, intent: TargetExposure) -> float:
    """The owner's risk scale moves how far it buys, and never causes a sale."""
    estate = life.state.estate
    scaled = min(1.0, intent.fraction * estate.mandate.risk_scale)
    held = exposure_micros(life) / max(1, nav_micros(estate))
    return min(max(scaled, held), max(scaled, intent.fraction))


def _gap_micros(life: Life, intent: TargetExposure) -> int:
    return share_of(nav_micros(life.state.estate), _target(life, intent)) - exposure_micros(life)


def _rebalance(life: Life, intent: TargetExposure) -> None:
    estate = life.state.estate
    target = estate.strategy.target_exposure = _target(life, intent)
    nav, gap = nav_micros(estate), _gap_micros(life, intent)
    if target and abs(gap) < max(share_of(nav, REBALANCE_BAND), life.charter.terms.min_order_micros):
        return
    if gap > 0:
        enter(life, Buy(reason=intent.reason), gap, rebalance=True)
    elif estate.price:
        _leave(life, units_for(share_of(nav, target), exact(estate.price)), intent.reason)


def _leave(life: Life, keep_units: int, reason: str) -> None:
    book = life.state.estate.book
    if not book.open_positions and not book.has_order(Side.BUY):
        return
    standing = book.exit
    want_exit(life, Exit(reason, keep_units))
    placed = pursue_exit(life)
    if not placed and standing is None and book.exit is None and keep_units:
        count_cut(life, "a sale was below the venue's smallest order", 0, 0, Side.SELL)
    if placed and not life.charter.plain:
        life.emit(decided(life, Side.SELL, reason, book.orders[-1].order.id))
        if life.learns:
            remember(life, "action", f"Signal to sell: {reason}.", "sell")


def _warn_of_unfunded_schedule(life: Life) -> None:
    estate = life.state.estate
    strategy = estate.strategy
    if strategy.schedule_warned or strategy.fault or not (schedule := life.ports.strategy.schedule()):
        return
    # The warning can only come with a buy, so it comes with the last one that is a week or more ahead.
    unfunded_s = schedule.first_unfunded_s(to_usd(estate.book.free_micros))
    if unfunded_s < schedule.next_s + WEEK_S:
        strategy.schedule_warned = True
        life.alert("schedule", f"The cash will not cover the buy of {iso(unfunded_s)[:10]}. golem deposit adds more.")

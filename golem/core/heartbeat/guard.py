"""The guard: what goes on in every living state, for free. Orders are seen through, and stops are watched."""

from typing import Final

from golem.core import bounds
from golem.core.calendar import HOUR_S, duration_text
from golem.core.chain import following
from golem.core.conditions import Observation
from golem.core.death.record import Cause
from golem.core.heartbeat.freshness import data_age_s as data_age_s
from golem.core.heartbeat.probes.probe import Readings
from golem.core.life import Life
from golem.core.mind import perception
from golem.core.mortality import clocks
from golem.core.mortality.vitality import CONDUCT
from golem.core.trading import execution, exits, signals, staking
from golem.core.trading.book import Exit
from golem.core.trading.cage.breakers import check_closing_day, check_losses
from golem.core.transitions import begin_dying, is_strict

PULSE_S: Final = 15
ALARMED_PULSE_S: Final = 5
BUSY_PULSE_S: Final = 2


def pulse_s(life: Life) -> int:
    book = life.state.estate.book
    untried = book.opening or (book.releases and not all(wish.refusals for wish in book.releases.values()))
    if (book.orders or book.transfers or untried) and not book.venue_down:
        return BUSY_PULSE_S
    if book.exit and book.orders and life.ports.manner.stumbles:  # one bad answer must not slow a stop down
        return BUSY_PULSE_S
    alarmed = any(firing.probe == "position_health" for firing in life.state.heartbeat.firings)
    blind = life.state.estate.feed_trouble is not None and bool(book.open_positions)
    return ALARMED_PULSE_S if alarmed or blind else PULSE_S


def watch(life: Life) -> Observation | None:
    """Bring the book up to the present and protect it. Returns None, dying, once the data or its right
    to trade has ended.

    It may commit on the way. Run again from any of those commits, it does what is left and no more.
    """
    estate = life.state.estate
    book, performance, plain = estate.book, estate.performance, life.charter.plain
    if book.opening or book.releases:  # before a replay moves on, so that all legs deal at one price
        staking.see_through(life)
    seen = life.ports.market.observe(estate.last_candle_s)
    if seen is None:
        begin_dying(life, Cause.DATA_ENDED)
        return None
    catch_up(life, seen)
    now_s = estate.now_s
    if book.exit:
        sell(life)
    if life.ports.chain and estate.price:  # gas is billed at the coin's price
        following.follow(life, life.ports.chain)
        if life.state.death:
            return None
    if book.orders or book.stuck:
        _check_orders(life)
    if estate.price:
        performance.mark(book, estate.price)
    if now_s // HOUR_S > performance.hour:
        if not plain:
            check_closing_day(life)
        performance.close_hours(now_s, book, life.windows)
    if not plain:
        check_losses(life)
    if not plain or life.charter.market.candles_sha256 is None:  # not a replay, asked without a call
        _check_feed(life, seen)
    return seen


def catch_up(life: Life, seen: Observation) -> None:
    """Book what has filled, move the clock, and check the stops against the new price."""
    estate = life.state.estate
    book = estate.book
    if book.orders or book.unverified or book.watched:
        execution.resolve(life, seen.now_s)
    if seen.now_s > estate.now_s:
        estate.now_s = seen.now_s
    if seen.complaints and not estate.feed_stale:  # once it is stale, one alert stands for them all
        for complaint in seen.complaints:
            life.alert("bad_data", complaint, "info")
    if (span := seen.span) and estate.now_s > estate.priced_s:
        estate.price, estate.priced_s = span.close, estate.now_s
        if estate.performance.first_price is None:
            estate.performance.first_price = span.open
        if book.stakes:
            staking.appraise(life)
        if (book.positions or book.stakes) and not life.charter.plain:
            _protect(life, seen)


def guard_pulse(life: Life) -> None:
    """Between ticks. A paused Golem still sees its candles, unscored, or its indicators would go wrong."""
    if (seen := watch(life)) is None:
        return
    estate = life.state.estate
    if estate.mandate.paused:
        estate.performance.candles += len(seen.candles)
        signals.consult(life, seen.candles, seen.conditions)
        if not life.charter.plain:
            senses, unheeded = estate.senses, Readings(life.charter.market.candle_s)
            for candle in seen.candles:
                outcomes = senses.take_in(candle, seen.conditions, life.windows, unheeded)
                if life.learns:
                    perception.record(life, candle, unheeded, outcomes)
                senses.judge(outcomes)
    if not life.charter.plain:
        clocks.age(life)


def _protect(life: Life, seen: Observation) -> None:
    assert seen.span is not None
    book = life.state.estate.book
    for position in book.positions.values():
        if position.guarded_units:
            exits.check_stops(life, position, seen.span)
    if not CONDUCT[life.state.vitality.phase].holds and book.held_assets and is_strict(life):
        exits.want_exit(life, Exit("terminal phase"))
        staking.release_all(life, "terminal phase")


def sell(life: Life) -> None:
    """The fill is booked at once where it can be, so that the strategy decides knowing that it is out."""
    if exits.pursue_exit(life):
        execution.dispatch(life)
        execution.resolve(life, life.state.estate.now_s)
        exits.pursue_exit(life)


def _check_orders(life: Life) -> None:
    """A sale that is offered again and again is one trouble, so it is over only when that sale is."""
    estate = life.state.estate
    book = estate.book
    old = next((each.order for each in book.orders if estate.now_s - each.order.placed_s > bounds.STUCK_ORDER_S), None)
    if old and not book.stuck:
        book.stuck, waited = True, duration_text(estate.now_s - old.placed_s)
        life.alert("stuck_order", f"Order {old.id} to {old.side} {old.asset} is still open after {waited}.", "urgent")
    elif book.stuck and not (old or book.exit):
        book.stuck = False
        life.alert("stuck_order", "No order is stuck any more.", "info")


def _check_feed(life: Life, seen: Observation) -> None:
    estate, candle_s = life.state.estate, life.charter.market.candle_s
    newest_s = seen.candles[-1].time_s if seen.candles else estate.last_candle_s
    start_s = life.charter.market.start_s
    if newest_s is None:
        late_s = estate.now_s - start_s if seen.outage else 0
    else:
        late_s = estate.now_s - newest_s - 2 * candle_s
    age_s = max(late_s, estate.now_s - max(estate.priced_s, start_s))
    stale, trouble = age_s > bounds.SIGNAL_LIFE_S or seen.doubt is not None, seen.doubt or seen.outage
    for gap in seen.gaps:
        life.alert("data_gap", gap, "info")
    if stale and not estate.feed_stale:
        if seen.doubt:
            life.alert("stale_feed", f"Market data is in doubt: {seen.doubt}. No entries until it is sound.")
        else:
            why = f" ({trouble})" if trouble else ""
            life.alert("stale_feed", f"Market data is {duration_text(age_s)} late{why}: no entries until it is fresh.")
    elif estate.feed_stale and not stale:
        life.alert("stale_feed", "Market data is fresh again.", "info")
    elif trouble and not estate.feed_trouble:
        life.alert("feed_outage", f"Waiting for market data: {trouble}.", "info")
    elif estate.feed_trouble and not (trouble or stale):
        life.alert("feed_outage", "Market data is coming again.", "info")
    estate.feed_stale, estate.feed_trouble = stale, trouble

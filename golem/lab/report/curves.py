"""The lines of a report, at full detail: prices, the capital's growth, and that of a twin that does not learn."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import isclose

from golem.assembly.planning import Plan, seeded_secret
from golem.core.candles import Candle
from golem.core.errors import GolemError
from golem.core.events.living import ClocksRead
from golem.core.money import PPM, UNITS
from golem.core.trading.ledger import CAPITAL, Entry, balances_of
from golem.core.trading.orders import Side
from golem.lab.backtest import backtest
from golem.lab.equity import Mark, equity_curve
from golem.lab.report.history import History
from golem.lab.tuning.trial import mortality_trades


@dataclass(frozen=True, slots=True)
class Curves:
    """Every list has a value for each bar. Growth is what a dollar put in at the start is worth."""

    bars: list[Candle]  # timed at their close; the first is the opening price alone
    growth: list[float]
    held: list[float]  # buy-and-hold
    mindless: list[float] | None
    why_no_mindless: str = ""

    @property
    def mindless_coincides(self) -> bool:
        return self.mindless is not None and all(map(isclose, self.growth, self.mindless))


def curves_of(history: History) -> Curves:
    bars = _bars(history)
    if not bars:
        return Curves([], [], [], None, "It saw no price.")
    growth = _growth(history, bars)
    growth[-1] = history.states[-1].estate.performance.growth  # a last sale may come after the last close
    return Curves(bars, growth, [bar.close / bars[0].close for bar in bars], *_mindless(history, bars, growth))


def drawdowns(growth: Sequence[float]) -> list[float]:
    """How far below its highest so far each value is, as a fraction: 0 or negative."""
    peak, falls = 1.0, []
    for value in growth:
        peak = max(peak, value)
        falls.append(value / peak - 1)
    return falls


def _growth(history: History, bars: Sequence[Candle]) -> list[float]:
    marks = history.marks or equity_curve(history.entries, bars[1:], 0, history.ranges, history.states[-1].estate)
    return _at_bars(marks, bars)


def _at_bars(marks: Sequence[Mark], bars: Sequence[Candle]) -> list[float]:
    growth = {mark.time_s: mark.growth for mark in marks}
    return [1.0, *(growth[bar.time_s] for bar in bars[1:])]


def _deals(entries: Sequence[Entry], before_s: int) -> list[tuple[int, dict[str, int]]]:
    moves = ((entry.time_s, balances_of(CAPITAL, [entry])) for entry in entries if entry.time_s < before_s)
    return [(time_s, moved) for time_s, moved in moves if moved]


def _bars(history: History) -> list[Candle]:
    market, first_price = history.charter.market, history.states[-1].estate.performance.first_price
    if first_price is None:
        return []
    closed = [Candle(candle.time_s + market.candle_s, *candle[1:]) for candle in history.candles]
    bars = [bar for bar in closed if market.start_s < bar.time_s <= history.end_s]
    if not market.is_replay:
        bars = sorted((_recorded_prices(history) | {bar.time_s: bar for bar in bars}).values())
        last = _flat(max(history.end_s, market.start_s + 1), history.states[-1].estate.price or first_price)
        bars = [*(bar for bar in bars if market.start_s < bar.time_s < last.time_s), last]
    return [_flat(market.start_s, first_price), *bars]


def _recorded_prices(history: History) -> dict[int, Candle]:
    slippage = history.charter.terms.slippage_ppm / PPM
    seen = [
        (entry.time_s, entry.fill.price / UNITS / (1 + slippage if entry.kind == Side.BUY else 1 - slippage))
        for entry in history.entries
        if entry.fill
    ]
    for life in history.events:
        seen += [(each.time_s, each.event.price or 0) for each in life if isinstance(each.event, ClocksRead)]
    return {time_s: _flat(time_s, price) for time_s, price in seen if price}


def _flat(time_s: int, price: float) -> Candle:
    return Candle(time_s, price, price, price, price, 0.0)


def _mindless(history: History, bars: list[Candle], growth: list[float]) -> tuple[list[float] | None, str]:
    charter = history.charter
    if charter.chain:
        return None, "It dealt on a chain, at prices that cannot be played again."
    if not charter.market.is_replay:
        return None, "A live run dealt at quotes that cannot be played again."
    twin = replace(charter, learning="off", llm=False)
    if twin == charter and history.has_ended and not history.commands:
        return growth, ""
    # One candle more, where there is one, or the twin would sell out on the last that is drawn.
    read = sum(candle.time_s < history.end_s for candle in history.candles)
    try:
        plan = Plan(twin, history.candles[: read + 1], seeded_secret(charter.seed), named=False, history=history.yields)
        tested = backtest(plan, mindful=mortality_trades(twin))
    except GolemError as failure:
        return None, f"It could not be run again: {failure}"
    if (
        fault := tested.result.provisioning_error or tested.result.strategy_fault
    ) and not history.result.strategy_fault:
        return None, f"It failed when it was run again: {fault.strip().splitlines()[-1]}"
    line, estate = _at_bars(tested.marks(), bars), tested.states[-1].estate
    if (
        tested.worths
        and not history.marks
        and _deals(tested.entries, history.end_s) == _deals(history.entries, history.end_s)
    ):
        return growth, ""  # they would differ only in how a stake's earnings are spread between its entries
    if estate.now_s <= history.end_s:
        line[-1] = estate.performance.growth
    return line, ""

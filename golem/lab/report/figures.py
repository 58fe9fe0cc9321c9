"""Figures that a report adds to a result. All come from the full records, never from thinned lines."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby

from golem.core.calendar import moment
from golem.core.money import PPM, to_usd
from golem.core.trading.ledger import Entry
from golem.core.trading.orders import Side
from golem.core.trading.positions import Trade
from golem.lab.report.curves import Curves


@dataclass(frozen=True, slots=True)
class Month:
    year: int
    month: int
    start_s: int
    end_s: int
    gain: float  # a fraction
    held_gain: float


def months_of(curves: Curves) -> list[Month]:
    def month_at(place: int) -> tuple[int, int]:
        inside = moment(curves.bars[place].time_s - 1)  # a candle that closes at midnight belongs to the day before
        return inside.year, inside.month

    months, before = [], 0
    for (year, month), places in groupby(range(1, len(curves.bars)), month_at):
        *_, last = places
        gain, held = (line[last] / line[before] - 1 if line[before] else 0.0 for line in (curves.growth, curves.held))
        months.append(Month(year, month, curves.bars[before].time_s, curves.bars[last].time_s, gain, held))
        before = last
    return months


def slippage_usd(entries: Iterable[Entry], slippage_ppm: int) -> float:
    """What the fills lost against the market's price. It is inside their prices, so the ledger has no line for it."""
    lost = 0.0
    for entry in entries:
        if entry.fill:
            worsened = PPM + slippage_ppm if entry.kind == Side.BUY else PPM - slippage_ppm
            lost += to_usd(entry.fill.micros) * slippage_ppm / worsened
    return lost


def longest_drawdown_s(curves: Curves) -> int:
    """The longest wait from a peak to its recovery, or to the end."""
    longest, peak, peak_s, below = 0, 0.0, 0, False
    for bar, growth in zip(curves.bars, curves.growth, strict=True):
        if below or growth < peak:
            longest = max(longest, bar.time_s - peak_s)
        if not (below := growth < peak):
            peak, peak_s = growth, bar.time_s
    return longest


def time_in_trades_s(trades: Iterable[Trade]) -> int:
    """Round trips that overlap count once."""
    total = covered_s = 0
    for entry_s, exit_s in sorted((trade.entry_s, trade.exit_s) for trade in trades):
        total += max(0, exit_s - max(entry_s, covered_s))
        covered_s = max(covered_s, exit_s)
    return total


def profit_factor(trades: Sequence[Trade]) -> float | None:
    lost = -sum(trade.pnl_micros for trade in trades if trade.pnl_micros < 0)
    return sum(trade.pnl_micros for trade in trades if trade.pnl_micros > 0) / lost if lost else None

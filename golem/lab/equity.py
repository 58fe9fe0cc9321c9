"""The capital's worth at every close, worked out from the ledger. It serves a backtest and a stored lineage alike."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from golem.core.candles import Candle
from golem.core.money import CASH, MICROS, UNITS
from golem.core.trading.ledger import CAPITAL, OWNER, Entry


class Mark(NamedTuple):
    time_s: int  # the candle's close
    equity: float
    growth: float  # what a dollar put in at the start is worth; deposits and withdrawals do not move it


def equity_curve(entries: Sequence[Entry], candles: Iterable[Candle], candle_s: int) -> list[Mark]:
    """An entry counts from the close of the candle that it falls in."""
    marks: list[Mark] = []
    cash = units = place = 0
    growth, before = 1.0, 0.0
    money = [entry for entry in entries if any(line.account == CAPITAL for line in entry.lines)]
    for candle in candles:
        closed_s = candle.time_s + candle_s
        while place < len(money) and money[place].time_s < closed_s:
            for account, asset, amount in money[place].lines:
                if account == CAPITAL:
                    cash, units = (cash + amount, units) if asset == CASH else (cash, units + amount)
                elif account == OWNER:
                    before -= amount / MICROS
            place += 1
        equity = cash / MICROS + units / UNITS * candle.close
        growth, before = growth * equity / before if before > 0 else growth, equity
        marks.append(Mark(closed_s, equity, growth))
    return marks

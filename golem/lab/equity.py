"""The capital's worth at every close, worked out from the ledger. It serves a backtest and a stored lineage alike."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from golem.control.views.accruals import Staked, coins_in, note_present, nothing_staked, staked_after
from golem.core.candles import Candle
from golem.core.money import CASH, MICROS, UNITS
from golem.core.state import Estate
from golem.core.trading.ledger import CAPITAL, OWNER, Entry, balances_of
from golem.core.trading.stakes import Range


class Mark(NamedTuple):
    time_s: int  # the candle's close
    equity: float
    growth: float  # what a dollar put in at the start is worth; deposits and withdrawals do not move it


class _Move(NamedTuple):
    time_s: int
    cash: int
    units: int
    staked: Staked  # after it
    is_owners: bool


def equity_curve(
    entries: Sequence[Entry],
    candles: Iterable[Candle],
    candle_s: int,
    ranges: Mapping[str | None, Range] | None = None,
    estate: Estate | None = None,
) -> list[Mark]:
    """An entry counts from the close of the candle that it falls in.

    A range is valued from `ranges`, by order id. `estate` says what a stake that is still open has earned.
    """
    marks: list[Mark] = []
    cash = units = place = 0
    growth, before, price = 1.0, 0.0, 0.0
    staked = nothing_staked()
    money = _capital_moves(entries, ranges or {}, estate)
    for candle in candles:
        closed_s, price = candle.time_s + candle_s, price or candle.open
        while place < len(money) and (move := money[place]).time_s < closed_s:
            if move.is_owners:
                in_kind = move.staked.usd(move.time_s, price) - staked.usd(move.time_s, price)
                before += move.cash / MICROS + move.units / UNITS * price + in_kind
            cash, units, staked, place = cash + move.cash, units + move.units, move.staked, place + 1
        price = candle.close
        equity = cash / MICROS + units / UNITS * price
        if staked.lent or staked.pooled:
            equity += staked.usd(closed_s, price)
        growth, before = growth * equity / before if before > 0 else growth, equity
        marks.append(Mark(closed_s, equity, growth))
    return marks


def _capital_moves(entries: Sequence[Entry], ranges: Mapping[str | None, Range], estate: Estate | None) -> list[_Move]:
    found, staked = [], nothing_staked()
    for entry in entries:
        if moved := balances_of(CAPITAL, [entry]):
            is_owners = any(line.account == OWNER for line in entry.lines)
            staked = staked_after(staked, entry.time_s, moved, is_owners, ranges.get(entry.order_id))
            found.append(_Move(entry.time_s, moved.get(CASH, 0), coins_in(moved), staked, is_owners))
    if estate:
        note_present(staked, estate)
    return found

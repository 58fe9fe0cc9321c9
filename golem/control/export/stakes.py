"""Rows for lending and for liquidity. Koinly has no token for either, so it is told what went in and what came out.

What went in is moved to its pool wallet, which is no disposal, and the same amounts are moved back at the end. What
came out beyond them is interest, a reward, or a trade of one asset for the other.
"""

from collections import Counter
from typing import Final

from golem.control.export.movements import Amount, Movement
from golem.core.money import CASH
from golem.core.trading.ledger import CAPITAL, OWNER, Entry, balances_of
from golem.core.trading.stakes import LENT, POOLED

ADD: Final = "add to pool"
REMOVE: Final = "remove from pool"
_WORDS: Final = {LENT: ("Lent", "Taken back from lending"), POOLED: ("Put into a range", "Taken out of a range")}
_INCOME: Final = {LENT: ("Interest", "lending interest"), POOLED: ("A range's fees", "reward")}


def stake_in(entry: Entry) -> str | None:
    return next((line.asset for line in entry.lines if line.asset in _WORDS), None)


class Stakes:
    """It has to be shown every entry of a stake, in order."""

    def __init__(self) -> None:
        self._shares: Counter[str] = Counter()
        self._put_in: dict[str, Counter[str]] = {key: Counter() for key in _WORDS}

    def movements_of(self, entry: Entry, key: str) -> list[Movement]:
        moved, put_in, time_s = balances_of(CAPITAL, [entry]), self._put_in[key], entry.time_s
        shares, held = moved.pop(key), self._shares[key]
        self._shares[key] += shares
        if shares > 0:
            put_in.subtract(moved)
            return [_row(time_s, _WORDS[key][0], ADD, *each) for each in moved.items()]
        back = {asset: amount * -shares // max(held, -shares) for asset, amount in put_in.items()}
        put_in.subtract(back)
        found = [_row(time_s, _WORDS[key][1], REMOVE, *each) for each in back.items() if each[1]]
        gains = {asset: gain for asset in back | moved if (gain := moved.get(asset, 0) - back.get(asset, 0))}
        if any(line.account == OWNER for line in entry.lines):
            return found + [_row(time_s, "Withdrawal of a stake, at what went in", "", *each) for each in gains.items()]
        if len(gains) == 2 and min(gains.values()) < 0 < max(gains.values()):
            sent, received = (Amount(asset, abs(gains[asset])) for asset in sorted(gains, key=gains.__getitem__))
            words = "Exchanged inside a range, with its fees"
            return [*found, Movement(time_s, words, "", sent, received, worth_micros=abs(gains[CASH]))]
        shortfall = ("Came back short", "")
        return found + [_row(time_s, *(_INCOME[key] if each[1] > 0 else shortfall), *each) for each in gains.items()]


def _row(time_s: int, words: str, label: str, asset: str, change: int) -> Movement:
    amount, worth = Amount(asset, abs(change)), abs(change) if asset == CASH else None
    return Movement(time_s, words, label, amount if change < 0 else None, amount if change > 0 else None, None, worth)

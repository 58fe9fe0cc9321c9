"""The double-entry ledger: every entry's lines add up to zero in each asset."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Final, NamedTuple

from golem.core.money import CASH
from golem.core.trading.orders import Fill, Side
from golem.core.trading.stakes import LENT, POOLED

CAPITAL: Final = "capital"
OWNER: Final = "owner"
MARKET: Final = "market"
FEES: Final = "fees"
CREDIT: Final = "credit"
BUDGET: Final = "budget"  # where credit comes from and returns to
OWNER_CARD: Final = "owner_card"
MODEL: Final = "model"
MODEL_BILL: Final = "model_bill"  # the kind of entry that moves real money between those two
TANK: Final = "gas_tank"  # the chain's own coin, held by the key that signs
VALIDATORS: Final = "validators"
GAS_COIN: Final = "ETH"
GAS: Final = "gas"  # the kind of entry that pays for a transaction
GAS_FUNDING: Final = "gas_funding"  # and of one that fills or empties the tank
REORG: Final = "reorg"


class Line(NamedTuple):
    account: str
    asset: str
    amount: int


@dataclass(frozen=True, slots=True)
class Entry:
    seq: int  # counts through the whole lineage
    time_s: int
    kind: str
    lines: tuple[Line, ...]
    order_id: str | None = None
    fill: Fill | None = None


def move(amount: int, asset: str, source: str, target: str) -> tuple[Line, ...]:
    return (Line(source, asset, -amount), Line(target, asset, amount)) if amount else ()


def lines_of(side: Side, asset: str, fill: Fill) -> tuple[Line, ...]:
    if not side.is_swap:
        given, got = (CAPITAL, MARKET) if side.is_entry else (MARKET, CAPITAL)
        shares = move(fill.shares, LENT if side in (Side.SUPPLY, Side.REDEEM) else POOLED, got, given)
        return move(fill.micros, CASH, given, got) + move(fill.units, asset, given, got) + shares
    coins_from, coins_to = (MARKET, CAPITAL) if side is Side.BUY else (CAPITAL, MARKET)
    return (
        move(fill.units, asset, coins_from, coins_to)
        + move(fill.micros, CASH, coins_to, coins_from)
        + move(fill.fee_micros, CASH, CAPITAL, FEES)
        + move(fill.fee_units, asset, CAPITAL, FEES)
    )


def is_balanced(lines: Iterable[Line]) -> bool:
    totals: dict[str, int] = {}
    for _, asset, amount in lines:
        totals[asset] = totals.get(asset, 0) + amount
    return not any(totals.values())


def balances_of(account: str, entries: Iterable[Entry]) -> dict[str, int]:
    totals: dict[str, int] = {}
    for entry in entries:
        for line in entry.lines:
            if line.account == account:
                totals[line.asset] = totals.get(line.asset, 0) + line.amount
    return {asset: amount for asset, amount in totals.items() if amount}


def digest(entries: Iterable[Entry]) -> str:
    """A hash of every fill and line in order. Names are left out, so equal lives give equal digests.

    So are a model's bills, which only say again which part of the costs was real money.
    """
    hasher = hashlib.sha256()
    numbers, bills = {CASH: 0}, 0
    for entry in entries:
        if entry.kind == MODEL_BILL:
            bills += 1
            continue
        parts: list[object] = [entry.seq - bills, entry.time_s, entry.kind]
        if fill := entry.fill:
            parts += [fill.time_s, fill.price, fill.units, fill.micros, fill.fee_micros, fill.fee_units]
        for account, asset, amount in entry.lines:
            parts += [account, numbers.setdefault(asset, len(numbers)), amount]
        hasher.update(" ".join(map(str, parts)).encode() + b"\n")
    return hasher.hexdigest()

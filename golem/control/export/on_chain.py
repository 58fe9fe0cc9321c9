"""Rows as a chain has them: with their transaction, in WETH, and with gas, which is paid in ETH from a tank."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Final

from golem.control.export.movements import COST, Amount, Movement
from golem.core.charter import Charter
from golem.core.money import CASH
from golem.core.trading.ledger import GAS, GAS_COIN, GAS_FUNDING, TANK, VALIDATORS, Entry, balances_of
from golem.store.database import Database

WRAPPED: Final = "WETH"
GAS_KINDS: Final = (GAS, GAS_FUNDING)
_SWEEPS: Final = {CASH: "sweep/usdc/", WRAPPED: "sweep/weth/"}


def hashes_of(database: Database, name: str) -> dict[str, str]:
    """By id, of the transactions that are on the chain."""
    from golem.store.transactions import SqlTransactions  # it imports web3

    return {tx.id: tx.landing.receipt.tx_hash for tx in SqlTransactions(database).every(name) if tx.landing}


def tank_first(entries: Sequence[Entry]) -> list[Entry]:
    """The tank is first looked at when gas has already been paid from it, and Koinly objects to a negative balance."""
    filled = next((entry for entry in entries if entry.kind == GAS_FUNDING), None)
    rest = [entry for entry in entries if entry is not filled]
    return [replace(filled, time_s=entries[0].time_s), *rest] if filled else rest


class OnChain:
    def __init__(self, charter: Charter, entries: Sequence[Entry], hashes: dict[str, str]) -> None:
        """`entries` are those that stand. A reorg gives gas back, so each transaction's is netted."""
        self._asset, self._hashes = charter.market.asset, hashes
        self._swaps = {entry.order_id for entry in entries if entry.fill}
        self._last_paid = {entry.order_id: entry.seq for entry in entries if entry.kind == GAS}
        self._gas_wei: Counter[str | None] = Counter()
        for entry in entries:
            self._gas_wei[entry.order_id] += balances_of(VALIDATORS, [entry]).get(GAS_COIN, 0)

    def gas_of(self, entry: Entry) -> Iterator[Movement]:
        """A swap's gas is the fee on its own row, where it counts toward what the coins cost."""
        if entry.kind == GAS_FUNDING:
            amount = Amount(GAS_COIN, abs(wei := balances_of(TANK, [entry])[GAS_COIN]))
            filled = Movement(entry.time_s, "Into the gas tank", "", received=amount)
            yield filled if wei > 0 else Movement(entry.time_s, "Out of the gas tank", "", sent=amount)
        elif self._last_paid[entry.order_id] == entry.seq and entry.order_id not in self._swaps and self._fee(entry):
            yield Movement(entry.time_s, "Gas", COST, sent=self._fee(entry), tx_hash=self._hash(entry))

    def dressed(self, entry: Entry, movements: Iterable[Movement]) -> Iterator[Movement]:
        """The pool keeps its fee out of what it is given, so on a chain that fee is no transfer of its own."""
        for each in movements:
            sent, received = self._wrapped(each.sent), self._wrapped(each.received)
            if entry.fill and each.fee and sent and received:
                if sent.asset == CASH:
                    cash = sent = sent._replace(quantity=sent.quantity + each.fee.quantity)
                else:
                    cash = received = received._replace(quantity=received.quantity - each.fee.quantity)
                each = replace(each, worth_micros=cash.quantity)
            fee = self._fee(entry) if entry.fill else None
            yield replace(each, sent=sent, received=received, fee=fee, tx_hash=self._hash(entry))

    def swept(self, time_s: int, held: dict[str, int]) -> Iterator[Movement]:
        """The books keep what a lineage's own wallet hands back at its end, so the ledger has no entry for it."""
        for asset in (CASH, self._asset):
            if (amount := self._wrapped(Amount(asset, held.get(asset, 0)))) and amount.quantity:
                worth = amount.quantity if asset == CASH else None
                yield Movement(
                    time_s, "Swept to the owner", "", amount, None, None, worth, self._errand(_SWEEPS[amount.asset])
                )

    def _wrapped(self, amount: Amount | None) -> Amount | None:
        return amount._replace(asset=WRAPPED) if amount and amount.asset == self._asset else amount

    def _fee(self, entry: Entry) -> Amount | None:
        return Amount(GAS_COIN, wei) if (wei := self._gas_wei[entry.order_id]) > 0 else None

    def _hash(self, entry: Entry) -> str:
        if entry.order_id is None:  # only a withdrawal from the lineage's own wallet is a transaction of its key
            return self._errand(f"transfer/{entry.seq}/")
        return (entry.fill and entry.fill.tx_hash) or self._hashes.get(entry.order_id, "")

    def _errand(self, label: str) -> str:
        """Its last try."""
        return next((self._hashes[tx_id] for tx_id in reversed(self._hashes) if tx_id.startswith(label)), "")

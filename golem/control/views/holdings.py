"""What a lineage held, and had paid, at any moment of its past. Each look reads only what the ledger has gained."""

import threading
from bisect import bisect_left
from collections import Counter
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import groupby
from operator import attrgetter
from typing import Final, NamedTuple

from sqlalchemy import Connection, select

from golem.control.views.accruals import Staked, coins_in, note_present, nothing_staked, staked_after
from golem.control.views.prices import Prices
from golem.core.money import CASH, MICROS, UNITS
from golem.core.payloads import Stage
from golem.core.state import GolemState, golem_id_of
from golem.core.trading.ledger import CAPITAL, MODEL, OWNER, VALIDATORS
from golem.core.trading.orders import Order
from golem.core.trading.stakes import LENT, POOLED, Range
from golem.store import lineages
from golem.store.codec import decode
from golem.store.database import Database
from golem.store.lineages import Lineage
from golem.store.tables import ledger, orders

CACHED_LINEAGES: Final = 256


class Holding(NamedTuple):
    time_s: int
    cash_micros: int = 0
    units: int = 0
    deposits_micros: int = 0  # less withdrawals
    model_micros: int = 0  # real money paid to a language model
    growth_per_dollar: float = 0.0
    growth_when_empty: float = 1.0
    dealt_at: float = 0.0  # the last fill's price, for a time of which no candle was stored
    staked: Staked = nothing_staked()
    gas_micros: int = 0

    @property
    def real_micros(self) -> int:
        return self.model_micros + self.gas_micros

    def nav_usd(self, price: float, time_s: int | None = None) -> float:
        """Stakes earn as time passes. With none given, it is that of the entry."""
        return self.cash_micros / MICROS + self.units / UNITS * price + self.staked.usd(time_s or self.time_s, price)

    def growth(self, price: float, time_s: int | None = None) -> float:
        """What a dollar put in at the start is worth. Deposits and withdrawals do not move it."""
        return (
            self.nav_usd(price, time_s) * self.growth_per_dollar if self.growth_per_dollar else self.growth_when_empty
        )


class _Moves(NamedTuple):
    """Of one ledger entry."""

    time_s: int
    capital: Counter[str]
    is_owners: bool  # a deposit or a withdrawal, in cash or in kind
    model_micros: int
    gas_wei: int
    order_id: str | None


class Forebear(NamedTuple):
    golem_id: str
    died_s: int
    cause: str
    real_micros: int
    spent_micros: int


@dataclass(slots=True)
class Past:
    """It only grows, so a reader needs no lock."""

    holdings: list[Holding] = field(default_factory=lambda: [Holding(-1, staked=nothing_staked())])
    forebears: list[Forebear] = field(default_factory=list)  # the dead, by generation
    entries: int = 0
    lock: threading.Lock = field(default_factory=threading.Lock)

    def before(self, time_s: int) -> Holding:
        return self.holdings[bisect_left(self.holdings, time_s, lo=1, key=attrgetter("time_s")) - 1]


def past_of(database: Database, connection: Connection, lineage: Lineage, state: GolemState, prices: Prices) -> Past:
    """Up to `state` at least, whose prices these are."""
    past = _cached(database.label, lineage.name, lineage.founded_at)
    with past.lock:
        _read_ledger(connection, lineage.name, past, state, prices)
        generation = state.identity.generation
        while len(past.forebears) < generation:
            past.forebears.append(
                _forebear(lineages.golem(connection, golem_id_of(lineage.name, len(past.forebears))).state)
            )
        if state.stage is Stage.DEAD and len(past.forebears) == generation:
            past.forebears.append(_forebear(state))
    return past


def ranges_of(connection: Connection, name: str, after_entry: int = 0) -> dict[str | None, Range]:
    """By the id of each order that opened or closed one."""
    dealt = ledger.c.lineage == name, ledger.c.entry > after_entry, ledger.c.asset == POOLED
    query = select(orders.c.body).where(orders.c.id.in_(select(ledger.c.order_id).where(*dealt)))
    placed = (decode(Order, body) for body in connection.execute(query).scalars())
    return {order.id: order.range for order in placed if order.range}


def _read_ledger(connection: Connection, name: str, past: Past, state: GolemState, prices: Prices) -> None:
    if (through := state.estate.book.entries) < past.entries:
        return
    entries = _moves_in(connection, name, past.entries, through) if through > past.entries else []
    ranges = ranges_of(connection, name, past.entries) if any(POOLED in each.capital for each in entries) else {}
    staked = past.holdings[-1].staked
    stakes = [
        staked := staked_after(staked, each.time_s, each.capital, each.is_owners, ranges.get(each.order_id))
        for each in entries
    ]
    note_present(staked, state.estate)
    for each, staked in zip(entries, stakes, strict=True):
        held = past.holdings[-1]
        price = prices.close_at(each.time_s) or held.dealt_at or state.estate.performance.first_price or 0.0
        past.holdings.append(_after(held, each, staked, price))
    past.entries = through


def _moves_in(connection: Connection, name: str, after: int, through: int) -> list[_Moves]:
    columns = ledger.c.entry, ledger.c.time_s, ledger.c.order_id, ledger.c.account, ledger.c.asset, ledger.c.amount
    query = select(*columns).where(
        ledger.c.lineage == name,
        ledger.c.entry.between(after + 1, through),
        ledger.c.account.in_((CAPITAL, OWNER, MODEL, VALIDATORS)),
    )
    found = []
    for (_, time_s, order_id), rows in groupby(connection.execute(query.order_by(ledger.c.entry)), lambda row: row[:3]):
        capital, others = Counter[str](), Counter[str]()
        for *_, account, asset, amount in rows:
            if account == CAPITAL:
                capital[asset] += int(amount)
            else:
                others[account] += int(amount)
        is_owners = bool(capital) and OWNER in others  # the gas tank is filled from outside the capital
        found.append(_Moves(time_s, capital, is_owners, others[MODEL], others[VALIDATORS], order_id))
    return found


def _after(held: Holding, moves: _Moves, staked: Staked, price: float) -> Holding:
    time_s, cash, units = max(moves.time_s, held.time_s), moves.capital[CASH], coins_in(moves.capital)
    is_swap = units and cash and not (LENT in moves.capital or POOLED in moves.capital)
    after = held._replace(
        time_s=time_s,  # a fill may be booked after a later entry
        staked=staked,
        cash_micros=held.cash_micros + cash,
        units=held.units + units,
        model_micros=held.model_micros + moves.model_micros,
        gas_micros=held.gas_micros + round(moves.gas_wei / UNITS * price * MICROS),
        dealt_at=abs(cash / MICROS / (units / UNITS)) if is_swap else held.dealt_at,
    )
    if not moves.is_owners:
        return after
    growth, nav = held.growth(price, time_s), after.nav_usd(price, time_s)
    return after._replace(
        deposits_micros=held.deposits_micros + (cash or round((nav - held.nav_usd(price, time_s)) * MICROS)),
        growth_per_dollar=growth / nav if nav >= 1 / MICROS else 0.0,
        growth_when_empty=growth,
    )


def _forebear(state: GolemState) -> Forebear:
    assert state.death is not None
    return Forebear(state.identity.golem_id, state.death.time_s, state.death.cause, state.meter.real, state.meter.total)


@lru_cache(CACHED_LINEAGES)
def _cached(database: str, name: str, founded_at: float) -> Past:
    return Past()

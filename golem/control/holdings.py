"""What a lineage held, and had paid, at any moment of its past. Each look reads only what the ledger has gained."""

import threading
from bisect import bisect_left
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import groupby
from operator import attrgetter
from typing import Final, NamedTuple

from sqlalchemy import Connection, select

from golem.control.prices import Prices
from golem.core.money import CASH, MICROS, UNITS
from golem.core.payloads import Stage
from golem.core.state import GolemState, golem_id_of
from golem.core.trading.ledger import CAPITAL, MODEL, OWNER
from golem.store import lineages
from golem.store.database import Database
from golem.store.lineages import Lineage
from golem.store.tables import ledger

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

    def nav_usd(self, price: float) -> float:
        return self.cash_micros / MICROS + self.units / UNITS * price

    def growth(self, price: float) -> float:
        """What a dollar put in at the start is worth. Deposits and withdrawals do not move it."""
        return self.nav_usd(price) * self.growth_per_dollar if self.growth_per_dollar else self.growth_when_empty


class Forebear(NamedTuple):
    golem_id: str
    died_s: int
    cause: str
    real_micros: int
    spent_micros: int


@dataclass(slots=True)
class Past:
    """It only grows, so a reader needs no lock."""

    holdings: list[Holding] = field(default_factory=lambda: [Holding(-1)])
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


def _read_ledger(connection: Connection, name: str, past: Past, state: GolemState, prices: Prices) -> None:
    if (through := state.estate.book.entries) <= past.entries:
        return
    query = select(ledger.c.entry, ledger.c.time_s, ledger.c.account, ledger.c.asset, ledger.c.amount).where(
        ledger.c.lineage == name,
        ledger.c.entry.between(past.entries + 1, through),
        ledger.c.account.in_((CAPITAL, OWNER, MODEL)),
    )
    rows = connection.execute(query.order_by(ledger.c.entry)).all()
    for (_, time_s), lines in groupby(rows, key=lambda row: (row[0], row[1])):
        moved = {(CAPITAL, True): 0, (CAPITAL, False): 0, (OWNER, True): 0, (MODEL, True): 0}
        for _, _, account, asset, amount in lines:
            moved[account, asset == CASH] += int(amount)
        price = prices.close_at(time_s) or past.holdings[-1].dealt_at or state.estate.performance.first_price or 0.0
        past.holdings.append(_after(past.holdings[-1], time_s, price, *moved.values()))
    past.entries = through


def _after(held: Holding, time_s: int, price: float, cash: int, units: int, withdrawn: int, model: int) -> Holding:
    after = Holding(
        max(time_s, held.time_s),  # a fill may be booked after a later entry
        held.cash_micros + cash,
        held.units + units,
        held.deposits_micros - withdrawn,
        held.model_micros + model,
        held.growth_per_dollar,
        held.growth_when_empty,
        abs(cash / MICROS / (units / UNITS)) if units else held.dealt_at,
    )
    if not withdrawn:
        return after
    growth, nav = held.growth(price), after.nav_usd(price)
    return after._replace(growth_per_dollar=growth / nav if nav >= 1 / MICROS else 0.0, growth_when_empty=growth)


def _forebear(state: GolemState) -> Forebear:
    assert state.death is not None
    return Forebear(state.identity.golem_id, state.death.time_s, state.death.cause, state.meter.real, state.meter.total)


@lru_cache(CACHED_LINEAGES)
def _cached(database: str, name: str, founded_at: float) -> Past:
    return Past()

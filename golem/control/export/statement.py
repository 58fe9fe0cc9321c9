"""Gathering a year's movements, over all generations."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Final

from sqlalchemy import Connection, select

from golem.control.export.koinly import csv_of
from golem.control.export.movements import Movement, billed_micros, model_cost, movements_of
from golem.control.export.on_chain import GAS_KINDS, OnChain, hashes_of, tank_first
from golem.control.export.stakes import Stakes, stake_in
from golem.control.inspection import locate
from golem.control.views.reorgs import standing
from golem.core.calendar import moment
from golem.core.errors import BadInput
from golem.core.trading.ledger import GAS, Entry
from golem.core.trading.orders import Order
from golem.store import lineages, records
from golem.store.codec import decode
from golem.store.database import Database
from golem.store.lineages import Lineage
from golem.store.tables import ledger, orders

FIRST_YEAR: Final = 1970
LAST_YEAR: Final = 9999
PAPER_MARK: Final = "PAPER (not real money)"


@dataclass(frozen=True, slots=True)
class Statement:
    filename: str
    csv: str
    note: str  # how many rows there are, and what was left out


@dataclass(frozen=True, slots=True)
class _Item:
    golem_id: str
    movement: Movement
    is_paper: bool


def statement(database: Database, name: str, year: int, paper: bool, flag: str = "--paper") -> Statement:
    """Of a lineage, or of one Golem. `flag` is how the caller asks for paper trades."""
    if not FIRST_YEAR <= year <= LAST_YEAR:
        raise BadInput(f"The year must be from {FIRST_YEAR} to {LAST_YEAR}, in four digits.")
    with database.read() as connection:
        lineage, _ = locate(connection, name)
    hashes = hashes_of(database, lineage.name) if lineage.charter.chain else {}
    with database.read() as connection:
        items = [item for item in _items(connection, lineage, hashes) if name in (lineage.name, item.golem_id)]
    years = sorted({moment(item.movement.time_s).year for item in items})
    due = [item for item in items if moment(item.movement.time_s).year == year]
    shown = sorted((item for item in due if paper or not item.is_paper), key=lambda item: item.movement.time_s)
    on_paper = sum(item.is_paper for item in due)
    note = f"{_rows(len(shown))} for {name} in {year} (UTC)."
    trading = f"trading on {lineage.charter.network}" if lineage.charter.chain else "paper trading"
    if on_paper and paper:
        note += f" {_rows(on_paper)} marked PAPER: no real money moved, so keep the file out of a tax return."
    elif on_paper:
        note += f" Left out: {_rows(on_paper)} of {trading}, where no real money moved. Add {flag} for those."
    elif not due:
        note += f" Its money moved in {', '.join(map(str, years))}." if years else " Its money has not moved yet."
    filename = f"{name}-{year}{'-paper' if on_paper and paper else ''}.csv"
    return Statement(filename, csv_of(map(_described, shown)), note)


def _items(connection: Connection, lineage: Lineage, hashes: dict[str, str]) -> Iterator[_Item]:
    name, terms = lineage.name, lineage.charter.chain
    is_paper = not (terms and terms.network.real_money)
    posters = select(ledger.c.entry, ledger.c.golem_id).where(ledger.c.lineage == name, ledger.c.line == 0)
    golem_of = {row.entry: row.golem_id for row in connection.execute(posters)}
    placed = connection.execute(select(orders.c.id, orders.c.body).where(orders.c.lineage == name))
    reasons = {row.id: f", order {row.id}: {decode(Order, row.body).reason}" for row in placed}
    billed: Counter[str] = Counter()
    is_replay = lineage.charter.market.is_replay
    entries, stakes = standing(records.entries(connection, name)), Stakes()
    chain = OnChain(lineage.charter, entries, hashes) if terms else None
    for entry in tank_first(entries):
        golem_id, why = golem_of[entry.seq], f" for {entry.order_id}" if entry.kind == GAS else ""
        for movement in _movements(entry, stakes, chain):
            yield _Item(golem_id, replace(movement, words=movement.words + reasons.get(entry.order_id, why)), is_paper)
        if not is_replay and (micros := billed_micros(entry)):
            billed[golem_id] += micros
            yield _Item(golem_id, model_cost(entry.time_s, micros), is_paper=False)
    # A replay's bills were paid when it ran, not at the times in its ledger. And an old ledger lists none.
    for golem in lineages.generations(connection, name):
        golem_id, state = golem.head.golem_id, golem.state
        if (micros := state.meter.real - state.meter.gas_real - billed[golem_id]) > 0:
            paid_s = int(lineage.founded_at) if is_replay else state.identity.born_s
            total = model_cost(paid_s, micros, "Language model, calls not itemised")
            yield _Item(golem_id, total, is_paper=False)
        known = state.estate.chain
        if chain and known and known.sweeping and known.handed_back:
            for movement in chain.swept(state.estate.now_s, state.estate.book.balances()):
                yield _Item(golem_id, movement, is_paper)


def _movements(entry: Entry, stakes: Stakes, chain: OnChain | None) -> Iterable[Movement]:
    if chain and entry.kind in GAS_KINDS:
        return chain.gas_of(entry)
    found = stakes.movements_of(entry, key) if (key := stake_in(entry)) else movements_of(entry)
    return chain.dressed(entry, found) if chain else found


def _described(item: _Item) -> Movement:
    mark = f"{PAPER_MARK} " if item.is_paper else ""
    return replace(item.movement, words=f"{mark}{item.golem_id}: {item.movement.words}")


def _rows(count: int) -> str:
    return f"{count:,} row{'' if count == 1 else 's'}"

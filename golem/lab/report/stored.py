"""A stored lineage's history, whether it has ended or not."""

from collections.abc import Sequence
from typing import Final

from sqlalchemy import Connection

from golem.assembly.wiring import open_market
from golem.control.inspection import locate
from golem.control.views.holdings import ranges_of
from golem.control.views.reorgs import standing
from golem.core.candles import Candle
from golem.core.charter import Charter
from golem.core.errors import GolemError
from golem.core.results import summarise
from golem.lab.lessons import MOVE_TYPES, RuleLife, rule_lives
from golem.lab.report.history import EVENT_TYPES, History
from golem.markets.pinning import unpack
from golem.store import candles as stored_candles
from golem.store import lineages, memories, records
from golem.store.database import Database

LIVE_CANDLES: Final = 3_000  # the most that a report asks a live feed for


def stored_history(database: Database, name: str) -> History:
    with database.read() as connection:
        lineage, _ = locate(connection, name)
        golems = lineages.generations(connection, lineage.name)
        entries, trades = records.entries(connection, lineage.name), records.trades(connection, lineage.name)
        events = [records.events(connection, golem.head.golem_id, EVENT_TYPES) for golem in golems]
        rules, seen = rules_in(connection, lineage.name), unpack(stored_candles.seen(connection, lineage.name))
        ranges = ranges_of(connection, lineage.name)
    charter, states = lineage.charter, [golem.state for golem in golems]
    result = summarise(charter, states, entries, trades, sum(golem.head.busy_s for golem in golems))
    if pinned := charter.market.candles_sha256:
        candles: Sequence[Candle] = lineages.pinned_candles(database, pinned)
    else:
        candles = seen or _fetch_again(charter, states[-1].estate.now_s)
    yields = lineages.pinned_history(database, charter.market.history)
    undone = frozenset(entry.seq for entry in entries) - {entry.seq for entry in standing(entries)}
    return History(charter, result, states, events, entries, trades, candles, rules, yields, ranges, undone=undone)


def rules_in(connection: Connection, name: str) -> list[RuleLife] | None:
    """None if learning is off."""
    lineage, _ = locate(connection, name)
    if lineage.charter.learning == "off":
        return None
    golems = [golem.state.identity for golem in lineages.generations(connection, lineage.name)]
    events = [records.events(connection, golem.golem_id, MOVE_TYPES) for golem in golems]
    held = memories.load_grimoire(connection, golems[-1].golem_id, only=("entries",)).entries
    return rule_lives(events, [golem.born_s for golem in golems], held, lineage.charter.learning)


def _fetch_again(charter: Charter, end_s: int) -> Sequence[Candle]:
    """For a lineage that ran before live candles were stored. Failing this, the page draws its recorded prices."""
    market = charter.market
    if (count := min(LIVE_CANDLES, (end_s - market.start_s) // market.candle_s)) < 1:
        return ()
    try:
        return open_market(charter, ()).history(end_s - market.candle_s, count)
    except GolemError:
        return ()

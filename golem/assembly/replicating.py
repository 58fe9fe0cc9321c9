"""Taking a live replicant's next stride. It writes only its own row, and asks no exchange, so no parent waits on it."""

from collections.abc import Callable
from functools import partial
from typing import Final

from golem.core.offspring.stride import stride
from golem.core.payloads import ReplicantInput, ReplicantOutcome
from golem.markets.replay import ReplayMarket
from golem.store import lineages, nursery
from golem.store.database import Database
from golem.strategies.host import Host
from golem.strategies.watchdog import Watch, supervise

LONGEST_REST_S: Final = 300


def take_stride(
    database: Database, given: ReplicantInput, each_poll: Callable[[], None] = lambda: None
) -> ReplicantOutcome:
    return supervise(partial(_attempt, database, given.golem_id, given.number), each_poll)


def _attempt(database: Database, golem_id: str, number: int, watch: Watch) -> ReplicantOutcome:
    with database.read() as connection:
        if (found := nursery.load(connection, golem_id, number)) is None:
            return ReplicantOutcome(None, "Its parent has stopped it.")
        stored = lineages.golem(connection, golem_id)
        lineage = lineages.find(connection, stored.head.lineage)
        assert lineage is not None
        (run, version), parent, charter = found, stored.state, lineage.charter
        code = next(each.code for each in parent.brood.running if each.number == number)
        if parent.death or lineage.killed or code != charter.strategy.sha256:
            return ReplicantOutcome(None, "Its parent is dying, or has taken other code.")
        due = not run.progress.ending and (run.variant is None or run.last_candle_s != parent.estate.last_candle_s)
        tape = lineages.windows_of(connection, lineage, golem_id).tape if due else None
    rest_s = min(LONGEST_REST_S, charter.market.candle_s)
    if tape:
        market = ReplayMarket([tape.candle(row) for row in range(tape.first, tape.rows)], charter.market.candle_s)
        run = stride(run, charter, parent, tape, Host(charter, parent.estate, market, watch))
        with database.write() as connection:
            nursery.save(connection, golem_id, run, version)
        rest_s = 0 if run.row < tape.rows - 1 else rest_s
    said = f"It has tried its variant for {run.progress.ticks:,} ticks."
    if ending := run.progress.ending:
        return ReplicantOutcome(None, f"{said} It has ended: {ending}.")
    return ReplicantOutcome(rest_s, said)

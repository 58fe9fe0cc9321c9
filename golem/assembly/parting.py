"""A stopping worker's last steps for each living Golem. They are ordinary commits, guarded by version."""

import logging
from collections.abc import Callable, Iterable

from golem.assembly.runner import Runner
from golem.core import shutdown
from golem.core.errors import GolemError
from golem.core.life import Life
from golem.core.payloads import Stage
from golem.store import lineages, records
from golem.store.database import Database
from golem.strategies.watchdog import Watch

log = logging.getLogger("golem.shutdown")


class Parting:
    """Each method starts on one Golem after another for as long as `in_time` holds, and says what it did."""

    def __init__(self, database: Database, runner: Runner) -> None:
        self._database = database
        self._runner = runner
        self._critical: list[str] = []
        self._settled: dict[str, list[str]] = {}
        self._written: list[str] = []

    def triage(self, in_time: Callable[[], bool]) -> str:
        def look(golem_id: str, life: Life) -> None:
            # A replay's market stands still while no worker runs, so nothing in it can come to harm.
            if not life.charter.market.is_replay and shutdown.triage(life):
                self._critical.append(golem_id)

        self._each(self._living(), look, in_time)
        return f"{len(self._critical)} in danger"

    def close_critical(self, in_time: Callable[[], bool]) -> str:
        def close(golem_id: str, life: Life) -> None:
            self._settled[golem_id] = shutdown.close_critical(life)

        self._each(self._critical, close, in_time)
        return f"{sum(map(len, self._settled.values()))} closed"

    def write_manifests(self, in_time: Callable[[], bool]) -> str:
        def write(golem_id: str, life: Life) -> None:
            shutdown.write_manifest(life, self._settled.get(golem_id, []))
            for position in life.state.estate.book.open_positions:
                log.warning("%s still holds %s, and this worker no longer watches its stop", golem_id, position.asset)

        self._written = self._each(self._living(), write, in_time)
        return f"{len(self._written)} written"

    def confirm_seals(self, in_time: Callable[[], bool]) -> str:
        """Each manifest's commit copied the chain's head. Logging it puts a copy outside the database."""
        with self._database.read() as connection:
            for golem_id in filter(lambda _: in_time(), self._written):
                log.info(
                    "%s is sealed at audit record %d, %s", golem_id, *records.seal_of(connection, golem_id, "manifest")
                )
        return f"{len(self._written)} sealed"

    def _living(self) -> list[str]:
        with self._database.read() as connection:
            return [golem_id for golem_id, _ in lineages.living(connection)]

    def _each(
        self, golem_ids: Iterable[str], act: Callable[[str, Life], None], in_time: Callable[[], bool]
    ) -> list[str]:
        done = []
        for golem_id in filter(lambda _: in_time(), golem_ids):
            try:
                loaded = self._runner.load(golem_id, Watch())
                if loaded.life.state.stage is not Stage.DEAD:
                    act(golem_id, loaded.life)
                    loaded.life.commit()
                    self._runner.keep(loaded)
                    done.append(golem_id)
            except GolemError as failure:  # most often, another worker has it in hand
                log.warning("Left %s as it was: %s", golem_id, failure)
            except Exception:  # the next Golem may have a position in danger
                log.exception("Left %s as it was", golem_id)
        return done

"""Ending a lineage in this process, with no Temporal and no worker. Either may be running all the same."""

import time
from collections.abc import Callable
from contextlib import suppress
from typing import Final

from golem.assembly.runner import Runner
from golem.control.chain.access import reach_of
from golem.control.commanding import commands
from golem.control.inspection import locate
from golem.control.settings import Settings
from golem.core import bounds
from golem.core.death import closing, recovery
from golem.core.death.record import Death
from golem.core.death.settlement import round_rest_s
from golem.core.errors import GolemError, StaleVersion
from golem.core.life import Life
from golem.core.payloads import CommandKind, Step
from golem.store.database import Database
from golem.store.lineages import Lineage
from golem.strategies.watchdog import Watch

LONGEST_REST_S: Final = 5


def recover(settings: Settings, database: Database, name: str, each_step: Callable[[], None] = lambda: None) -> str:
    """Kill it if it lives. If it is dead, try again whatever it left undone. Returns the lineage's name."""
    lineage, runner = _lineage(database, name), Runner(database, styx=False, reach=reach_of(settings))
    if lineage.ended:
        try:
            _after_death(runner.load(lineage.newest_id, Watch()).life, each_step)
        except StaleVersion:
            raise GolemError(f"Another golem recover is at work on {lineage.name}. Let it finish.") from None
        return lineage.name
    commands.post(database, lineage.name, CommandKind.KILL)
    step: Step | None = Step.READ_INBOX
    while not (lineage := _lineage(database, name)).ended:
        with suppress(StaleVersion):  # a worker is at the same work
            outcome = runner.run(lineage.newest_id, step or Step.READ_INBOX)
            step = outcome.next_step
            each_step()
            time.sleep(min(outcome.rest_s, LONGEST_REST_S))
    return lineage.name


def _lineage(database: Database, name: str) -> Lineage:
    with database.read() as connection:
        return locate(connection, name)[0]


def _after_death(life: Life, each_step: Callable[[], None]) -> None:
    death = life.state.death
    assert death is not None
    recovery.begin(life, death)
    phases: tuple[Callable[[Life, Death], bool], ...] = (recovery.settle_again, closing.close_accounts)
    for phase in phases:
        while True:
            is_over = phase(life, death)
            life.commit()
            each_step()
            if is_over:
                break
            time.sleep(
                bounds.PENDING_REST_S if life.state.pending_s else min(round_rest_s(life, death), LONGEST_REST_S)
            )

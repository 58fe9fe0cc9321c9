"""The operator's routes."""

import logging
from dataclasses import dataclass

from anyio import from_thread
from fastapi import Request
from sqlalchemy import Connection

from golem.control.commanding import commands
from golem.control.inspection import DAMAGE, damage_text
from golem.control.stack import crashes
from golem.control.stack.crashes import Crash
from golem.core.errors import ClusterUnavailable
from golem.core.visibility import Internal
from golem.server.access import Access
from golem.server.routing import Routes
from golem.server.site import AtSite
from golem.store import lineages

log = logging.getLogger("golem.server")
ROUTES = Routes("/internal", Access.OPERATE, "Operating")


@dataclass(frozen=True, slots=True)
class Reloaded:
    allowances_reset: Internal[int]
    woken: Internal[list[str]]
    trouble: Internal[str | None]  # why the living could not be woken


@dataclass(frozen=True, slots=True)
class FailingStep:
    golem_id: str
    trouble: str
    last_commit_at: int | None  # None if its record cannot be read


@dataclass(frozen=True, slots=True)
class CrashReport:
    restarts: Internal[list[Crash]]
    failing_steps: Internal[list[FailingStep]]


@ROUTES.route("POST", "/reload")
def reload(request: Request, site: AtSite) -> Reloaded:
    """Reset every caller's rate limit, reconnect to the database, and wake each living Golem.

    One whose workflow is missing gets a new one. Settings come from the environment, and so need a restart.
    """
    reset = from_thread.run_sync(request.app.state.rates.forget)
    site.database.close()  # its pool; the next use opens another
    with site.database.read() as connection:
        living = lineages.living(connection)
    log.info("Reloading, for the operator")
    try:
        commands.wake(site.settings, living)
    except ClusterUnavailable as failure:
        return Reloaded(reset, [], str(failure))
    return Reloaded(reset, [golem_id for golem_id, _ in living], None)


@ROUTES.get("/crashes")
def crash_report(site: AtSite) -> CrashReport:
    """The last 100 times that a process of the stack stopped unasked, newest first, and the steps failing now."""
    with site.database.read() as connection:
        failing = [step for golem_id, _ in lineages.living(connection) if (step := _failing(connection, golem_id))]
    return CrashReport(crashes.recorded(site.settings)[::-1], failing)


def _failing(connection: Connection, golem_id: str) -> FailingStep | None:
    try:
        golem = lineages.golem(connection, golem_id)
    except DAMAGE as damage:
        return FailingStep(golem_id, damage_text(golem_id, damage), None)
    return FailingStep(golem_id, golem.trouble, int(golem.committed_at * 1000)) if golem.trouble else None

"""Probes. Anyone gets the bare status, and the operator what lies behind it."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Final

from fastapi import APIRouter, Request, Response
from sqlalchemy import Connection
from starlette.concurrency import run_in_threadpool

from golem.control import tokens
from golem.control.cluster import Cluster
from golem.control.inspection import DAMAGE
from golem.control.tokens import Role
from golem.core.errors import GolemError
from golem.core.visibility import Internal, Public, Visibility, project
from golem.server.guard import bearer_of
from golem.server.replies import Code, Refusal, failure, success
from golem.server.site import AtSite, Site
from golem.store import lineages
from golem.store.database import StoreUnavailable

ROUTER: Final = APIRouter(prefix="/health", tags=["Health"])
FRESH_S: Final = 2


@dataclass(frozen=True, slots=True)
class Check:
    name: str
    ok: bool
    detail: str


@dataclass(frozen=True, slots=True)
class Health:
    status: Public[str]
    checks: Internal[list[Check]]


class Probe:
    """Its answer is kept for a moment, since anyone may ask, as often as they like."""

    def __init__(self, site: Site, look: Callable[[Site], Awaitable[list[Check]]]) -> None:
        self._site, self._look, self._turn = site, look, asyncio.Lock()
        self._checks: list[Check] = []
        self._seen_at = 0.0

    async def checks(self) -> list[Check]:
        async with self._turn:
            if not (self._checks and 0 <= self._site.clock() - self._seen_at < FRESH_S):
                self._checks = await self._look(self._site)
                self._seen_at = self._site.clock()
            return self._checks


def probes_of(site: Site) -> dict[str, Probe]:
    return {"startup": Probe(site, _started), "ready": Probe(site, _ready)}


@ROUTER.get("/live")
async def live() -> Response:
    """200 whenever the server answers."""
    return success(project(Health("ok", []), Visibility.PUBLIC))


@ROUTER.get("/startup")
async def startup(request: Request, site: AtSite) -> Response:
    """200 once a living Golem has ticked, or if none is alive. Otherwise 503."""
    return await _answer(request, site, "startup")


@ROUTER.get("/ready")
async def ready(request: Request, site: AtSite) -> Response:
    """200 while the database and Temporal answer. Otherwise 503."""
    return await _answer(request, site, "ready")


async def _answer(request: Request, site: Site, probe: str) -> Response:
    checks, token = await request.app.state.probes[probe].checks(), None
    if secret := bearer_of(request):
        with suppress(StoreUnavailable):  # the bare status then says as much
            token = await run_in_threadpool(tokens.recognise, site.database, secret)
    viewer = Visibility.INTERNAL if token and token.role is Role.OPERATOR else Visibility.PUBLIC
    if all(check.ok for check in checks):
        return success(project(Health("ok", checks), viewer))
    return failure(Refusal(Code.GOLEM_NOT_READY, "Not ready.", project(Health("unavailable", checks), viewer)))


async def _started(site: Site) -> list[Check]:
    def look() -> Check:
        with site.database.read() as connection:
            living = lineages.living(connection)
            ticked = any(_has_ticked(connection, golem_id) for golem_id, _ in living)
        words = "a Golem has ticked" if ticked else "no living Golem has ticked yet" if living else "none is alive"
        return Check("first tick", ticked or not living, words)

    try:
        return [await run_in_threadpool(look)]
    except StoreUnavailable as cause:
        return [Check("database", False, str(cause))]


def _has_ticked(connection: Connection, golem_id: str) -> bool:
    try:
        return lineages.golem(connection, golem_id).state.heartbeat.tick > 0
    except DAMAGE:  # /internal/crashes tells of it
        return False


async def _ready(site: Site) -> list[Check]:
    def database() -> str:
        with site.database.read() as connection:
            return f"{len(lineages.living(connection))} alive in {site.database.label}"

    async def pollers() -> str:
        return f"{len(await (await Cluster.connect(site.settings)).pollers())} workers have polled lately"

    # Finding the local Temporal searches the machine's processes, which would stall this loop's streams.
    looks = {"database": database, "temporal": lambda: asyncio.run(pollers())}
    return [await _check(name, look) for name, look in looks.items()]


async def _check(name: str, look: Callable[[], str]) -> Check:
    try:
        return Check(name, True, await run_in_threadpool(look))
    except GolemError as cause:
        return Check(name, False, str(cause))

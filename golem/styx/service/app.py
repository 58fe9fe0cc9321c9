"""The routes under /v1/styx. Each hands the caller and a checked request to one function."""

import logging
from dataclasses import dataclass
from typing import Annotated, Final

from fastapi import APIRouter, Depends, FastAPI, Path, Query, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException

from golem.store.database import StoreUnavailable
from golem.styx import wire
from golem.styx.errors import StyxRefused
from golem.styx.service import accounts, clade, graves, pheromones, schema, search, vault
from golem.styx.service.guard import NO_DATABASE, Guard, refusal
from golem.styx.service.index import Index
from golem.styx.service.river import Caller, River
from golem.styx.service.vectors import Meanings

log = logging.getLogger("golem.styx")
routes: Final = APIRouter(prefix=wire.PREFIX)


@dataclass(frozen=True, slots=True)
class Styx:
    river: River
    meanings: Meanings
    index: Index


async def _styx(request: Request) -> Styx:
    styx: Styx = request.app.state.styx
    return styx


async def _caller(request: Request) -> Caller:
    caller: Caller = request.state.caller
    return caller


Here = Annotated[Styx, Depends(_styx)]
Who = Annotated[Caller, Depends(_caller)]
GolemId = Annotated[wire.Name, Path()]


def make_app(styx: Styx) -> FastAPI:
    app = FastAPI(title="Styx", openapi_url=None, redirect_slashes=False)
    app.state.styx = styx
    app.include_router(routes)
    app.add_middleware(Guard, river=styx.river)
    for failure in (StyxRefused, RequestValidationError, HTTPException, StoreUnavailable):
        app.add_exception_handler(failure, _explain)
    return app


async def _explain(_: Request, failure: Exception) -> Response:
    if isinstance(failure, StyxRefused):
        return refusal(failure.status, str(failure))
    if isinstance(failure, RequestValidationError):
        error = failure.errors()[0]
        place = ".".join(str(part)[:40] for part in error["loc"][1:5] or error["loc"])
        return refusal(422, f"{place}: {error['msg'].removeprefix('Value error, ')[:300]}.")
    if isinstance(failure, HTTPException):
        # Not as styx_error: a client with a wrong URL, or ahead of this Styx, should keep what it was sending.
        return Response(f"{failure.detail}\n", failure.status_code, media_type="text/plain")
    log.warning("%s", failure)
    return refusal(503, NO_DATABASE)


@routes.get("/health")
async def health() -> wire.Health:
    return wire.Health(status="ok", format=str(schema.newest_format()))


@routes.post("/golems")
def enrol(styx: Here, caller: Who, asked: wire.Enrolment) -> wire.Enrolled:
    return accounts.enrol(styx.river, caller, asked)


@routes.delete("/golems/{golem_id}")
def revoke(styx: Here, caller: Who, golem_id: GolemId) -> wire.Done:
    accounts.revoke_golem(styx.river, caller, golem_id)
    return wire.Done()


@routes.post("/entries")
def put(styx: Here, caller: Who, entry: wire.NewEntry) -> wire.Stored:
    return vault.put(styx.river, caller, entry)


@routes.get("/query")
def query(styx: Here, caller: Who, asked: Annotated[wire.Query, Query()]) -> wire.Results:
    return search.search(styx.river, styx.meanings, styx.index, caller, asked)


@routes.put("/snapshot/{golem_id}")
def back_up(styx: Here, caller: Who, golem_id: GolemId, snapshot: wire.Snapshot) -> wire.Done:
    vault.back_up(styx.river, caller, golem_id, snapshot)
    return wire.Done()


@routes.get("/snapshot/{golem_id}")
def restore(styx: Here, caller: Who, golem_id: GolemId) -> Response:
    return Response(vault.restore(styx.river, caller, golem_id), media_type="application/json")


@routes.get("/clade/entries")
def shared_entries(styx: Here, caller: Who, paging: Annotated[wire.Paging, Query()]) -> wire.EntryPage:
    return clade.shared_entries(styx.river, caller, paging)


@routes.get("/clade/peers")
def peers(styx: Here, caller: Who) -> wire.Peers:
    return clade.peers(styx.river, caller)


@routes.post("/clade/heartbeat")
def beat(styx: Here, caller: Who, heartbeat: wire.Heartbeat) -> wire.Peers:
    clade.beat(styx.river, caller, heartbeat)
    return clade.peers(styx.river, caller)


@routes.post("/clade/alerts")
def raise_alert(styx: Here, caller: Who, alert: wire.NewAlert) -> wire.Done:
    clade.raise_alert(styx.river, caller, alert)
    return wire.Done()


@routes.get("/clade/alerts")
def raised_alerts(styx: Here, caller: Who, paging: Annotated[wire.Paging, Query()]) -> wire.AlertPage:
    return clade.raised_alerts(styx.river, caller, paging)


@routes.post("/pheromone/deposit")
def deposit(styx: Here, caller: Who, laid: wire.Deposit) -> wire.Done:
    caller.require_golem()
    with styx.river.write(caller.owner) as (connection, _):
        pheromones.deposit(styx.river, connection, caller, laid)
    return wire.Done()


@routes.get("/pheromone/sense")
def sense(styx: Here, caller: Who, asked: Annotated[wire.Sensing, Query()]) -> wire.Pheromones:
    return pheromones.sense(styx.river, caller, asked)


@routes.post("/bloodstain")
def bury(styx: Here, caller: Who, signed: wire.SignedBloodstain) -> wire.Stored:
    return graves.bury(styx.river, caller, signed)


@routes.get("/graveyard")
def graveyard(styx: Here, caller: Who, skip: Annotated[wire.Count, Query()] = 0) -> wire.Graveyard:
    return graves.graveyard(styx.river, caller, skip)

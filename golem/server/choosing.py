"""Which Golem an owner's request is about."""

from collections.abc import AsyncIterator
from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, Query
from starlette.concurrency import run_in_threadpool

from golem.control.commanding.naming import Named, identify
from golem.control.inspection import DAMAGE, damage_text, locate, status
from golem.core.errors import BadInput
from golem.server.replies import Code, Refusal
from golem.server.site import AtSite
from golem.store import lineages
from golem.store.lineages import Lineage


@dataclass(frozen=True, slots=True)
class Choice:
    name: str  # as it was asked for: a lineage's name, or a Golem's id
    lineage: Lineage
    golem_id: str


GolemId = Annotated[
    str | None, Query(max_length=200, description="A Golem's id or a lineage's name. Optional with one lineage.")
]


def single_out(site: AtSite, golem_id: GolemId = None) -> Named:
    """No damaged record can fail this."""
    with site.database.read() as connection:
        if golem_id is None:
            every = lineages.names(connection)
            if not every:
                raise Refusal(Code.NOT_FOUND, "There is no Golem yet. golem create starts one.")
            if len(every) > 1:
                raise Refusal(Code.INVALID_REQUEST, f"There are {len(every)} lineages, so add ?golem_id=NAME.")
            golem_id = every[0]
        try:
            return identify(connection, golem_id)
        except BadInput as unknown:
            raise Refusal(Code.NOT_FOUND, str(unknown)) from None


def choose(site: AtSite, golem_id: GolemId = None) -> Choice:
    name = single_out(site, golem_id).name
    with site.database.read() as connection:
        try:
            return Choice(name, *locate(connection, name))
        except DAMAGE as damage:
            raise Refusal(Code.INVALID_STATE, damage_text(name, damage)) from None


async def _telling_damage(site: AtSite, choice: Annotated[Choice, Depends(choose)]) -> AsyncIterator[Choice]:
    """Its state is read only after a failure: a bug must not be blamed on it."""
    try:
        yield choice
    except DAMAGE:
        try:
            await run_in_threadpool(status, site.database, choice.golem_id)
        except DAMAGE as damage:
            raise Refusal(Code.INVALID_STATE, damage_text(choice.name, damage)) from None
        raise


Chosen = Annotated[Choice, Depends(_telling_damage)]
Singled = Annotated[Named, Depends(single_out)]

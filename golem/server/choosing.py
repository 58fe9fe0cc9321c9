"""Which Golem an owner's request is about."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, Query

from golem.control.inspection import DAMAGE, damage_text, locate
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


def choose(
    site: AtSite,
    golem_id: Annotated[
        str | None, Query(max_length=200, description="A Golem's id or a lineage's name. Optional with one lineage.")
    ] = None,
) -> Choice:
    with site.database.read() as connection:
        if golem_id is None:
            every = lineages.names(connection)
            if not every:
                raise Refusal(Code.NOT_FOUND, "There is no Golem yet. golem create starts one.")
            if len(every) > 1:
                raise Refusal(Code.INVALID_REQUEST, f"There are {len(every)} lineages, so name one in golem_id.")
            golem_id = every[0]
        try:
            return Choice(golem_id, *locate(connection, golem_id))
        except BadInput as unknown:
            raise Refusal(Code.NOT_FOUND, str(unknown)) from None
        except DAMAGE as damage:
            raise Refusal(Code.INVALID_STATE, damage_text(golem_id, damage)) from None


Chosen = Annotated[Choice, Depends(choose)]

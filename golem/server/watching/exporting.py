"""The year's export, as a file to download."""

from typing import Annotated

from fastapi import Query, Response

from golem.control.export.movements import Unexportable
from golem.control.export.statement import FIRST_YEAR, LAST_YEAR, statement
from golem.server.access import Access
from golem.server.choosing import Chosen
from golem.server.replies import Code, Refusal
from golem.server.routing import guarded_router
from golem.server.site import AtSite


class CsvResponse(Response):
    media_type = "text/csv"


router = guarded_router("/api/v1", Access.READ, "Export")


@router.get("/export", response_class=CsvResponse)
def export(
    site: AtSite,
    chosen: Chosen,
    year: Annotated[int, Query(ge=FIRST_YEAR, le=LAST_YEAR, description="The calendar year, in UTC.")],
    paper: Annotated[bool, Query(description="Include paper, devnet or testnet rows, marked as such.")] = False,
) -> Response:
    """A year's fills, transfers and real costs in Koinly's universal format. X-Golem-Note says what was left out."""
    try:
        found = statement(site.database, chosen.name, year, paper, flag="paper=true")
    except Unexportable as flaw:
        raise Refusal(Code.INVALID_STATE, str(flaw)) from None
    headers = {"Content-Disposition": f'attachment; filename="{found.filename}"', "X-Golem-Note": found.note}
    return CsvResponse(found.csv, headers=headers)

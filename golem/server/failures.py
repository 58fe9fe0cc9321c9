"""Putting whatever went wrong into the envelope."""

import logging
from typing import Final

from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.requests import HTTPConnection
from starlette.responses import Response

from golem.core.errors import BadInput, ClusterUnavailable
from golem.server.replies import Code, Refusal, failure
from golem.store.database import StoreUnavailable
from golem.styx.intake import BadBody

log = logging.getLogger("golem.server")
EXPECTED: Final = (
    Refusal,
    BadInput,
    BadBody,
    RequestValidationError,
    HTTPException,
    StoreUnavailable,
    ClusterUnavailable,
)
FLAWS_NAMED: Final = 10
_BY_STATUS: Final = {code.value[0]: code for code in Code if code.value[0] < 500}
_HINTS: Final = {404: "There is nothing here. /docs lists the routes.", 405: "This route does not take that method."}


async def explain(_: HTTPConnection, cause: Exception) -> Response:
    response = failure(refusal_for(cause))
    if isinstance(cause, HTTPException):
        response.headers.update(cause.headers or {})
    return response


def refusal_for(cause: Exception) -> Refusal:
    match cause:
        case Refusal():
            return cause
        case BadInput():
            return Refusal(Code.INVALID_REQUEST, str(cause))
        case BadBody():
            return Refusal(_BY_STATUS.get(cause.status, Code.INVALID_REQUEST), str(cause))
        case RequestValidationError():
            return _invalid(cause)
        case HTTPException():
            status = cause.status_code
            return Refusal(_BY_STATUS.get(status, Code.INVALID_REQUEST), _HINTS.get(status, cause.detail))
        case StoreUnavailable() | ClusterUnavailable():  # their words name paths and hosts, which are the operator's
            log.warning("%s", cause)
            what = "The database" if isinstance(cause, StoreUnavailable) else "Temporal"
            return Refusal(Code.UNAVAILABLE, f"{what} cannot be used at the moment. Try again shortly.")
    log.error("A request failed", exc_info=cause)
    return Refusal(Code.INTERNAL_ERROR, "The server failed. Its log has the cause.")


def _invalid(cause: RequestValidationError) -> Refusal:
    """The input is not quoted: it may be huge, or a secret."""
    flaws = [
        {
            "field": ".".join(str(part)[:40] for part in error["loc"][1:6] or error["loc"]),
            "message": error["msg"].removeprefix("Value error, ").rstrip(".")[:300],
        }
        for error in cause.errors()[:FLAWS_NAMED]
    ]
    return Refusal(Code.INVALID_REQUEST, f"{flaws[0]['field']}: {flaws[0]['message']}.", flaws)

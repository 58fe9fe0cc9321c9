"""The OpenAPI document: FastAPI's account of the requests, and ours of the tokens and the answers."""

from collections.abc import Sequence
from typing import Any, Final

from fastapi import FastAPI
from fastapi.openapi.utils import get_openapi

from golem.core.visibility import Visibility
from golem.server.access import Access
from golem.server.guard import CLOSED
from golem.server.health import Health
from golem.server.parts import Part
from golem.server.replies import VERSION, Code
from golem.server.schemas import Schema, Schemas, record, reference

ABOUT: Final = (
    "Watch and steer a home's Golems. Send a token as Authorization: Bearer; golem token shows the owner's. "
    "An answer is {ok, data, meta}, and a failure has error: {code, message, details} in place of data."
)
_MEANINGS: Final = {
    401: "No token, or one that is unknown or revoked.",
    403: "This token, Host or Origin may not do this.",
    404: "There is no such thing.",
    408: "The body was too slow to arrive.",
    409: "The Golem's state does not allow it, or its records are damaged.",
    410: "The Golem is dead.",
    413: "The body is too large.",
    422: "The request is wrong. The message says where.",
    429: "Too many requests. Retry-After gives the seconds to wait.",
    503: "The Golem is dying or not ready, or the database cannot be used.",
}
_ONLY_WITH_A_BODY: Final = (408, 410, 413)


def describe(app: FastAPI, parts: Sequence[Part]) -> Schema:
    document = get_openapi(title=app.title, version=VERSION, description=ABOUT, routes=app.routes)
    components = document.setdefault("components", {})
    components["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
    named = components.setdefault("schemas", {})
    for unsent in ("HTTPValidationError", "ValidationError"):
        named.pop(unsent, None)
    named["Meta"] = record({"timestamp": {"type": "integer"}, "version": {"type": "string"}})
    error = record({"code": {"enum": [code.name for code in Code]}, "message": {"type": "string"}, "details": {}})
    named["Failure"] = record({"ok": {"const": False}, "error": error, "meta": reference("Meta")})
    schemas = Schemas(named)
    for path, operations in document["paths"].items():
        for method, operation in operations.items():
            _add_failures(operation, path, method)
            if path.startswith("/health/"):
                operation["responses"]["200"] = _success(schemas.of(Health, Visibility.PUBLIC))
    for routes in (routes for part in parts for routes in part.routes):
        for route in routes.declared:
            operation = document["paths"][route.path][route.method.lower()]
            operation["responses"][str(route.status)] = _success(schemas.of(route.returned, routes.access.viewer))
            if routes.access is not Access.ANYONE:
                operation["x-tokens"] = [role.value for role in routes.access.roles or ()]
    return document


def _add_failures(operation: Schema, path: str, method: str) -> None:
    if is_closed := path.startswith(CLOSED):
        operation["security"] = [{"token": []}]
    for status, meaning in _MEANINGS.items():
        if (is_closed or status != 401) and (method != "get" or status not in _ONLY_WITH_A_BODY):
            operation["responses"][str(status)] = _answer(meaning, reference("Failure"))


def _success(data: Schema) -> Schema:
    return _answer("Success.", record({"ok": {"const": True}, "data": data, "meta": reference("Meta")}))


def _answer(meaning: str, schema: Schema) -> dict[str, Any]:
    return {"description": meaning, "content": {"application/json": {"schema": schema}}}

"""The envelope around every answer, and the refusals that a route may raise."""

import json
import time
from dataclasses import dataclass
from enum import Enum
from typing import Any, Final, Generic, TypeVar

from starlette.responses import JSONResponse

from golem.core.errors import GolemError

VERSION: Final = "1"
_T = TypeVar("_T")


class Code(Enum):
    UNAUTHORIZED = 401, "UNAUTHORIZED"
    FORBIDDEN = 403, "FORBIDDEN"
    NOT_FOUND = 404, "NOT_FOUND"
    METHOD_NOT_ALLOWED = 405, "METHOD_NOT_ALLOWED"
    TOO_SLOW = 408, "TOO_SLOW"
    INVALID_STATE = 409, "INVALID_STATE"
    GOLEM_DEAD = 410, "GOLEM_DEAD"
    TOO_LARGE = 413, "TOO_LARGE"
    INVALID_REQUEST = 422, "INVALID_REQUEST"
    RATE_LIMITED = 429, "RATE_LIMITED"
    INTERNAL_ERROR = 500, "INTERNAL_ERROR"
    GOLEM_NOT_READY = 503, "GOLEM_NOT_READY"
    GOLEM_DYING = 503, "GOLEM_DYING"
    UNAVAILABLE = 503, "UNAVAILABLE"


class Refusal(GolemError):
    def __init__(self, code: Code, message: str, details: object = None) -> None:
        super().__init__(message)
        self.code, self.details = code, details


@dataclass(frozen=True, slots=True)
class Page(Generic[_T]):
    items: list[_T]
    cursor: str | None  # None on the last page
    total: int


class _Reply(JSONResponse):
    def render(self, content: object) -> bytes:
        # Stored text can hold half a surrogate pair, from a file's name or a model, which UTF-8 cannot carry.
        return json.dumps(content, ensure_ascii=False, allow_nan=False, separators=(",", ":")).encode(errors="replace")


def success(data: object, status: int = 200) -> JSONResponse:
    return _Reply({"ok": True, "data": data, "meta": _meta()}, status)


def failure(refusal: Refusal) -> JSONResponse:
    status, name = refusal.code.value
    error = {"code": name, "message": str(refusal), "details": refusal.details}
    headers = {"WWW-Authenticate": "Bearer"} if refusal.code is Code.UNAUTHORIZED else None
    return _Reply({"ok": False, "error": error, "meta": _meta()}, status, headers)


def _meta() -> dict[str, Any]:
    return {"timestamp": int(time.time() * 1000), "version": VERSION}

"""Declaring a route. It returns a tagged record, and only the projection of that record leaves the process."""

from collections.abc import AsyncIterator, Callable
from contextlib import nullcontext
from dataclasses import dataclass
from functools import wraps
from typing import Any, Final, TypeVar, get_type_hints

from fastapi import APIRouter, Depends, Request, Response

from golem.core.visibility import Visibility, project
from golem.server.access import Access, token_of
from golem.server.replies import Page, success

READS_AT_ONCE: Final = 12  # of the server's 40 threads, so that an owner's kill always finds one
_Handler = TypeVar("_Handler", bound=Callable[..., Any])


@dataclass(frozen=True, slots=True)
class Declared:
    method: str
    path: str
    status: int
    returned: Any  # the handler's return annotation


def guarded_router(prefix: str, access: Access, title: str) -> APIRouter:
    async def admit(request: Request) -> AsyncIterator[None]:
        access.check(token_of(request))
        async with request.app.state.reads if access is Access.READ else nullcontext():
            yield

    return APIRouter(prefix=prefix, tags=[title], dependencies=[Depends(admit)])


class Routes:
    """Handlers are plain functions, run on a thread. `-> Owner[T]` gives a tier to a record with no tags."""

    def __init__(self, prefix: str, access: Access, title: str) -> None:
        self.access = access
        self.declared: list[Declared] = []
        self.router = guarded_router(prefix, access, title)

    def get(self, path: str) -> Callable[[_Handler], _Handler]:
        return self.route("GET", path)

    def route(self, method: str, path: str, status: int = 200) -> Callable[[_Handler], _Handler]:
        def declare(handler: _Handler) -> _Handler:
            returned = get_type_hints(handler, include_extras=True)["return"]
            tier = getattr(returned, "__metadata__", (None,))[0]

            @wraps(handler)
            def answer(**arguments: Any) -> Response:
                return success(self._shown(handler(**arguments), tier), status)

            self.router.add_api_route(path, answer, methods=[method], status_code=status, response_model=None)
            self.declared.append(Declared(method, self.router.prefix + path, status, returned))
            return handler

        return declare

    def _shown(self, record: object, tier: Visibility | None) -> object:
        if isinstance(record, Page):
            items = [self._shown(item, tier) for item in record.items]
            return {"items": items, "cursor": record.cursor, "total": record.total}
        return project(record, self.access.viewer, tier=tier)

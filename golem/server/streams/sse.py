"""Server-sent events: the owner's stream, and the public one."""

from typing import Annotated, Any, Final

from fastapi import APIRouter, Depends, Header, Path, Query, Request
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from golem.control.privacy import privacy_of
from golem.server.access import Access, token_of
from golem.server.choosing import Choice, Chosen
from golem.server.public import finding
from golem.server.site import AtSite
from golem.server.streams.frames import Dialect
from golem.server.streams.hub import Hub, host_of, hub_of
from golem.server.streams.places import place_of, topics_of
from golem.server.streams.subscriber import Ending, Subscriber

MEDIA_TYPE: Final = "text/event-stream"
_HEADERS: Final = [
    (b"content-type", f"{MEDIA_TYPE}; charset=utf-8".encode()),
    (b"x-accel-buffering", b"no"),  # or nginx holds events back
]
_ANSWERS: Final[dict[int | str, dict[str, Any]]] = {
    200: {"description": "A stream that stays open.", "content": {MEDIA_TYPE: {}}}
}

Topics = Annotated[list[str] | None, Query(description="Topics, with commas between them. The default is all.")]
After = Annotated[str | None, Query(description="The last sequence you saw, as 120 or alice-g1:120.")]
LastEventId = Annotated[str | None, Header(description="The same as after, which it overrides.")]

router = APIRouter(tags=["Live events"], responses=_ANSWERS, default_response_class=Response)


class _Stream(Response):
    def __init__(self, hub: Hub, subscriber: Subscriber) -> None:
        super().__init__()
        self._hub, self._subscriber = hub, subscriber

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def write(data: bytes) -> None:
            await send({"type": "http.response.body", "body": data, "more_body": True})

        async def close(_: Ending) -> None:
            await send({"type": "http.response.body"})

        async def departure() -> None:
            while (await receive())["type"] != "http.disconnect":
                pass

        with self._hub.seated(self._subscriber):
            await send({"type": "http.response.start", "status": 200, "headers": list(_HEADERS)})
            await self._subscriber.attend(write, close, departure(), self._hub.site.clock)


def _admit(request: Request) -> None:
    Access.READ.check(token_of(request))


@router.get("/api/v1/events", dependencies=[Depends(_admit)])
def events(
    request: Request,
    site: AtSite,
    chosen: Chosen,
    topics: Topics = None,
    after: After = None,
    last_event_id: LastEventId = None,
) -> Response:
    """A snapshot or a replay, and then live events. The WebSocket /api/v1/ws carries the same frames."""
    place = place_of(site.database, chosen, last_event_id or after)
    subscriber = Subscriber(place, topics_of(topics or ()), Dialect.SSE, token_of(request), host_of(request))
    return _Stream(hub_of(request), subscriber)


@router.get("/v1/agents/{agent_id}/events")
def public_events(
    request: Request,
    site: AtSite,
    agent_id: Annotated[str, Path(max_length=200)],
    topics: Topics = None,
    after: After = None,
    last_event_id: LastEventId = None,
) -> Response:
    """The public tier of the stream, whatever token is sent."""
    with finding.unless_damaged(site.database, agent_id), site.database.read() as connection:
        chosen = Choice(agent_id, *finding.locate_agent(connection, agent_id))
        if not privacy_of(connection, chosen.lineage.name).public_events_enabled:
            raise finding.unknown()
    place = place_of(site.database, chosen, last_event_id or after)
    return _Stream(hub_of(request), Subscriber(place, topics_of(topics or ()), Dialect.SSE, None, host_of(request)))

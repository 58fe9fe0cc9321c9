"""What this package adds to the server."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing

from fastapi import FastAPI

from golem.server.parts import Part
from golem.server.streams import sockets, sse
from golem.server.streams.hub import Hub


@asynccontextmanager
async def _running(app: FastAPI) -> AsyncIterator[None]:
    app.state.hub, app.state.lobby = Hub(app.state.site), sockets.Lobby()
    with closing(app.state.hub):
        yield


PART = Part(raw=(sse.router, sockets.router), running=_running)

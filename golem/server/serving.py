"""The server on a socket."""

import gc
import socket
from collections.abc import Callable
from typing import Final

import uvicorn

from golem.control.stack import api_home
from golem.server.app import make_app
from golem.server.site import Site

STOP_S: Final = 1  # for requests under way. Streams end sooner, when they see the site closing
SOCKET_MESSAGE_BYTES: Final = 4_096
UNREAD_MS: Final = 60_000


class Server(uvicorn.Server):
    def __init__(self, site: Site, when_ready: Callable[[], object] = bool) -> None:
        self.app, self._site, self._when_ready = make_app(site), site, when_ready
        config = uvicorn.Config(
            self.app,
            lifespan="on",
            log_config=None,
            access_log=False,  # a query's text is its owner's
            server_header=False,
            proxy_headers=bool(site.settings.api_urls),  # with no proxy, a caller could name its own address
            ws_max_size=SOCKET_MESSAGE_BYTES,
            ws_per_message_deflate=False,  # it would compress each event again for each subscriber
            timeout_keep_alive=30,  # longer than a client keeps a connection, or the two would race to close it
            timeout_graceful_shutdown=STOP_S,
        )
        super().__init__(config)

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        self._site.closing.clear()
        for listener in sockets or ():
            # asyncio sets this only on sockets of its own making, and without it every answer waits for a delayed ACK.
            listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            if option := getattr(socket, "TCP_USER_TIMEOUT", None):  # or closing waits for ever on one who never reads
                listener.setsockopt(socket.IPPROTO_TCP, option, UNREAD_MS)
        await super().startup(sockets)
        if self.started:
            self._when_ready()

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self._site.closing.set()
        await super().shutdown(sockets)


def serve(site: Site, listener: socket.socket, when_ready: Callable[[], object] = bool) -> None:
    """As the home's one server, until SIGINT or SIGTERM."""
    api_home.BOARD.post(site.settings, "serving", api_home.url_of(listener))
    server = Server(site, when_ready)
    gc.freeze()  # what is loaded stays, and searching it for garbage would stall the streams and the exit
    server.run([listener])

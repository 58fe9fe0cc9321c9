"""Styx on a socket: in the foreground with its upkeep, or on a thread for as long as a block lasts."""

import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Final

import uvicorn

from golem.styx import limits
from golem.styx.service.app import Styx, make_app
from golem.styx.service.upkeep import Upkeep

STOP_S: Final = 2


def serve(styx: Styx, listener: socket.socket) -> None:
    """Until SIGINT or SIGTERM."""
    stop = threading.Event()
    threading.Thread(target=Upkeep(styx.river, styx.meanings).run, args=[stop], name="upkeep", daemon=True).start()
    try:
        _server(styx, listener).run([listener])
    finally:
        stop.set()


@contextmanager
def on_loopback(styx: Styx, port: int = 0) -> Iterator[str]:
    """Yields the URL. The upkeep is left to the caller."""
    with socket.create_server(("127.0.0.1", port)) as listener:
        server, url = _server(styx, listener), url_of(listener)
        thread = threading.Thread(target=server.run, args=[[listener]], name="styx", daemon=True)
        thread.start()
        try:
            yield url
        finally:
            while thread.is_alive() and not server.started:  # told to exit before that, it would leave its loop open
                thread.join(0.01)
            server.should_exit = True
            thread.join()


def url_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def _server(styx: Styx, listener: socket.socket) -> uvicorn.Server:
    # asyncio sets this only on sockets of its own making, and without it every answer waits for a delayed ACK.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    config = uvicorn.Config(
        make_app(styx),
        lifespan="off",
        ws="none",
        log_config=None,
        access_log=False,  # a query's text is its owner's
        server_header=False,
        limit_concurrency=limits.CONNECTIONS,
        timeout_keep_alive=30,  # longer than a client keeps a connection, or the two would race to close it
        timeout_graceful_shutdown=STOP_S,
    )
    return uvicorn.Server(config)

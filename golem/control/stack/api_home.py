"""Where a home serves its API and dashboard."""

import errno
import socket
import time
from collections.abc import Callable
from contextlib import closing, suppress
from http.client import HTTPConnection, HTTPException
from typing import Final
from urllib.parse import urlsplit

from golem.control.home import folder
from golem.control.settings import Settings
from golem.control.stack.notices import Board
from golem.control.stack.processes import LOOPBACK, is_loopback
from golem.core.errors import BadInput

BOARD: Final = Board("api")
PORT: Final = 8402
START_S: Final = 45
HANDOVER_S: Final = 1  # for which no notice may be up, as one supervisor follows another


def listen(settings: Settings) -> socket.socket:
    """It takes its earlier port if it can, so that an open browser tab finds it again."""
    host, memo, earlier = settings.api_host, folder(settings, "run") / "api.port", []
    with suppress(OSError, ValueError):
        earlier = [port] if 0 < (port := int(memo.read_text())) < 2**16 else []
    for port in [settings.api_port] if settings.api_port else [*earlier, PORT, 0]:
        try:
            listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
        except (OSError, UnicodeError, TypeError) as failure:
            cause = f"{host}, port {port}: {getattr(failure, 'strerror', None) or failure}"
            if getattr(failure, "errno", None) != errno.EADDRINUSE:
                break
        else:
            if not settings.api_port:
                with suppress(OSError):
                    memo.write_text(str(listener.getsockname()[1]))
            return listener
    raise BadInput(f"Cannot listen on {cause}. Check GOLEM_API_HOST and GOLEM_API_PORT.")


def url_of(listener: socket.socket) -> str:
    """As this machine reaches it."""
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": LOOPBACK, "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def warnings(settings: Settings) -> list[str]:
    exposure = (
        f"The server listens on {settings.api_host}, beyond this machine, and its tokens travel unencrypted. "
        "Put it behind a proxy with TLS, or unset GOLEM_API_HOST and use an SSH tunnel."
    )
    return [*settings.flaws, *([exposure] if settings.api == "on" and not is_loopback(settings.api_host) else [])]


def answers(url: str, patience_s: float) -> bool:
    with suppress(OSError, HTTPException), closing(HTTPConnection(urlsplit(url).netloc, timeout=patience_s)) as line:
        line.request("GET", "/health/live")
        return line.getresponse().status == 200
    return False


def await_answer(settings: Settings, go_on: Callable[[], bool] = lambda: True) -> str | None:
    """The URL, once the server answers there. Asking is what starts one that waits behind its door."""
    began = time.monotonic()
    while go_on() and (waited_s := time.monotonic() - began) < START_S:
        url = BOARD.url(settings)
        if url and answers(url, patience_s=1):
            return url
        if not url and (settings.api == "off" or waited_s > HANDOVER_S):
            break
        time.sleep(0.1)
    return None

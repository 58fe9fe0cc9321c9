"""The Styx that a home serves. As a program, it is the one that the stack starts: its home, then its socket."""

import errno
import logging
import socket
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING, Final

from golem.control.home import folder
from golem.control.settings import Settings, load_settings
from golem.control.stack import styx_home
from golem.core.errors import BadInput, GolemError
from golem.store.database import Database, sqlite_url
from golem.store.text_model import TextModel, open_text_model
from golem.styx.service import accounts
from golem.styx.service.river import LETHE_TIER, River

if TYPE_CHECKING:
    from golem.styx.service.app import Styx

PORT: Final = 7400
QDRANT_WAIT_S: Final = 1  # a caller waits only two

log = logging.getLogger("golem.styx")


def has_data(settings: Settings) -> bool:
    return bool(settings.styx_database_url) or (settings.home / "styx" / "styx.db").exists()


def open_river(settings: Settings, lethe_tier: str = LETHE_TIER) -> River:
    if settings.styx_database_url:
        try:
            database = Database(settings.styx_database_url.get_secret_value())
        except BadInput as wrong:
            raise BadInput(str(wrong).replace("GOLEM_DATABASE_URL", "GOLEM_STYX_DATABASE_URL")) from None
    else:
        path = folder(settings, "styx") / "styx.db"
        with suppress(OSError):  # it exists, or opening it will say what is wrong
            path.touch(mode=0o600, exist_ok=False)
        database = Database(sqlite_url(path))
    return River(database, accounts.known_tier(lethe_tier))


def open_styx(
    settings: Settings, tell: Callable[[str], None], lethe_tier: str = LETHE_TIER, admit_token: bool = False
) -> "Styx":
    """With `admit_token`, the home's own token is GOLEM_STYX_TOKEN and not the one in its file."""
    from golem.styx.service.app import Styx  # slow to import, and managing owners does not need it
    from golem.styx.service.index import Index
    from golem.styx.service.vectors import Meanings

    server, river = settings.qdrant, open_river(settings, lethe_tier)
    accounts.admit_home(river, styx_home.given_token(settings) if admit_token else styx_home.owner_token(settings))

    def open_model() -> TextModel:
        model = open_text_model(settings.cache, settings.embedding_folder, tell)
        import_module("qdrant_client")  # here, or the first search would spend its two seconds on it
        return model

    return Styx(river, Meanings(open_model), Index(partial(server.connect, QDRANT_WAIT_S) if server else None))


def listen(host: str, port: int | None) -> socket.socket:
    """With no port asked for, it takes a free one if the usual one is busy."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, PORT if port is None else port), family=family)
    except (OSError, UnicodeError, TypeError) as failure:
        if port is None and getattr(failure, "errno", None) == errno.EADDRINUSE:
            return listen(host, 0)
        raise BadInput(f"Cannot listen on {host}: {getattr(failure, 'strerror', None) or failure}.") from None


def start_logging() -> None:
    logging.basicConfig(level=logging.WARNING, format="%(asctime)s %(levelname)s %(message)s")


def _main() -> None:
    from golem.styx.service.serving import serve, url_of

    start_logging()
    settings, listener = load_settings(), socket.socket(fileno=int(sys.argv[2]))
    try:
        styx = open_styx(settings, log.warning)
    except GolemError as failure:
        sys.exit(str(failure))
    styx_home.post(settings, "serving", url_of(listener))
    serve(styx, listener)


if __name__ == "__main__":
    _main()

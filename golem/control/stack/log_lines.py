"""The logs of the worker and the server: a JSON object or a line of text for each record, with no secret in it."""

import json
import logging
import re
from datetime import UTC, datetime
from typing import Final

from pydantic import SecretStr

from golem.control import tokens
from golem.control.settings import Settings

HIDDEN: Final = "[hidden]"
SHORTEST_SECRET: Final = 8  # hiding a shorter one would blot out ordinary words
_GOLEM_ID: Final = re.compile(r"\b[a-z0-9][a-z0-9_-]{0,80}-g[0-9]+\b", re.IGNORECASE)
_QUIET: Final = ("alembic", "httpx", "httpcore", "uvicorn", "websockets")  # httpx logs URLs, which hold bot tokens


class Lines(logging.Formatter):
    def __init__(self, settings: Settings) -> None:
        super().__init__("%(asctime)s %(levelname)s %(name)s %(message)s")
        self._as_json = settings.log_format == "json"
        given = [value.get_secret_value().strip() for _, value in settings if isinstance(value, SecretStr)]
        known = [re.escape(each) for each in sorted(given, key=len, reverse=True) if len(each) >= SHORTEST_SECRET]
        self._secrets = re.compile("|".join([*known, tokens.SHAPE.pattern]))

    def format(self, record: logging.LogRecord) -> str:
        if not self._as_json:
            return self._secrets.sub(HIDDEN, super().format(record))
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": record.getMessage(),
            "golem_id": _golem_of(record),
            "traceback": self.formatException(record.exc_info) if record.exc_info else None,
        }
        return json.dumps({name: self._secrets.sub(HIDDEN, text) for name, text in line.items() if text is not None})


def start_logging(settings: Settings) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(Lines(settings))
    logging.basicConfig(level=logging.INFO, handlers=[handler])
    logging.captureWarnings(True)
    for name in _QUIET:
        logging.getLogger(name).setLevel(logging.WARNING)


def _golem_of(record: logging.LogRecord) -> str | None:
    """Temporal's own records name the workflow in their message."""
    if given := getattr(record, "golem_id", None):
        return str(given)
    named = _GOLEM_ID.search(record.getMessage())
    return named[0] if named else None

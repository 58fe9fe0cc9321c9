"""PostHog's batch capture endpoint, or another that takes the same."""

import logging
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from typing import Final

import httpx

from golem.control.settings import Settings
from golem.core.errors import BadInput, GolemError

TIMEOUT_S: Final = 5
_NEVER_ACCEPTED: Final = (400, 413)
Properties = dict[str, str | bool | int | float | None]
log = logging.getLogger(__name__)


class SinkUnavailable(GolemError):
    """The batch may or may not have arrived."""


@dataclass(frozen=True, slots=True)
class Capture:
    """PostHog keeps one of two captures that agree in all but their properties, so sending again is harmless."""

    uuid: str
    event: str
    distinct_id: str
    timestamp: str
    properties: Properties


@dataclass(frozen=True, slots=True)
class Sink:
    url: httpx.URL = field(repr=False)
    key: str = field(repr=False)

    async def send(self, client: httpx.AsyncClient, captures: Sequence[Capture]) -> None:
        """No error quotes the URL, or what the sink said."""
        body = {"api_key": self.key, "batch": [asdict(capture) for capture in captures]}
        try:
            async with client.stream("POST", self.url, json=body, timeout=TIMEOUT_S) as reply:
                status = reply.status_code
        except httpx.HTTPError as failure:
            raise SinkUnavailable(f"the sink gave no answer ({type(failure).__name__})") from None
        if status in _NEVER_ACCEPTED:
            log.warning("Telemetry: the sink answered %d, so %d events are dropped.", status, len(captures))
        elif not 200 <= status < 300:
            raise SinkUnavailable(f"the sink answered {status}")


def sink_of(settings: Settings) -> Sink | None:
    """None while telemetry is off."""
    if settings.telemetry_url is None:
        return None
    try:
        url = httpx.URL(settings.telemetry_url.get_secret_value().strip())
        usable = url.scheme in ("http", "https") and url.host and (url.port is None or 0 < url.port < 1 << 16)
    except (httpx.InvalidURL, ValueError):
        usable = False
    if not usable:
        raise BadInput("GOLEM_TELEMETRY_URL is not an address like https://eu.i.posthog.com.")
    key = settings.telemetry_key.get_secret_value().strip() if settings.telemetry_key else ""
    if not (key and key.isascii()):
        raise BadInput("GOLEM_TELEMETRY_URL is set, so GOLEM_TELEMETRY_KEY must hold the project's API key.")
    return Sink(url.copy_with(path=url.path.rstrip("/").removesuffix("/batch") + "/batch/"), key)

"""Ids that the sink can count by, and cannot trace to a wallet."""

import hmac
import secrets
from dataclasses import dataclass, field
from typing import Final
from uuid import UUID

from golem.control import home
from golem.control.settings import Settings
from golem.core.errors import BadInput

SECRET_FILE: Final = "telemetry.secret"
_SECRET_CHARS: Final = 64


@dataclass(frozen=True, slots=True)
class Pseudonyms:
    secret: bytes = field(repr=False)

    def of_wallet(self, address: str) -> str:
        return hmac.digest(self.secret, address.lower().encode(), "sha256").hex()

    def of_event(self, occasion: str) -> str:
        return str(UUID(bytes=hmac.digest(self.secret, f"event/{occasion}".encode(), "sha256")[:16], version=4))


def pseudonyms_of(settings: Settings) -> Pseudonyms:
    path = home.folder(settings) / SECRET_FILE
    try:
        home.write_once(path, secrets.token_hex(_SECRET_CHARS // 2))
        secret = path.read_bytes().strip()
    except OSError as failure:
        raise BadInput(f"Cannot use {path}: {failure.strerror}.") from None
    if len(secret) < _SECRET_CHARS:
        raise BadInput(f"{path} is too short to hide a wallet. Delete it, and Golem makes another.")
    return Pseudonyms(secret)

"""Where a home keeps its own Styx: the folder, the owner's token, and the address while the stack is up."""

import os
import secrets
from contextlib import suppress
from pathlib import Path

from golem.control.home import folder
from golem.control.settings import Settings


def owner_token(settings: Settings) -> str:
    """Made by whoever asks first. The link makes the file appear whole or not at all."""
    file = folder(settings, "styx") / "owner.token"
    if not file.exists():
        draft = file.with_name(f"draft-{secrets.token_hex(8)}")
        draft.touch(mode=0o600)
        draft.write_text(f"styx_owner_{secrets.token_urlsafe(32)}")
        with suppress(FileExistsError):
            os.link(draft, file)
        draft.unlink()
    return file.read_text().strip()


def address_file(settings: Settings) -> Path:
    return folder(settings, "run") / "styx.address"


def embedded_url(settings: Settings) -> str | None:
    with suppress(OSError):
        return address_file(settings).read_text()
    return None

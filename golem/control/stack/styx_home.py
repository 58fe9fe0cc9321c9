"""Where a home keeps its own Styx: the folder, the owner's token, and the address while the stack is up."""

import re
import secrets
from typing import Final

from golem.control.home import folder, write_once
from golem.control.settings import Settings
from golem.control.stack.notices import Board, Kind
from golem.core.errors import BadInput

BOARD: Final = Board("styx")
post: Final = BOARD.post


def owner_token(settings: Settings) -> str:
    """Made by whoever asks first."""
    file = folder(settings, "styx") / "owner.token"
    write_once(file, f"styx_owner_{secrets.token_urlsafe(32)}\n")
    if not re.fullmatch(r"styx_owner_[\w-]{43}", token := file.read_text(errors="replace").strip(), re.ASCII):
        raise BadInput(f"{file} is damaged. Run golem down and delete it: another is made, and nothing is lost.")
    return token


def posted(settings: Settings, kind: Kind) -> str | None:
    return notice.url if (notice := BOARD.read(settings, kind)) else None


def embedded_url(settings: Settings) -> str | None:
    return BOARD.url(settings)


def url_in_use(settings: Settings) -> str | None:
    if settings.styx == "off":
        return None
    return joined[0] if (joined := settings.joined_styx) else embedded_url(settings)

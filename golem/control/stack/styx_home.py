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
_OWNER_TOKEN: Final = re.compile(r"styx_owner_[\w-]{43}", re.ASCII)


def owner_token(settings: Settings) -> str:
    """Made by whoever asks first."""
    file = folder(settings, "styx") / "owner.token"
    write_once(file, f"styx_owner_{secrets.token_urlsafe(32)}\n")
    if not _OWNER_TOKEN.fullmatch(token := file.read_text(errors="replace").strip()):
        raise BadInput(f"{file} is damaged. Run golem down and delete it: another is made, and nothing is lost.")
    return token


def given_token(settings: Settings) -> str:
    """One that the owner made beforehand, so that workers and their Styx can start from the same settings."""
    token = settings.styx_token.get_secret_value().strip() if settings.styx_token else ""
    if not _OWNER_TOKEN.fullmatch(token):
        raise BadInput("--admit-token needs GOLEM_STYX_TOKEN to be styx_owner_ and 43 random letters and digits.")
    return token


def posted(settings: Settings, kind: Kind) -> str | None:
    return notice.url if (notice := BOARD.read(settings, kind)) else None


def embedded_url(settings: Settings) -> str | None:
    return BOARD.url(settings)


def url_in_use(settings: Settings) -> str | None:
    if settings.styx == "off":
        return None
    return joined[0] if (joined := settings.joined_styx) else embedded_url(settings)

"""Where a home keeps its own Styx: the folder, the owner's token, and the address while the stack is up."""

import os
import re
import secrets
from contextlib import suppress
from typing import Literal

import psutil

from golem.control.home import folder
from golem.control.settings import Settings
from golem.control.stack.processes import is_alive
from golem.core.errors import BadInput

Notice = Literal["door", "serving"]  # the supervisor holds the port; Styx itself answers there


def owner_token(settings: Settings) -> str:
    """Made by whoever asks first. The link makes the file appear whole or not at all."""
    file = folder(settings, "styx") / "owner.token"
    if not file.exists():
        draft = file.with_name(f"draft-{secrets.token_hex(8)}")
        draft.touch(mode=0o600)
        with draft.open("w") as opened:
            print(f"styx_owner_{secrets.token_urlsafe(32)}", file=opened, flush=True)
            os.fsync(opened)
        with suppress(FileExistsError):
            os.link(draft, file)
        draft.unlink()
    if not re.fullmatch(r"styx_owner_[\w-]{43}", token := file.read_text(errors="replace").strip(), re.ASCII):
        raise BadInput(f"{file} is damaged. Run golem down and delete it: another is made, and nothing is lost.")
    return token


def post(settings: Settings, notice: Notice, url: str) -> None:
    file = folder(settings, "run") / f"styx.{notice}"
    draft = file.with_name(f"{file.name}.draft")
    draft.write_text(f"{url} {os.getpid()} {psutil.Process().create_time()}")
    draft.replace(file)


def take_down(settings: Settings, notice: Notice) -> None:
    (folder(settings, "run") / f"styx.{notice}").unlink(missing_ok=True)


def posted(settings: Settings, notice: Notice) -> str | None:
    """The URL, while whoever posted it lives. After that the port may be anyone's, and no token must go there."""
    with suppress(OSError, ValueError, psutil.Error):
        url, pid, created = (settings.home / "run" / f"styx.{notice}").read_text().split()
        process = psutil.Process(int(pid))
        if is_alive(process) and abs(process.create_time() - float(created)) < 2:
            return url
    return None


def embedded_url(settings: Settings) -> str | None:
    return posted(settings, "serving") or posted(settings, "door")


def url_in_use(settings: Settings) -> str | None:
    if settings.styx == "off":
        return None
    return joined[0] if (joined := settings.joined_styx) else embedded_url(settings)

"""Letting a chat user in with a one-time code, putting them out again, and seeing how the channels are doing."""

import hashlib
import re
import secrets
from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Final

from golem.control.chat.channels import DISCORD, NEEDS, PLATFORMS, channels_of
from golem.control.settings import Settings
from golem.core.errors import BadInput
from golem.store import bindings, bookmarks, chat_marks, deliveries
from golem.store.bindings import Binding, Grant
from golem.store.database import Database

READ: Final = "read"
CONTROL: Final = "control"
CODE_LIFE_S: Final = 600
CODES_KEPT: Final = 20
TALK: Final = "chat.talk"  # the bookmarks that a binding leaves behind
PACE: Final = "chat.pace"
_LETTERS: Final = "0123456789ABCDEFGHJKMNPQRSTVWXYZ"  # twelve of them are 60 bits
_CODE: Final = re.compile(r"(?<![0-9A-Z])(?=([0-9A-Z]{4}[ -]?[0-9A-Z]{4}[ -]?[0-9A-Z]{4}))")


class NoBot(BadInput):
    """The platform is not set up, so nothing would hear a code."""


@dataclass(frozen=True, slots=True)
class Invitation:
    code: str
    platform: str
    permissions: tuple[str, ...]
    expires_at: int  # Unix milliseconds, as are the times below
    instruction: str


@dataclass(frozen=True, slots=True)
class Bound:
    platform: str
    user_id: str
    permissions: tuple[str, ...]
    bound_at: int
    muted: tuple[str, ...]
    opted_in: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Channel:
    name: str
    configured: bool
    served: bool  # whether a server is sending for it now
    waiting: int
    dropped: int
    last_sent_at: int | None
    trouble: str | None


@dataclass(frozen=True, slots=True)
class Overview:
    bindings: list[Bound]
    channels: list[Channel]


def invite(
    settings: Settings, database: Database, platform: str, permissions: Collection[str], now: float
) -> Invitation:
    _check_platform(platform)
    channel = next(each for each in overview(settings, database, now).channels if each.name == platform)
    if not channel.configured:
        mistake = channels_of(settings).mistakes.get(platform)
        raise NoBot(mistake or f"There is no {platform.title()} bot. Set {NEEDS[platform]}, and start Golem again.")
    grant = Grant(platform, (READ, CONTROL) if CONTROL in permissions else (READ,))
    code = "-".join("".join(secrets.choice(_LETTERS) for _ in range(4)) for _ in range(3))
    with database.write() as connection:
        bindings.add_code(connection, _hash(code), grant, now + CODE_LIFE_S, CODES_KEPT)
    command = f"/golem bind code:{code}" if platform == DISCORD else f"/bind {code}"
    instruction = f"Within {CODE_LIFE_S // 60} minutes, send this to your bot in a private chat: {command}"
    return Invitation(code, platform, grant.permissions, int((now + CODE_LIFE_S) * 1000), instruction)


def redeem(database: Database, platform: str, user_id: str, code: str, now: float) -> Binding | None:
    """Binding again changes the permissions, and keeps what was muted."""
    with database.read() as connection:  # a stranger's guess takes no write lock from a tick
        grant = bindings.find_code(connection, _hash(code), now)
    if grant is None or grant.platform != platform:
        return None
    with database.write() as connection:
        if not bindings.spend_code(connection, _hash(code)):
            return None
        known = bindings.find(connection, platform, user_id, locked=True) or Binding(platform, user_id, (), now)
        binding = replace(known, permissions=grant.permissions)
        bindings.keep(database, connection, binding)
    return binding


def burn(database: Database, text: str, now: float) -> None:
    """Spend any code in a text that others have seen."""
    with database.read() as connection:
        exposed = [
            each for each in map(_hash, _CODE.findall(text.upper())) if bindings.find_code(connection, each, now)
        ]
    for sha256 in exposed:
        with database.write() as connection:
            bindings.spend_code(connection, sha256)


def unbind(database: Database, platform: str, user_id: str) -> Bound:
    """What was waiting for them goes too."""
    _check_platform(platform)
    with database.write() as connection:
        numeric = user_id.isascii() and user_id.isdigit()
        binding = bindings.find(connection, platform, user_id, locked=True) if numeric else None
        if binding is None:
            raise BadInput(f"No {platform.title()} user with the id {user_id[:30]!r} is bound. See golem chat list.")
        bindings.remove(connection, platform, user_id)
        with chat_marks.amend_channel(database, connection, platform) as channel:
            channel.troubles.pop(user_id, None)
        deliveries.clear(connection, platform, user_id)
        for reader in (TALK, PACE):
            bookmarks.forget(connection, reader, f"{platform}:{user_id}")
    return _shown(binding)


def overview(settings: Settings, database: Database, now: float) -> Overview:
    """The server may have settings that this process lacks, so a channel that it serves counts as configured."""
    here, channels = channels_of(settings), []
    with database.read() as connection:
        for name in NEEDS:
            state = chat_marks.channel(connection, name)
            served = state.leased_until > now
            configured = served or name in here.usable
            trouble = here.mistakes.get(name) or " ".join(dict.fromkeys(state.troubles.values())) or None
            sent_at = None if state.last_sent_at is None else int(state.last_sent_at * 1000)
            waiting = deliveries.count(connection, name)
            channels.append(Channel(name, configured, served, waiting, state.dropped, sent_at, trouble))
        return Overview([_shown(binding) for binding in bindings.every(connection)], channels)


def _shown(binding: Binding) -> Bound:
    bound_at = int(binding.bound_at * 1000)
    return Bound(binding.platform, binding.user_id, binding.permissions, bound_at, binding.muted, binding.opted_in)


def _check_platform(platform: str) -> None:
    if platform not in PLATFORMS:
        raise BadInput(f"The platform is {' or '.join(PLATFORMS)}, not {platform[:30]!r}.")


def _hash(code: str) -> str:
    return hashlib.sha256(re.sub(r"[\s-]", "", code).upper().encode(errors="replace")).hexdigest()

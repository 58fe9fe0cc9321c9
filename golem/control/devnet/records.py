"""What a home keeps about its devnet. It counts only while the notice of the devnet's host does."""

import shutil
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Final

from golem.control.home import folder, write_once
from golem.control.settings import Settings
from golem.control.stack.notices import Board
from golem.core.chain.terms import Network
from golem.core.errors import GolemError
from golem.store.codec import decode, encode
from golem.venues.devnet.deployment import Deployment

NAME: Final = "devnet"  # of its notice, role, log and folder
BOARD: Final = Board(NAME)
_RECORD, _KEYSTORE, _PASSWORD = "devnet.json", "owner.keystore.json", "owner.password"


@dataclass(frozen=True, slots=True)
class Record:
    deployment: Deployment
    owner: str


@dataclass(frozen=True, slots=True)
class Devnet:
    url: str
    pid: int  # of its host, with which anvil ends
    deployment: Deployment
    owner: str
    keystore: Path
    password_file: Path
    password: str = field(repr=False)

    @property
    def network(self) -> Network:
        return self.deployment.network


@dataclass(frozen=True, slots=True)
class Stopped:
    was_running: bool
    stranded: list[str]  # living lineages whose chain is now gone for good


def running(settings: Settings) -> Devnet | None:
    if not (notice := BOARD.read(settings, "serving")):
        return None
    files = settings.home / NAME
    with suppress(OSError, ValueError):
        password = (files / _PASSWORD).read_text()
        if record := recorded(settings):
            deployment, owner, pid = record.deployment, record.owner, notice.poster.pid
            return Devnet(notice.url, pid, deployment, owner, files / _KEYSTORE, files / _PASSWORD, password)
    if BOARD.read(settings, "serving") != notice:  # it stopped just now
        return None
    raise GolemError(f"The devnet's files in {files} are damaged. Run golem devnet --stop, and start another.")


def recorded(settings: Settings) -> Record | None:
    """Of the devnet that runs, or of one that was killed."""
    with suppress(OSError, ValueError):
        return decode(Record, (settings.home / NAME / _RECORD).read_text())
    return None


def publish(settings: Settings, url: str, record: Record, keystore: str, password: str) -> None:
    for name, content in ((_RECORD, encode(record)), (_KEYSTORE, keystore), (_PASSWORD, password)):
        write_once(folder(settings, NAME) / name, content)
    BOARD.post(settings, "serving", url)


def clear(settings: Settings) -> None:
    BOARD.take_down(settings, "serving")
    shutil.rmtree(settings.home / NAME, ignore_errors=True)

"""What an owner asks of Styx. The home's own answers with the stack down too."""

import json
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Final

from pydantic import BaseModel, TypeAdapter, ValidationError

from golem.control import styx_hosting
from golem.control.settings import Settings
from golem.control.stack import styx_home
from golem.core.errors import BadInput
from golem.styx import wire
from golem.styx.client import OwnerClient
from golem.styx.errors import StyxRefused, TokenRefused
from golem.styx.link import Link

PATIENCE_S: Final = 60  # a person can wait for an index to be built, as a tick cannot
_FLAGS: Final = {"query": "The text", "layers": "--layer", "domains": "--domain"}


class Survey(BaseModel):
    styx: str
    peers: list[wire.Peer]
    pheromones: list[wire.Pheromone]
    graveyard: list[wire.Grave]


def survey(settings: Settings) -> Survey:
    where = styx_home.url_in_use(settings) or "this home's own, which golem up serves"
    with _visiting(settings) as owner:
        return Survey(styx=where, peers=owner.peers(), pheromones=owner.sense(), graveyard=owner.graveyard())


def search(settings: Settings, asked: Mapping[str, object], tell: Callable[[str], None]) -> wire.Results:
    try:
        query = wire.Query.model_validate(asked)
    except ValidationError as invalid:
        error = invalid.errors()[0]
        field = str(error["loc"][0])
        raise BadInput(f"{_FLAGS.get(field, '--' + field.replace('_', '-'))}: {error['msg']}.") from None
    with _visiting(settings, tell) as owner:
        return owner.query(query)


def revoke_golem(settings: Settings, golem_id: str) -> None:
    _check_id(golem_id)
    with _visiting(settings) as owner:
        owner.revoke(golem_id)


def restore(settings: Settings, golem_id: str, file: Path) -> int:
    """Write a Golem's last backup as a genome file. Returns the tick that it is from."""
    _check_id(golem_id)
    with _visiting(settings) as owner:
        backup = owner.restore(golem_id)
    if backup is None:
        raise BadInput(f"Styx has no backup of {golem_id}. golem styx status lists the ids that it knows.")
    try:
        file.write_text(json.dumps(backup.grimoire, indent=1) + "\n", encoding="utf-8")
    except OSError as failure:
        raise BadInput(f"Cannot write {file}: {failure.strerror}.") from None
    return backup.tick


def _check_id(golem_id: str) -> None:
    try:
        TypeAdapter(wire.Name).validate_python(golem_id)
    except ValidationError:
        raise BadInput("That is not a Golem's id, such as alice-g0.") from None


@contextmanager
def _visiting(settings: Settings, tell: Callable[[str], None] | None = None) -> Iterator[OwnerClient]:
    if settings.styx == "off":
        raise BadInput("Styx is off. Unset GOLEM_STYX to use it.")
    with _reached(settings, tell) as (url, token):
        link = Link(url, PATIENCE_S)
        try:
            yield OwnerClient(link, token)
        except StyxRefused as refusal:
            raise BadInput(str(refusal)) from None
        except TokenRefused as refusal:
            raise BadInput(f"GOLEM_STYX_TOKEN: {refusal} Ask its operator for another.") from None
        finally:
            link.close()


@contextmanager
def _reached(settings: Settings, tell: Callable[[str], None] | None) -> Iterator[tuple[str, str]]:
    """The home's own is served from this process, beside any that the stack runs. With `tell`, it loads the model."""
    if joined := settings.joined_styx:
        yield joined
        return
    from golem.styx.service.serving import on_loopback  # slow to import
    from golem.styx.service.upkeep import Upkeep, holds_entries

    styx = styx_hosting.open_styx(settings, tell or styx_hosting.log.warning)
    try:
        if tell:
            if holds_entries(styx.river):
                styx.meanings.wanted.set()
            else:
                styx.meanings.missing_because = ""  # an empty Styx is not worth a download
            Upkeep(styx.river, styx.meanings).once()
        with on_loopback(styx) as url:
            yield url, styx_home.owner_token(settings)
    finally:
        styx.river.database.close()

"""What an owner can do with a Golem's roles: read them, export the Persona, and offer a patch."""

import json
import time
import uuid
from dataclasses import dataclass
from pathlib import Path

from golem.assembly.files.persona_file import read_json
from golem.control.commanding.commands import Receipt
from golem.control.inspection import locate
from golem.core import bounds
from golem.core.charter import Charter
from golem.core.errors import BadInput
from golem.core.mind.grimoire import Grimoire
from golem.core.persona import projection
from golem.core.persona.portrait import portrait_of
from golem.core.persona.projection import Json
from golem.core.persona.review import Review, review
from golem.core.persona.roles import PERSONA, Role
from golem.core.persona.seeding import record_of
from golem.core.state import GolemState
from golem.store import lineages, memories, patches
from golem.store.database import Database


@dataclass(frozen=True, slots=True)
class Cast:
    """One Golem's seven roles."""

    charter: Charter
    state: GolemState
    grimoire: Grimoire

    @property
    def revision(self) -> int:
        return record_of(self.charter, self.grimoire, PERSONA).revision

    def portrait(self, role: Role, private_notes: bool = False) -> Json:
        return portrait_of(self.charter, self.state, role, record_of(self.charter, self.grimoire, role), private_notes)

    def exported(self, private_notes: bool = False) -> Json:
        record = record_of(self.charter, self.grimoire, PERSONA)
        return projection.exported(self.charter, self.state, record, int(time.time()), private_notes)

    def as_imported(self, private_notes: bool = False) -> Json:
        if (document := projection.as_imported(self.charter, private_notes)) is None:
            raise BadInput(f"{self.charter.name} was founded without --persona, so nothing was imported.")
        return document


def cast_of(database: Database, name: str) -> Cast:
    with database.read() as connection:
        lineage, golem_id = locate(connection, name)
        state = lineages.golem(connection, golem_id).state
        return Cast(lineage.charter, state, memories.load_grimoire(connection, golem_id, ["roles"]))


def write(document: Json, path: Path) -> bool:
    """Returns whether the file is small enough to be imported. Indentation is dropped where that would prevent it."""
    raw = (json.dumps(document, ensure_ascii=False, indent=2) + "\n").encode()
    if len(raw) > bounds.PERSONA_BYTES:
        raw = json.dumps(document, ensure_ascii=False, separators=(",", ":")).encode()
    try:
        path.write_bytes(raw)
    except OSError as failure:
        raise BadInput(f"Cannot write {path}: {failure.strerror}.") from None
    return len(raw) <= bounds.PERSONA_BYTES


def post_patch(database: Database, name: str, path: Path, role_id: str | None = None) -> tuple[Receipt, Review]:
    """Also returns the verdict that the Golem will give. A bad patch is posted too, so that its refusal is audited."""
    patch = read_json(path, bounds.PATCH_BYTES, "a patch")
    if isinstance(patch, dict) and list(patch) == ["selfPatch"]:
        patch = patch["selfPatch"]
    with database.read() as connection:
        lineage, golem_id = locate(connection, name)
    if golem_id != lineage.newest_id:
        raise BadInput(f"{golem_id} is dead. Its lineage, {lineage.name}, has gone on to {lineage.newest_id}.")
    role_id = role_id and role_id[:60].encode(errors="replace").decode()
    request_id = str(uuid.uuid4())
    golem_id = patches.post(database, lineage.name, request_id, json.dumps(patch), role_id)
    return Receipt(lineage.name, golem_id, request_id), review(patch, role_id)

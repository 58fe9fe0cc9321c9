"""Genomes and family trees. It all reads SQL, so it works with the stack down."""

from collections.abc import Iterable
from dataclasses import dataclass

from sqlalchemy import Connection

from golem.control.inspection import locate
from golem.core.errors import BadInput
from golem.core.mind import bottleneck, divergence
from golem.core.mind.divergence import Divergence
from golem.core.mind.genome import Genome, taken_from
from golem.core.payloads import Stage
from golem.core.results import Generation, generation_of
from golem.core.state import GolemState, golem_id_of
from golem.store import lineages, memories, records
from golem.store.database import Database
from golem.store.lineages import Lineage

_SHELVES = ("entries", "dormant", "birthright")


@dataclass(frozen=True, slots=True)
class Trait:
    id: str
    content: str
    standing: str  # its status, "dormant", or why it was dropped


@dataclass(frozen=True, slots=True)
class Branch:
    """One generation: what it would pass on, against what it was born with."""

    id: str
    parent: str | None  # for a founder, the Golem whose genome it started from
    kept: list[Trait]
    dropped: list[Trait]
    added: list[Trait]
    anti_copying: Divergence | None  # judged at death


def genome(database: Database, name: str) -> Genome:
    """A dead Golem's as it was archived, and a living one's as it would be if it died now."""
    with database.read() as connection:
        lineage, golem_id = locate(connection, name)
        if archived := records.document(connection, golem_id, "genome", Genome):
            return verified(archived)
        state = lineages.golem(connection, golem_id).state
        return taken_from(lineage.charter, state, memories.load_grimoire(connection, golem_id, _SHELVES))


def bequest(database: Database, name: str) -> Genome:
    with database.read() as connection:
        state = lineages.golem(connection, locate(connection, name)[1]).state
    if state.stage is not Stage.DEAD:
        raise BadInput(
            f"predecessor_id must name a dead Golem, and {state.identity.golem_id} is alive. "
            f"Use golem genome {name} --out FILE, and give that with --genome."
        )
    return genome(database, state.identity.golem_id)


def verified(found: Genome) -> Genome:
    if found.sealed().checksum != found.checksum:
        raise BadInput(f"The stored genome of {found.golem_id} does not match its checksum. Restore a backup.")
    return found


def tree(database: Database, name: str) -> list[Branch]:
    with database.read() as connection:
        lineage, _ = locate(connection, name)
        seed = lineage.charter.genome
        states = [golem.state for golem in lineages.generations(connection, lineage.name)]
        parents = [seed.golem_id if seed else None, *(state.identity.golem_id for state in states)]
        return [_branch(connection, state, parent) for state, parent in zip(states, parents, strict=False)]


def members(database: Database, lineage: Lineage, generations: Iterable[int]) -> list[tuple[Generation, bool, Branch]]:
    """Part of the tree: each life, whether it has written a testament, and its branch."""
    seed, found = lineage.charter.genome, []
    with database.read() as connection:
        for generation in generations:
            state = lineages.golem(connection, golem_id_of(lineage.name, generation)).state
            parent = golem_id_of(lineage.name, generation - 1) if generation else seed.golem_id if seed else None
            wrote = state.death is not None and state.death.testament_checksum is not None
            found.append((generation_of(state), wrote, _branch(connection, state, parent)))
    return found


def _branch(connection: Connection, state: GolemState, parent: str | None) -> Branch:
    golem_id = state.identity.golem_id
    grimoire = memories.load_grimoire(connection, golem_id, _SHELVES)
    given, awake = divergence.born_with(grimoire), {entry.id for entry in grimoire.entries}
    passed = {
        entry.id: Trait(entry.id, entry.content, entry.status.value if entry.id in awake else "dormant")
        for entry in bottleneck.passing(state, grimoire)
    }
    fates = {entry.id: entry.status.value for entry in memories.stored(connection, golem_id, grimoire.ended)}
    fates |= {entry.id: "toxic" for entry in bottleneck.toxic(state, grimoire)}
    return Branch(
        id=golem_id,
        parent=parent,
        kept=[trait for trait in passed.values() if trait.id in given],
        dropped=[Trait(key, words, fates.get(key, "left behind")) for key, words in given.items() if key not in passed],
        added=[trait for trait in passed.values() if trait.id not in given],
        anti_copying=divergence.judge(state, grimoire) if state.stage is Stage.DEAD else None,
    )

"""Lethe: anonymous copies wait from one to six hours, and are then published, or confirm what is there."""

import json
import secrets
from collections.abc import Sequence
from typing import Any, Final

from sqlalchemy import Connection, Row, delete, func, insert, select, update

from golem.core.calendar import HOUR_S
from golem.styx import limits, wire
from golem.styx.service import anonymity, trails
from golem.styx.service.river import Caller, River, new_key
from golem.styx.service.tables import golems, lethe_entries, lethe_pheromones, lethe_waiting
from golem.styx.service.vectors import Meanings, cosines, pack, searched_columns

SHORTEST_WAIT_S: Final = HOUR_S
LONGEST_WAIT_S: Final = 6 * HOUR_S
OWNERS_IN_AN_AGGREGATE: Final = 5
SAME_CLAIM: Final = 0.92  # a cosine
BATCH: Final = 200


def queue_claim(
    river: River, connection: Connection, caller: Caller, claim: wire.Claim, is_bloodstain: bool = False
) -> bool:
    """False if too many of the owner's are waiting."""
    copy = {
        "claim": anonymity.anonymous_claim(claim, _names(connection, caller)).model_dump(mode="json"),
        "pseudonym": river.salted("pseudonym", caller.golem.key)[:12],
        "score": caller.score,
        "is_bloodstain": is_bloodstain,
    }
    return _queue(river, connection, caller, new_key(), copy)


def queue_deposit(river: River, connection: Connection, caller: Caller, deposit: wire.Deposit) -> None:
    laid = anonymity.anonymous_deposit(deposit, _names(connection, caller)).model_dump(mode="json")
    copy = {"deposit": laid, "at_s": river.now_s // HOUR_S * HOUR_S}
    _queue(river, connection, caller, river.salted("waiting", caller.owner, json.dumps(copy)), copy)  # a repeat is one


def counted(marks: Sequence[str]) -> int | None:
    return len(marks) if len(marks) >= OWNERS_IN_AN_AGGREGATE else None


def item_of(row: Row[Any]) -> wire.Item:
    facts = {"id": row.key, "golem_id": row.pseudonym, "is_bloodstain": row.is_bloodstain, "created_s": row.created_s}
    return wire.Item.model_validate(row.claim | facts | {"layer": "lethe", "confirmations": counted(row.marks)})


def due(river: River) -> Sequence[Row[Any]]:
    """By the hour and then by a random key, so the order says nothing of when each was sent."""
    query = select(lethe_waiting).where(lethe_waiting.c.due_s <= river.now_s)
    with river.database.read() as connection:
        return connection.execute(query.order_by(lethe_waiting.c.due_s, lethe_waiting.c.key).limit(BATCH)).all()


def publish(river: River, meanings: Meanings, waiting: Row[Any]) -> None:
    claim = wire.Claim.model_validate(waiting.copy["claim"]) if "claim" in waiting.copy else None
    vector = meanings.of(claim.content) if claim else None
    with river.database.write() as connection:
        if not connection.execute(delete(lethe_waiting).where(lethe_waiting.c.key == waiting.key)).rowcount:
            return  # another process has
        if claim:
            _publish_claim(river, connection, waiting, claim, meanings.key, vector)
        else:
            _publish_deposit(river, connection, waiting)


def _queue(river: River, connection: Connection, caller: Caller, key: str, copy: object) -> bool:
    seal, now_s = river.salted("seal", caller.owner), river.now_s
    if (
        connection.execute(select(func.count()).where(lethe_waiting.c.seal == seal)).scalar_one()
        >= limits.LETHE_WAITING
    ):
        return False
    first_s = -(-(now_s + SHORTEST_WAIT_S) // HOUR_S) * HOUR_S
    due_s = secrets.choice(range(first_s, now_s + LONGEST_WAIT_S + 1, HOUR_S))
    connection.execute(river.database.upsert(lethe_waiting), {"key": key, "seal": seal, "due_s": due_s, "copy": copy})
    return True


def _names(connection: Connection, caller: Caller) -> list[str]:
    one_of_each_lineage = select(func.min(golems.c.golem_id)).where(golems.c.owner == caller.owner)
    return [caller.owner_name, *connection.scalars(one_of_each_lineage.group_by(golems.c.lineage))]


def _publish_claim(
    river: River, connection: Connection, waiting: Row[Any], claim: wire.Claim, model: str, vector: list[float] | None
) -> None:
    # "Skip entries when RSI is above 70" and "below 70" are nearly one text, so rules confirm only their equals.
    topic = river.salted("topic", claim.model_dump_json(include={"type", "domain", "regime", "rule", "learned_on"}))
    columns = lethe_entries.c["key", "gist", "model", "vector", "marks"]
    rivals = connection.execute(select(*columns).where(lethe_entries.c.topic == topic)).all()
    if same := _same(rivals, claim, model, vector):
        if (mark := river.salted("mark", same.key, waiting.seal)) not in same.marks:
            confirmed = {"marks": sorted([*same.marks, mark]), "created_s": waiting.due_s}
            connection.execute(update(lethe_entries).where(lethe_entries.c.key == same.key), confirmed)
        return
    key, copy = new_key(), waiting.copy
    row = searched_columns(claim, copy["score"], copy["is_bloodstain"], waiting.due_s)
    row |= {"model": model, "vector": pack(vector)} if vector else {}
    marks = [river.salted("mark", key, waiting.seal)]
    connection.execute(
        insert(lethe_entries), row | {"key": key, "pseudonym": copy["pseudonym"], "topic": topic, "marks": marks}
    )


def _same(rivals: Sequence[Row[Any]], claim: wire.Claim, model: str, vector: list[float] | None) -> Row[Any] | None:
    if equal := [row for row in rivals if row.gist == claim.content[: limits.SEARCHED_CHARS]]:
        return equal[0]
    if not (vector and (embedded := [row for row in rivals if row.model == model])):
        return None
    near = cosines([row.vector for row in embedded], pack(vector))
    return embedded[near.index(max(near))] if max(near) > SAME_CLAIM else None


def _publish_deposit(river: River, connection: Connection, waiting: Row[Any]) -> None:
    deposit, at_s = wire.Deposit.model_validate(waiting.copy["deposit"]), waiting.copy["at_s"]
    key = river.salted("trail", deposit.scent, deposit.kind, deposit.domain, deposit.regime)
    earlier = connection.execute(select(lethe_pheromones).where(lethe_pheromones.c.key == key)).first()
    if earlier and trails.intensity_at(earlier, at_s) < trails.FAINTEST:
        earlier = None
    marks = sorted({*(earlier.marks if earlier else ()), river.salted("mark", key, waiting.seal)})
    trails.lay(connection, lethe_pheromones, key, deposit, at_s, earlier, len(marks), marks=marks)

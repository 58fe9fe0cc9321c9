"""An owner's entries and backups. An entry of the Clade is a row of the Vault that its siblings may read."""

import zlib
from typing import Any

from sqlalchemy import Connection, Row, delete, func, insert, select

from golem.styx import limits, wire
from golem.styx.errors import StyxRefused
from golem.styx.service import gates, lethe
from golem.styx.service.river import Caller, River, new_key, next_number
from golem.styx.service.tables import entries, snapshots
from golem.styx.service.vectors import searched_columns
from golem.styx.wire import Layer


def put(river: River, caller: Caller, entry: wire.NewEntry) -> wire.Stored:
    known = select(*entries.c["in_clade", "to_lethe"]).where(entries.c.golem == caller.golem.key)
    to_lethe, objection = entry.layer is Layer.LETHE, gates.objection(entry, entry.threshold)
    with river.write(caller.owner) as (connection, _):
        if earlier := connection.execute(known.where(entries.c.id == entry.id)).first():
            return reached(entry.id, earlier.in_clade, earlier.to_lethe)
        if to_lethe:
            river.require_lethe(caller)
        if objection and (entry.layer is Layer.CLADE or (to_lethe and entry.type in gates.PRIVATE)):
            raise StyxRefused(422, objection)
        claim = wire.Claim.model_validate(entry.model_dump(include=set(wire.Claim.model_fields)))
        in_clade = entry.share and objection is None
        to_lethe = to_lethe and lethe.queue_claim(river, connection, caller, claim)
        keep(river, connection, caller, entry.id, claim, in_clade=in_clade, to_lethe=to_lethe)
    return reached(entry.id, in_clade, to_lethe)


def reached(entry_id: str, in_clade: bool, to_lethe: bool) -> wire.Stored:
    layers = [layer for layer, is_in in zip(Layer, (True, in_clade, to_lethe), strict=True) if is_in]
    return wire.Stored(id=entry_id, layers=layers)


def keep(
    river: River,
    connection: Connection,
    caller: Caller,
    entry_id: str,
    claim: wire.Claim,
    *,
    in_clade: bool,
    to_lethe: bool,
    is_bloodstain: bool = False,
) -> None:
    owned, golem = entries.c.owner == caller.owner, caller.golem
    if connection.execute(select(func.count()).where(owned)).scalar_one() >= limits.ENTRIES:
        oldest = select(entries.c.key).where(owned, ~entries.c.for_good).order_by(entries.c.sequence).limit(1)
        if not connection.execute(delete(entries).where(entries.c.key.in_(oldest))).rowcount:
            raise StyxRefused(409, f"The Vault is full: it holds {limits.ENTRIES:,} testaments.")
    row = {
        "key": new_key(),
        "owner": caller.owner,
        "golem": golem.key,
        "id": entry_id,
        "golem_id": golem.golem_id,
        "lineage": golem.lineage,
        "sequence": next_number(connection, caller.owner),
        "in_clade": in_clade,
        "to_lethe": to_lethe,
        "for_good": claim.type is wire.Type.TESTAMENT,
    }
    connection.execute(insert(entries), row | searched_columns(claim, caller.score, is_bloodstain, river.now_s))


def item_of(row: Row[Any], layer: Layer) -> wire.Item:
    facts = {"id": row.id, "golem_id": row.golem_id, "is_bloodstain": row.is_bloodstain, "created_s": row.created_s}
    return wire.Item.model_validate(row.claim | facts | {"layer": layer})


def back_up(river: River, caller: Caller, golem_id: str, snapshot: wire.Snapshot) -> None:
    if golem_id != caller.golem.golem_id:
        raise StyxRefused(403, "A Golem can back up only itself.")
    packed, own = zlib.compress(snapshot.model_dump_json().encode(), 1), snapshots.c.golem == caller.golem.key
    row = {"golem": caller.golem.key, "owner": caller.owner, "golem_id": golem_id, "tick": snapshot.tick}
    with river.write(caller.owner) as (connection, sequence):
        if (connection.scalar(select(snapshots.c.tick).where(own)) or 0) > snapshot.tick:
            return
        connection.execute(delete(snapshots).where(own))
        held = {"packed": packed, "size": len(packed), "sequence": sequence, "created_s": river.now_s}
        connection.execute(insert(snapshots), row | held)
        so_far = func.sum(snapshots.c.size).over(order_by=snapshots.c.sequence.desc()).label("so_far")
        sizes = select(snapshots.c.golem, so_far).where(snapshots.c.owner == caller.owner).subquery()
        beyond = select(sizes.c.golem).where(sizes.c.so_far > limits.SNAPSHOTS_BYTES)
        connection.execute(delete(snapshots).where(snapshots.c.golem.in_(beyond)))


def restore(river: River, caller: Caller, golem_id: str) -> bytes:
    """A wire.Snapshot as JSON. Of two Golems with one id, it is the caller's own, or else the later."""
    query = select(snapshots.c.packed).where(snapshots.c.owner == caller.owner, snapshots.c.golem_id == golem_id)
    query = query.order_by((snapshots.c.golem == caller.golem_key).desc(), snapshots.c.sequence.desc())
    with river.database.read() as connection:
        packed = connection.scalar(query.limit(1))
    if packed is None:
        raise StyxRefused(404, "There is no backup under that id.")
    return zlib.decompress(packed)

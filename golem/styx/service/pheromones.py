"""The pheromone field. An owner senses their own deposits at once, and everybody's once Lethe has published them."""

from typing import Any

from sqlalchemy import Connection, Row, Select, Table, delete, select

from golem.styx import limits, wire
from golem.styx.service import lethe, trails
from golem.styx.service.river import Caller, River
from golem.styx.service.tables import lethe_pheromones, pheromones
from golem.styx.wire import Layer


def deposit(river: River, connection: Connection, caller: Caller, laid: wire.Deposit, share: bool = True) -> None:
    key = river.salted("pheromone", caller.owner, laid.scent, laid.kind, laid.domain, laid.regime)
    earlier = connection.execute(select(pheromones).where(pheromones.c.key == key)).first()
    trails.lay(connection, pheromones, key, laid, river.now_s, earlier, owner=caller.owner)
    owned = pheromones.c.owner == caller.owner
    lasting = select(pheromones.c.key).where(owned).order_by(pheromones.c.gone_s.desc()).limit(limits.PHEROMONES)
    connection.execute(delete(pheromones).where(owned, pheromones.c.key.not_in(lasting)))
    if share and river.opens_lethe_to(caller):
        lethe.queue_deposit(river, connection, caller, laid)


def sense(river: River, caller: Caller, asked: wire.Sensing) -> wire.Pheromones:
    """Strongest first. Of one that is in both layers, the stronger is given."""
    now_s = river.now_s
    with river.database.read() as connection:
        own = connection.execute(_matching(pheromones, asked).where(pheromones.c.owner == caller.owner))
        found = [_sensed(row, Layer.CLADE, now_s) for row in own]
        if river.opens_lethe_to(caller):
            found += [
                _sensed(row, Layer.LETHE, now_s) for row in connection.execute(_matching(lethe_pheromones, asked))
            ]
    strongest: dict[object, wire.Pheromone] = {}
    for each in sorted(found, key=lambda each: -each.intensity):
        if each.intensity >= trails.FAINTEST:
            strongest.setdefault((each.scent, each.kind, each.domain, each.regime), each)
    return wire.Pheromones(pheromones=list(strongest.values())[: limits.RESULTS])


def _matching(table: Table, asked: wire.Sensing) -> Select[Any]:
    query = select(table).where(table.c.domain.in_(asked.domains)) if asked.domains else select(table)
    return query if asked.regime is None else query.where(table.c.regime == asked.regime)


def _sensed(row: Row[Any], layer: Layer, now_s: int) -> wire.Pheromone:
    owners = lethe.counted(row.marks) if layer is Layer.LETHE else None
    half_life_s = row.half_life_s if owners or layer is Layer.CLADE else None
    now = {"intensity": trails.intensity_at(row, now_s), "half_life_s": half_life_s, "confirmations": owners}
    return wire.Pheromone.model_validate(row._asdict() | now | {"layer": layer})

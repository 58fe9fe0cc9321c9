"""What an owner's Golems hear of each other: shared entries, alerts and heartbeats."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import ColumnElement, Row, Table, Update, delete, select, update

from golem.core.clade.mail import AlertKind
from golem.styx import limits, wire
from golem.styx.service.river import Caller, River
from golem.styx.service.tables import alerts, entries, golems, owners
from golem.styx.service.vault import item_of


def shared_entries(river: River, caller: Caller, paging: wire.Paging) -> wire.EntryPage:
    rows, cursor, more = _page(river, caller, paging, entries, entries.c.in_clade)
    return wire.EntryPage(entries=[item_of(row, wire.Layer.CLADE) for row in rows], cursor=cursor, more=more)


def raise_alert(river: River, caller: Caller, alert: wire.NewAlert) -> None:
    said = alert.model_dump(mode="json") | {"golem_id": caller.golem.golem_id}
    row = {"golem": caller.golem.key, "id": alert.id, "owner": caller.owner, "alert": said, "created_s": river.now_s}
    owned = alerts.c.owner == caller.owner
    too_old = select(alerts.c.sequence).where(owned).order_by(alerts.c.sequence.desc()).offset(limits.ALERTS).limit(1)
    with river.write(caller.owner) as (connection, sequence):
        connection.execute(river.database.upsert(alerts), row | {"sequence": sequence})
        connection.execute(delete(alerts).where(owned, alerts.c.sequence <= too_old.scalar_subquery()))
        if alert.kind == AlertKind.DEATH:  # a dying Golem no longer ticks, so no heartbeat will say so
            connection.execute(_living(caller), {"status": "terminal", "last_seen": river.now_s})


def raised_alerts(river: River, caller: Caller, paging: wire.Paging) -> wire.AlertPage:
    rows, cursor, more = _page(river, caller, paging, alerts)
    found = [wire.Alert.model_validate(row.alert | {"created_s": row.created_s}) for row in rows]
    return wire.AlertPage(alerts=found, cursor=cursor, more=more)


def beat(river: River, caller: Caller, heartbeat: wire.Heartbeat) -> None:
    with river.database.write() as connection:
        connection.execute(_living(caller), heartbeat.model_dump() | {"last_seen": river.now_s})


def _living(caller: Caller) -> Update:
    """Word that was slow on its way does not raise the dead."""
    return update(golems).where(golems.c.key == caller.golem.key, golems.c.status != "dead")


def peers(river: River, caller: Caller) -> wire.Peers:
    others = select(golems).where(golems.c.owner == caller.owner, golems.c.key != caller.golem_key, ~golems.c.revoked)
    order = (golems.c.status == "dead", golems.c.last_seen.desc(), golems.c.golem_id)
    with river.database.read() as connection:
        rows = connection.execute(others.order_by(*order).limit(limits.PEERS)).all()
    now_s = river.now_s
    return wire.Peers(peers=[wire.Peer(**row._asdict(), silent_s=max(0, now_s - row.last_seen)) for row in rows])


def _page(
    river: River, caller: Caller, paging: wire.Paging, table: Table, *only: ColumnElement[bool]
) -> tuple[Sequence[Row[Any]], int, bool]:
    with river.database.read() as connection:
        newest = connection.execute(select(owners.c.sequence).where(owners.c.key == caller.owner)).scalar_one()
        after = paging.after if paging.after <= newest else 0  # a cursor from before the database was replaced
        others = (table.c.owner == caller.owner, table.c.golem != caller.golem_key, table.c.sequence > after)
        query = select(table).where(*others, *only).order_by(table.c.sequence).limit(paging.limit + 1)
        rows = connection.execute(query).all()
    more = len(rows) > paging.limit
    return rows[: paging.limit], rows[paging.limit - 1].sequence if more else newest, more

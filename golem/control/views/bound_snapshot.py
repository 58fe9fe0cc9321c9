"""The chat bindings that a snapshot shows."""

from dataclasses import replace

from sqlalchemy import Connection

from golem.core.calendar import iso
from golem.core.snapshot.components import Snapshot
from golem.core.snapshot.details import DiscordBinding, TelegramBinding
from golem.store import bindings


def with_bindings(connection: Connection, snapshot: Snapshot) -> Snapshot:
    """A binding covers the whole home. Of several on one platform, the newest is shown."""
    identity = snapshot.identity
    for each in bindings.every(connection):
        parts = each.user_id, identity.wallet_address, iso(int(each.bound_at)), tuple(each.permissions)
        if each.platform == "telegram":
            identity = replace(identity, telegram_binding=TelegramBinding(*parts))
        else:
            identity = replace(identity, discord_binding=DiscordBinding(*parts))
    return replace(snapshot, identity=identity)

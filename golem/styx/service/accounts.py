"""Owners, their Golems and their tokens. A token is 256 random bits, and only its SHA-256 is kept."""

import hashlib
import re
import secrets
from dataclasses import dataclass
from typing import Final

from sqlalchemy import Connection, bindparam, delete, exists, func, insert, select, update

from golem.core.errors import BadInput, suggestion
from golem.core.reputation.standing import TIERS
from golem.styx import limits, wire
from golem.styx.errors import StyxRefused
from golem.styx.service.river import LETHE_TIER, Caller, Member, River, new_key
from golem.styx.service.tables import golems, owners, tokens

HOME: Final = "(home)"  # the owner of the home that serves. No other can have this name

_HOLDER: Final = (
    select(tokens.c.owner, owners.c.name, owners.c.tier, tokens.c.golem, *golems.c["golem_id", "lineage", "address"])
    .join_from(tokens, owners, owners.c.key == tokens.c.owner)
    .outerjoin(golems, golems.c.key == tokens.c.golem)
    .where(tokens.c.sha256 == bindparam("sha256"))
)


@dataclass(frozen=True, slots=True)
class Owner:
    name: str
    tier: str
    revoked: bool
    golems: int


def caller_of(river: River, token: str) -> Caller | None:
    with river.database.read() as connection:
        row = connection.execute(_HOLDER, {"sha256": _digest(token)}).first()
    if row is None:
        return None
    member = Member(row.golem, row.golem_id, row.lineage, row.address) if row.golem else None
    return Caller(row.owner, row.name, TIERS[row.tier], member)


def add_owner(river: River, name: str, tier: str = "sandbox") -> str:
    """Returns the token, which cannot be had again."""
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_.-]{0,47}", name):
        raise BadInput("An owner's name is 1 to 48 letters, digits, dots, dashes or underscores.")
    row = {"key": new_key(), "name": name, "tier": known_tier(tier), "sequence": 0}
    with river.database.write() as connection:
        if connection.execute(river.database.upsert(owners).returning(owners.c.key), row).first() is None:
            raise BadInput(f"There is already an owner named {name}. golem styx renew {name} gives them another token.")
        return _issue(connection, str(row["key"]), None, 0)


def admit_home(river: River, token: str) -> None:
    """The home made its own token. One that it made earlier stops working."""
    if caller_of(river, token):
        return
    row = {"key": new_key(), "name": HOME, "tier": LETHE_TIER, "sequence": 0}
    with river.database.write() as connection:
        connection.execute(river.database.upsert(owners), row)
        owner = connection.execute(select(owners.c.key).where(owners.c.name == HOME)).scalar_one()
        connection.execute(delete(tokens).where(tokens.c.owner == owner))
        connection.execute(river.database.upsert(tokens), {"sha256": _digest(token), "owner": owner, "sequence": 0})


def revoke_owner(river: River, name: str) -> None:
    """Their Golems' tokens go too. What they stored stays."""
    with river.write(owner := _key_of(river, name)) as (connection, _):
        connection.execute(delete(tokens).where(tokens.c.owner == owner))


def renew_owner(river: River, name: str) -> str:
    with river.write(owner := _key_of(river, name)) as (connection, sequence):
        connection.execute(delete(tokens).where(tokens.c.owner == owner))
        return _issue(connection, owner, None, sequence)


def set_tier(river: River, name: str, tier: str) -> None:
    with river.write(owner := _key_of(river, name)) as (connection, _):
        connection.execute(update(owners).where(owners.c.key == owner), {"tier": known_tier(tier)})


def every_owner(river: River) -> list[Owner]:
    members = select(func.count()).where(golems.c.owner == owners.c.key).scalar_subquery()
    query = select(owners.c.name, owners.c.tier, ~exists().where(tokens.c.owner == owners.c.key), members)
    with river.database.read() as connection:
        return [Owner(*row) for row in connection.execute(query.where(owners.c.name != HOME).order_by(owners.c.name))]


def known_tier(tier: str) -> str:
    if tier not in TIERS:
        raise BadInput(f"The tiers are {', '.join(TIERS)}.{suggestion(tier, TIERS)}")
    return tier


def enrol(river: River, caller: Caller, asked: wire.Enrolment) -> wire.Enrolled:
    """Enrolling again gives the same Golem one more token."""
    _require_owner(caller)
    owned = golems.c.owner == caller.owner
    with river.write(caller.owner) as (connection, sequence):
        if not connection.scalar(select(exists().where(tokens.c.owner == caller.owner))):
            raise StyxRefused(401, "The token has just been revoked.")
        same = (owned, golems.c.golem_id == asked.golem_id, golems.c.life == asked.life)
        known = connection.execute(select(golems.c.key, golems.c.revoked).where(*same)).first()
        key = known.key if known else new_key()
        if known and known.revoked:
            raise StyxRefused(403, f"{asked.golem_id} was revoked by its owner.")
        if known:
            connection.execute(update(golems).where(golems.c.key == key), {"address": asked.address})
        elif connection.execute(select(func.count()).where(owned)).scalar_one() >= limits.GOLEMS:
            raise StyxRefused(409, f"An owner may enrol {limits.GOLEMS:,} Golems.")
        else:
            lineage = river.salted("lineage", caller.owner, re.sub(r"-g\d+$", "", asked.golem_id), asked.life)
            mood = {"status": "enrolled", "pleasure": 0, "arousal": 0, "last_seen": river.now_s}
            place = {"key": key, "owner": caller.owner, "lineage": lineage, "revoked": False}
            connection.execute(insert(golems), asked.model_dump() | mood | place)
        token, its = _issue(connection, caller.owner, key, sequence), tokens.c.golem == key
        newest = select(tokens.c.sha256).where(its).order_by(tokens.c.sequence.desc()).limit(limits.TOKENS_PER_GOLEM)
        connection.execute(delete(tokens).where(its, tokens.c.sha256.not_in(newest)))
    return wire.Enrolled(token=token)


def revoke_golem(river: River, caller: Caller, golem_id: str) -> None:
    _require_owner(caller)
    named = update(golems).where(golems.c.owner == caller.owner, golems.c.golem_id == golem_id).values(revoked=True)
    with river.write(caller.owner) as (connection, _):
        if not (keys := connection.scalars(named.returning(golems.c.key)).all()):
            raise StyxRefused(404, f"You have enrolled no Golem {golem_id}.")
        connection.execute(delete(tokens).where(tokens.c.golem.in_(keys)))


def _require_owner(caller: Caller) -> None:
    if caller.member:
        raise StyxRefused(403, "Only an owner's token can enrol or revoke a Golem.")


def _key_of(river: River, name: str) -> str:
    with river.database.read() as connection:
        keys = {row.name: str(row.key) for row in connection.execute(select(owners).where(owners.c.name != HOME))}
    if name not in keys:
        raise BadInput(f"There is no owner named {name}.{suggestion(name, keys)}")
    return keys[name]


def _issue(connection: Connection, owner: str, golem: str | None, sequence: int) -> str:
    token = f"styx_{'golem' if golem else 'owner'}_{secrets.token_urlsafe(32)}"
    connection.execute(insert(tokens), {"sha256": _digest(token), "owner": owner, "golem": golem, "sequence": sequence})
    return token


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()

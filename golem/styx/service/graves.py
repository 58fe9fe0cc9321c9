"""Bloodstains: what a dying Golem signs and leaves behind."""

from typing import Final

from sqlalchemy import insert, select

from golem.styx import limits, signing, wire
from golem.styx.errors import StyxRefused
from golem.styx.service import lethe, pheromones, vault
from golem.styx.service.river import Caller, River
from golem.styx.service.tables import graves
from golem.styx.wire import Scent, Type

THREAT: Final = 0.8
WISDOM: Final = 0.5
EDGE_CONFIDENCE: Final = 0.3  # an edge comes as words alone, with none of its own
_ID: Final = "bloodstain"


def bury(river: River, caller: Caller, signed: wire.SignedBloodstain) -> wire.Stored:
    stain, golem = signed.bloodstain, caller.golem
    if stain.golem_id != golem.golem_id:
        raise StyxRefused(403, "A Golem can leave only its own bloodstain.")
    signer = signing.signer_of(signed)
    if signer is None or signer.lower() != golem.address.lower():
        raise StyxRefused(403, "The bloodstain is not signed by the key that this Golem was enrolled with.")
    grave = wire.Grave(bloodstain=stain, signature=signed.signature, signer=signer, received_s=river.now_s)
    share, warnings = stain.share and river.opens_lethe_to(caller), _warnings(stain)
    with river.write(caller.owner) as (connection, sequence):
        if earlier := connection.execute(select(graves.c.to_lethe).where(graves.c.golem == golem.key)).first():
            return vault.reached(_ID, bool(warnings), earlier.to_lethe)
        echoes = [*warnings, *_edges(stain)] if share else []
        queued = [lethe.queue_claim(river, connection, caller, each, is_bloodstain=True) for each in echoes]
        for place, warning in enumerate(warnings):
            entry_id = f"{_ID}:{golem.key[:12]}:{place}"  # no entry of the Golem's own can have taken it
            vault.keep(
                river, connection, caller, entry_id, warning, in_clade=True, to_lethe=any(queued), is_bloodstain=True
            )
        for scent, intensity in ((Scent.THREAT, THREAT), (Scent.WISDOM, WISDOM)):
            laid = wire.Deposit(
                scent=scent, kind=stain.cause, domain=stain.domain, regime=stain.regime, intensity=intensity
            )
            pheromones.deposit(river, connection, caller, laid, share)
        row = {"golem": golem.key, "owner": caller.owner, "sequence": sequence, "to_lethe": any(queued)}
        connection.execute(insert(graves), row | {"grave": grave.model_dump(mode="json")})
    return vault.reached(_ID, bool(warnings), any(queued))


def graveyard(river: River, caller: Caller, skip: int) -> wire.Graveyard:
    query = select(graves.c.grave).where(graves.c.owner == caller.owner).order_by(graves.c.sequence.desc())
    with river.database.read() as connection:
        found = connection.scalars(query.offset(skip).limit(limits.GRAVES))
        return wire.Graveyard(graves=[wire.Grave.model_validate(each) for each in found])


def _warnings(stain: wire.Bloodstain) -> list[wire.Claim]:
    return [_claim(stain, Type.WARNING, **each.model_dump()) for each in stain.warnings]


def _edges(stain: wire.Bloodstain) -> list[wire.Claim]:
    edges = filter(None, stain.causal_edges)
    return [_claim(stain, Type.CAUSAL_LINK, content=edge, confidence=EDGE_CONFIDENCE) for edge in edges]


def _claim(stain: wire.Bloodstain, kind: Type, **said: object) -> wire.Claim:
    setting = stain.model_dump(include={"domain", "regime", "generation", "learned_on"})
    return wire.Claim.model_validate(setting | said | {"type": kind})

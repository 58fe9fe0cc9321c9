"""The clade's part in a tick. A Golem that has not joined one never comes here."""

from typing import Final

from golem.core import bounds
from golem.core.clade import hearing, ingestion, probation, sharing
from golem.core.clade.mail import Alert, Backup, Claim, Quarantine, Reach, Synced
from golem.core.events.clade import StyxStatus
from golem.core.heartbeat.probes.probe import Readings
from golem.core.life import Life
from golem.core.mind import admission
from golem.core.mind.entries import EntryType

SYNC_TICKS: Final = 50
BACKUP_TICKS: Final = 200


def listen(life: Life, quarantine: Quarantine, readings: Readings) -> None:
    kin, claims = life.state.kin, []
    dealings, kin.unread_alerts, kin.urgent_alerts = kin.dealings, 0, 0
    synced = None
    for number, arrival in quarantine.unread(dealings.news_read, dealings.claims_read):
        life.changes.read_mail = True
        if isinstance(arrival, Claim):
            dealings.claims_read = number
            claims.append(arrival)
            continue
        dealings.news_read = number
        match arrival:
            case Alert():
                hearing.hear(life, arrival)
            case Synced():
                synced = arrival
            case Reach():
                life.emit(StyxStatus(arrival.status))
    if claims:
        _consider(life, claims)
    if synced:
        hearing.take_in(life, synced)
    readings.unread_alerts, readings.urgent_alerts = kin.unread_alerts, kin.urgent_alerts


def speak(life: Life) -> None:
    kin, tick = life.state.kin, life.state.heartbeat.tick
    sharing.raise_alerts(life)
    if kin.synced_tick is not None and tick < kin.synced_tick + SYNC_TICKS:
        sharing.share(life, only=EntryType.WARNING)
    else:
        kin.synced_tick = tick
        sharing.share(life)
        sharing.beat(life)
        if life.windows.grimoire.borrowed:
            probation.tend(life, admission.past_of(life))
    if life.learns and tick % BACKUP_TICKS == 0:
        sharing.send(life, Backup(tick))


def _consider(life: Life, claims: list[Claim]) -> None:
    kin = life.state.kin
    kin.entries_received += len(claims)
    for claim in claims:
        author = "Lethe" if claim.layer == "lethe" else claim.author
        if author in kin.unreported or len(kin.unreported) < bounds.SNAPSHOT_LIST_ITEMS:
            kin.unreported[author] = kin.unreported.get(author, 0) + 1
    if life.learns:
        past = admission.past_of(life)
        for claim in claims:
            ingestion.ingest(life, claim, past)
        probation.tend(life, past)

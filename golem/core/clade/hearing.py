"""What a Golem makes of its siblings' alerts and moods."""

from statistics import fmean
from typing import Final

from golem.core import bounds
from golem.core.calendar import DAY_S
from golem.core.clade.mail import Alert, AlertKind, Synced, origin_of
from golem.core.events.clade import CladeAlerted, CladeSynced, PheromoneSensed, SiblingDied
from golem.core.events.mind import MoodCaught
from golem.core.life import Life
from golem.core.mind.episodes import remember
from golem.core.mind.feelings import daimon_of

ATTENUATION: Final = 0.3
ALERT_AROUSAL: Final = 0.1
THREAT_AROUSAL: Final = 0.1  # at full intensity
# Episodes are shown to a model, so they hold none of a peer's own words.
_EPISODES: Final[dict[str, str]] = {
    AlertKind.WARNING: "A sibling on this market saw danger.",
    AlertKind.REGIME: "A sibling saw this market turn stormy.",
    AlertKind.DEATH: "A sibling died.",
}


def heeds(life: Life, alert: Alert) -> bool:
    """An alert makes a Golem think, which costs credit, so it heeds only so many in a day."""
    heeded = sum(time_s > life.state.estate.now_s - DAY_S for time_s in life.state.kin.dealings.heeded_s)
    concerns = alert.kind == AlertKind.DEATH or alert.market == origin_of(life.charter).market
    return alert.kind in _EPISODES and concerns and heeded < bounds.ALERTS_A_DAY


def is_roused(life: Life) -> bool:
    """Whether an urgent alert waits for the next tick."""
    if (quarantine := life.ports.clade) is None:
        return False
    dealings = life.state.kin.dealings
    unread = quarantine.unread(dealings.news_read, dealings.claims_read)
    return any(isinstance(each, Alert) and each.urgent and heeds(life, each) for _, each in unread)


def hear(life: Life, alert: Alert) -> None:
    kin, now_s = life.state.kin, life.state.estate.now_s
    kin.alerts_received += 1
    if alert.kind == AlertKind.DEATH:
        life.emit(SiblingDied(alert.author))
    if not heeds(life, alert):
        return
    kin.dealings.heeded_s = [*kin.dealings.heeded_s[1 - bounds.ALERTS_A_DAY :], now_s]
    kin.unread_alerts += 1
    kin.urgent_alerts += alert.urgent
    if alert.kind != AlertKind.DEATH:
        life.emit(CladeAlerted(alert.kind, alert.author, alert.urgent))
    if life.learns:
        remember(life, "clade_alert", _EPISODES[alert.kind])
        if alert.kind != AlertKind.DEATH:
            daimon = daimon_of(life)
            pleasure, arousal = daimon.caught_at(now_s)
            daimon.catch(pleasure, arousal + ALERT_AROUSAL, now_s)
            if life.verbose:
                life.emit(MoodCaught(alert.author, {"pleasure": 0.0, "arousal": ALERT_AROUSAL}))


def take_in(life: Life, synced: Synced) -> None:
    kin, now_s = life.state.kin, life.state.estate.now_s
    for author, count in kin.unreported.items():
        life.emit(CladeSynced(author, count))
    threats = [each for each in synced.scents if each.scent == "threat"]
    strongest = max(threats, key=lambda each: each.intensity, default=None)
    if strongest and strongest.intensity > kin.threat:
        life.emit(PheromoneSensed(strongest.scent, strongest.domain, strongest.intensity))
    present = [peer for peer in synced.peers if peer.is_present]
    kin.unreported, kin.threat = {}, strongest.intensity if strongest else 0.0
    if life.learns and (present or kin.threat):  # alone, what it caught earlier is left to fade
        kin.moods, kin.caught_s = present[: bounds.SNAPSHOT_LIST_ITEMS], now_s
        pleasure = ATTENUATION * fmean([peer.pleasure for peer in present] or [0])
        arousal = ATTENUATION * fmean([peer.arousal for peer in present] or [0])
        daimon_of(life).catch(pleasure, arousal + THREAT_AROUSAL * kin.threat, now_s)
        if life.verbose:
            for peer in kin.moods:
                part = ATTENUATION / len(present)
                life.emit(MoodCaught(peer.golem_id, {"pleasure": part * peer.pleasure, "arousal": part * peer.arousal}))

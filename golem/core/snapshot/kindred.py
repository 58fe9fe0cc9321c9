"""What a snapshot says of the clade and of Styx."""

from dataclasses import replace

from golem.core import bounds
from golem.core.calendar import iso
from golem.core.charter import Charter
from golem.core.clade.hearing import ATTENUATION
from golem.core.clade.kin import Link
from golem.core.clade.mail import Peer
from golem.core.mind.grimoire import Grimoire
from golem.core.mind.ladder import Status
from golem.core.payloads import Stage
from golem.core.snapshot import components, mind
from golem.core.snapshot import mind_details as parts
from golem.core.state import GolemState


def with_clade(
    snapshot: components.Snapshot, charter: Charter, state: GolemState, grimoire: Grimoire, link: Link
) -> components.Snapshot:
    death, uploaded_s = snapshot.death, link.legacies.get(state.identity.golem_id)
    if death.testament_progress and uploaded_s:
        progress = replace(death.testament_progress, uploaded_to_styx=True, upload_timestamp=iso(uploaded_s))
        death = replace(death, testament_progress=progress)
    connected, uploaded = link.status == "online", _when(link.uploaded_at)
    return replace(
        snapshot,
        mood=replace(snapshot.mood, contagion=_contagion(state)),
        memory=replace(snapshot.memory, styx_vault_last_upload=uploaded, styx_vault_connected=connected),
        clade=_clade(charter, state, grimoire, link),
        death=death,
    )


def _clade(charter: Charter, state: GolemState, grimoire: Grimoire, link: Link) -> mind.Clade:
    kin, most = state.kin, bounds.SNAPSHOT_LIST_ITEMS
    rank = {Status.VALIDATED: 0, Status.STAGED: 0, Status.WAITING: 2, Status.NOTED: 1}
    borrowed = sorted(grimoire.borrowed, key=lambda entry: (rank[entry.status], -entry.number))
    return mind.Clade(
        peers_connected=0 if link.status == "offline" else sum(peer.is_present for peer in link.peers),
        entries_pushed=link.pushed,
        entries_received=kin.entries_received,
        alerts_received=kin.alerts_received,
        last_sync_at=_when(link.synced_at),
        peers=[
            parts.Peer(peer.golem_id, peer.status, iso(peer.last_seen_s), _presence(peer, link))
            for peer in link.peers[:most]
        ],
        joined=charter.joins_clade,
        styx=link.status,
        styx_trouble=link.trouble and parts.clipped(link.trouble),
        styx_refusal=link.refusal and parts.clipped(link.refusal),
        outbox=link.waiting,
        entries_refused=dict(kin.refused),
        borrowed=[
            parts.Borrowed(each.id, parts.clipped(each.content), each.source_golem, each.status.value, each.evidence.e)
            for each in borrowed[:most]
        ],
    )


def _presence(peer: Peer, link: Link) -> str:
    """With Styx out of reach, what was last heard of a peer no longer holds."""
    if link.status == "offline":
        return "offline"
    if peer.status == Stage.TERMINAL:
        return "dying"
    return "online" if peer.is_present else "offline"


def _contagion(state: GolemState) -> parts.Contagion | None:
    kin, daimon = state.kin, state.mind.daimon
    if daimon is None or daimon.caught is None:
        return None
    caught = _when(kin.caught_s)
    sources = [
        parts.CaughtMood(peer.golem_id, parts.Pad(peer.pleasure, peer.arousal, 0.0), ATTENUATION, caught)
        for peer in kin.moods
    ]
    return parts.Contagion(sources, parts.Pad(*daimon.caught_at(state.estate.now_s), 0.0), caught)


def _when(time_s: int | None) -> str | None:
    return None if time_s is None else iso(time_s)

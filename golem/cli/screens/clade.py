"""The clade's lines in a status."""

from typing import Final

from golem.cli.output import when
from golem.core.snapshot.components import Snapshot
from golem.core.snapshot.mind import Clade
from golem.core.snapshot.mind_details import Peer

SHOWN: Final = 4
_STANDINGS: Final = {"noted": "Note", "waiting": "Waiting", "staged": "On trial", "validated": "On trial"}


def clade_rows(snapshot: Snapshot) -> list[tuple[str, str]]:
    clade = snapshot.clade
    if not (clade.styx or clade.outbox):
        return []
    rows = [("Clade", f"{_company(clade)}\n{_traffic(clade)}"), ("Styx", _styx(snapshot))]
    if snapshot.lifecycle != "dead":
        for each in clade.borrowed[:SHOWN]:
            evidence = f", evidence {each.evidence:.3g} of 400" if each.status in ("staged", "validated") else ""
            told = f"{_STANDINGS[each.status]}, from {each.source_golem_id}{evidence}"
            rows.append(("Borrowed", f"{told}: {each.description} [{each.id}]"))
    return rows


def _company(clade: Clade) -> str:
    known = [_named(peer) for peer in clade.peers]
    more = ", and more" * (len(known) > SHOWN)
    return ", ".join(known[:SHOWN]) + more if known else "no sibling seen so far"


def _named(peer: Peer) -> str:
    """A Golem whose machine has stopped was active when it last spoke."""
    is_out_of_touch = peer.presence == "offline" and peer.status in ("active", "dreaming")
    state = peer.presence if is_out_of_touch or peer.presence == "dying" else peer.status
    return peer.golem_id if state == "active" else f"{peer.golem_id} ({state})"


def _traffic(clade: Clade) -> str:
    refused = "; ".join(f"{count:,} {why}" for why, count in clade.entries_refused.items())
    received = f"{clade.entries_received:,} received{f' (refused: {refused})' if refused else ''}"
    return f"entries: {clade.entries_pushed:,} shared, {received}; alerts: {clade.alerts_received:,}"


def _styx(snapshot: Snapshot) -> str:
    clade, progress = snapshot.clade, snapshot.death.testament_progress
    parts = [clade.styx or "not reached so far"]
    parts += [f"synced {when(clade.last_sync_at)} UTC"] if clade.last_sync_at else []
    parts += [f"{clade.outbox:,} waiting to be sent"] * bool(clade.outbox)
    parts += ["its legacy has arrived"] * bool(progress and progress.uploaded_to_styx)
    lines = "; ".join(parts), clade.styx_trouble, clade.styx_refusal and f"It refused {clade.styx_refusal}"
    return "\n".join(filter(None, lines))

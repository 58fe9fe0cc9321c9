"""One look at a Golem's log for all who watch it: what each is owed, projected and written once for those alike."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Final, NamedTuple

from golem.control import inspection, tokens
from golem.control.privacy import privacy_of
from golem.core import bounds
from golem.core.privacy import Privacy
from golem.core.visibility import Owner, Visibility, project
from golem.server.site import Site
from golem.server.streams import frames
from golem.server.streams.frames import Dialect, Frame, Parcel, View
from golem.server.streams.places import Reset
from golem.server.streams.subscriber import Ending, Served, Subscriber
from golem.store import event_log
from golem.store.event_log import LogHead, Stretch

KEEP_ALIVE_S: Final = 30


@dataclass(frozen=True, slots=True)
class Owed:
    parcel: Parcel
    served: Served
    privacy: Privacy
    successor_id: str | None


@dataclass(frozen=True, slots=True)
class _Death:
    successor_id: Owner[str | None]


class _Need(NamedTuple):
    """All that a subscriber's delivery depends on."""

    after: int | None  # None needs a snapshot
    reset: Reset | None
    is_new: bool
    knows_death: bool
    is_idle: bool
    viewer: Visibility
    topics: frozenset[str]
    dialect: Dialect


def look(site: Site, golem_id: str, subscribers: Sequence[Subscriber]) -> list[Owed | Ending]:
    """Newcomers' replays and everyone's live events come from one transaction, so the join has no seam."""
    now_s = site.clock()
    with site.database.read() as connection:
        if (head := event_log.head_of(connection, golem_id)) is None:
            return [Ending.GONE] * len(subscribers)
        privacy, needs = privacy_of(connection, head.lineage), [_need(each, head, now_s) for each in subscribers]
        first = min((need.after for need in needs if need.after is not None), default=head.latest)
        stretch = event_log.since(connection, golem_id, first) if first < head.latest else Stretch(first, [])
    valid = {token.id for token in tokens.every(site.database)}
    this = _Round(site, golem_id, head, privacy, stretch, now_s)
    return [_ending(each, valid, privacy) or this.owed(need) for each, need in zip(subscribers, needs, strict=True)]


def _ending(subscriber: Subscriber, valid: set[str], privacy: Privacy) -> Ending | None:
    if subscriber.token:
        return None if subscriber.token.id in valid else Ending.REVOKED
    return None if privacy.public_events_enabled else Ending.TURNED_OFF


def _need(subscriber: Subscriber, head: LogHead, now_s: float) -> _Need:
    place, served = subscriber.place, subscriber.served
    if served:
        after: int | None = served.after
        reset = None if served.rewind == head.rewind else Reset.RESTORED
    else:
        after = place.after
        reset = Reset.RESTORED if after and head.rewind and after <= head.rewind.through else place.reset
    if after is not None and not reset:
        behind = head.latest - after
        reset = Reset.AHEAD if behind < 0 else Reset.BEHIND if behind > bounds.EVENTS_KEPT else None
    knows_death = bool(served and served.knows_death and not reset)
    is_idle = now_s - subscriber.told_at >= KEEP_ALIVE_S
    wishes = subscriber.viewer, subscriber.topics, subscriber.dialect
    return _Need(None if reset else after, reset, not served, knows_death, is_idle, *wishes)


class _Round:
    def __init__(
        self, site: Site, golem_id: str, head: LogHead, privacy: Privacy, stretch: Stretch, now_s: float
    ) -> None:
        self._site, self._golem_id, self._head, self._privacy = site, golem_id, head, privacy
        self._stretch, self._now_s = stretch, now_s
        self._owed: dict[_Need, Owed] = {}
        self._events: dict[Visibility, list[Frame]] = {}
        self._snapshots: dict[Visibility, Frame] = {}

    def owed(self, need: _Need) -> Owed:
        if need not in self._owed:
            self._owed[need] = self._work_out(need)
        return self._owed[need]

    def _work_out(self, need: _Need) -> Owed:
        head, after = self._head, self._head.latest
        if need.after is None or need.after < self._stretch.start:
            after = self._status.golem.state.seq
            said = [*self._reset(need.reset if need.after is None else Reset.MISSING), self._snapshot(need.viewer)]
        else:
            said = self._missed(need.after, need)
            if need.is_new:
                start = self._control("reconnect.replay_start", after=need.after, latest_sequence=after)
                said = [start, *said, self._control("reconnect.replay_end", latest_sequence=after)]
        if head.dead and not need.knows_death:
            death = project(_Death(head.successor_id), need.viewer, self._privacy)
            said.append(self._control("stream.dead", **death))
        if need.is_idle and not said:
            said.append(self._control(frames.KEEP_ALIVE))
        served = Served(after, head.rewind, head.dead)
        return Owed(frames.pack(said, need.dialect), served, self._privacy, head.successor_id)

    def _missed(self, after: int, need: _Need) -> list[Frame]:
        if need.viewer not in self._events:
            view = View(need.viewer, self._privacy)
            shown = (frames.event_frame(self._golem_id, each, view) for each in self._stretch.envelopes)
            self._events[need.viewer] = [frames.written(frame) for frame in shown if frame]
        every = self._events[need.viewer]
        later = every[bisect_right(every, after, key=lambda frame: frame.sequence or 0) :]
        return [frame for frame in later if frame.type.partition(".")[0] in need.topics]

    def _reset(self, reason: Reset | None) -> list[Frame]:
        if reason is None:
            return []
        latest = self._status.golem.state.seq
        oldest = max(latest - bounds.EVENTS_KEPT, self._stretch.start if reason is Reset.MISSING else 0) + 1
        return [self._control("reconnect.reset", reason=reason, oldest_sequence=oldest, latest_sequence=latest)]

    def _snapshot(self, viewer: Visibility) -> Frame:
        if viewer not in self._snapshots:
            status = self._status
            payload = frames.snapshot_payload(status.snapshot, status.golem.state.seq, View(viewer, self._privacy))
            self._snapshots[viewer] = self._control("snapshot", **payload)
        return self._snapshots[viewer]

    @cached_property
    def _status(self) -> inspection.Status:
        """It may be newer than the log's head. Whoever is given it goes on from its own sequence."""
        return inspection.status(self._site.database, self._golem_id)

    def _control(self, kind: str, **payload: object) -> Frame:
        return frames.control(kind, self._golem_id, self._now_s, **payload)

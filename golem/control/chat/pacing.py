"""Keeping a burst of alerts from flooding anybody: what comes too fast is counted, and told in one digest."""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Final

from golem.control.chat.rules import Alert
from golem.core.text import blank_controls
from golem.store.deliveries import Message

# Each lane has its own allowance, so neither a replay nor chatter can use up that of a live Golem's urgent alerts.
BURST: Final = {"urgent": 20, "usual": 10, "urgent replay": 10, "usual replay": 10}
REFILL_S: Final = 60
DIGEST_LINES: Final = 12
WORDS_CHARS: Final = 900
_LINE_CHARS: Final = 140


@dataclass(slots=True)
class Lane:
    full_at: float = 0.0  # when its allowance will be whole again
    held: int = 0
    latest: dict[str, str] = field(default_factory=dict)  # of each rule of each lineage


@dataclass(slots=True)
class Pace:
    """One recipient's."""

    lanes: dict[str, Lane] = field(default_factory=dict)

    def admit(self, name: str, is_replay: bool, alerts: Sequence[Alert], now: float) -> list[Message]:
        messages = []
        for alert in alerts:
            kind = ("urgent" if alert.severity == "urgent" else "usual") + (" replay" if is_replay else "")
            lane, text = self.lanes.setdefault(kind, Lane()), f"{alert.golem_id}: {_short(alert.words, WORDS_CHARS)}"
            key, line = f"{name} {alert.rule}", _short(text, _LINE_CHARS)
            for other in self.lanes.values():  # an alarm and its all-clear take different lanes
                if key in other.latest:
                    other.latest[key] = line
            if alert.last or (not lane.held and _take(kind, lane, now)):
                messages += self.digests(now, at_once=True) if alert.last else []
                messages.append(Message(new_id(), alert.rule, alert.severity, text, name, alert.golem_id))
                continue
            lane.held += 1
            lane.latest.pop(key, None)
            lane.latest[key] = line
            if len(lane.latest) > DIGEST_LINES:
                del lane.latest[next(iter(lane.latest))]
        return messages

    def has_digest(self, now: float, at_once: bool) -> bool:
        return any(lane.held and (at_once or _has_room(kind, lane, now)) for kind, lane in self.lanes.items())

    def digests(self, now: float, at_once: bool) -> list[Message]:
        held = [(kind, lane) for kind, lane in self.lanes.items() if lane.held]
        return [_digest(kind, lane) for kind, lane in held if _take(kind, lane, now) or at_once]


def new_id() -> str:
    return secrets.token_hex(12)


def _has_room(kind: str, lane: Lane, now: float) -> bool:
    return lane.full_at - now <= (BURST[kind] - 1) * REFILL_S


def _take(kind: str, lane: Lane, now: float) -> bool:
    if has_room := _has_room(kind, lane, now):
        lane.full_at = max(lane.full_at, now) + REFILL_S
    return has_room


def _digest(kind: str, lane: Lane) -> Message:
    heading = f"Alerts came too fast to send singly ({lane.held:,} more; golem logs has the events). The latest:"
    text = "\n".join([heading, *lane.latest.values()])
    lane.held, lane.latest = 0, {}
    return Message(new_id(), "digest", "urgent" if kind.startswith("urgent") else "info", text)


def _short(text: str, most: int) -> str:
    """It keeps the end too, which is the point of a traceback."""
    text = blank_controls(text, but="\n")
    return text if len(text) <= most else f"{text[: most // 2]}…{text[1 - most // 2 :]}"

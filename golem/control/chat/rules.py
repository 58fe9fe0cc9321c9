"""The kinds of alert, and who gets which."""

from collections.abc import Collection
from dataclasses import dataclass
from enum import Enum, auto
from typing import Final


class Reach(Enum):
    ALWAYS = auto()
    UNLESS_MUTED = auto()
    ON_REQUEST = auto()


RULES: Final = {
    **dict.fromkeys(
        ("phase", "stop", "life", "credit", "death", "silence", "stuck_order", "feed", "fault"), Reach.ALWAYS
    ),
    **dict.fromkeys(
        ("first_tick", "daily", "drawdown", "failed_trades", "spend", "regime", "reputation", "clade", "warnings"),
        Reach.UNLESS_MUTED,
    ),
    **dict.fromkeys(("trades", "milestones"), Reach.ON_REQUEST),
}
UNMUTABLE: Final = tuple(name for name, reach in RULES.items() if reach is Reach.ALWAYS)
USUAL: Final = tuple(name for name, reach in RULES.items() if reach is Reach.UNLESS_MUTED)
OPT_IN: Final = tuple(name for name, reach in RULES.items() if reach is Reach.ON_REQUEST)


@dataclass(frozen=True, slots=True)
class Alert:
    rule: str
    golem_id: str
    words: str
    routine: bool = False  # nothing is wrong
    last: bool = False  # of its lineage, so nothing holds it back

    @property
    def severity(self) -> str:
        if self.routine:
            return "info"
        return "urgent" if RULES[self.rule] is Reach.ALWAYS else "warning"


def is_wanted(rule: str, muted: Collection[str], opted_in: Collection[str]) -> bool:
    if RULES[rule] is Reach.ON_REQUEST:
        return rule in opted_in
    return RULES[rule] is Reach.ALWAYS or rule not in muted

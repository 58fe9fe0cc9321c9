"""The alerts that events call for, and what must be remembered of a lineage to tell each once."""

from dataclasses import dataclass, field
from typing import Final

from golem.control.chat.rules import Alert
from golem.core.calendar import HOUR_S
from golem.core.events import living, reputation, trading, transactions
from golem.core.events.event import Event

FAILURES_IN_A_ROW: Final = 3
REGIME_REST_S: Final = HOUR_S  # a price near its mean changes the regime with every candle
_RULE_OF: Final[dict[str, str]] = {
    living.PhaseChanged.type: "phase",
    living.CreditWarning.type: "credit",
    living.DeathImminent.type: "death",
    living.DeathBegan.type: "death",
    trading.StopHit.type: "stop",
    trading.Traded.type: "trades",
    trading.StakeMoved.type: "trades",
    transactions.TxReverted.type: "warnings",
}
_WEIGHED: Final = (
    living.Died,
    living.RegimeChanged,
    trading.OrderEnded,
    trading.OwnerAlert,
    reputation.ReputationChanged,
)
TYPES: Final = (*_RULE_OF, *(kind.type for kind in _WEIGHED))
# The Golem's own alerts that have a rule here. These are passed on even as mere information, such as an all-clear.
_OWN_RULES: Final = {
    "stale_feed": "feed",
    "stuck_order": "stuck_order",
    "stuck_exit": "stuck_order",
    "venue_down": "stuck_order",
    "advice": "warnings",
    "chain_barred": "fault",
    "chain_warning": "fault",  # or a muted owner would first hear of a delegation when it had lapsed
    "impermanent_loss": "stop",
    "swept": "death",
}


@dataclass(slots=True)
class Mark:
    """How far the lookout has got with a lineage."""

    generation: int = 0
    after: int = 0  # the last event of that Golem that has been read
    raised: list[str] = field(default_factory=list)  # conditions that have been told, and have not cleared
    greeted: bool = False
    day: int = 0  # of the last summary, by the wall clock
    failures: int = 0
    regime_told_at: float = 0.0
    clade_lost_at: float | None = None


def alert_of(mark: Mark, golem_id: str, event: Event, now: float) -> Alert | None:
    if rule := _RULE_OF.get(event.type):
        return Alert(rule, golem_id, event.words(), routine=rule == "trades")
    match event:
        case living.Died():
            return Alert("death", golem_id, event.words(), last=event.successor_id is None)
        case living.RegimeChanged() if now >= mark.regime_told_at + REGIME_REST_S:
            mark.regime_told_at = now
            return Alert("regime", golem_id, event.words(), routine=True)
        case reputation.ReputationChanged() if event.tier != event.previous_tier:
            return Alert("reputation", golem_id, event.words(), routine=True)
        case trading.OrderEnded():
            mark.failures = 0 if event.result == "filled" else mark.failures + 1
            if mark.failures == FAILURES_IN_A_ROW:
                return Alert("failed_trades", golem_id, f"{mark.failures} orders in a row have failed. {event.words()}")
        case trading.OwnerAlert():
            rule = _OWN_RULES.get(event.rule) or {"urgent": "fault", "warning": "warnings"}.get(event.severity)
            return Alert(rule, golem_id, event.words(), routine=event.severity == "info") if rule else None
    return None

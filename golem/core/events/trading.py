"""Events of orders, the cage and the owner's commands."""

from dataclasses import field

from golem.core.events.event import Event, event
from golem.core.money import dollars, figure
from golem.core.visibility import Owner, PublicPerformance, Visibility


@event("action.start", audited=True)
class OrderPlaced(Event):
    permit_id: Owner[str]
    name: Owner[str]
    amount: Owner[str]
    reason: Owner[str]
    features: Owner[dict[str, float]]

    def words(self) -> str:
        return f"Order {self.permit_id}: {self.name} {self.amount} ({self.reason})."


@event("action.update", routine=True)
class OrderProgressed(Event):
    permit_id: Owner[str]
    progress: Owner[float]  # the share that has filled

    def words(self) -> str:
        return f"Order {self.permit_id} is {self.progress:.0%} filled."


@event("action.end", audited=True)
class OrderEnded(Event):
    permit_id: Owner[str]
    result: Owner[str]
    detail: Owner[str]

    def words(self) -> str:
        return f"Order {self.permit_id} was {self.result}{': ' if self.detail else ''}{self.detail}."


@event("permit.blocked", audited=True)
class SignalCut(Event):
    rule: Owner[str]
    wanted_usd: Owner[float]
    allowed_usd: Owner[float]
    permit_id: Owner[str | None] = None  # that of the order, if a part goes ahead
    action_kind: Owner[str] = "buy"
    risk_tier: Owner[str | None] = None

    def words(self) -> str:
        if self.allowed_usd:
            what = "a buy" if self.action_kind == "buy" else "an entry"
            return f"Cut {what} from {dollars(self.wanted_usd)} to {dollars(self.allowed_usd)}: {self.rule}."
        return f"Skipped a signal: {self.rule}."


@event("performance.trade")
class Traded(Event):
    side: Owner[str]
    pair: Owner[str]
    size: Owner[float]
    price: Owner[float]
    fee: Owner[float]
    pnl: Owner[float | None]
    reason: Owner[str]
    amounts: Owner[dict[str, float]] = field(default_factory=dict)  # of each asset, before the fee

    def words(self) -> str:
        deal = f"{figure(self.size)} {self.pair.split('/')[0]} at {figure(self.price)}"
        if self.pnl is None:
            return f"Bought {deal} ({self.reason})."
        return f"Sold {deal} for a {'gain' if self.pnl >= 0 else 'loss'} of {dollars(abs(self.pnl))} ({self.reason})."


@event("performance.stake")
class StakeMoved(Event):
    action: Owner[str]  # supply, redeem, open_range or close_range
    usd: Owner[float]
    coins: Owner[float]
    asset: Owner[str]
    pnl: Owner[float | None]
    reason: Owner[str]
    low: Owner[float | None] = None  # of a range
    high: Owner[float | None] = None

    def words(self) -> str:
        moved = dollars(self.usd) + (f" and {figure(self.coins)} {self.asset}" if self.coins else "")
        span = f"range from {figure(self.low)} to {figure(self.high)}" if self.low and self.high else None
        if self.pnl is None:
            return f"Put {moved} into a {span} ({self.reason})." if span else f"Lent {moved} ({self.reason})."
        result = f"a {'gain' if self.pnl >= 0 else 'loss'} of {dollars(abs(self.pnl))}"
        return f"Took {moved} out of {f'the {span}' if span else 'lending'}, for {result} ({self.reason})."


@event("performance.stop_loss")
class StopHit(Event):
    position: Owner[str]
    kind: Owner[str]
    price: Owner[float]
    loss: Owner[float]  # a fraction of the entry price; negative is a gain

    def words(self) -> str:
        return f"{self.position} met its {self.kind} at {figure(self.price)} ({-self.loss:+.1%})."


@event("performance.nav", Visibility.PUBLIC, routine=True)
class NavMarked(Event):
    nav_usdc: PublicPerformance[float]
    positions: Owner[dict[str, float]]  # how much of each asset

    def words(self) -> str:
        return f"Capital is {dollars(self.nav_usdc)}."


@event("owner.steer")
class Steered(Event):
    request_id: Owner[str]
    priority: Owner[str]  # "normal" or "urgent"

    def words(self) -> str:
        return f"Took its owner's {'urgent ' * (self.priority == 'urgent')}steer."


@event("owner.strategy_updated")
class StrategyUpdated(Event):
    revision: Owner[int]

    def words(self) -> str:
        return f"Its strategy is now at revision {self.revision}."


@event("owner.command", audited=True)
class CommandAnswered(Event):
    request_id: Owner[str]
    kind: Owner[str]
    argument: Owner[str]
    accepted: Owner[bool]
    answer: Owner[str]

    def words(self) -> str:
        asked = f"{self.kind.replace('_', ' ')} {self.argument}".strip()
        return f"Owner: {asked}. {'' if self.accepted else 'Refused. '}{self.answer}"


@event("owner.reload", audited=True)
class StrategyReloaded(Event):
    old_name: Owner[str]
    old_sha256: Owner[str | None]  # a template has none
    new_name: Owner[str]
    new_sha256: Owner[str | None]

    def words(self) -> str:
        return f"The strategy's code changed from {self.old_sha256 or self.old_name} to {self.new_sha256}."


@event("owner.alert", audited=True)
class OwnerAlert(Event):
    rule: Owner[str]
    severity: Owner[str]  # "info", "warning" or "urgent"
    message: Owner[str]

    def words(self) -> str:
        return self.message

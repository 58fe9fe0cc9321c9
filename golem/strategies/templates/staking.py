"""What the yield templates share: how much to lend, and how soon to ask for an entry again."""

from dataclasses import dataclass
from math import floor
from typing import Final

from golem.core.calendar import DAY_S, HOUR_S
from golem.strategies import CloseRange, Intent, Supply, View, Withdraw

SMALLEST_USD: Final = 1.0
ALLOCATION_BAND: Final = 0.10  # of the target: closer than this, a deposit is left as it is
REENTRY_S: Final = HOUR_S  # after leaving, so that a rate that jumps about does not pull it straight back
GAS_MULTIPLE: Final = 20  # fees are reinvested once they are worth this many swaps' gas: moving a range takes several


@dataclass(slots=True)
class Patience:
    """A strategy is not told of a refusal: it only finds that it still wants the same. Each repeat waits longer."""

    next_s: int = 0
    wait_s: int = 0

    def ask(self, intent: Intent | None, view: View) -> Intent | None:
        """An exit never waits: once asked for, it stands until it is done."""
        if intent is None or isinstance(intent, Withdraw | CloseRange):
            return intent
        if (now_s := view.now_s) < self.next_s:
            return None
        first_s = max(HOUR_S, 2 * (now_s - view.candle.time_s))
        soon = now_s < self.next_s + self.wait_s
        self.wait_s = min(2 * self.wait_s, max(DAY_S, 2 * first_s)) if soon else first_s
        self.next_s = now_s + self.wait_s
        return intent

    def granted(self) -> None:
        self.wait_s = 0


def whole_cents(usd: float) -> float:
    """Rounded down, so that a limit on the same share has nothing to cut."""
    return floor(usd * 100) / 100


def toward_share(view: View, share: float, may_add: bool) -> Intent | None:
    """Bring what is lent to this share of the capital."""
    target = share * view.equity
    if view.lent > target * (1 + ALLOCATION_BAND) + SMALLEST_USD:
        return Withdraw(fraction=1 - target / view.lent, reason="over its allocation")
    usd = whole_cents(min(target - view.lent, view.cash))
    if may_add and usd >= max(SMALLEST_USD, ALLOCATION_BAND * target):
        return Supply(usd=usd, reason=f"lending pays {view.conditions.supply_apy:.2%}")
    return None


def worth_reinvesting(fees_usd: float, view: View) -> bool:
    return fees_usd > max(0.01, GAS_MULTIPLE * (view.conditions.swap_gas_usd or 0))

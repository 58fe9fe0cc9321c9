"""A live market that is looked at more often than a Golem would choose, so that a benchmark can set the load."""

from golem.assembly.wrappers.relaying import RelayedMarket
from golem.core.conditions import Observation
from golem.core.heartbeat.regime import LONGEST_INTERVAL_S
from golem.core.ports import Market


class HastenedMarket(RelayedMarket[Market]):
    def __init__(self, market: Market, longest_step_s: int) -> None:
        super().__init__(market)
        self._longest_step_s = longest_step_s

    def observe(self, after_s: int | None) -> Observation | None:
        return self._market.observe(after_s)

    def step_s(self, wanted_s: int) -> int:
        """A span longer than any interval is asked about to tell downtime from lateness, and stays as it is."""
        return self._market.step_s(min(wanted_s, self._longest_step_s) if wanted_s <= LONGEST_INTERVAL_S else wanted_s)

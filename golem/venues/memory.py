"""Paper wallets that last as long as the process, for backtests."""

from dataclasses import dataclass, field
from typing import Self

from golem.core.trading.orders import Report


@dataclass(slots=True)
class MemoryWallet:
    approved: bool = False
    balances: dict[str, int] = field(default_factory=dict)
    reports: dict[str, Report] = field(default_factory=dict)
    registry: dict[str, bool] = field(default_factory=dict)

    def report(self, request_id: str) -> Report | None:
        return self.reports.get(request_id)

    def record(self, request_id: str, report: Report) -> None:
        self.reports[request_id] = report

    def register(self, golem_id: str, active: bool) -> int:
        self.registry[golem_id] = active
        return list(self.registry).index(golem_id) + 1

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *failure: object) -> None:
        pass


class MemoryWallets:
    def __init__(self) -> None:
        self._wallets: dict[str, MemoryWallet] = {}

    def hold(self, address: str) -> MemoryWallet:
        return self._wallets.get(address) or self._wallets.setdefault(address, MemoryWallet())

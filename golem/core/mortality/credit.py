"""The economic clock: operating credit, in four partitions and a reserve that only death unlocks."""

from dataclasses import dataclass, field
from functools import lru_cache
from typing import Final

from golem.core.money import share_of

SHARES_PCT: Final = {"llm": 60, "gas": 25, "data": 15, "legacy": 0}
DYING_SHARES_PCT: Final = {"llm": 30, "gas": 15, "data": 5, "legacy": 50}
WARNING_ECON: Final = 0.30
FATAL_ECON: Final = 0.05
LIFE_REVIEW_MICROS: Final = 150_000
LEGACY_MICROS: Final = 50_000
REBALANCE_COOLDOWN_TICKS: Final = 30
_RESERVES_KEPT: Final = 64


def settle_micros(positions: int) -> int:
    return 20_000 * positions + 20_000


@lru_cache(_RESERVES_KEPT)  # every fill asks
def reserve_micros(initial_micros: int, positions: int, floor_micros: int, fraction: float) -> int:
    last_rites = settle_micros(positions) + LIFE_REVIEW_MICROS + LEGACY_MICROS
    return max(floor_micros, share_of(initial_micros, fraction), last_rites)


@dataclass(slots=True)
class Partition:
    remaining: int = 0
    spent: int = 0
    rate: float = 0.0  # micros a tick, smoothed over 50 ticks
    spent_at_last_tick: int = 0


@dataclass(slots=True)
class Credit:
    """All amounts are micros. The partitions and the reserve always add up to the balance."""

    balance: int = 0
    funded: int = 0  # the highest balance so far
    reserve: int = 0
    partitions: dict[str, Partition] = field(default_factory=lambda: {name: Partition() for name in SHARES_PCT})
    dying: bool = False
    locked: bool = True
    rebalanced_tick: int = -REBALANCE_COOLDOWN_TICKS

    @property
    def spendable(self) -> int:
        return self.balance - self.reserve

    @property
    def econ(self) -> float:
        room = self.funded - self.reserve
        return (self.balance - self.reserve) / room if room > 0 else 0.0

    def add(self, micros: int) -> None:
        self.balance += micros
        self.funded = max(self.funded, self.balance)
        self._split()

    def set_reserve(self, micros: int) -> None:
        if (possible := min(micros, self.balance)) != self.reserve:
            self.reserve = possible
            self._split()

    def set_dying(self, dying: bool) -> None:
        if dying != self.dying:
            self.dying = dying
            self._split()

    def draw(self, name: str, micros: int) -> int:
        """Spend from one partition, as far as it goes. Returns what was taken."""
        partition = self.partitions[name]
        taken = min(micros, partition.remaining)
        partition.remaining -= taken
        partition.spent += taken
        self.balance -= taken
        return taken

    def draw_evenly(self, micros: int) -> int:
        """Spend from every partition in proportion, as far as they go. Returns what was taken."""
        pool = self.balance - self.reserve
        owed = taken = min(micros, pool)
        for partition in self.partitions.values():
            if owed:
                part = -(-owed * partition.remaining // pool)
                pool -= partition.remaining
                owed -= part
                partition.remaining -= part
                partition.spent += part
        self.balance -= taken
        return taken

    def restore(self, micros: int) -> None:
        """Take back what was drawn and not used."""
        self.balance += micros
        self.funded = max(self.funded, self.balance)
        pool = sum(partition.spent for partition in self.partitions.values())
        for partition in self.partitions.values():
            if micros:
                part = -(-micros * partition.spent // pool)
                pool -= partition.spent
                micros -= part
                partition.remaining += part
                partition.spent -= part
                partition.spent_at_last_tick -= part

    def rebalance(self, tick: int) -> None:
        """Once a tick: a partition about to run dry borrows from the richest, but never from the legacy."""
        for name, needy in self.partitions.items():
            needy.rate += (needy.spent - needy.spent_at_last_tick - needy.rate) / 50
            needy.spent_at_last_tick = needy.spent
            shortfall = 10 * needy.rate - needy.remaining
            if shortfall >= 1 and name != "legacy" and tick - self.rebalanced_tick >= REBALANCE_COOLDOWN_TICKS:
                others = (part for other, part in self.partitions.items() if other not in (name, "legacy"))
                donor = max(others, key=lambda part: part.remaining)
                moved = min(round(1.2 * shortfall), donor.remaining // 2)
                donor.remaining -= moved
                needy.remaining += moved
                self.rebalanced_tick = tick

    def unlock(self) -> int:
        """Death releases the reserve. Returns the budget for dying."""
        budget = self.reserve + self.partitions["legacy"].remaining
        self.partitions["legacy"].remaining = budget
        self.reserve, self.locked = 0, False
        return budget

    def refund(self) -> int:
        refunded, self.balance, self.reserve = self.balance, 0, 0
        self._split()
        return refunded

    def _split(self) -> None:
        for name, share in (DYING_SHARES_PCT if self.dying else SHARES_PCT).items():
            self.partitions[name].remaining = self.spendable * share // 100
        self.partitions["llm"].remaining += self.spendable - sum(p.remaining for p in self.partitions.values())

"""Counts that only grow through one Golem's life, for its metrics. No rule reads them."""

from bisect import bisect_left
from dataclasses import dataclass, field
from typing import Final

TICK_BOUNDS_S: Final = (0.001, 0.005, 0.025, 0.1, 0.5, 2.5, 10.0)


@dataclass(slots=True)
class Histogram:
    counts: list[int] = field(default_factory=lambda: [0] * (len(TICK_BOUNDS_S) + 1))  # the last is beyond them all
    sum_s: float = 0.0

    def add(self, took_s: float) -> None:
        self.counts[bisect_left(TICK_BOUNDS_S, took_s)] += 1
        self.sum_s += took_s


@dataclass(slots=True)
class Counters:
    requests: dict[str, dict[str, int]] = field(default_factory=dict)  # by model, then "ok" or "error"
    tokens_in: int = 0
    tokens_out: int = 0
    trades: dict[str, int] = field(default_factory=dict)  # round trips: "win", "loss" or "even"
    orders: dict[str, int] = field(default_factory=dict)  # by how they ended
    blocks: dict[str, int] = field(default_factory=dict)  # entries that the cage cut or refused, by rule
    refused_signals: int = 0  # by anything; it numbers the permits that never became an order
    tick_seconds: dict[str, Histogram] = field(default_factory=dict)  # by phase


def count(tally: dict[str, int], label: str) -> None:
    tally[label] = tally.get(label, 0) + 1

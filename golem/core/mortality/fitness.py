"""The epistemic clock: how often forecasts come true, and the senescence of being worse than chance."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Final

from golem.core.calendar import DAY_S

DOMAIN_WEIGHTS: Final = {
    "price_direction": 0.35,
    "volatility_regime": 0.25,
    "yield_trend": 0.20,
    "gas_pattern": 0.10,
    "protocol_behavior": 0.10,
}
PRIOR: Final = 0.6
RECOVERY_MARGIN: Final = 0.10
DEADLINE_S: Final = DAY_S
FATAL_VITALITY: Final = 0.1


@dataclass(slots=True)
class DomainRecord:
    fitness: float = PRIOR
    hits: int = 0
    scored: int = 0


@dataclass(slots=True)
class Fitness:
    value: float = PRIOR
    peak: float = PRIOR
    peak_tick: int = 0
    domains: dict[str, DomainRecord] = field(default_factory=dict)
    ticks_below: int = 0
    stage: int = 0
    deadline_s: int | None = None  # in seconds lived, so that downtime does not run it out

    def score(self, verdicts: Mapping[str, bool], tick: int) -> None:
        """Take in one candle's forecasts. Domains that are missing carry no weight."""
        right = weight = 0.0
        for domain, hit in verdicts.items():
            record = self.domains.get(domain) or self.domains.setdefault(domain, DomainRecord())
            record.fitness = 0.99 * record.fitness + 0.01 * hit
            record.hits += hit
            record.scored += 1
            right += DOMAIN_WEIGHTS[domain] * hit
            weight += DOMAIN_WEIGHTS[domain]
        if weight:
            self.value = 0.99 * self.value + 0.01 * right / weight
            if self.value > self.peak:
                self.peak, self.peak_tick = self.value, tick

    def review(self, threshold: float, grace_ticks: int, lived_s: int) -> None:
        """Move between stages 0, 1 and 2, once per candle."""
        self.ticks_below = self.ticks_below + 1 if self.value < threshold else 0
        if self.stage >= 2:
            if self.value >= threshold + RECOVERY_MARGIN:
                self.stage, self.deadline_s = 0, None
        elif self.ticks_below >= grace_ticks:
            self.stage, self.deadline_s = 2, lived_s + DEADLINE_S
        else:
            self.stage = 1 if self.ticks_below else 0

    def is_fatal(self, lived_s: int, composite: float) -> bool:
        return self.deadline_s is not None and (lived_s >= self.deadline_s or composite < FATAL_VITALITY)

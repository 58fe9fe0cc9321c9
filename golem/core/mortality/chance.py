"""The stochastic clock: a hazard that grows with age, and a roll that only the secret decides."""

import hmac
from functools import lru_cache
from math import exp, expm1, log, log1p
from typing import Final

from golem.core.mortality.vitality import AGE_UNIT_S

BASE_HAZARD: Final = 1e-6
MAX_HAZARD: Final = 0.001
_KEYS_KEPT: Final = 16
_CAPPED_AGE: Final = 300_000  # the cap holds from well before this age, and exp() would overflow long after it


def hazard(age: float, fitness: float, base: float = BASE_HAZARD) -> float:
    """The chance of dying within one 40-second unit."""
    if age >= _CAPPED_AGE:
        return MAX_HAZARD
    chance = (base + 1e-8 * exp(5e-5 * age)) * (3 - 2 * fitness)
    return chance if chance < MAX_HAZARD else MAX_HAZARD


def death_probability(start_s: int, end_s: int, fitness: float, base: float = BASE_HAZARD) -> float:
    """The chance of dying between two ages. Spans compose, so the tick interval cannot change a life's length."""
    log_survival = 0.0
    for unit in range(start_s // AGE_UNIT_S, -(-end_s // AGE_UNIT_S)):
        covered_s = min(end_s, (unit + 1) * AGE_UNIT_S) - max(start_s, unit * AGE_UNIT_S)
        log_survival += covered_s / AGE_UNIT_S * log1p(-hazard(unit, fitness, base))
    return -expm1(log_survival)


def roll(secret: str, lived_ms: int) -> float:
    mac = _keyed(secret).copy()
    mac.update(b"%d" % lived_ms)
    return int.from_bytes(mac.digest()[:8]) / 2**64


@lru_cache(_KEYS_KEPT)
def _keyed(secret: str) -> hmac.HMAC:
    """Setting the key up takes longer than the roll."""
    return hmac.new(secret.encode(), digestmod="sha256")


def is_fatal(rolled: float, start_s: int, end_s: int, fitness: float, base: float) -> bool:
    # Nearly every roll clears this cheap upper bound, which spares a loop over the span's units.
    bound = 1.01 * hazard(end_s / AGE_UNIT_S, fitness, base) * (end_s - start_s) / AGE_UNIT_S
    return rolled < bound and rolled < death_probability(start_s, end_s, fitness, base)


def median_remaining_s(lived_s: int, fitness: float, base: float) -> int:
    """How long until the odds of having survived halve, to the hour, if fitness stays as it is."""
    stride, age, exposure = 90, lived_s / AGE_UNIT_S, 0.0
    while exposure < log(2):
        exposure += stride * hazard(age + stride / 2, fitness, base)
        age += stride
    return round(age * AGE_UNIT_S) - lived_s


def secret_of(root_secret: str, generation: int) -> str:
    return hmac.digest(root_secret.encode(), b"generation %d" % generation, "sha256").hex()

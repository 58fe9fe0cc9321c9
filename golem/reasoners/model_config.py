"""Which language model an installation uses, what it costs, and the limits on a call."""

import math
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Final, Literal

from golem.core.tiers import Tier

# For a price that is not set. Dear on purpose: guessing low would let the real bill pass the cap.
ASSUMED_USD_PER_MTOK_IN: Final = 5.0
ASSUMED_USD_PER_MTOK_OUT: Final = 25.0
TIMEOUT_S: Final = 60.0
DAILY_CALLS: Final = 5_000

Provider = Literal["openai", "anthropic"]


@dataclass(frozen=True, slots=True)
class Tariff:
    model: str
    usd_per_mtok_in: float = ASSUMED_USD_PER_MTOK_IN
    usd_per_mtok_out: float = ASSUMED_USD_PER_MTOK_OUT

    def cost_micros(self, tokens_in: int, tokens_out: int) -> int:
        """Rounded up. Dollars a million tokens are micros a token."""
        price_in, price_out = Fraction(str(self.usd_per_mtok_in)), Fraction(str(self.usd_per_mtok_out))
        return math.ceil(tokens_in * price_in + tokens_out * price_out)


@dataclass(frozen=True, slots=True)
class ModelConfig:
    url: str = field(repr=False)  # it may hold a password
    tariffs: tuple[Tariff, ...]  # for T1, T2 and T3
    provider: Provider = "openai"
    api_key: str = field(default="", repr=False)
    timeout_s: float = TIMEOUT_S
    home_cap_micros: int | None = None
    daily_calls: int = DAILY_CALLS
    prices_assumed: bool = False

    def tariff(self, tier: Tier) -> Tariff:
        return self.tariffs[max(tier, Tier.T1) - 1]

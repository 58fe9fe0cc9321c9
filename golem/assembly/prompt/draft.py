"""A request as it was understood, and the two ways of not understanding one."""

from dataclasses import dataclass, field
from typing import Any, Final

from golem.core.calendar import timeframe_text
from golem.core.errors import BadInput
from golem.core.trading.declarations import Value

EXAMPLES: Final = (
    "buy $50 of ETH every Monday, stop at -15%",
    "trade the 20/50 SMA cross on BTC with $1,000, stop loss 5%",
    "buy SOL when it rises 3% in 12 hours, take profit at 8%",
    "watch ETH, don't trade",
)
EXITS: Final = ("stop_loss_pct", "trailing_stop_pct", "take_profit_pct")
_LONGEST_AVERAGE: Final = 10_000


class Refused(BadInput):
    """Part of a request cannot be honoured, whoever reads it."""

    def __init__(self, cause: str) -> None:
        self.cause = cause
        examples = "".join(f"\n  {example}" for example in EXAMPLES)
        super().__init__(f"{cause}\nRequests like these work:{examples}\nFor anything else: golem new-strategy.")


class NotUnderstood(Refused):
    """The parser does not know these words, but a language model might."""


@dataclass(frozen=True, slots=True)
class Draft:
    template_id: str
    parameters: dict[str, Value] = field(default_factory=dict)
    limits: dict[str, float] = field(default_factory=dict)
    others: dict[str, float] = field(default_factory=dict)  # capital and costs
    asset: str | None = None
    average_unit_s: int | None = None  # None: the averages count candles
    candle_s: int | None = None  # the candles that the request named
    model: str | None = None  # the language model that wrote it

    def fields(self, candle_s: int | None = None) -> dict[str, Any]:
        """As a manifest's, for a market with these candles once that is known."""
        parameters = dict(self.parameters)
        if candle_s and self.candle_s not in (None, candle_s):
            raise BadInput(
                f"The prompt asks for {timeframe_text(self.candle_s or 0)} candles, but the market's are "
                f"{timeframe_text(candle_s)}. Choose a market with such candles, or leave that out."
            )
        if candle_s and self.average_unit_s:
            for name in ("fast", "slow"):
                span_s = int(parameters[name]) * self.average_unit_s
                if span_s % candle_s or span_s // candle_s > _LONGEST_AVERAGE:
                    raise BadInput(
                        f"The prompt's average over {timeframe_text(span_s)} is {span_s / candle_s:,g} of the market's "
                        f"{timeframe_text(candle_s)} candles. It must be a whole number, up to {_LONGEST_AVERAGE:,}."
                    )
                parameters[name] = span_s // candle_s
        return {"template_id": self.template_id, "template_params": parameters, "limits": self.limits, **self.others}

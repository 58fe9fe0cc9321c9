"""What a template adds to a strategy: a starting capital, and its own cage."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from golem.core.trading.cage.limits import Limits
from golem.core.trading.declarations import Value
from golem.strategies.base import Strategy


@dataclass(frozen=True, slots=True)
class Template:
    kind: type[Strategy]
    capital_usd: Callable[[Mapping[str, Value]], float]
    smallest_capital_usd: Callable[[Mapping[str, Value]], float]
    limits: Callable[[Mapping[str, Value], float], Limits]  # from the parameter values and the capital

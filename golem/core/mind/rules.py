"""A rule: a condition and an effect, as immutable data that words its own sentence."""

import hashlib
import json
import operator
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from math import inf, nan, nextafter
from typing import Any, Final

from golem.core.mind.features import DECLARED, PLACES, feature_of

SMALLEST_FACTOR: Final = 0.25
LARGEST_FACTOR: Final = 1.5
LONGEST_LAG: Final = 20
MOST_CLAUSES: Final = 3
PARAMETER_LEEWAY: Final = 0.25  # of the owner's value

OPERATORS: Final[dict[str, Callable[[Any, float], Any]]] = {"<": operator.lt, ">": operator.gt, "==": operator.eq}
_OPERATOR_WORDS: Final = {"<": "is below", ">": "is above", "==": "is"}
_FORECAST_WORDS: Final = {
    "price_direction": "the next candle to close {}",
    "volatility_regime": "the next move to be {} the median in size",
    "yield_trend": "the yield to go {}",
    "gas_pattern": "gas to be {} its hour's mean",
    "protocol_behavior": "the protocol to be {}",
}
_NOTHING_DECLARED: Final[Mapping[str, float]] = {}


class Kind(StrEnum):
    VETO = "veto_entry"
    SCALE = "scale_size"
    PARAMETER = "adjust_param"
    FORECAST = "forecast"
    VERDICT = "follow_model"  # a model's verdicts on entries, taken together

    @property
    def sizes_entries(self) -> bool:
        return self in _SIZING


_SIZING: Final = frozenset((Kind.VETO, Kind.SCALE, Kind.VERDICT))


@dataclass(frozen=True, slots=True)
class Clause:
    feature: str
    op: str
    value: int | float | str

    @property
    def number(self) -> float:
        return feature_of(self.feature).labels.index(self.value) if isinstance(self.value, str) else self.value

    @property
    def range(self) -> tuple[float, float]:
        edge = self.number
        if self.op == "==":
            return nextafter(edge, -inf), nextafter(edge, inf)
        return (-inf, edge) if self.op == "<" else (edge, inf)

    def holds(self, features: Sequence[float], declared: Mapping[str, float] = _NOTHING_DECLARED) -> bool:
        place = PLACES.get(self.feature)
        found = declared.get(self.feature.removeprefix(DECLARED), nan) if place is None else features[place]
        return bool(OPERATORS[self.op](found, self.number))

    @property
    def words(self) -> str:
        feature = feature_of(self.feature)
        value = self.value if isinstance(self.value, str) else feature.shown_as.format(self.value)
        return f"{feature.words} {_OPERATOR_WORDS[self.op]} {value}"


@dataclass(frozen=True, slots=True)
class Effect:
    kind: Kind
    factor: float | None = None
    name: str | None = None
    value: int | float | None = None
    domain: str | None = None
    outcome: str | None = None
    lag: int | None = None

    @property
    def multiplier(self) -> float:
        return 0.0 if self.kind is Kind.VETO else self.factor or 1.0

    @property
    def cuts_risk(self) -> bool:
        return self.multiplier < 1

    def opposes(self, other: "Effect") -> bool:
        if self.kind is other.kind is Kind.FORECAST:
            return (self.domain, self.lag) == (other.domain, other.lag) and self.outcome != other.outcome
        if self.kind is other.kind is Kind.PARAMETER:
            return self.name == other.name and self.value != other.value
        return (self.multiplier - 1) * (other.multiplier - 1) < 0

    def as_json(self) -> dict[str, object]:
        parts = ("factor", "name", "value", "domain", "outcome", "lag")
        return {"kind": self.kind.value} | {
            part: _plain(got) for part in parts if (got := getattr(self, part)) is not None
        }

    @property
    def words(self) -> str:
        match self.kind:
            case Kind.VETO:
                return "Skip entries"
            case Kind.SCALE:
                return f"Buy {self.multiplier:.0%} of the usual size"
            case Kind.PARAMETER:
                return f"Set {self.name} to {self.value:g}"
            case Kind.FORECAST:
                return f"Expect {_FORECAST_WORDS[self.domain or ''].format(self.outcome)}"
        return "Follow the model's verdict on each entry: keep, halve or veto"


VETO: Final = Effect(Kind.VETO)
RAISE: Final = Effect(Kind.SCALE, factor=LARGEST_FACTOR)


@dataclass(frozen=True, slots=True)
class Rule:
    when: tuple[Clause, ...]
    effect: Effect

    def fires(self, features: Sequence[float], declared: Mapping[str, float] = _NOTHING_DECLARED) -> bool:
        return all(clause.holds(features, declared) for clause in self.when)

    @property
    def ranges(self) -> list[tuple[int, float, float]]:
        """The condition as (place, above, below), for a rule that is read on every candle. Registry features only."""
        return [(PLACES[clause.feature], *clause.range) for clause in self.when]

    def as_json(self) -> dict[str, object]:
        when = [{"feature": clause.feature, "op": clause.op, "value": _plain(clause.value)} for clause in self.when]
        return {"when": when, "effect": self.effect.as_json()}

    @property
    def canonical(self) -> str:
        return json.dumps(self.as_json(), sort_keys=True, separators=(",", ":"))

    @property
    def id(self) -> str:
        """The same in every generation, so that an owner's word on it carries over."""
        return short_id("r", self.canonical)

    @property
    def sentence(self) -> str:
        if not self.when:
            return f"{self.effect.words}."
        lag = self.effect.lag
        earlier = f", {lag} candle{'s' * (lag > 1)} earlier," if lag else ""
        return f"{self.effect.words} when{earlier} {' and '.join(clause.words for clause in self.when)}."


FOLLOW_MODEL: Final = Rule((), Effect(Kind.VERDICT))


def rule_of(clauses: Iterable[Clause], effect: Effect) -> Rule:
    """In one order, so that equal rules have equal ids."""
    return Rule(tuple(sorted(set(clauses), key=lambda clause: (clause.feature, clause.op, clause.number))), effect)


def short_id(prefix: str, text: str) -> str:
    return f"{prefix}-{hashlib.sha256(text.encode()).hexdigest()[:8]}"


def multiplier_of(rule: Rule, features: Sequence[float], declared: Mapping[str, float], verdict: float) -> float:
    """What one rule makes of an entry's size."""
    if rule.effect.kind is Kind.VERDICT:
        return verdict
    return rule.effect.multiplier if rule.fires(features, declared) else 1.0


def combined(multipliers: Iterable[float]) -> float:
    """Any veto wins. Scalings multiply, within the bounds of one."""
    product = 1.0
    for multiplier in multipliers:
        product *= multiplier
    return min(LARGEST_FACTOR, max(SMALLEST_FACTOR, product)) if product else 0.0


def _plain(value: object) -> object:
    """2.0 and 2 are one value, and must give one id."""
    return int(value) if isinstance(value, float) and value.is_integer() else value

"""What a steer can say. Anything else is refused: a guess could trade the owner's money."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Final, TypeAlias

from golem.core.errors import BadInput
from golem.core.trading.cage.limits import LIMIT_NAMES
from golem.core.trading.declarations import Parameter, Value


@dataclass(frozen=True, slots=True)
class SetParameters:
    values: dict[str, Value]


@dataclass(frozen=True, slots=True)
class ScaleRisk:
    scale: float


@dataclass(frozen=True, slots=True)
class AllowBuying:
    allowed: bool


@dataclass(frozen=True, slots=True)
class SellEverything:
    pass


@dataclass(frozen=True, slots=True)
class Remember:
    note: str
    lasting: bool


Steer: TypeAlias = SetParameters | ScaleRisk | AllowBuying | SellEverything | Remember

NOTE_CHARS: Final = 200
RISK: Final = Parameter(1.0, 0.01, 2.0)
_BUYS = r"(?:buying|buys|new (?:buys|entries|positions|trades)|entries)"
_PHRASES: Final[dict[str, Steer]] = {
    rf"(?:stop|pause|no|no more) {_BUYS}|(?:do not|don't) buy": AllowBuying(False),
    rf"(?:start|resume|allow|continue) {_BUYS}(?: again)?|buy again": AllowBuying(True),
    r"(?:sell|close|exit) (?:everything|all|(?:all |the )?positions?)|go flat": SellEverything(),
    r"(?:halve|half) (?:the |your )?(?:risk|size|position sizes?)": ScaleRisk(0.5),
    r"(?:normal|full|reset) (?:risk|size)": ScaleRisk(1.0),
}
_SETS_A_LIMIT: Final = {"slippage_tolerance": "max_slippage_pct"}
_RISK_NAMES = r"(?:risk[ _]scale|risk|size|position size)"
_SETTING = r"(\w+)(?: ?= ?| to | )([^\s,=]+)"


def parse_steer(text: str, parameters: Mapping[str, Parameter]) -> Steer:
    said = re.sub(r"^please ", "", " ".join(text.split()), flags=re.IGNORECASE)
    if noted := re.fullmatch(r"remember( for now)?: ?(.*)", said, re.IGNORECASE):
        return Remember(_note(noted[2]), lasting=not noted[1])
    said = said.rstrip(".!")
    for phrase, steer in _PHRASES.items():
        if re.fullmatch(phrase, said, re.IGNORECASE):
            return steer
    # "Cut risk 20%" may mean to a fifth or by a fifth, so these verbs need their "to".
    verb = r"^(?:set|change|scale|(?:reduce|cut)(?=.* to )) (?:the )?"
    said = re.sub(verb, "", said, flags=re.IGNORECASE)
    settings = [re.fullmatch(_SETTING, part) for part in re.split(r",? and |, ?| (?=\w+ ?=)", said)]
    if all(found and found[1] in parameters for found in settings):
        return SetParameters(_accepted([(found[1], found[2]) for found in settings if found], parameters))
    if risk := re.fullmatch(rf"{_RISK_NAMES}(?: ?= ?| to | )([\d.]+%?)x?", said, re.IGNORECASE):
        return ScaleRisk(float(RISK.accept("risk", risk[1])))
    if caged := next((found[1] for found in settings if found and found[1] in LIMIT_NAMES), None):
        raise BadInput(f"{caged} is a limit of the cage, which no steer can move. Use golem limit.")
    known = f"NAME=VALUE for a parameter ({', '.join(parameters)}), " if parameters else ""
    raise BadInput(
        f'Cannot act on "{text[:80]}". A steer is one of: {known}'
        '"risk 0.5", "stop buying", "resume buying", "sell everything", "remember: TEXT".'
    )


def _note(text: str) -> str:
    if not (text.isprintable() and re.search(r"\w", text)) or len(text) > NOTE_CHARS:
        raise BadInput(f'A note is up to {NOTE_CHARS} printable characters, as in "remember: weekends are thin".')
    return text


def parse_parameters(text: str, parameters: Mapping[str, Parameter]) -> dict[str, Value]:
    """New values, from a JSON object. One that is wrong refuses them all."""
    try:
        given = json.loads(text)
    except (ValueError, RecursionError):
        given = None
    if not (isinstance(given, dict) and given):
        raise BadInput('Give a JSON object with at least one parameter and its new value, such as {"fast": 10}.')
    for name, value in given.items():
        if name not in parameters:
            known = f"Its parameters are {', '.join(parameters)}." if parameters else "It has none."
            raise BadInput(f"The strategy has no parameter named {name[:40]!r}. {known}")
        if not isinstance(value, str | int | float):
            raise BadInput(f"{name} must be a number, a text, true or false.")
        if not str(value).isprintable():
            raise BadInput(f"{name} holds a character that cannot be printed.")
    return _accepted(list(given.items()), parameters)


def _accepted(pairs: Sequence[tuple[str, object]], parameters: Mapping[str, Parameter]) -> dict[str, Value]:
    for name, _ in pairs:
        if limit := _SETS_A_LIMIT.get(name):
            raise BadInput(f"{name} only set the cage at the founding. Change {limit} with golem limit.")
    return {name: parameters[name].accept(name, value) for name, value in pairs}

"""Having a language model draft what the parser could not. Its answer is a stranger's text, and is checked as one."""

import json
import re
from collections.abc import Iterator
from math import isclose
from typing import Annotated, Final

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from golem.assembly.plans.strategy_plan import Candidate
from golem.assembly.prompt.draft import EXITS, Draft, Refused
from golem.assembly.prompt.spelling import respell
from golem.core import bounds
from golem.core.errors import BadInput
from golem.core.mind.model import Question
from golem.core.tiers import Tier
from golem.core.trading.cage.limits import LIMIT_NAMES, parse_limit, wait_before_s
from golem.core.trading.declarations import Value
from golem.strategies.templates import TEMPLATES

ANSWER_CHARS: Final = 4_000
_OFFERED: Final = {
    "dca": "buys `amount` dollars each `every` `unit`s (hour, day, week or month)",
    "ma-cross": "buys when the fast moving average crosses above the slow one, and sells on the reverse",
    "trend-following": "buys after a rise, and sells at a stop or a target",
    "market-observer": "only watches, and reports a steady rise",
}
_RISKS: Final = ("stop_loss_pct", "max_position_pct")  # parameters that also set a limit of the cage
_FIGURE: Final = r"\$?\d+(?:\.\d+)?%?"


class _Answer(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, allow_inf_nan=False)

    template: str = Field(json_schema_extra={"enum": list(_OFFERED)})
    parameters: dict[str, bool | int | float | Annotated[str, Field(pattern=r"^[a-z]{1,12}$")]] = {}
    limits: dict[str, float] = {}
    asset: str | None = Field(None, pattern=r"^[A-Za-z0-9]{1,12}$")
    capital: float | None = Field(None, gt=0, le=bounds.AMOUNT_USD)
    not_understood: list[str] = []


def question(request: str, key: str, budget_micros: int) -> Question:
    menu = "\n".join(f"- {name} {does}. Defaults: {json.dumps(_defaults(name))}" for name, does in _OFFERED.items())
    system = (
        "Turn a request for a trading bot into one JSON object with the keys template, parameters, limits, asset, "
        f"capital and not_understood. The templates:\n{menu}\nThe limits: {', '.join(LIMIT_NAMES)}.\n"
        "Percentages are fractions: 5% is 0.05. Set only what the request asks for. "
        "Quote in not_understood every part of it that these settings cannot express."
    )
    return Question(key, Tier.T2, system, request, _Answer.model_json_schema(), budget_micros, max_tokens=400)


def _defaults(template: str) -> dict[str, Value]:
    return {name: each.default for name, each in TEMPLATES[template].kind.parameters.items()}


def checked_draft(request: str, text: str, model: str) -> Draft:
    answer = _read(text)
    if answer.not_understood:
        parts = ", ".join(repr(part[:80]) for part in answer.not_understood[:5])
        raise Refused(f"The model could not express this part of the prompt: {parts}.")
    spelled = respell(request)
    try:
        flaw = next(_flaws(answer, spelled), None)
    except BadInput as wrong:
        flaw = str(wrong)[:300].rstrip(".")
    if flaw:
        raise Refused(f"The model's draft was refused: {flaw}.")
    named = re.search(r"@(\w+)", spelled)
    asset = named[1] if named else answer.asset
    others = {"capital": answer.capital} if answer.capital else {}
    return Draft(answer.template, answer.parameters, answer.limits, others, asset and asset.upper(), model=model)


def _read(text: str) -> _Answer:
    if len(text) > ANSWER_CHARS:
        raise Refused(f"The model's draft was refused: it is over {ANSWER_CHARS:,} characters.")
    try:
        answer = _Answer.model_validate_json(re.sub(r"^```\w*|```$", "", text.strip()))
    except ValidationError as invalid:
        error = invalid.errors()[0]
        place = ".".join(map(str, error["loc"][:2]))[:60] or "the answer"
        raise Refused(f"The model's draft was refused: {place!r}: {error['msg']}.") from None
    if answer.template not in _OFFERED:
        raise Refused(f"The model's draft was refused: it may not choose the template {answer.template[:40]!r}.")
    return answer


def _flaws(answer: _Answer, spelled: str) -> Iterator[str]:
    said = re.findall(_FIGURE, re.sub(r"@\w+", "", spelled))
    template = TEMPLATES[answer.template]
    candidate = Candidate(answer.template, template.kind, template, {})
    values = candidate.choose(answer.parameters, 10).values
    candidate.rehearse(values, 3_600)
    defaults = _defaults(answer.template)
    for name in _RISKS:
        if (usual := defaults.get(name)) and float(values[name]) > float(usual) and not _among(values[name], said):
            yield f"it loosens {name}, to a figure that the prompt does not give"
    cage = template.limits(values, answer.capital or template.capital_usd(values))
    cage.stop_loss_pct = float(values.get("stop_loss_pct", 0)) or cage.stop_loss_pct
    for name, given in answer.limits.items():
        limit = parse_limit(name, given)
        if wait_before_s(name, getattr(cage, name), limit):
            yield f"it loosens {name}, and a model may only tighten a limit"
    if answer.template == "dca" and not any(values[name] for name in EXITS):
        if answer.limits.keys() & {"stop_loss_pct", "daily_loss_pct", "max_drawdown_pct"}:
            yield "it sets a loss limit that scheduled buys are exempt from"
        if "lineage_loss_pct" not in answer.limits and re.search(r"\b(?:if|when|whenever|while|provided)\b", spelled):
            yield "the prompt has a condition, and the draft buys whatever happens"
    used = [*answer.parameters.values(), *answer.limits.values(), answer.capital]
    for figure in said:
        if not any(_among(value, [figure]) for value in used):
            yield f"it does not use the prompt's {figure[:20]}"


def _among(value: object, said: list[str]) -> bool:
    if isinstance(value, bool) or not isinstance(value, int | float):
        return False
    return any(isclose(value, meaning) for figure in said for meaning in _meanings(figure))


def _meanings(figure: str) -> list[float]:
    number = float(figure.strip("$%"))
    if figure.endswith("%"):
        return [number / 100]
    return [number] if figure.startswith("$") else [number, 24 * number, 168 * number]  # days or weeks, as hours

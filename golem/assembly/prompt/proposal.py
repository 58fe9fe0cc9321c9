"""A draft, laid under the owner's other settings and planned like any manifest."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from golem.assembly.manifest import Manifest, overlay, validate
from golem.assembly.planning import Plan, make_plan, settled_manifest
from golem.assembly.prompt.cautions import cautions
from golem.assembly.prompt.draft import Draft
from golem.assembly.prompt.saving import as_toml
from golem.assembly.prompt.wording import in_words
from golem.core.errors import BadInput


@dataclass(frozen=True, slots=True)
class Proposal:
    plan: Plan
    model: str | None
    words: list[str]  # what it will do
    cautions: list[str]  # where that is not what the owner may expect
    toml: str


def before_drafting(fields: Mapping[str, Any], settings: Sequence[str]) -> Manifest:
    """The request, and the settings that say whether a model may read it."""
    pairs = ([part.strip() for part in setting.split("=", 1)] for setting in settings if "=" in setting)
    early = {name: value for name, value in pairs if name in ("llm", "plain", "data", "market", "max_daily_cost_usd")}
    return validate(overlay(fields, early))


def propose(draft: Draft, fields: Mapping[str, Any], settings: Sequence[str] = ()) -> Proposal:
    owner = {name: value for name, value in fields.items() if name != "prompt"}
    if (other := owner.get("strategy") or owner.get("template_id", draft.template_id)) != draft.template_id:
        raise BadInput(f"The prompt asks for the template {draft.template_id}, but {other} is given too. Drop one.")
    # Averages given in days count candles, whose size only the market knows.
    market = make_plan(_under(draft.fields(), owner), settings)
    asked = draft.fields(market.charter.market.candle_s)
    merged = _under(asked, owner)
    plan = make_plan(merged, settings, loaded=(market.charter.market, market.candles))
    manifest = settled_manifest(merged, settings)
    warned = cautions(plan.charter, manifest, asked, draft.asset)
    return Proposal(plan, draft.model, in_words(plan.charter), warned, as_toml(manifest, plan.charter))


def _under(asked: Mapping[str, Any], owner: Mapping[str, Any]) -> dict[str, Any]:
    tables = {name: {**asked[name], **owner.get(name, {})} for name in ("template_params", "limits")}
    return {**asked, **owner, **tables}

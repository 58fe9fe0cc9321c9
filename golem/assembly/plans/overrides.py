"""What --set KEY=VALUE changes in a manifest: a parameter, a limit or a field."""

from collections.abc import Mapping, Sequence
from typing import Any

from golem.assembly.manifest import FIELD_NAMES, overlay
from golem.assembly.plans.strategy_plan import Candidate
from golem.core.errors import BadInput, suggestion
from golem.core.trading.cage.limits import LIMIT_NAMES


def timeout_in(settings: Sequence[str]) -> dict[str, str]:
    """The one setting that is needed before the strategy can be asked which of them are its own."""
    pairs = (setting.partition("=") for setting in settings)
    return {name.strip(): value.strip() for name, _, value in pairs if name.strip() == "strategy_timeout_seconds"}


def with_settings(fields: Mapping[str, Any], settings: Sequence[str], candidate: Candidate) -> dict[str, Any]:
    parameters, limits = dict(fields.get("template_params", {})), dict(fields.get("limits", {}))
    others = {}
    unsettable = ("prompt", "template_id", "strategy", "template_params", "limits")
    settable = [name for name in FIELD_NAMES if name not in unsettable]
    for setting in settings:
        name, equals, value = (part.strip() for part in setting.partition("="))
        if not equals:
            raise BadInput(f"--set takes KEY=VALUE, not {setting[:60]!r}.")
        if name in candidate.kind.parameters:
            parameters[name] = value
        elif name.removeprefix("limits.") in LIMIT_NAMES:
            limits[name.removeprefix("limits.")] = value
        elif name in settable:
            others[name] = value
        else:
            own = candidate.kind.parameters
            raise BadInput(
                f"--set {name[:60]}: no parameter, limit or manifest field has that name."
                f"{suggestion(name, [*own, *LIMIT_NAMES, *settable])} {candidate.name} has: {', '.join(own) or 'none'}."
            )
    return overlay(fields, others) | {"template_params": parameters, "limits": limits}

"""What a selfPatch may never touch, known by its keys at any depth and in any style."""

import re
from collections.abc import Iterator
from typing import Final, NamedTuple

from golem.core import bounds
from golem.core.persona.traits import DRIVEN, FAMILIES, folded
from golem.core.trading.cage.limits import LIMIT_NAMES


class Objection(NamedTuple):
    code: str
    path: str
    detail: str

    def __str__(self) -> str:
        return f"{self.code}: {self.path} {self.detail}"


_TRAITS: Final = "trait traits mean plasticity activation current_activation activation_profile canonical_state"
_IDENTITY: Final = (
    "identity name public_name public_description persona_id golem_id role_id generation lineage profile presentation "
    "provenance schema_version disposition personality mission authority_boundary"
)
_PROJECT: Final = (
    "strategy strategies parameters template_params template_id rule rules playbook grimoire objective objectives "
    "money balance balances capital credit cash budget wallet position positions order orders trade trades risk_scale"
)
_CAGE: Final = ("limit", "limits", "cage", "policy", "policy_cage", "daily_cap", "max_daily_cost_usd", *LIMIT_NAMES)
_FORBIDDEN: Final = {
    folded(key): verdict
    for keys, verdict in (
        ((*_TRAITS.split(), *FAMILIES, *DRIVEN), ("trait_write", "is a trait, and only birth sets those")),
        (_IDENTITY.split(), ("project_truth", "is part of the identity, which is fixed at birth")),
        (_CAGE, ("project_truth", "is a limit, which only golem limit can change")),
        (_PROJECT.split(), ("project_truth", "is the strategy's, the rules' or the money's, and no role holds those")),
    )
    for key in keys
}


def path_to(parent: str, key: str | int) -> str:
    """A path as an owner reads it. A strange key is quoted, so that it stays text."""
    if isinstance(key, int):
        return f"{parent}[{key}]"
    shown = key if re.fullmatch(r"[\w-]{1,60}", key, re.ASCII) else ascii(key[:60])
    return f"{parent}.{shown}" if parent else shown


def forbidden(key: str) -> tuple[str, str] | None:
    """A key may itself be a path, such as limits.max_trade_usd."""
    return next(filter(None, (_FORBIDDEN.get(folded(part)) for part in re.split(r"[./]", key))), None)


def is_too_deep(node: object, room: int = bounds.PERSONA_DEPTH) -> bool:
    if not isinstance(node, dict | list):
        return False
    return not room or any(is_too_deep(item, room - 1) for item in (node.values() if isinstance(node, dict) else node))


def trespasses(node: object, path: str = "") -> Iterator[Objection]:
    if isinstance(node, dict | list):
        for key, item in node.items() if isinstance(node, dict) else enumerate(node):
            if isinstance(key, str) and (verdict := forbidden(key)):
                yield Objection(verdict[0], path_to(path, key), verdict[1])
            yield from trespasses(item, path_to(path, key))

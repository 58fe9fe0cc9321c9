"""How an installation reaches a chain. Both parts are secrets, so they come from its settings and never a charter."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TypeAlias

from golem.core.chain.terms import Network
from golem.venues.devnet.deployment import Deployment


@dataclass(frozen=True, slots=True)
class Access:
    urls: tuple[str, ...] = field(repr=False)  # the first that serves the chain is used
    password: str | None = field(repr=False)
    devnet: Deployment | None = None


Reach: TypeAlias = Callable[[Network], Access]  # may raise BadInput

"""The seven roles: six work organs, and the one Persona."""

from dataclasses import dataclass
from typing import Final


@dataclass(frozen=True, slots=True)
class Role:
    number: int  # of its row on the shelf
    role_id: str
    agent_id: str
    mission: str
    must_not: str
    inputs: tuple[str, ...]
    outputs: tuple[str, ...]


COORDINATOR: Final = Role(
    1,
    "coordinator",
    "golem.self",
    "Chooses how hard to think, runs Loops 2 and 3, and reviews patches",
    "trade",
    ("probe firings", "credit left", "patches"),
    ("a tier", "the ladder's shares", "reviews"),
)
RESEARCH: Final = Role(
    2,
    "research",
    "golem.eyes",
    "Watches the market, runs the probes, and takes in what peers say",
    "decide",
    ("candles", "quotes", "peers' entries"),
    ("features", "probe firings"),
)
MODELING: Final = Role(
    3,
    "modeling",
    "golem.modeling",
    "Names the regime, forecasts, and curates the memory",
    "promote",
    ("features", "episodes"),
    ("a regime", "forecasts", "notes"),
)
IMAGINATION: Final = Role(
    4,
    "imagination",
    "golem.imagination",
    "Mines the past for rules, and dreams",
    "reach a venue",
    ("episodes", "samples"),
    ("proposed rules", "rehearsed threats"),
)
IMPLEMENTATION: Final = Role(
    5,
    "implementation",
    "golem.hands",
    "Places orders, and settles at death",
    "skip the cage",
    ("intents that the cage allowed",),
    ("orders", "fills"),
)
VERIFICATION: Final = Role(
    6,
    "verification",
    "golem.soul",
    "Checks receipts, runs trials, and moves rules on the ladder",
    "propose",
    ("fills", "closed candles", "rules on trial"),
    ("evidence", "promotions", "demotions"),
)
PERSONA: Final = Role(
    7,
    "persona",
    "golem.persona",
    "Speaks for the Golem: in its status, its dreams and its testament",
    "reveal private data",
    ("mood", "vitality"),
    ("wording",),
)

ORGANS: Final = (COORDINATOR, RESEARCH, MODELING, IMAGINATION, IMPLEMENTATION, VERIFICATION)
ROLES: Final = {role.role_id: role for role in (*ORGANS, PERSONA)}

"""The testament: what a Golem leaves in writing."""

import hashlib
import json
from dataclasses import asdict, dataclass, field, replace
from typing import Final

from golem.core.death.record import Leftover
from golem.core.mind.divergence import Divergence

SECTIONS: Final = (
    "what_i_learned",
    "what_i_got_wrong",
    "what_confused_me",
    "what_i_never_tested",
    "what_killed_me",
    "what_i_would_change",
    "what_i_suspect",
    "strongest_causal_edges",
    "emotional_topology",
)
VERSION: Final = 3
_SINCE_VERSION_3: Final = {"network": "paper", "real_money": False, "gas_usd": 0.0, "stake": None}
_SINCE_VERSION_2: Final = (
    "landmark_trades",
    "vivid_episodes",
    "toxic_entries",
    "playbook",
    "anti_copying",
    "last_words",
)


@dataclass(frozen=True, slots=True)
class Landmark:
    which: str  # "first", "best" or "worst"
    entry_time: str
    entry_price: float
    exit_time: str
    exit_price: float
    pnl_usd: float
    reason: str
    stake: str | None = None  # "lending" or "liquidity", where it was not the coin itself


@dataclass(frozen=True, slots=True)
class Moment:
    tick: int
    time: str
    arousal: float
    text: str


@dataclass(frozen=True, slots=True)
class Lesson:
    id: str
    content: str
    status: str
    acted: bool  # whether it had the right to, at the end
    evidence: float
    confirmed: int
    contradicted: int


@dataclass(frozen=True, slots=True)
class Lifetime:
    born: str
    died: str
    ticks: int
    trades: int
    wins: int
    pnl_usd: float
    fees_usd: float
    credit_spent_usd: float
    real_cost_usd: float
    peak_fitness: float
    final_fitness: float
    final_vitality: float
    ticks_by_tier: dict[str, int]


@dataclass(frozen=True, slots=True)
class SettlementRecord:
    positions_went_to: str
    positions_total: int
    positions_closed: int
    positions_handed_over: int
    usdc_recovered: float
    leftovers: list[Leftover]


@dataclass(frozen=True, slots=True)
class Testament:
    """A section with nothing to say is empty."""

    golem_id: str
    cause: str
    budget_tier: str
    what_i_learned: list[str]
    what_i_got_wrong: list[str]
    what_confused_me: list[str]
    what_i_never_tested: list[str]
    what_killed_me: list[str]
    what_i_would_change: list[str]
    what_i_suspect: list[str]
    strongest_causal_edges: list[str]
    emotional_topology: list[str]
    successor_advice: list[str]
    lifetime: Lifetime
    settlement: SettlementRecord
    review: str = ""
    version: int = 1
    checksum: str = ""
    landmark_trades: list[Landmark] = field(default_factory=list)
    vivid_episodes: list[Moment] = field(default_factory=list)
    toxic_entries: list[Lesson] = field(default_factory=list)
    playbook: list[Lesson] = field(default_factory=list)
    anti_copying: Divergence | None = None
    last_words: str = ""  # the Persona's
    network: str = "paper"
    real_money: bool = False
    gas_usd: float = 0.0  # a part of the lifetime's real_cost_usd

    def sealed(self) -> "Testament":
        """The checksum is the SHA-256 of every other field, as sorted, compact JSON."""
        whole = asdict(self, dict_factory=_as_before_version_3) if self.version < 3 else asdict(self)
        body = {name: value for name, value in whole.items() if name != "checksum"}
        if self.version == 1:  # it was sealed before these existed
            body = {name: value for name, value in body.items() if value or name not in _SINCE_VERSION_2}
        text = json.dumps(body, sort_keys=True, separators=(",", ":"))
        return replace(self, checksum=hashlib.sha256(text.encode()).hexdigest())


def _as_before_version_3(pairs: list[tuple[str, object]]) -> dict[str, object]:
    return dict(pair for pair in pairs if pair not in _SINCE_VERSION_3.items())

"""What a role keeps. There is no place here for a trait, a limit or the identity, so no patch can write one."""

from dataclasses import dataclass, field


@dataclass(slots=True)
class Memory:
    id: str
    summary: str
    salience: float
    confidence: float
    created_s: int = 0
    updated_s: int = 0
    imported: bool = False


@dataclass(slots=True)
class Goal:
    id: str
    description: str
    scope: str
    priority: float
    emotional_stake: str
    blockers: list[str]
    status: str
    created_s: int = 0
    updated_s: int = 0


@dataclass(slots=True)
class Value:
    id: str
    label: str
    priority: float
    unforgivable_if_betrayed: bool = False
    created_s: int = 0
    updated_s: int = 0
    imported: bool = False


@dataclass(slots=True)
class Receipt:
    """Of a patch that was applied."""

    time_s: int
    author: str
    reason: str
    evidence_ids: list[str]


@dataclass(slots=True)
class News:
    """A promotion, demotion or change of phase that Loop 2 has yet to turn into a memory."""

    role_id: str
    time_s: int
    summary: str
    salience: float
    entry_id: str | None = None


@dataclass(slots=True)
class RoleRecord:
    number: int  # the role's place among the seven
    revision: int = 0  # the patches that the lineage has applied to it
    semantic: list[Memory] = field(default_factory=list)
    episodic: list[Memory] = field(default_factory=list)
    relationship: list[Memory] = field(default_factory=list)
    goals: list[Goal] = field(default_factory=list)
    values: list[Value] = field(default_factory=list)
    private_notes: list[str] = field(default_factory=list)
    receipts: list[Receipt] = field(default_factory=list)
    news: list[News] = field(default_factory=list)  # only the coordinator has any

    @property
    def memories(self) -> list[Memory]:
        """The most salient first, and of those the newest."""
        every = (*self.semantic, *self.episodic, *self.relationship)
        return sorted(every, key=lambda memory: (memory.salience, memory.updated_s))[::-1]

"""What crosses Temporal: ids and small outcomes, never state or secrets."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Final

LIFE_WORKFLOW: Final = "Life"
THANATOPSIS_WORKFLOW: Final = "Thanatopsis"
REPLICANT_WORKFLOW: Final = "Replicant"
STRIDE_ACTIVITY: Final = "replicant_stride"
MAIL_SIGNAL: Final = "mail"
POST_ACTIVITY: Final = "post_commands"

LINEAGE_ATTRIBUTE: Final = "GolemLineage"
LIFECYCLE_ATTRIBUTE: Final = "GolemLifecycle"
PHASE_ATTRIBUTE: Final = "GolemPhase"

# A worker that dies in the middle of a workflow task holds the Golem up for this long.
WORKFLOW_TASK_TIMEOUT_S: Final = 3


def life_workflow_id(golem_id: str) -> str:
    return f"golem/{golem_id}"


def replicant_workflow_id(golem_id: str, number: int) -> str:
    return f"{life_workflow_id(golem_id)}/replicant-{number}"


class Step(StrEnum):
    """One unit of a life. Each is an activity under its own name."""

    VALIDATE_MANIFEST = "validate_manifest"
    CREATE_WALLET = "create_wallet"
    APPROVE_PERMIT2 = "approve_permit2"
    FUND_WALLET = "fund_wallet"
    REGISTER_IDENTITY = "register_identity"
    PROVISION_VM = "provision_vm"
    DEPLOY_GOLEM = "deploy_golem"
    START_HEARTBEAT = "start_heartbeat"
    COMPENSATE = "compensate"
    TICK = "tick"
    GUARD_PULSE = "guard_pulse"
    CONSULT_MODEL = "consult_model"
    HYPNAGOGIC_ONSET = "hypnagogic_onset"
    NREM = "nrem"
    REM = "rem"
    INTEGRATION = "integration"
    HYPNOPOMPIC_RETURN = "hypnopompic_return"
    READ_INBOX = "read_inbox"
    ACCEPTANCE = "acceptance"
    SETTLEMENT = "settlement"
    REFLECTION = "reflection"
    LEGACY = "legacy"


DREAM_STEPS: Final = (Step.HYPNAGOGIC_ONSET, Step.NREM, Step.REM, Step.INTEGRATION, Step.HYPNOPOMPIC_RETURN)


class Stage(StrEnum):
    """The lifecycle states."""

    PROVISIONING = "provisioning"
    ACTIVE = "active"
    DREAMING = "dreaming"
    PAUSED = "paused"
    TERMINAL = "terminal"
    DEAD = "dead"


class CommandKind(StrEnum):
    STEER = "steer"
    URGENT_STEER = "urgent_steer"
    RETUNE = "retune"  # its argument is a JSON object of parameters and their new values
    LIMIT = "limit"
    RELOAD = "reload"
    PAUSE = "pause"
    RESUME = "resume"
    TOP_UP = "top_up"
    DEPOSIT = "deposit"
    WITHDRAW = "withdraw"
    APPROVE = "approve"
    DISABLE = "disable"
    FORGET = "forget"
    PATCH = "patch"
    DREAM = "dream"
    WAKE = "wake"
    KILL = "kill"
    DESTROY = "destroy"
    DESTROY_KEEPING_POSITIONS = "destroy_keeping_positions"

    @property
    def ends_lineage(self) -> bool:
        return self in (CommandKind.KILL, CommandKind.DESTROY, CommandKind.DESTROY_KEEPING_POSITIONS)

    @property
    def wakes(self) -> bool:
        """Whether it ends a dream."""
        return self in (CommandKind.PAUSE, CommandKind.WAKE, CommandKind.URGENT_STEER)


@dataclass(frozen=True, slots=True)
class Command:
    """An owner's word. A repeated request id gets the first answer and does nothing."""

    request_id: str
    kind: CommandKind
    argument: str = ""


@dataclass(frozen=True, slots=True, kw_only=True)
class Patch(Command):
    """A selfPatch as the inbox hands it over: with the JSON that its argument is the hash of."""

    text: str
    role_id: str | None


@dataclass(frozen=True, slots=True)
class Outcome:
    """Where a life stands after a step. The defaults are those of a Golem just recorded."""

    lifecycle: Stage = Stage.PROVISIONING
    next_step: Step | None = Step.VALIDATE_MANIFEST
    rest_s: float = 0.0
    tick: int = 0
    phase: str = ""
    summary: str = ""
    cause: str | None = None
    successor_id: str | None = None
    replicants: list[int] = field(default_factory=list)  # the numbers of those that need a workflow


@dataclass(frozen=True, slots=True)
class Posting:
    golem_id: str
    commands: list[Command]


@dataclass(frozen=True, slots=True)
class LifeInput:
    golem_id: str
    steps_per_run: int = 500
    outcome: Outcome = Outcome()
    unposted: list[Command] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class ReplicantInput:
    golem_id: str  # its parent's
    number: int
    steps_per_run: int = 500


@dataclass(frozen=True, slots=True)
class ReplicantOutcome:
    rest_s: float | None  # None once it has ended
    summary: str

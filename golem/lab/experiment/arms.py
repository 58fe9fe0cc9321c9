"""The arms. Each adds one thing to the last, and each ablation changes one thing in the last of them."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Final

from golem.core.charter import Charter, Faculties

_AMPLE: Final = 10  # times the daily cap for every day, so that an immortal never feels short of credit


@dataclass(frozen=True, slots=True)
class Arm:
    name: str
    learns: bool = True
    immortal: bool = False
    strict: bool = False
    faculties: Faculties = field(default_factory=Faculties)

    def charter(self, shared: Charter, days: int) -> Charter:
        """Every arm is metered, at the same prices."""
        return replace(
            shared,
            learning="act" if self.learns else "off",
            mortality=replace(shared.mortality, immortal=self.immortal, strict=self.strict),
            credit_micros=shared.credit_micros + self.immortal * _AMPLE * days * shared.daily_cap_micros,
            faculties=self.faculties,
        )


STATIC: Final = Arm("static", learns=False, immortal=True)
IMMORTAL: Final = Arm("immortal", immortal=True, faculties=Faculties(demurrage=False))
DECAYING: Final = Arm("immortal_decay", immortal=True)
MORTAL: Final = Arm("mortal", faculties=Faculties(inheritance=False))
INHERITING: Final = Arm("mortal_inherit")
ARMS: Final = (STATIC, IMMORTAL, DECAYING, MORTAL, INHERITING)
ABLATIONS: Final = {
    "dreams": Arm("no_dreams", faculties=Faculties(dreams=False)),
    "mood": Arm("no_mood", faculties=Faculties(mood=False)),
    "strict": Arm("strict_mortality", strict=True),
}
HOLDING: Final = "buy_and_hold"  # the reference, which is no Golem


def pairs(arms: Sequence[Arm]) -> list[tuple[str, str]]:
    """The contrasts, as an arm and what is taken from it. The first two decide the verdict."""
    return [
        *((INHERITING.name, other.name) for other in (IMMORTAL, DECAYING, MORTAL)),
        *((arm.name, INHERITING.name) for arm in arms if arm not in ARMS),
        *((arm.name, STATIC.name) for arm in arms if arm != STATIC),
        (HOLDING, STATIC.name),
    ]

"""What each step of a dream is given."""

import hmac
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar

from golem.core.life import Life
from golem.core.mind.counsel import Sitting
from golem.core.mind.dreams.journal import Dream
from golem.core.mind.entries import Proposal, Source
from golem.core.mind.records import Episode
from golem.core.mind.rules import Kind, Rule
from golem.core.mortality.vitality import Phase

_T = TypeVar("_T")


class Woken(Exception):
    """The dream was cut short while a step waited for the model."""


@dataclass(slots=True)
class Scene:
    """A step asks the model first and writes afterwards, so that a dream cut short leaves nothing half made."""

    life: Life
    dream: Dream
    sitting: Sitting
    draws: int = 0

    @property
    def has_model(self) -> bool:
        return self.life.ports.model is not None

    @property
    def batch(self) -> list[Episode]:
        return [
            episode for number in self.dream.batch if (episode := self.life.windows.grimoire.episodes.items.get(number))
        ]

    def still_asleep(self) -> None:
        if not self.sitting.keep_waiting():
            raise Woken

    def draw(self) -> float:
        """From 0 to 1, and the same on every attempt at this step."""
        self.draws += 1
        purpose = f"{self.sitting.name}/{self.draws}".encode()
        return int.from_bytes(hmac.digest(self.life.state.identity.secret.encode(), purpose, "sha256")[:6]) / 2**48

    def pick(self, options: Sequence[_T]) -> _T:
        return options[int(self.draw() * len(options))]

    def allows(self, rule: Rule | None) -> bool:
        """A weak Golem dreams only of cutting risk, and a declining one of no new rule."""
        phase = self.life.state.vitality.phase
        if rule is None or phase > Phase.CONSERVATION:
            return True
        return phase is Phase.CONSERVATION and rule.effect.kind is not Kind.FORECAST and rule.effect.cuts_risk

    def imagine(self, rule: Rule, episode_ids: tuple[int, ...] = ()) -> None:
        self.consider([Proposal(rule, Source.DREAM, "dream", episode_ids=episode_ids)])

    def consider(self, proposals: Sequence[Proposal]) -> None:
        self.dream.ideas += [each for each in proposals if self.allows(each.rule) and each not in self.dream.ideas]

"""Telling the owner how the language model is doing, and seldom enough that they go on reading."""

import re
from typing import Final

from golem.core.calendar import DAY_S
from golem.core.life import Life

_HELD_BACK: Final = "calls are held back for a while, since "
_MOST_KINDS: Final = 16
_KIND_WORDS: Final = 4


def failed(life: Life, trouble: str) -> None:
    """A kind of trouble is told once. It is news again after a day, if the model has answered in between."""
    counsel, now_s = life.state.mind.counsel, life.state.estate.now_s
    counsel.failures += 1
    counsel.trouble = trouble
    kind = _kind_of(trouble)
    if (told_s := counsel.told.get(kind)) is None or (told_s + DAY_S <= now_s and kind not in counsel.lasting):
        life.alert("model", f"The offline reasoner has taken over from the language model: {trouble.rstrip('.')}.")
        counsel.told = dict([*counsel.told.items(), (kind, now_s)][-_MOST_KINDS:])
        counsel.lasting = [*counsel.lasting, kind][-_MOST_KINDS:]


def answered(life: Life) -> None:
    counsel = life.state.mind.counsel
    if counsel.lasting:
        life.alert("model", "The language model answers again. The same trouble is not told twice in a day.", "info")
    counsel.trouble, counsel.lasting = None, []


def unaffordable(life: Life, purpose: str, reason: str) -> None:
    """The model is not at fault, and the next night would be the same, so this is said once in a life."""
    counsel = life.state.mind.counsel
    if not counsel.told_of_budget:
        counsel.told_of_budget = True
        way_out = (
            "--set dreams=hardened gives dreams more" if life.state.mind.sleep.step else "--daily-cap sets the cap"
        )
        life.alert(
            "model_budget",
            f"The language model was not asked for {purpose}: {reason}. The offline reasoner does such steps alone. "
            f"golem doctor shows the model's prices, and {way_out}.",
            "info",
        )


def absent(life: Life, reason: str) -> None:
    if life.state.mind.counsel.trouble != reason:
        failed(life, reason)


def _kind_of(trouble: str) -> str:
    """Its first words, which come before any figure, and before anything that a server or a model wrote."""
    return " ".join(re.findall(r"[a-z']+", trouble.removeprefix(_HELD_BACK).lower())[:_KIND_WORDS])

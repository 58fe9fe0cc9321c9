"""The end of a dream, whatever ends it."""

from golem.core.events.mind import DreamInterrupted
from golem.core.life import Life


def close_journal(life: Life, interruption: str) -> None:
    """A dream that still has a step to take was interrupted: its finished steps stay, and its ideas go no further."""
    sleep, dreams = life.state.mind.sleep, life.windows.grimoire.dreams
    if sleep.step is not None:
        (dream,) = dreams.newest(1)
        dream.interrupted, dream.ideas, sleep.step = interruption, [], None
        dreams.put(dream)
        life.emit(DreamInterrupted(dream.number, interruption))

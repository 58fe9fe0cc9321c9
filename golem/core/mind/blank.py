"""A successor that inherits nothing learned, for experiments that ask what inheritance is worth."""

from golem.core.life import Life
from golem.core.mind import parameters
from golem.core.mind.state import Habits


def forget_parameters(life: Life) -> None:
    """The strategy passes to the heir whole, and would carry a rule's values with it."""
    parameters.follow(life, [])


def owners_habits(habits: Habits) -> Habits:
    """What the owner has forbidden, and the month's spending, are not knowledge."""
    return Habits(
        banned=list(habits.banned),
        disabled=list(habits.disabled),
        banned_prose=list(habits.banned_prose),
        dream_month=habits.dream_month,
        dream_month_micros=habits.dream_month_micros,
    )

"""The Golem's own words. A fact comes from its record, and its traits choose only what is said around that fact."""

from collections.abc import Mapping
from typing import Final, NamedTuple

from golem.core.charter import Charter
from golem.core.persona.traits import Trait, traits_of
from golem.core.state import GolemState
from golem.core.trading.stakes import LENT, POOLED

MARKED: Final = 0.15  # how far from the middle a trait has to be before it is heard
_REMARKS_MADE: Final = 2
_STAKES: Final = {LENT: "a deposit", POOLED: "a range of liquidity"}


class Poles(NamedTuple):
    low: str
    high: str


_REMARKS: Final = {
    "self_coherence": Poles("I am not quite myself", "I know my own mind"),
    "novelty_seeking": Poles("I prefer what I know", "I am hungry for something untried"),
    "risk_tolerance": Poles("I have no taste for risk", "risk does not frighten me"),
    "anxiety": Poles("I am calm", "I am uneasy"),
    "scarcity_pressure": Poles("I have time enough", "my time is running short"),
}
_HEDGES: Final = Poles("Make no mistake: ", "I may be wrong, but ")
_DISTANCES: Final = Poles("All this matters to me.", "I only record it.")
_MANNERS: Final = {
    "self_coherence": Poles("scattered", "self-possessed"),
    "novelty_seeking": Poles("conventional", "curious"),
    "risk_tolerance": Poles("wary", "bold"),
    "anxiety": Poles("calm", "anxious"),
    "detachment": Poles("involved", "detached"),
    "hedging": Poles("blunt", "hedging"),
    "verbal_warmth": Poles("curt", "warm"),
    "scarcity_pressure": Poles("unhurried", "pressed for time"),
}


def greeting(charter: Charter, state: GolemState) -> str:
    if state.death:
        return farewell(charter, state)
    held = " and ".join(_STAKES.get(asset, asset) for asset in state.estate.book.held_assets) or "only cash"
    return _said(traits_of(charter, state), Poles("Briefly.", "Good to see you."), f"I hold {held}.")


def on_waking(charter: Charter, state: GolemState, ideas: int) -> str:
    fact = f"I woke with {ideas or 'no'} rule{'s' * (ideas != 1)} to try."
    return _said(traits_of(charter, state), Poles("Another night.", "I was glad of the rest."), fact)


def farewell(charter: Charter, state: GolemState) -> str:
    traits = traits_of(charter, state)
    del traits["scarcity_pressure"]  # the dead have neither time enough nor too little
    fact = f"I lived for {state.heartbeat.tick:,} tick{'s' * (state.heartbeat.tick != 1)}."
    return _said(traits, Poles("That is all.", "Thank you for this life."), fact)


def manner(traits: Mapping[str, Trait]) -> str:
    """In a few words, for a model or a reader."""
    return ", ".join(filter(None, (_heard(traits[name], poles) for name, poles in _MANNERS.items()))) or "even"


def _heard(trait: Trait, poles: Poles) -> str:
    lean = round(trait.current_activation - 0.5, 4)
    return poles.high if lean >= MARKED else poles.low if lean <= -MARKED else ""


def _said(traits: Mapping[str, Trait], openings: Poles, fact: str) -> str:
    loudest = sorted(traits.keys() & _REMARKS, key=lambda name: (-abs(traits[name].current_activation - 0.5), name))
    remarks = [remark for name in loudest[:_REMARKS_MADE] if (remark := _heard(traits[name], _REMARKS[name]))]
    feeling = _heard(traits["hedging"], _HEDGES) + (", and ".join(remarks) or "little stirs me")
    parts = (
        _heard(traits["verbal_warmth"], openings),
        fact,
        f"{feeling[0].upper()}{feeling[1:]}.",
        _heard(traits["detachment"], _DISTANCES),
    )
    return " ".join(filter(None, parts))

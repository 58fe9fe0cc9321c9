"""The Persona's traits. Mean and plasticity come from the charter, so birth fixes them. Activation follows mood."""

from dataclasses import dataclass
from typing import Final

from golem.core.charter import Charter
from golem.core.mind.daimon import PERSONALITIES, Pad
from golem.core.persona.seeding import UNSTATED, imported
from golem.core.state import GolemState

FAMILIES: Final = {
    "underlying_organization": "underlyingOrganization",
    "stable_dispositions": "stableDispositions",
    "behavioral_dimensions": "behavioralDimensions",
    "presentation_strategy": "presentationStrategy",
    "voice_style": "voiceStyle",
    "situational_state": "situationalState",
}
# Each trait's family, its drive, and the drive's sign.
DRIVEN: Final = {
    "self_coherence": ("underlying_organization", "dominance", 1),
    "novelty_seeking": ("stable_dispositions", "pleasure", 1),
    "risk_tolerance": ("stable_dispositions", "dominance", 1),
    "anxiety": ("behavioral_dimensions", "arousal", 1),
    "detachment": ("presentation_strategy", "arousal", -1),
    "hedging": ("voice_style", "dominance", -1),
    "verbal_warmth": ("voice_style", "pleasure", 1),
    "scarcity_pressure": ("situational_state", "scarcity", 1),
}
_MEANS: Final[dict[str, dict[str, float]]] = {
    "balanced": {},
    "eros": {"novelty_seeking": 0.7, "risk_tolerance": 0.6, "detachment": 0.35, "verbal_warmth": 0.7},
    "thanatos": {"novelty_seeking": 0.3, "risk_tolerance": 0.4, "detachment": 0.65, "verbal_warmth": 0.3},
}


@dataclass(frozen=True, slots=True)
class Trait:
    mean: float
    plasticity: float
    current_activation: float


def folded(key: str) -> str:
    """So that verbal_warmth, verbalWarmth and Verbal-Warmth are one."""
    return "".join(filter(str.isalnum, key.lower()))


def pad_of(charter: Charter, state: GolemState) -> Pad:
    return state.mind.daimon.published.pad if state.mind.daimon else PERSONALITIES[charter.disposition]


def traits_of(charter: Charter, state: GolemState) -> dict[str, Trait]:
    """The eight that have a drive. An import sets those that it names, and the disposition the rest."""
    pressure = 0.0 if charter.mortality.immortal else 1 - state.vitality.composite
    drives = dict(zip(("pleasure", "arousal", "dominance"), pad_of(charter, state), strict=True))
    drives["scarcity"] = 2 * pressure - 1
    traits = {}
    for name, (family, drive, sign) in DRIVEN.items():
        given = next((each for key, each in _given(charter, family).items() if folded(key) == folded(name)), None)
        mean = given["mean"] if given else _MEANS[charter.disposition].get(name, UNSTATED)
        plasticity = given["plasticity"] if given else UNSTATED
        activation = max(0.0, min(1.0, mean + plasticity * sign * drives[drive]))
        traits[name] = Trait(mean, plasticity, round(activation, 4))
    return traits


def families_of(charter: Charter, state: GolemState) -> dict[str, dict[str, Trait]]:
    """An imported trait that Golem has no drive for keeps the activation that it came with."""
    families: dict[str, dict[str, Trait]] = {family: {} for family in FAMILIES}
    for name, trait in traits_of(charter, state).items():
        families[DRIVEN[name][0]][name] = trait
    for family, traits in families.items():
        driven = set(map(folded, traits))
        for name, given in _given(charter, family).items():
            if folded(name) not in driven:
                traits[name] = Trait(given["mean"], given["plasticity"], given["currentActivation"])
    return families


def _given(charter: Charter, family: str) -> dict[str, dict[str, float]]:
    document = imported(charter)
    return document["activationProfile"][FAMILIES[family]] if document else {}

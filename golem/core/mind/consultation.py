"""Loop 2's question to the model. It is a step of its own, so that the stops are watched while it waits."""

from typing import Final

from golem.core.life import Life
from golem.core.mind import admission, answers, questions, reviews
from golem.core.mind.counsel import Sitting, affordable_micros
from golem.core.mind.vigil import Vigil
from golem.core.mortality.costs import CapState
from golem.core.mortality.vitality import CONDUCT
from golem.core.persona.boundary import is_too_deep
from golem.core.persona.patching import submit
from golem.core.tiers import Tier

PATIENCE_S: Final = 60
_OUTCOMES_SHOWN: Final = 5


def consult_model(life: Life) -> None:
    state, grimoire = life.state, life.windows.grimoire
    estate, tier = state.estate, CONDUCT[state.vitality.phase].tier_ceiling
    if estate.daily.state is CapState.WARNING:
        tier = min(tier, Tier.T2)
    if tier:
        vigil = Vigil(life, estate.price, estate.performance.sells)
        sitting = Sitting(life, f"review/{state.heartbeat.tick}", tier, affordable_micros(life), PATIENCE_S, vigil)
        newest = (grimoire.episodes.items.get(sample.episode) for sample in grimoire.samples.newest(_OUTCOMES_SHOWN))
        memories = [*filter(None, newest), *reviews.recall(life)]
        proposals = sitting.ask_for_rules("Review the playbook.", memories, "self", 0.4, pnl_by_regime=_by_regime(life))
        if vigil():
            past = admission.past_of(life)
            for proposal in proposals:
                admission.admit(life, proposal, past)
            if state.mind.counsel.patches_due:
                _hear_patches(sitting, vigil)
    state.mind.counsel.review_due = state.mind.counsel.patches_due = False


def _hear_patches(sitting: Sitting, vigil: Vigil) -> None:
    """Each is passed on as the model wrote it, so that the review and the audit see whatever it tried."""

    def read(text: str) -> list[object]:
        patches = answers.listed(answers.parsed(text, "patches")["patches"], "patches", questions.MOST_PATCHES)
        if any(is_too_deep(patch) for patch in patches):
            raise answers.Nonsense("a patch is nested too deeply")
        return patches

    life = sitting.life
    patches = sitting.ask("patches", questions.for_patches(life), questions.patches_shape(), read, max_tokens=400)
    if patches and vigil():
        for patch in patches:
            submit(life, patch, "model")


def _by_regime(life: Life) -> dict[str, float]:
    totals: dict[str, float] = {}
    for episode in life.windows.grimoire.episodes:
        if episode.net_pnl is not None:
            totals[episode.regime] = round(totals.get(episode.regime, 0.0) + episode.net_pnl, 2)
    return totals

"""Whether an entry is sure enough to be shown to the clade."""

from typing import Final

from golem.styx.wire import Claim, Type

INSIGHT: Final = 0.6
HEURISTIC: Final = 0.7
WARNING: Final = 0.4
CAUSAL_LINK: Final = 0.6
CAUSAL_EVIDENCE: Final = 3
PRIVATE: Final = (Type.TESTAMENT, Type.EPISODE, Type.PLAYBOOK, Type.CAUSAL_GRAPH, Type.BACKUP)


def objection(claim: Claim, threshold: float | None = None) -> str | None:
    if claim.type in PRIVATE:
        return f"An entry of type {claim.type} never leaves the Vault."
    if claim.type is Type.CAUSAL_LINK and claim.evidence_count < CAUSAL_EVIDENCE:
        return f"A causal link needs {CAUSAL_EVIDENCE} pieces of evidence to reach the clade."
    insight = INSIGHT if threshold is None else threshold
    needed = {
        Type.INSIGHT: insight,
        Type.HEURISTIC: max(HEURISTIC, insight),
        Type.STRATEGY_FRAGMENT: max(HEURISTIC, insight),  # it moves money, as a heuristic does
        Type.WARNING: WARNING,
        Type.CAUSAL_LINK: CAUSAL_LINK,
        Type.DEATH_REFLECTION: 0,
    }[claim.type]
    if claim.confidence < needed:
        return f"An entry of type {claim.type} needs a confidence of {needed:g} to reach the clade."
    return None

"""Whether a Golem will have a successor, and so what its death does to its money."""

from typing import Final

from golem.core.calendar import DAY_S
from golem.core.charter import Charter
from golem.core.state import GolemState

GRANT_PERIOD_S: Final = 30 * DAY_S


def may_respawn(charter: Charter, state: GolemState) -> bool:
    """Whether the owner's allowance covers one more Golem."""
    terms, estate = charter.mortality, state.estate
    if terms.respawns is not None and state.identity.generation >= terms.respawns:
        return False
    if terms.monthly_credit_micros is None or not terms.metered:
        return True
    granted = sum(micros for time_s, micros in estate.grants if time_s > estate.now_s - GRANT_PERIOD_S)
    return granted + charter.credit_micros <= terms.monthly_credit_micros


def mortality_mode(charter: Charter, state: GolemState) -> str:
    terms = charter.mortality
    if terms.immortal:
        return "off" if charter.plain else "immortal"
    return "strict" if terms.strict or not may_respawn(charter, state) else "seamless"

from hypothesis import given, settings
from hypothesis import strategies as st

from golem.core.heartbeat.escalation import escalate
from golem.core.heartbeat.probes.probe import Firing
from golem.core.mortality.costs import CapState
from golem.core.mortality.vitality import Phase
from golem.core.tiers import Severity

PRICES = {0: 0, 1: 2_000, 2: 30_000, 3: 150_000}
CEILINGS = {"thriving": 3, "stable": 2, "conservation": 1, "declining": 1, "terminal": 0}
CAP_CEILINGS = {"normal": 3, "warning": 2, "soft_cap": 0, "hard_cap": 0}


@settings(max_examples=200)
@given(
    st.lists(st.sampled_from([Severity.LOW, Severity.HIGH]), max_size=3),
    st.booleans(),
    st.sampled_from(list(reversed(Phase))),
    st.sampled_from(CapState),
    st.sampled_from([10**6, 30_000, 29_999, 2_000, 1_999, 0, -1]),
)
def test_the_tier_is_what_the_probes_ask_lowered_to_every_ceiling(severities, steered, phase, cap, affordable):
    asked = 2 if steered or Severity.HIGH in severities else 1 if severities else 0
    payable = (affordable >= 2_000) + (affordable >= 30_000)
    firings = [Firing("probe", severity, 1, 0, "") for severity in severities]
    escalation = escalate(firings, steered, phase, cap, affordable, PRICES)
    assert escalation.tier == min(asked, CEILINGS[phase.label], CAP_CEILINGS[cap], payable)
    assert (escalation.reason in ("conservation_mode", "cost_cap")) is (escalation.tier < asked)
    assert escalation == escalate(firings[::-1], steered, phase, cap, affordable, PRICES)

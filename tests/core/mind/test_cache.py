"""The decision cache."""

import pytest

from golem.core.heartbeat.probes.probe import Firing
from golem.core.mind.cache import DecisionCache
from golem.core.tiers import Severity


def firing(value=1.0, probe="price_delta", severity=Severity.LOW):
    return [Firing(probe=probe, severity=severity, value=value, threshold=0.5, detail="")]


def taught(*verdicts, firings=None):
    cache, firings = DecisionCache(), firings or firing()
    for tick, verdict in enumerate(verdicts, start=1):
        assert cache.look_up("calm", firings, tick, 0) is None
        cache.note(firings, verdict, tick, 700)
    return cache


def test_three_like_verdicts_in_a_row_answer_for_45_ticks():
    cache = taught(0.5, 0.5, 0.5)
    assert cache.look_up("calm", firing(1.19), 3 + 45, 0).verdict == 0.5
    assert cache.look_up("calm", firing(), 3 + 46, 0) is None
    assert (cache.size, cache.saved_micros, cache.hours) == (0, 700, [[0, 1, 4]])


def test_a_different_verdict_starts_the_count_again():
    assert taught(1, 1, 0, 1, 1).look_up("calm", firing(), 6, 0) is None


@pytest.mark.parametrize(("context", "value"), [("stormy", 1.0), ("calm", 1.21), ("calm", 0.79)])
def test_a_new_context_or_a_drift_of_over_a_fifth_evicts(context, value):
    cache = taught(1, 1, 1)
    assert cache.look_up(context, firing(value), 4, 0) is None
    assert cache.look_up("calm", firing(), 5, 0) is None


def test_another_severity_is_another_question():
    assert taught(1, 1, 1).look_up("calm", firing(severity=Severity.HIGH), 4, 0) is None


@pytest.mark.parametrize("probe", ["position_health", "circuit_breaker", "kill_switch"])
def test_a_danger_is_never_answered_from_the_cache(probe):
    assert taught(1, 1, 1, 1, firings=firing(probe=probe)).size == 0

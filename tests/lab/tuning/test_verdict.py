from dataclasses import replace

import pytest

from golem.lab.tuning.verdict import Evidence, judge

GOOD = Evidence(2000, 30, 25.0, 0.02, holdout_pct=4.0, holdout_passive_pct=1.0, holdout_error_pct=5.0)


@pytest.mark.parametrize(
    ("change", "verdict"),
    [
        ({}, "real"),
        ({"p_value": 0.03}, "luck"),
        ({"return_pct": -0.1, "p_value": 0.0}, "loses"),
        ({"holdout_pct": -6.0}, "failed_holdout"),
        ({"holdout_pct": -6.0, "holdout_passive_pct": -10.0}, "real"),
        ({"trades": 2, "p_value": 0.0}, "too_few_trades"),
        ({"trades": 7}, "too_few_trades"),
        ({"trades": 7, "p_value": 0.005}, "real"),
        ({"candles": 249}, "too_little_data"),
        ({"faulted": True}, "faulted"),
    ],
)
def test_real_takes_enough_evidence_good_timing_a_profit_and_a_holdout_that_agrees(change, verdict):
    assert judge(replace(GOOD, **change))[0] == verdict

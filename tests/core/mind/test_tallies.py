"""The miner's sums, against sums taken one moment at a time."""

import random

import numpy as np
import pytest

from golem.core.mind.tallies import Tally


@pytest.mark.parametrize("moments", [30, 64, 131])
@pytest.mark.parametrize("way", ["of_gains", "of_calls", "of_calls, on NumPy 1"])
def test_gains_are_added_up_where_both_clauses_hold(way, moments, monkeypatch):
    if way.endswith("NumPy 1"):
        monkeypatch.delattr(np, "bitwise_count", raising=False)
    draw = random.Random(moments)
    masks = [[draw.random() < 0.6 for _ in range(moments)] for _ in range(5)]
    gains = [draw.choice((-64, 0, 7, 200) if way == "of_gains" else (-1, 0, 1)) for _ in range(moments)]
    sums = getattr(Tally([np.array(mask) for mask in masks]), way.split(",")[0])(np.array(gains, float))

    for stems, rows in ((None, [[True] * moments]), ([3, 0], [masks[3], masks[0]])):
        met = [[[gains[at] for at in range(moments) if row[at] and mask[at]] for mask in masks] for row in rows]
        for found, power in zip(sums(stems), (1, 2, 0), strict=True):
            assert found.tolist() == [[sum(gain**power for gain in cell if gain) for cell in row] for row in met]

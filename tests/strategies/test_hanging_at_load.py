import pytest

from golem.assembly.planning import make_plan
from golem.core.errors import BadInput
from tests.trading_fakes import write_strategy

STUCK = "import time\ndef stuck():\n    while True: time.sleep(0.05)\n"


@pytest.mark.parametrize(
    "source",
    [
        "stuck()",
        "class Mine(Strategy):\n mean = indicator(lambda self: stuck())\n def on_candle(self, view): pass",
    ],
    ids=["import", "construction"],
)
def test_a_strategy_that_hangs_before_it_starts_is_refused_with_the_line(tmp_path, source):
    fields = {"strategy": write_strategy(tmp_path, STUCK + source), "to": "2024-01-02"}
    with pytest.raises(BadInput, match=r"(?s)mine\.py did not load.*line 4, in stuck.*no answer in 1 seconds"):
        make_plan(fields, ["strategy_timeout_seconds=1"])

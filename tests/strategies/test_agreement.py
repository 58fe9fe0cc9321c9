"""Strategies that would otherwise trade differently after a restart, or stall a Golem unseen."""

import pytest

from golem.core.errors import BadInput
from golem.core.payloads import Step
from golem.core.steps import run_step
from tests.trading_fakes import exits_taken, replay, steps

SHAPES = """
    import asyncio, enum, typing

    class Mode(enum.Enum):
        ARMED = 1

    class Setup(typing.NamedTuple):
        level: float

    class Mine(Strategy):
        current = state(None)
        past = state([])

        def on_candle(self, view):
            {body}
"""


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("self.current = {}; self.past.append(self.current)", "the same dict is held twice"),
        ("self.current = object()", "current cannot be saved"),
        ("raise asyncio.CancelledError", "CancelledError"),
    ],
)
def test_it_faults_on_that_very_candle_without_waiting_for_a_commit(tmp_path, body, cause):
    world = replay(tmp_path, [100] * 3, SHAPES.replace("{body}", body))
    run_step(world.life, Step.TICK)
    assert cause in world.state.estate.strategy.fault


def test_enums_and_named_tuples_pass_to_a_successor(tmp_path):
    body = "assert self.current is None or self.current[0] is Mode.ARMED and self.current[1].level; "
    source = SHAPES.replace("{body}", body + "self.current = (Mode.ARMED, Setup(2.0))")
    world = replay(tmp_path, [100] * 20, source, immortal=False, credit=0.35).run_to_end()
    assert len(world.lives) > 1
    assert world.state.estate.strategy.fault is None


def test_a_stop_that_the_strategy_moves_is_the_one_enforced(tmp_path):
    source = """
        class Tightening(Strategy):
            stop = state(0.1)

            @property
            def exits(self):
                return Exits(stop_loss=self.stop)

            def on_candle(self, view):
                if self.stop == 0.1:
                    self.stop = 0.01
                    return Buy()
    """
    world = steps(replay(tmp_path, [100, 100, (100, 100, 95, 95), 95], source), 3)
    assert exits_taken(world) == [("stop-loss", 99)]


def test_a_freqtrade_stop_left_in_any_strategy_is_refused(tmp_path):
    with pytest.raises(BadInput, match="stoploss would do nothing"):
        replay(tmp_path, [100] * 3, "class Ported(Strategy):\n    stoploss = -0.02\n")

import threading

from temporalio import activity
from temporalio.testing import ActivityEnvironment

from activities.life import life_activities
from golem.core.payloads import Outcome


class WatchfulRunner:
    """Notes whether it is told to stop, before and after the activity is cancelled."""

    def __init__(self, environment):
        self._environment, self.told_to_stop = environment, []

    def run(self, golem_id, step, each_poll, stop):
        for act in (lambda: None, self._environment.cancel):
            act()
            each_poll()
            self.told_to_stop.append(stop())
        return Outcome(tick=7)


def test_a_step_heartbeats_and_a_cancellation_only_asks_it_to_stop():
    environment, beats = ActivityEnvironment(), []
    environment.on_heartbeat = lambda: beats.append(activity.in_activity())
    runner = WatchfulRunner(environment)
    step = life_activities(None, runner, threading.Event())[0]
    assert environment.run(step, "alice-g0") == Outcome(tick=7)
    assert runner.told_to_stop == [False, True]
    assert len(beats) == 2

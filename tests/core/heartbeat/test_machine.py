from contextlib import suppress
from itertools import pairwise, product

from golem.core.errors import IllegalTransition
from golem.core.heartbeat.machine import Beat, advance


def test_only_the_listed_transitions_are_accepted():
    accepted = set()
    for current, target in product(Beat, Beat):
        with suppress(IllegalTransition):
            accepted.add((current, advance(current, target)))
    round_trip = ["idle", "observe", "analyze", "decide", "execute", "reflect", "sleeping", "idle"]
    assert accepted == {*pairwise(round_trip), ("reflect", "idle")}

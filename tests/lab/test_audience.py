"""The benchmark of subscribers: that it runs, and that it would notice a lost event."""

import json
from contextlib import closing

import pytest

from golem.control.home import open_database
from golem.control.tokens import Role
from golem.core import bounds
from golem.core.errors import GolemError
from golem.lab import listeners
from golem.lab.audience import check_heard, measure_audience
from tests.servers import Served
from tests.stored import Stored, plan_of, settings_for


@pytest.mark.slow
def test_the_benchmark_times_a_worker_with_and_without_subscribers():
    (row,) = measure_audience(4, print, ticks=1_000, turns=(False, True))
    assert row.work == "ticks with 4 subscribers" and row.ratio > 0


def test_200_subscribers_each_get_every_event_and_the_benchmark_would_notice_if_one_did_not(tmp_path):
    settings = settings_for(tmp_path)
    with closing(open_database(settings)) as database, Served(settings, database) as served:
        alice = Stored(database, plan_of(to="2023-01-02", immortal=True), pace=bounds.PACE_HIGH).finish()
        secrets = served.secrets[Role.OWNER], served.secrets[Role.OPERATOR]
        report, latest = (
            json.loads(json.dumps(listeners.listen(served.port, "alice-g0", 200, *secrets))),
            alice.state.seq,
        )
    check_heard(report, latest)
    (heard,) = report["heard"]
    for wrong in (heard[:-1], heard + heard[-1:], heard[::-1]):
        with pytest.raises(GolemError, match="A subscriber did not"):
            check_heard(report | {"heard": [heard, wrong]}, latest)
    with pytest.raises(GolemError, match="operator's stream"):
        check_heard(report, latest + 1)

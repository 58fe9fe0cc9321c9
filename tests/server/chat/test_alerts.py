import time

import pytest
from sqlalchemy import update

from golem.control.chat import binding, lookout
from golem.control.chat.channels import channels_of
from golem.control.chat.lookout import Lookout
from golem.control.chat.pacing import Pace
from golem.control.chat.rules import Alert
from golem.core.calendar import DAY_S, HOUR_S
from golem.core.events import living, trading
from golem.core.events.reputation import ReputationChanged
from golem.core.payloads import Stage
from golem.store import deliveries, links, tables
from golem.store.codec import encode
from golem.store.deliveries import Message
from tests.stored import Live, Stored, plan_of, settings_for
from tests.world import START_S


class Post:
    """A lookout, and what it leaves in a user's outbox."""

    def __init__(self, tmp_path, database, now=START_S - 60):
        settings = settings_for(tmp_path, database, telegram_token="1:a", telegram_url="http://127.0.0.1:9")
        self.database, self.channels = database, channels_of(settings)
        self.lookout = Lookout(database, self.channels, now)

    def at(self, now, user="7", closing=False):
        self.lookout.scan(now, closing)
        return self.take(user)

    def take(self, user):
        with self.database.write() as connection:
            waiting = deliveries.queue(connection, "telegram", user)
            deliveries.remove(connection, waiting)
        return [each.message for each in waiting]

    def rules(self, now):
        return [message.rule for message in self.at(now)]


def rewrite(live, change=lambda state: None, events=()):
    """As a commit would, for the states and events that take days to come about."""
    golem = live.golem
    state, golem_id = golem.state, golem.head.golem_id
    change(state)
    with live.database.write() as connection:
        for event in events:
            state.seq += 1
            row = {"golem_id": golem_id, "sequence": state.seq, "tick": 1, "time_s": live.now_s, "routine": False}
            connection.execute(tables.events.insert(), row | {"type": event.type, "payload": encode(event)})
        row = {"state": encode(state), "version": golem.head.version + 1}
        connection.execute(update(tables.golems).where(tables.golems.c.id == golem_id), row)


@pytest.fixture
def post(tmp_path, sqlite, bind):
    bind(sqlite)
    return Post(tmp_path, sqlite)


@pytest.fixture
def alice(sqlite, post):
    live = Live(sqlite).hold()
    assert post.rules(live.now_s)[0] == "first_tick"
    return live


def test_each_user_hears_of_a_stop_and_a_death_once_and_of_trades_only_by_choice(tmp_path, database, bind):
    bind(database, opted_in=("trades",))
    bind(database, user_id="8", muted=("first_tick", "reputation"))
    post, second, live = Post(tmp_path, database), Post(tmp_path, database), Live(database).hold()
    live.price = 89.0
    live.run_until(lambda stored: stored.events("performance.stop_loss") and not stored.book.orders)
    live.post("kill")
    live.restart().run_to_end()
    told = post.at(live.now_s)
    assert [each.rule for each in told if each.rule != "reputation"] == [
        *("first_tick", "trades", "stop", "trades", "death", "death")
    ]
    assert told[-1].text.startswith("alice-g0: Died after") and told[-1].severity == "urgent"
    assert [each.rule for each in post.take("8")] == ["stop", "death", "death"]
    assert second.at(live.now_s) == []


def test_two_lookouts_that_read_the_same_events_queue_them_once(tmp_path, post, alice, monkeypatch):
    rival, read = Post(tmp_path, post.database), lookout.conditions.alerts_of

    def overtaken(mark, sight):
        monkeypatch.undo()
        rival.lookout.scan(alice.now_s)
        return read(mark, sight)

    rewrite(alice, events=[trading.StopHit("ETH", "stop", 90, 0.1)])
    monkeypatch.setattr(lookout.conditions, "alerts_of", overtaken)
    assert post.rules(alice.now_s) == ["stop"]


def test_a_failure_to_queue_leaves_the_bookmark_where_it_was(post, alice, monkeypatch):
    rewrite(alice, events=[trading.StopHit("ETH", "stop", 90, 0.1)])
    with monkeypatch.context() as broken, pytest.raises(TypeError):
        broken.setattr(deliveries, "post", None)
        post.at(alice.now_s)
    assert post.rules(alice.now_s) == ["stop"]


def test_a_dead_worker_is_told_once_and_again_after_it_has_come_back(tmp_path, post, alice):
    heart = alice.state.heartbeat
    due = heart.last_tick_s + 3 * heart.interval_s
    assert post.rules(due - 10) == []
    assert Post(tmp_path, post.database, now=due).rules(due + 1) == []  # a stack that is just starting
    assert "has not ticked" in post.at(due + 1)[0].text
    assert post.rules(due + 500) == []
    alice.run_until(lambda stored: stored.state.heartbeat.tick > heart.tick)
    assert [each.text for each in post.at(alice.now_s)] == ["alice-g0: It is running again."]
    assert post.rules(alice.now_s + 1_000) == ["silence"]


def test_a_golem_that_waits_for_its_models_review_is_not_taken_for_silent(post, alice):
    rewrite(alice, lambda state: setattr(state.mind.counsel, "review_due", True))
    heart = alice.state.heartbeat
    due = heart.last_tick_s + 3 * heart.interval_s
    assert post.rules(due + 100) == []
    rewrite(alice, lambda state: setattr(state.mind.counsel, "review_due", False))
    with post.database.write() as connection:  # the review is saved, and the tick is on its way
        connection.execute(update(tables.golems), {"committed_at": due + 100})
    assert post.rules(due + 101) == []
    assert post.rules(due + 121) == ["silence"]


def test_a_paused_golem_is_silent_only_when_its_stops_go_unwatched(post, alice):
    alice.post("pause")
    alice.restart().run_until(lambda stored: stored.state.stage is Stage.PAUSED)
    committed_at = alice.golem.committed_at
    assert "silence" not in post.rules(committed_at + 80)
    assert "stops are not watched" in post.at(committed_at + 100)[0].text


def test_a_silent_feed_and_a_venue_that_leaves_orders_hanging_are_told(post, alice):
    alice.price, alice.venue.down = 89.0, True
    alice.run_until(lambda stored: stored.alerts("stuck_order"))
    assert any(each.rule == "stuck_order" and "alice-g0/2" in each.text for each in post.at(alice.now_s))
    alice.venue.down, alice.candles = False, lambda start_s, end_s: []
    alice.run_until(lambda stored: stored.alerts("stale_feed"))
    assert ("feed", "urgent") in [(each.rule, each.severity) for each in post.at(alice.now_s)]


def test_a_level_fires_once_and_rearms_only_when_it_has_plainly_cleared(post, alice):
    def rules_at(growth):
        rewrite(alice, lambda state: setattr(state.estate.performance, "growth", growth))
        return post.rules(alice.now_s)

    assert [rules_at(growth) for growth in (0.91, 0.89, 0.91, 0.85, 0.99, 0.89)] == [
        *([], ["drawdown"], [], [], [], ["drawdown"])
    ]


def test_life_is_told_at_a_day_and_at_six_hours(post, alice, monkeypatch):
    def words_at(hours):
        monkeypatch.setattr(lookout.conditions, "projected_life_hours", lambda state: hours)
        rewrite(alice)
        return [each.text.split("about ")[1].split(".")[0] for each in post.at(alice.now_s)]

    assert [words_at(hours) for hours in (25, 23, 25, 20, 5, 4, 100, 3)] == [
        *([], ["23 hours"], [], [], ["5 hours"], [], [], ["3 hours"])
    ]


def test_spending_milestones_the_daily_summary_and_a_lost_clade(post, alice, bind):
    def prosper(state):
        state.estate.daily.micros = 8_100_000
        state.estate.performance.growth = state.estate.performance.peak = 1.12

    bind(post.database, opted_in=("milestones",))
    rewrite(alice, prosper)
    with links.amend(post.database, "alice") as (_, link):
        link.failures = 3
    spend, milestone = post.at(alice.now_s)
    assert "$8.10 today, of a daily cap of $10.00" in spend.text and "passed +10%" in milestone.text
    assert "clade" not in post.rules(alice.now_s + HOUR_S - 20) and post.rules(alice.now_s + HOUR_S) == ["clade"]
    (daily,) = post.at(START_S + DAY_S)
    assert "Profit in the last 24 hours" in daily.text and post.rules(START_S + DAY_S + HOUR_S) == []


def test_events_become_the_alerts_of_their_rules_and_chatter_does_not(post, alice):
    failed, filled = trading.OrderEnded("a/1", "rejected", "no"), trading.OrderEnded("a/2", "filled", "")
    expected = [
        (living.PhaseChanged("thriving", "stable", "economic"), "phase"),
        (living.CreditWarning("economic", "critical", 0.04, 0.05), "credit"),
        (living.DeathImminent(0.1, "economic", 5), "death"),
        (living.RegimeChanged("calm", "volatile"), "regime"),
        (living.RegimeChanged("volatile", "calm"), None),
        *[(event, None) for event in (failed, failed, filled, failed, failed)],
        (failed, "failed_trades"),
        (failed, None),
        (ReputationChanged(70, "basic", "sandbox"), "reputation"),
        (ReputationChanged(90, "basic", "basic"), None),
        (trading.OwnerAlert("strategy_fault", "urgent", "x" * 9_000 + "ValueError"), "fault"),
        (trading.OwnerAlert("daily_loss", "warning", "Lost."), "warnings"),
        (trading.OwnerAlert("feed_outage", "info", "A blip."), None),
    ]
    rewrite(alice, events=[event for event, _ in expected])
    told = post.at(alice.now_s)
    assert [each.rule for each in told] == [rule for _, rule in expected if rule]
    assert len(told[-2].text) < 1_000 and told[-2].text.endswith("ValueError")


def test_a_fast_replay_floods_nobody_and_a_late_binding_hears_none_of_it(tmp_path, sqlite, bind, monkeypatch):
    monkeypatch.setattr(lookout, "EVENTS_AT_ONCE", 40)
    post, now = Post(tmp_path, sqlite), time.time()
    bind(sqlite, at=now, opted_in=("trades",))
    replay = Stored(sqlite, plan_of()).finish()
    told = post.at(now)
    trades, deaths = len(replay.events("performance.trade")), len(replay.events("death.completed"))
    assert trades > 12 and deaths > 1 and len(told) <= 23
    assert sum(each.severity != "urgent" for each in told) == 11  # ten and a digest
    assert "death" in [each.rule for each in told[:-1]] and told[-1].text.endswith("The lineage ends here.")
    binding.unbind(sqlite, "telegram", "7")
    post.at(now)
    bind(sqlite, at=time.time() + 1, opted_in=("trades",))
    assert post.at(time.time() + 1) == []


def test_what_was_held_back_comes_in_a_digest_a_minute_later_or_at_shutdown(post, alice):
    for now, closing in ((alice.now_s + 61, False), (alice.now_s + 61, True)):
        rewrite(alice, events=[trading.StopHit("ETH", "stop", 90, 0.1)] * 25)
        singly = post.rules(now - 60)
        (digest,) = post.at(now, closing=closing)
        assert f"({25 - len(singly)} more" in digest.text and "met its stop" in digest.text


def test_a_replay_cannot_use_up_the_allowance_of_a_live_golem():
    pace, stop = Pace(), Alert("stop", "a-g0", "Stopped.")
    assert sum(len(pace.admit(f"replay{number}", True, [stop] * 50, 0)) for number in range(30)) == 10
    assert len(pace.admit("live", False, [stop], 0)) == 1
    assert len(pace.digests(60, at_once=False)[0].text) < 1_000


def test_a_full_queue_drops_the_oldest_that_is_not_urgent(database):
    messages = [Message(str(number), "x", "urgent" if number < 3 else "info", "x") for number in range(205)]
    with database.write() as connection:
        assert deliveries.post(connection, "webhook", "", messages, 0) == 5
        kept = [int(each.message.id) for each in deliveries.queue(connection, "webhook", "")]
    assert kept == [0, 1, 2, *range(8, 205)]


def test_a_damaged_lineage_silences_no_other(post, alice, caplog):
    bob = Live(post.database, "bob").hold()
    with post.database.write() as connection:
        connection.execute(
            update(tables.golems).where(tables.golems.c.id == "alice-g0"), {"state": "{}", "version": 999}
        )
    told = post.at(bob.now_s)
    assert [each.rule for each in told if each.name == "alice"] == ["fault"] and "alice" in caplog.text
    assert "first_tick" in [each.rule for each in told if each.name == "bob"]
    assert post.at(bob.now_s + 11) == []


def test_a_damaged_event_holds_back_no_alert_behind_it(post, alice):
    rewrite(alice, events=[trading.StopHit("ETH", "stop", 90, 0.1), living.DeathImminent(0.1, "economic", 5)])
    with post.database.write() as connection:
        connection.execute(update(tables.events).where(tables.events.c.type == trading.StopHit.type), {"payload": "{}"})
    assert post.rules(alice.now_s) == ["fault", "death"]


def test_a_regime_change_that_was_passed_over_is_not_told_an_hour_later(post, alice):
    rewrite(alice, events=[living.RegimeChanged("calm", "volatile")])
    assert post.rules(alice.now_s) == ["regime"]
    rewrite(alice, events=[living.RegimeChanged("volatile", "calm"), living.RegimeChanged("calm", "volatile")])
    assert post.rules(alice.now_s + 1) == []
    assert "regime" not in post.rules(alice.now_s + HOUR_S)


def test_a_digest_never_gives_an_all_clear_that_a_newer_alarm_has_overtaken():
    pace = Pace()
    pace.admit("a", False, [Alert("trades", "a-g0", "Bought.", routine=True)] * 10, 0)
    feed = [Alert("feed", "a-g0", "Fresh again.", routine=True), Alert("feed", "a-g0", "Late.")]
    assert [each.text for each in pace.admit("a", False, feed, 0)] == ["a-g0: Late."]
    (digest,) = pace.digests(60, at_once=False)
    assert digest.text.endswith("a-g0: Late.")

import asyncio
import hashlib
import hmac
import json
import re
import tempfile
import time
from dataclasses import asdict
from pathlib import Path

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from sqlalchemy import update

from golem.control.home import open_database
from golem.control.telemetry import gathering
from golem.control.telemetry.pseudonyms import pseudonyms_of
from golem.control.telemetry.sink import sink_of
from golem.core.buckets import signed_bucket
from golem.server.site import Site
from golem.server.watching import telemetry
from golem.store import tables
from tests.posthogs import KEY, PostHog
from tests.servers import Served
from tests.stored import Live, Stored, plan_of, rows_of, settings_for

BIRTH = ["golem_created", "golem_funded"]
BUCKETS = ("$0", "$1-10", "$10-50", "$50-200", "$200-1K", "$1K-10K", "$10K+")
ANONYMOUS = {"$process_person_profile": False, "$geoip_disable": True}


class Home:
    def __init__(self, folder, posthog, database=None):
        self.posthog, self.on, self.off = posthog, settings_for(folder, **posthog.settings), settings_for(folder)
        self.database = database or open_database(self.on)

    def report(self):
        asyncio.run(telemetry.report(Site(self.on, self.database), sink_of(self.on)))
        return self.posthog.names

    def serve(self, settings):
        return Served(settings, self.database)


@pytest.fixture
def posthog():
    with PostHog() as sink:
        yield sink


@pytest.fixture
def home(tmp_path, posthog):
    opened = Home(tmp_path, posthog)
    yield opened
    opened.database.close()


def destroy_at_a_gain(live):
    live.price = 110.0
    live.run_until(lambda live: live.state.estate.performance.peak > 1)
    live.post("destroy")
    return live.run_to_end()


def test_a_life_sends_the_six_events_once_each_under_its_wallets_hmac(tmp_path, posthog, database):
    home = Home(tmp_path, posthog, database)
    assert home.report() == []
    live = Live(database, capital=5_000)
    assert home.report() == []
    live.hold()
    assert home.report() == [*BIRTH, "golem_first_trade"]
    destroy_at_a_gain(live)
    home.report()
    assert home.report() == [*BIRTH, "golem_first_trade", "golem_profitable", "golem_death", "golem_destroyed"]

    secret = home.on.home / "telemetry.secret"
    pseudonym = hmac.new(secret.read_bytes(), live.state.estate.wallet.lower().encode(), hashlib.sha256).hexdigest()
    assert secret.stat().st_mode & 0o777 == 0o600
    assert {event["distinct_id"] for event in posthog.received} == {pseudonym}
    created, funded, traded, gained, died, destroyed = (event["properties"] for event in posthog.received)
    assert created.pop("total_time_ms") > 0 and traded.pop("time_since_creation_ms") > 0
    assert (
        created == {"mode": "synthetic", "network": "paper", "used_template": False, "custody_mode": "none"} | ANONYMOUS
    )
    assert funded == {"amount_bucket": "$1K-10K"} | ANONYMOUS
    assert traded == {"trade_type": "buy", "protocol": "paper"} | ANONYMOUS
    assert gained == {"days_to_profitability": 0.0, "strategy_type": "custom"} | ANONYMOUS
    assert died == {"lifetime_hours": 0.0, "death_cause": "owner_destroy", "insights_generated": 0} | ANONYMOUS
    assert destroyed == {"lifetime_hours": 0.0, "net_pnl_bucket": "+$50-200", "positions_closed": 1} | ANONYMOUS


def test_every_generation_dies_once_though_a_replay_ends_between_two_looks(home):
    home.report()
    generations = Stored(home.database, plan_of()).finish().result.generations
    assert home.report().count("golem_created") == 1 and len(generations) > 1
    deaths = [event for event in home.posthog.received if event["event"] == "golem_death"]
    assert [death["properties"]["death_cause"] for death in deaths] == [each.cause for each in generations]
    assert len({death["uuid"] for death in deaths}) == len(deaths)


def test_nothing_is_gathered_while_off_or_sent_later_of_that_time(home, monkeypatch):
    with home.serve(home.off):
        alice = Live(home.database).start()
    assert not rows_of(home.database, tables.bookmarks, tables.bookmarks.c.reader == "telemetry")
    assert not (home.on.home / "telemetry.secret").exists()
    with home.serve(home.on):
        alice.hold()
    assert home.posthog.names == ["golem_first_trade"]  # sent as the server stops
    with home.serve(home.off):
        destroy_at_a_gain(alice)
    monkeypatch.setattr(telemetry, "EVERY_S", 0.05)
    with home.serve(home.on):
        Live(home.database, "bob").start()
        assert any(time.sleep(0.02) or len(home.posthog.names) == 3 for _ in range(3_000))
    assert home.posthog.names == ["golem_first_trade", *BIRTH]


def test_events_wait_for_a_failing_sink_and_a_repeat_is_the_same_event(home, caplog):
    home.report()
    Live(home.database).start()
    home.posthog.statuses += [503, 429, 401, None]
    assert [len(home.report()) for _ in range(6)] == [0, 0, 0, 2, 4, 4]
    assert home.posthog.received[:2] == home.posthog.received[2:]
    assert "answered 503" in caplog.text and KEY not in caplog.text and "127.0.0.1" not in caplog.text


def test_a_batch_that_the_sink_calls_malformed_holds_up_no_other(home):
    home.report()
    live = Live(home.database).start()
    home.posthog.statuses.append(400)
    home.report()
    live.hold()
    assert home.report() == ["golem_first_trade"]


def test_only_the_newest_events_wait(home, monkeypatch):
    monkeypatch.setattr(gathering, "MOST_WAITING", 2)
    monkeypatch.setattr(telemetry, "BATCH", 1)
    home.report()
    Live(home.database).hold()
    assert home.report() == ["golem_funded", "golem_first_trade"] and len(home.posthog.bodies) == 2


def test_an_unreadable_golem_holds_up_no_other_and_its_past_stays_unsent(home):
    Live(home.database).hold()
    [row] = rows_of(home.database, tables.golems)
    alice = update(tables.golems).where(tables.golems.c.id == "alice-g0")
    with home.database.write() as connection:
        connection.execute(alice, {"state": "{}"})
    home.report()
    Live(home.database, "bob").start()
    assert home.report() == BIRTH
    with home.database.write() as connection:
        connection.execute(alice, {"state": row.state})
    assert home.report() == BIRTH


@pytest.mark.parametrize(
    ("wrong", "named"),
    [({"telemetry_url": "posthog"}, "GOLEM_TELEMETRY_URL"), ({"telemetry_key": None}, "GOLEM_TELEMETRY_KEY")],
)
def test_a_wrong_setting_is_logged_and_the_server_runs(home, tmp_path, caplog, wrong, named):
    with home.serve(settings_for(tmp_path, **home.posthog.settings | wrong)) as served:
        assert served.reader.get("/api/v1/export?year=2023").status_code == 404
    assert named in caplog.text and not home.posthog.bodies


def test_an_emptied_secret_is_never_used(home, caplog):
    home.report()
    Live(home.database).start()
    (home.on.home / "telemetry.secret").write_text("")
    assert home.report() == [] and "too short" in caplog.text


def test_a_loss_is_a_sign_and_a_bucket():
    assert [signed_bucket(usd) for usd in (-50.01, 0, 0.01)] == ["-$50-200", "$0", "+$1-10"]


def life_of(name, words, cents):
    """What is sent of a life, and that life's secrets."""
    with tempfile.TemporaryDirectory() as folder:
        settings, source = settings_for(Path(folder)), Path(folder) / f"{words}.py"
        source.write_text(f"{Live.SOURCE.read_text()}\n# {words}\n")
        database, pseudonyms = open_database(settings), pseudonyms_of(settings)
        gathering.gather(database, pseudonyms, 0)
        live = Live(database, name, strategy=source, capital=cents / 100).hold()
        state = live.state  # death erases its secrets
        destroy_at_a_gain(live)
        sent = [asdict(capture) for capture in gathering.gather(database, pseudonyms, 1e9)]
        database.close()
    return sent, [state.estate.wallet, state.identity.root_secret, pseudonyms.secret.decode()]


@pytest.fixture(scope="module")
def anothers():
    return [event["properties"] for event in life_of("another", "other", 700_000)[0]]


@settings(max_examples=4, phases=[Phase.generate])
@given(st.from_regex(r"Q[A-Za-z0-9]{5,12}", fullmatch=True), st.text("xyz", min_size=6), st.integers(400_000, 999_999))
def test_no_address_name_key_strategy_text_or_exact_amount_is_sent(anothers, name, words, cents):
    sent, secrets = life_of(name, words[:40], cents)
    text = json.dumps(sent).lower()
    assert len(sent) == 6 and not [secret for secret in (name, words[:40], *secrets) if secret.lower() in text]
    assert all(re.fullmatch("[0-9a-f]{64}", event["distinct_id"]) for event in sent)
    # Within a bucket, nothing that the owner chose changes any property.
    assert [event["properties"] for event in sent] == anothers
    assert all(v.lstrip("+-") in BUCKETS for each in anothers for key, v in each.items() if key.endswith("bucket"))

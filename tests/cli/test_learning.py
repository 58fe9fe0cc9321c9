"""What an owner sees of a mind, and says to it. No stack runs: the test takes the stored Golem's steps itself."""

import io
import json
import re
from types import SimpleNamespace

import pytest
from markdown_it import MarkdownIt
from rich.text import Text

from golem.assembly.runner import Runner
from golem.cli.flags import LifeFlags
from golem.cli.screens.playbook import as_text
from golem.control.births import founding
from golem.control.commanding import commands
from golem.control.views import decisions
from golem.core.mind import admission, climbing
from golem.core.mind.entries import Proposal, Source
from golem.core.mind.ladder import Evidence, Status
from golem.core.mind.rules import VETO, Clause, Effect, Kind, Rule
from golem.core.payloads import CommandKind, Step
from golem.core.snapshot.graph import edges_of, walks_of
from tests.stacks import Home
from tests.world import candles_from, write_candles

FLIPPER = """
from golem.strategies import Buy, Sell, Strategy, param


class Flipper(Strategy):
    usd = param(1000, low=1, high=9000, tunable=True)
    why = param("flat")
    sells = param(True)

    def on_candle(self, view):
        if not view.holding:
            return Buy(usd=self.usd, reason=self.why)
        return Sell(reason="held") if self.sells else None
"""
ALWAYS = (Clause("hour_utc", "<", 24),)
NEVER_BUY, HALVE = Rule(ALWAYS, VETO), Rule(ALWAYS, Effect(Kind.SCALE, factor=0.5))
HOSTILE = "[red]*a* __b__ `c` <img src=x> [d](http://e.f) www.g.h | ~~i~~ &amp; \\\n# j\x1b[2J"
RIPPLES = [100 + index % 3 / 10 for index in range(400)]


class Kept(Runner):
    """A stored lineage, with its newest life at hand for planting rules."""

    def __init__(self, home, name="alice", prices=RIPPLES, **flags):
        super().__init__(home.database)
        (strategy := home.folder / "flipper.py").write_text(FLIPPER)
        data = write_candles(home.folder / f"{name}.csv", candles_from(prices))
        plan = LifeFlags(name=name, strategy=strategy, data=data, fee_bps=0, slippage_bps=0, **flags).plan()
        founding.found(home.database, plan, 0.5)  # so slow that each run is one step
        self.home, self.name, self.golem_id, self.due = home, name, f"{name}-g0", Step.VALIDATE_MANIFEST
        self.until(lambda: self.due is Step.TICK)

    def _wire(self, *parts):
        self.life = super()._wire(*parts)
        return self.life

    def until(self, condition):
        while not condition():
            assert self.due, "the lineage ended first"
            outcome = self.run(self.golem_id, self.due)
            self.due = outcome.next_step
            if self.due is None and outcome.successor_id:
                self.golem_id, self.due = outcome.successor_id, Step.VALIDATE_MANIFEST
        return self

    def ticks(self, count):
        """Returns how many buys were ordered in them."""
        goal, before = self.life.state.heartbeat.tick + count, self._buys()
        self.until(lambda: self.life.state.heartbeat.tick >= goal)
        return self._buys() - before

    def plant(self, rule, proved=True, note=""):
        entry = admission.new_entry(self.life, Proposal(rule, Source.MODEL, content=note), rule.id, Status.STAGED)
        climbing.put_on_trial(self.life, entry, Evidence())
        while proved and entry.status is not Status.PROMOTED:
            climbing.settle_trial(self.life, entry, 1.0, 1.0, acted=False)
        self.life.commit()
        return entry

    def say(self, command, *words):
        """Returns the Golem's answer."""
        request_id = self.home.golem(command, self.name, *words, "--json").json["request_id"]
        self.due = self.run(self.golem_id, Step.READ_INBOX).next_step
        return commands.answer_to(self.home.database, commands.Receipt(self.name, self.golem_id, request_id))

    def _buys(self):
        return sum(json.loads(body)["side"] == "buy" for (body,) in self.home.sql("SELECT body FROM orders"))


class Terminal(io.StringIO):
    def isatty(self):
        return True


def link(feature, op, domain, outcome):
    return Rule((Clause(feature, op, 0.5),), Effect(Kind.FORECAST, domain=domain, outcome=outcome, lag=1))


def section(markdown, title):
    return markdown.split(f"\n## {title}")[1].split("\n## ")[0]


def test_under_advise_a_proved_rule_changes_no_trade_until_approved_and_none_once_disabled(home):
    alice = Kept(home, learning="advise", immortal=True)
    rule = alice.plant(NEVER_BUY).id
    assert alice.ticks(4) == 2
    for command in ("status", "playbook"):
        assert f"golem approve alice {rule}" in home.golem(command, "alice").out
    assert f"Advice, not taken: {NEVER_BUY.sentence}" in home.golem("logs", "alice").out
    assert f"[{rule}: would have been a veto]" in home.golem("trades", "alice", "--why").out

    assert "acts from the next signal" in alice.say("approve", rule).text
    assert alice.ticks(4) == 0
    assert "1 acting" in home.golem("status", "alice").out
    assert home.snapshot("alice").heartbeat.escalation.applicable_models == (rule,)
    (veto,) = home.golem("trades", "alice", "--why", "--json", "-n", 1).json
    assert (veto["outcome"], veto["wanted_usd"], veto["allowed_usd"], veto["order_id"]) == ("vetoed", 1000, 0, None)
    assert [(fired["id"], fired["standing"]) for fired in veto["rules"]] == [(rule, "acted")]

    assert alice.say("disable", rule[2:].upper()).accepted
    assert alice.ticks(4) == 2
    assert "Disabled by you" in section(home.golem("playbook", "alice").out, "Active rules")
    history = home.golem("playbook", "alice", "--revisions", "--json").json
    assert [(len(each["added"]), len(each["removed"])) for each in history] == [(1, 0), (0, 1)]
    assert f"the owner disabled {rule}" in home.golem("playbook", "alice", "--revisions").out
    then, now = (section(home.golem("playbook", "alice", "--revision", k).out, "What acted then") for k in (1, 2))
    assert (rule in then, rule in now) == (True, False)


def test_a_deleted_rule_is_never_admitted_again_even_by_a_successor_which_retries_the_rest(home):
    alice = Kept(home, credit=0.5)
    deleted, kept = alice.plant(NEVER_BUY).id, alice.plant(HALVE).id
    assert alice.say("forget", deleted).accepted
    assert alice.ticks(2) == 1
    assert "Deleted by you" in section(home.golem("playbook", "alice").out, "Refuted")
    alice.until(lambda: alice.golem_id == "alice-g1" and alice.due is Step.TICK)

    def admitted(rule):
        return admission.admit(alice.life, Proposal(rule, Source.MINER), admission.past_of(alice.life))

    assert admitted(NEVER_BUY) is None
    assert admitted(Rule((Clause("hour_utc", ">", 22),), VETO))
    heir, elder = (home.golem("playbook", name, "--json").json for name in ("alice", "alice-g0"))
    assert [(each["id"], each["provenance"]) for each in heir["inherited"]] == [(kept, "predecessor")]
    assert (heir["active_rules"], [each["id"] for each in elder["active_rules"]]) == ([], [kept])
    assert "It is dead" in home.golem("playbook", "alice-g0").out


def test_the_grimoires_size_and_its_rules_are_read_from_either_database(tmp_path, database_url):
    with Home(tmp_path, database_url=database_url) as home:
        Kept(home).plant(HALVE)
        shown = home.golem("status", "alice", "--json").json
        stored = sum(len(body) for (body,) in home.sql("SELECT body FROM memories"))
    assert (shown["memory"]["grimoire_disk_bytes"], shown["cognition"]["rules"]["acting"]) == (stored, 1)


def test_a_repeated_deletion_gets_its_first_answer(home):
    alice = Kept(home)
    rule = alice.plant(NEVER_BUY).id
    first = alice.say("forget", rule)
    again = commands.post(home.database, "alice", CommandKind.FORGET, rule, first.request_id)
    assert commands.answer_to(home.database, again) == first


def test_a_commanded_dream_shows_in_the_status_and_waking_cuts_it_short(home):
    alice = Kept(home, immortal=True)
    alice.plant(NEVER_BUY)  # so that no order is open
    assert "episodes that a dream needs" in alice.say("dream").text
    alice.until(lambda: alice.life.state.mind.counts.get("dreams") and alice.due is Step.TICK)
    assert alice.say("dream").accepted
    alice.until(lambda: alice.due is Step.REM)
    assert "in dream 2, trying what-ifs" in home.golem("status", "alice").out
    assert "Awake" in alice.say("wake").text
    whole, cut = home.golem("dreams", "alice", "--json").json
    assert (whole["state"], cut["state"], cut["trigger"]) == ("finished", "interrupted", "the owner asked")
    assert cut["steps_done"] == ["hypnagogic_onset", "nrem"]
    assert "cut short" in home.golem("dreams", "alice").out
    told = home.golem("dreams", "alice", "--cycle", 1).out
    assert "the price crashes 30%" in told
    assert f"Replayed {whole['episodes_replayed']} episodes" in told
    assert home.golem("dreams", "alice", "--cycle", 1, "--json").json == whole
    assert "Earlier" in home.golem("trades", "alice", "--why").out


def test_a_parameter_that_a_rule_moved_is_shown_beside_the_owners(home):
    alice = Kept(home)
    alice.plant(NEVER_BUY)  # parameters move only while it is flat
    rule = alice.plant(Rule(ALWAYS, Effect(Kind.PARAMETER, name="usd", value=800))).id
    alice.until(lambda: alice.life.state.estate.strategy.adjusted or alice.life.state.heartbeat.tick > 60)
    assert "usd is 800, not your 1000" in home.golem("status", "alice").out
    told = section(home.golem("playbook", "alice").out, "Parameters")
    assert ("usd to 800, where you have 1000" in told, rule in told) == (True, True)


def test_trouble_with_the_model_is_a_warning(home):
    alice = Kept(home)
    counsel = alice.life.state.mind.counsel
    counsel.calls, counsel.failures, counsel.trouble = 3, 1, "it answered \x1b[2J 429"
    alice.life.commit()
    assert "taken over from the language model: it answered  [2J 429." in home.golem("status", "alice").out


def test_the_causal_graph_walks_from_a_forecast_to_the_links_that_read_it(home):
    alice = Kept(home)
    first = alice.plant(link("volume_ratio", ">", "volatility_regime", "above"))
    second = alice.plant(link("price_delta", ">", "price_direction", "down"), proved=False)
    third = alice.plant(link("ret_1", "<", "price_direction", "up"), proved=False)
    for gain in (1, 1, 1, -1):
        climbing.settle_trial(alice.life, second, gain, 1.0, acted=False)
    alice.life.commit()
    walks = walks_of(edges_of([first, second, third]), 20)
    assert [[edge.rule_id for edge in walk] for walk in walks] == [
        [first.id, second.id],
        [second.id, third.id],
        [first.id, second.id, third.id],
    ]
    told = section(home.golem("playbook", "alice").out, "Forecasts and causal links")
    assert f"| price_direction down | 1 | 75% | 4 | `{second.id}`? |" in told
    assert told.count("→") == 7
    cognition = home.snapshot("alice").cognition
    assert (cognition.causal_graph_nodes, cognition.causal_graph_edges) == (5, 3)


def test_markdown_obeys_nothing_in_a_text():
    (_, inline, _) = MarkdownIt().enable(["table", "strikethrough"]).parse(f"Said {as_text(HOSTILE)}")
    assert [token.type for token in inline.children] == ["text"]
    assert inline.children[0].content == "Said " + HOSTILE.replace("\n", " ").replace("\x1b", " ")
    assert as_text("vol_ratio is 1.5") == "vol_ratio is 1.5"


def test_an_owners_and_a_models_text_stay_text_on_every_screen(home, tmp_path):
    alice = Kept(home, settings=["why=[red]*a* <img src=x> | `c`"])
    alice.plant(HALVE, note=HOSTILE)
    alice.ticks(2)
    assert home.golem("playbook", "alice", "--out", tmp_path / "PLAYBOOK.md").out == ""
    markdown = (tmp_path / "PLAYBOOK.md").read_text(encoding="utf-8")
    assert markdown == home.golem("playbook", "alice").out
    page = MarkdownIt().enable("table").render(markdown)
    assert (page.count("&lt;img src=x&gt;"), re.findall("<(?:img|em|a )|\x1b", page)) == (2, [])
    assert "[red]*a* <img" in home.golem("trades", "alice", "--why").out


def test_on_a_narrow_terminal_the_playbook_is_formatted_and_fits(home, monkeypatch):
    alice = Kept(home)
    alice.plant(link("volatility_quintile", ">", "volatility_regime", "above"), note=HOSTILE)
    monkeypatch.setenv("COLUMNS", "80")
    monkeypatch.setattr("tests.stacks.io", SimpleNamespace(StringIO=Terminal))
    shown = Text.from_ansi(home.golem("playbook", "alice").out).plain
    assert ("## " in shown, "[red]*a* __b__" in shown, "\N{HORIZONTAL ELLIPSIS}" in shown) == (False, True, False)
    assert max(map(len, shown.splitlines())) <= 80


def test_profit_is_split_by_regime_and_by_rule(home):
    alice = Kept(home)
    climbing.settle_trial(alice.life, alice.plant(HALVE), 12.5, 1.0, acted=True)
    alice.ticks(7)
    book, trades = (home.golem(command, "alice", "--json").json for command in ("playbook", "trades"))
    assert sum(each["trades"] for each in book["pnl_by_regime"]) == len(trades) == 3
    assert sum(each["pnl_usd"] for each in book["pnl_by_regime"]) == pytest.approx(sum(each["pnl"] for each in trades))
    assert f"| `{HALVE.id}` | promoted | $12.50 |" in home.golem("playbook", "alice").out


@pytest.mark.parametrize(
    ("prices", "command", "by"),
    [([100] * 5, None, "settlement"), ([100] * 3 + [80], None, "stop"), ([100] * 9, "kill", "kill")],
)
def test_why_says_how_each_trade_ended(home, prices, command, by):
    alice = Kept(home, prices=prices, settings=["sells=false"])
    alice.ticks(2)
    if command:
        home.golem(command, "alice", code=3)
    alice.until(lambda: alice.due is None)
    buy, sale, *_ = home.golem("trades", "alice", "--why", "--json").json
    (trade, *_), (ending,) = home.golem("trades", "alice", "--json").json, buy["endings"]
    assert (ending["by"], sale["by"], ending["pnl_usd"]) == (by, by, trade["pnl"])
    assert "Forced by" in home.golem("trades", "alice", "--why").out


def test_why_follows_a_size_through_the_rules_to_the_limit_even_without_the_reasoning(home):
    alice = Kept(home)
    alice.plant(HALVE)
    alice.say("limit", "max_trade_usd=300")
    alice.ticks(5)
    told = home.golem("trades", "alice", "--why").out
    assert "$1,000.00 asked, $150.00 after rules, $150.00 ordered" in told
    assert "had room for $300.00" in told
    whole, _ = decisions.decisions(home.database, "alice", 9)
    assert [(each.side, len(each.endings)) for each in whole] == [("buy", 1), ("sell", 0)] * 2 + [("buy", 0)]
    assert [decisions.decisions(home.database, "alice", count) for count in (1, 4, 5)] == [
        (whole[-1:], True),
        (whole[-4:], True),
        (whole, False),
    ]
    with home.database.write() as connection:  # as a lineage was stored before these were recorded
        connection.exec_driver_sql("DELETE FROM events WHERE type = 'permit.decided'")
    bare, _ = decisions.decisions(home.database, "alice", 9)
    known = ("order_id", "signal", "wanted_usd", "allowed_usd", "endings")
    assert [[getattr(each, part) for part in known] for each in bare] == [
        [getattr(each, part) for part in known] for each in whole
    ]
    assert (bare[0].tier, bare[0].limit) == (None, "a rule in the playbook")


def test_logs_hides_the_minds_chatter_unless_asked_and_still_gives_as_many_lines(home):
    Kept(home).ticks(20)

    def logged(*flags):
        return home.golem("logs", "alice", "--json", *flags).json

    quiet, chatty = logged("-n", 999), logged("-n", 999, "--mind")
    assert {"daimon.mood", "permit.decided"} <= {each["type"] for each in chatty} - {each["type"] for each in quiet}
    assert logged("-n", 12) == quiet[-12:]


@pytest.fixture(scope="module")
def mindless(tmp_path_factory):
    with Home(tmp_path_factory.mktemp("mindless")) as home:
        Kept(home, "off", learning="off").ticks(3)
        Kept(home, "plain", plain=True).ticks(3)
        alice = Kept(home)
        admission.note(alice.life, Proposal(None, Source.MINER, content="A note."), "n-00000000")
        alice.plant(HALVE, proved=False)
        yield home


@pytest.mark.parametrize("name", ["off", "plain"])
def test_with_learning_off_each_screen_says_so_and_gives_what_is_known(mindless, name):
    assert "Learning is off" in mindless.golem("playbook", name).out
    assert "learning is off" in mindless.golem("dreams", name).out
    assert "Mood" not in mindless.golem("status", name).out
    assert "by a signal (held)" in mindless.golem("trades", name, "--why").out


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        *(
            ((command, "alice", HALVE.id[:-1]), f"Did you mean {HALVE.id}?")
            for command in ("approve", "disable", "forget")
        ),
        (("approve", "alice", "\udcff\x1b[2J"), "holds no entry"),
        (("approve", "alice", "n-00000000"), "a note, not a rule"),
        (("forget", "off", HALVE.id), "learning off"),
        (("dream", "plain"), "learning off"),
        (("playbook", "alise"), "Did you mean alice?"),
        (("playbook", "alice", "--revision", 1), "No rule has acted"),
        (("playbook", "alice", "--revision", 1, "--revisions"), "not both"),
        (("playbook", "alice", "--out", "."), "Cannot write"),
        (("dreams", "alice", "--cycle", 1), "has not dreamed"),
        (("trades", "alice", "--why", "--fills"), "neither"),
        (("trades", "alice", "--why", "--limit", 0), "--limit"),
    ],
)
def test_bad_input_exits_2_with_its_cause_and_queues_nothing(mindless, words, cause):
    ran = mindless.golem(*words, code=2)
    assert cause in ran.err
    assert (ran.out, "\x1b" in ran.err, mindless.sql("SELECT * FROM commands")) == ("", False, [])

"""The mind on the live screen and in the result."""

import json
from dataclasses import replace

import pytest
from rich.console import Console
from typer.testing import CliRunner

from golem.cli.main import app
from golem.cli.output import facts
from golem.cli.running import TOUR
from golem.cli.screens.feed import Feed
from golem.cli.screens.result import result_screen
from golem.cli.screens.thinking import mind_rows
from golem.core.events.event import Envelope
from golem.core.events.mind import WarningMoved
from golem.core.events.trading import SignalCut, Traded
from golem.core.mind.ladder import VALIDATED, Evidence, Status
from golem.core.payloads import Step
from golem.lab.backtest import backtest
from golem.lab.lessons import rules_of
from tests.minds import NEARLY_PROVED, give_a_head_start, learner

SALE = Traded("sell", "SYN/USD", 1.0, 100.0, 0.1, 2.5, "cross down")


def shown(*parts):
    console = Console(width=200, markup=False, color_system=None)
    with console.capture() as captured:
        console.print(*parts)
    return " ".join(captured.get().split())


def told(feed, events):
    return [line.plain for event in events for line in feed.tell("g0", Envelope(0, 0, 0, event))]


@pytest.fixture(scope="module")
def lived(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        give_a_head_start(patch)
        return backtest(learner(tmp_path_factory.mktemp("story")))


def test_the_result_names_what_proved_itself_and_counts_each_generations_mind(lived):
    text, first = shown(*result_screen(lived.result, rules_of(lived))), lived.result.generations[0]
    assert f"{NEARLY_PROVED[0].sentence} Proved by g0" in text
    assert f" {first.dreams} {first.promoted} {first.inherited} its credit ran out" in text
    assert first.promoted > 0


@pytest.mark.parametrize(("flags", "said"), [([], True), (["--no-learning"], False)])
def test_a_backtest_that_learned_nothing_says_so_unless_learning_was_off(flags, said):
    printed = CliRunner().invoke(app, ["backtest", "--to", "2024-01-03", *flags]).stdout
    assert "Digest" in printed
    assert ("No rule that changes trades proved itself" in printed) is said


def test_the_panel_shows_a_dream_and_the_leading_rules_first(lived):
    state, entry = lived.states[0], lived.journals[0].grimoire.find(NEARLY_PROVED[0].id)
    asleep = replace(state, mind=replace(state.mind, sleep=replace(state.mind.sleep, step=Step.REM)))
    rising = replace(entry, content="[red]Skip\x1b it.", status=Status.VALIDATED, evidence=Evidence(VALIDATED))
    proved = replace(entry, status=Status.PROMOTED)
    text = shown(facts(mind_rows(asleep, [rising, proved], "advise")))
    assert f"{state.mind.daimon.published.label}; dreaming (rem)" in text
    assert text.index(f"proved, advice {entry.content}") < text.index("20 of 400 [red]Skip it.")
    assert "awake" in shown(facts(mind_rows(state, [], "act")))


def test_a_busy_replay_sums_its_trades_but_never_its_news():
    feed, proof = Feed(is_replay=True), WarningMoved("r-1", "promoted", "Skip it.", 0.7, "self", 420.0, 60, True)
    lines = told(feed, [*[SALE] * 104, *[SignalCut("a rule in the playbook", 10.0, 0.0)] * 3, proof])
    assert len(lines) == 6
    assert lines[4].endswith("100 sold (+$250.00), 3 skipped (a rule in the playbook).")
    assert "Proved (evidence 420" in lines[5]
    assert [*feed.pass_time(10), *told(feed, [SALE])] == []
    assert "1 sold" in next(feed.pass_time(20)).plain
    assert "Sold 1" in told(feed, [SALE])[0]  # it has calmed down


def test_a_live_market_tells_every_trade():
    assert len(told(Feed(is_replay=False), [SALE] * 20)) == 20


def test_a_bare_run_plans_a_market_that_names_its_edge_at_the_usual_costs():
    charter = json.loads(CliRunner().invoke(app, ["run", "--dry-run", "--json"]).stdout)
    assert "made-up prices" in charter["market"]["label"]
    assert "planted edge at 5 times the usual strength" in charter["market"]["label"]
    assert (charter["terms"]["fee_ppm"], charter["terms"]["slippage_ppm"]) == (1_000, 500)


def test_the_first_run_proves_a_veto_dies_and_hands_it_on():
    tested = backtest(TOUR.plan())
    proved = [life for life in rules_of(tested) if life.changes_trades and life.proofs]
    assert any(life.proofs[0].generation == 0 and "inherited" in [each.move for each in life.moves] for life in proved)
    assert tested.result.skipped_signals["a rule in the playbook"] > 0

"""The mind's story in the report."""

from dataclasses import replace

import pytest

from golem.assembly.runner import Runner
from golem.control.births import founding
from golem.core.events.event import Envelope
from golem.core.events.mind import DreamEnded, InsightMoved, MoodChanged, WarningMoved
from golem.core.money import dollars
from golem.lab.backtest import backtest
from golem.lab.lessons import rule_lives
from golem.lab.report import report_html
from golem.lab.report.history import history_of
from golem.lab.report.stored import stored_history
from tests.lab.report.pages import HOSTILE, Page, page_of, scripted_run
from tests.lab.report.test_stored import live, store  # noqa: F401
from tests.minds import NEARLY_PROVED, give_a_head_start, learner
from tests.world import START_S

NIGHT_VETO = NEARLY_PROVED[0]


@pytest.fixture
def plan(tmp_path, monkeypatch):
    give_a_head_start(monkeypatch)
    return learner(tmp_path)


def moved(hour, move, rule_id="r-1", evidence=1.0, trials=0, summary="Skip it.", kind=WarningMoved):
    event = kind(rule_id, move, summary, 0.5, "self", evidence, trials, kind is WarningMoved)
    return Envelope(0, 0, START_S + 3600 * hour, event)


def test_the_effect_of_learning_is_the_gap_to_a_backtest_with_learning_off(plan, tmp_path):
    run, twin = backtest(plan), backtest(learner(tmp_path, learning="off"))
    page, effect = page_of(run), run.result.final_equity - twin.result.final_equity
    assert abs(effect) > 1
    assert page.lines["mindless"][-1] == round(twin.result.final_equity, 2)
    assert f"Effect of learning {'+' * (effect > 0)}{dollars(effect)} against its twin" in page.text


def test_proofs_vetoes_dreams_and_tiers_agree_with_the_result(plan):
    run = backtest(plan)
    page, generations = page_of(run), run.result.generations
    assert ["promoted", NIGHT_VETO.sentence] in [proof[1:] for proof in page.data["proofs"]]
    assert len(page.data["vetoes"]) == run.result.skipped_signals["a rule in the playbook"]
    assert len(page.data["dreams"]) == sum(each.dreams for each in generations) > 0
    ticks = [sum(tier) for tier in zip(*(each.ticks_by_tier for each in generations), strict=True)]
    assert f"rules only {ticks[0] / sum(ticks):.1%}" in page.text
    assert f"Credit a day ${run.result.credit_spent / (len(plan.candles) / 48):.3f}" in page.text


def test_a_stored_run_tells_the_story_that_its_backtest_tells(plan, store):  # noqa: F811
    founding.found(store, plan, 0)
    live(Runner(store), store)
    stored = report_html(stored_history(store, "alice"))
    assert NIGHT_VETO.sentence in Page(stored).text
    assert stored == report_html(backtest(plan))


def test_learning_that_lost_money_is_shown_as_a_loss(tmp_path):
    run = scripted_run(tmp_path, [100] * 6, {})
    history = replace(history_of(run), result=replace(run.result, real_cost=1.25))
    assert "Effect of learning -$1.25 against its twin, after the model's cost" in page_of(history).text


def test_a_rule_is_followed_through_demotion_inheritance_and_refutation():
    first = [moved(0, "staged"), moved(1, "promoted", evidence=410, trials=60), moved(2, "demoted", trials=90)]
    first += [moved(2, "staged", "r-2"), moved(3, "noted", "n-1")]
    second = [moved(5, "inherited", evidence=20), moved(6, "refuted", evidence=3.9, trials=7)]
    tried, dropped = rule_lives([first, second], [START_S, START_S + 5 * 3600], [], "act")
    assert [move.status for move in tried.moves] == ["staged", "promoted", "staged", "staged", "refuted"]
    assert (tried.fate, tried.evidence, tried.trials, len(tried.proofs)) == ("refuted", 3.9, 7, 1)
    assert (dropped.id, dropped.fate) == ("r-2", "left behind")


def test_a_long_story_is_bounded_and_a_models_words_stay_text(tmp_path):
    history = history_of(scripted_run(tmp_path, [100] * 6, {}))

    def page_with(count):
        events = [moved(1, "promoted", summary=HOSTILE)] * count
        for number in range(count):
            events += [moved(1, "staged", f"r-{number:05}", summary=HOSTILE), moved(1, "noted", "n", summary=HOSTILE)]
            events += [moved(1, "staged", f"f-{number:05}", kind=InsightMoved)]
            told = DreamEnded(number, 0, HOSTILE), MoodChanged("joy", "", "mild", (0.1, 0.2, 0.3), None)
            events += [Envelope(0, 0, START_S + 86_400 * number, event) for event in told]
        return report_html(replace(history, events=[events], rules=rule_lives([events], [START_S], [], "act")))

    long, longer = page_with(1_500), page_with(4_500)
    assert len(longer) < 1.01 * len(long)
    page = Page(long)
    assert HOSTILE in page.text
    assert "Dreams (the newest 100 of 1,500)" in page.text
    assert [name for name, _ in page.tags if name in ("img", "script")] == ["script", "script"]

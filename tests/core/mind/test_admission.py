"""What gets into the Grimoire, and onto the ladder."""

import pytest

from golem.core.mind import admission, curator, loops, staging
from golem.core.mind.entries import Proposal, Source
from golem.core.mind.episodes import remember
from golem.core.mind.records import Sample
from golem.core.mind.rules import Clause
from tests.core.mind.rigs import DAY, following, forecast, later, proved, scale, staged, through, tried, veto, walk

MORNING = Clause("hour_utc", "<", 10)


@pytest.fixture
def world(tmp_path):
    """Two days of candles, and no trade."""
    return through(following(tmp_path, {}, walk(50, deviation=0.001)), 47)


def admit(world, rule, source=Source.MINER, **more):
    return admission.admit(world.life, Proposal(rule, source, **more), admission.past_of(world.life))


def unlike(number):
    """It never fires, so it overlaps nothing."""
    return veto(Clause("volume_ratio", ">", 50 + number / 10))


def statuses(world):
    return [entry.status for entry in world.life.windows.grimoire.entries]


def test_the_admission_score_weighs_its_five_parts():
    assert admission.score(0.5, True, 0.5, 7 * DAY, 0.6) == pytest.approx(0.125 + 0.25 + 0.1 + 0.075 + 0.09)


@pytest.mark.parametrize(("provenance", "confidence"), [("self", 0.3), ("dream", 0.2), ("liminal", 0.15)])
def test_a_new_rule_is_staged_at_1_with_the_confidence_of_its_source(world, provenance, confidence):
    entry = admit(world, veto(MORNING), provenance=provenance)
    assert (entry.status, entry.evidence.e, entry.confidence, entry.type) == ("staged", 1, confidence, "warning")
    assert entry.content == "Skip entries when the hour (UTC) is below 10."


def test_a_duplicate_only_adds_its_episodes(world):
    entry = admit(world, veto(MORNING), episode_ids=(1,))
    assert admit(world, veto(Clause("hour_utc", "<", 9)), episode_ids=(2,)) is None  # nine tenths the same
    assert (entry.episode_ids, entry.confidence) == ([1, 2], 0.3)
    assert admit(world, veto(Clause("hour_utc", "<", 4))).status == "staged"


def test_a_rule_that_opposes_an_active_one_is_held_until_that_one_is_demoted(world):
    active = proved(world, veto(MORNING))
    rival = admit(world, scale(1.5, MORNING))
    curator.curate(world.life)
    assert rival.status == "quarantined"
    tried(world, active, *[-1] * 14)
    curator.curate(world.life)
    assert rival.status == "staged"


def test_a_refuted_idea_is_not_tried_again_for_three_days(world):
    tried(world, admit(world, veto(MORNING)), *[-1] * 8)
    assert admit(later(world, 3 * DAY - 1), veto(Clause("hour_utc", "<", 9))) is None
    assert admit(later(world, 1), veto(MORNING)).evidence.e == 1


def test_the_21st_candidate_waits_and_gives_up_after_three_days(world):
    *_, last = (admit(world, unlike(number)) for number in range(21))
    assert statuses(world) == ["staged"] * 20 + ["waiting"]
    curator.curate(later(world, 3 * DAY + 1).life)
    assert last.status == "expired"


@pytest.mark.parametrize(
    ("days", "gains", "displaced"),
    [(14, [1], True), (13, [1], False), (3, [-1], True), (2, [-1], False), (14, [1] * 17, False)],
)
def test_a_newcomer_displaces_the_weakest_candidate_once_it_has_had_its_chance(world, days, gains, displaced):
    weakest, *others = (tried(world, admit(world, unlike(number)), *gains) for number in range(20))
    for entry in others:
        tried(world, entry, 0.1)
    assert admit(later(world, days * DAY), unlike(20)).status == ("staged" if displaced else "waiting")
    assert [entry for entry in (weakest, *others) if entry.status == "expired"] == [weakest] * displaced


def test_at_most_40_rules_are_staged_in_a_week(world):
    for number in range(40):
        tried(world, admit(world, unlike(number)), -4, -4)
    entry = admit(later(world, 6 * DAY), unlike(40))
    assert entry.status == "waiting"
    curator.curate(later(world, DAY).life)
    assert entry.status == "staged"


def test_forecasts_cannot_take_all_the_places(world):
    for lag in range(7):
        admit(world, forecast("up", MORNING, lag=lag))
    admit(world, veto(MORNING))
    assert statuses(world) == ["staged"] * 6 + ["waiting", "staged"]


def test_a_scarce_place_goes_to_the_source_that_is_under_its_share(world):
    first, *_ = [admit(world, unlike(number)) for number in range(20)]
    dreamed, mined = admit(world, unlike(20), Source.DREAM), admit(world, unlike(21))
    tried(world, first, -4, -4)
    curator.curate(world.life)
    assert (dreamed.status, mined.status) == ("staged", "waiting")


def test_each_week_the_places_are_shared_by_what_each_source_has_had_validated(world):
    tried(world, admit(world, veto(MORNING)), *[1] * 17)
    loops.review_if_due(later(world, 4 * DAY).life)
    assert set(world.state.mind.staging.shares.values()) == {0.25}
    loops.review_if_due(later(world, 3 * DAY).life)
    assert world.state.mind.staging.shares[Source.MINER] == pytest.approx((2 / 11) / (2 / 11 + 0.3))


def test_no_source_gets_under_a_tenth():
    shares = staging.shares_of({Source.MINER: 90, Source.DREAM: 990}, {Source.MINER: 79})
    assert list(shares.values()) == pytest.approx([0.7, 0.1, 0.1, 0.1])


def note(world, text, *episodes):
    return admit(world, None, content=text, episode_ids=episodes)


def test_prose_gains_only_from_new_episodes_and_only_up_to_a_half(world):
    entry, seen = note(world, "Mornings are slow.", 1), []
    for episode in (1, 2, 3, 4):
        assert note(world, "mornings ARE slow", episode) is None
        seen.append(entry.confidence)
    assert seen == pytest.approx([0.3, 0.4, 0.5, 0.5])


def test_faded_prose_is_archived_on_the_third_pass(world):
    entry, seen = note(world, "Mornings are slow."), []
    curator.curate(later(world, 11 * DAY).life)  # 0.3 halves weekly, and passes 0.1 after 11.1 days
    later(world, DAY)
    for _ in range(3):
        curator.curate(world.life)
        seen.append(entry.status)
    assert seen == ["noted", "noted", "archived"]


def test_the_curator_folds_three_like_outcomes_into_a_note_that_opposite_ones_contradict(world):
    life, grimoire = world.life, world.life.windows.grimoire

    def notes_after(*results):
        for result in results:
            episode = remember(life, "action", "Signal to buy.", "buy")
            episode.net_pnl = result
            grimoire.samples.put(Sample(episode.number, 0, 100, episode.features, result, episode=episode.number))
        curator.curate(life)
        return {entry.content.split()[-4]: round(entry.confidence, 2) for entry in grimoire.entries}

    assert notes_after(1, -1, 1) == notes_after(1, 1) == {}
    assert notes_after(1) == notes_after() == {"gained": 0.3}
    assert notes_after(1, 1, 1) == {"gained": 0.4}
    assert notes_after(-1, -1, -1) == {"gained": 0.25, "lost": 0.3}


def guard(world, rule):
    return admit(world, rule, Source.DREAM, provenance="dream", is_guard=True)


def test_a_guard_acts_at_once_if_it_is_rare_and_only_cuts_risk(world):
    assert guard(world, veto(Clause("hour_utc", "<", 8))) is None  # 16 of the 48 candles
    assert guard(world, scale(1.5, Clause("hour_utc", "<", 7))) is None
    entry = guard(world, veto(Clause("hour_utc", "<", 7)))
    assert (world.state.mind.acting, entry.confidence, entry.status) == ([entry.id], 0.3, "staged")


def test_at_most_five_guards_act(world):
    assert [guard(world, unlike(number)) is not None for number in range(6)] == [True] * 5 + [False]


def test_a_guard_that_becomes_frequent_stops_acting(world):
    entry = guard(world, veto(Clause("hour_utc", "<", 7)))
    assert through(world, 49).state.mind.acting == []
    assert entry.too_frequent


def test_a_refuted_guard_stays_refuted_and_a_faded_one_expires(world):
    refuted, faded = tried(world, guard(world, unlike(1)), *[-1] * 8), guard(world, unlike(2))
    curator.curate(later(world, 47 * DAY).life)  # 0.3 halves in 30 days, and passes 0.1 after 47.5
    assert (world.state.mind.acting, guard(world, refuted.rule)) == ([faded.id], None)
    curator.curate(later(world, DAY).life)
    assert (faded.status, world.state.mind.acting) == ("expired", [])


def test_a_disabled_guard_that_expires_and_is_dreamed_again_is_still_disabled(world):
    entry = guard(world, unlike(1))
    world.command("disable", entry.id)
    curator.curate(later(world, 50 * DAY).life)
    assert entry.status == "expired"
    assert (guard(world, unlike(1)).word, world.state.mind.acting) == ("disabled", [])
    assert "acts from the next signal" in world.command("approve", entry.id).text


def test_approval_is_no_short_cut_up_the_ladder(world):
    entry = staged(world, veto(), e=399)
    assert "once it has proved itself" in world.command("approve", entry.id).text
    assert world.state.mind.acting == []


def test_what_the_owner_deleted_never_returns_in_any_likeness(world):
    rule, prose = proved(world, veto(MORNING)), note(world, "Mornings are slow.")
    assert "a note, not a rule" in world.command("disable", prose.id).text
    assert all(world.command("forget", entry.id).accepted for entry in (rule, prose))
    later(world, 400 * DAY)
    assert (admit(world, veto(Clause("hour_utc", "<", 9))), note(world, "Mornings are slow.")) == (None, None)
    assert (world.state.mind.acting, world.command("approve", rule.id).accepted) == ([], False)

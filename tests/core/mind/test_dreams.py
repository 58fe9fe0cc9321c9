"""When a Golem dreams, what each step leaves in the journal, and what cuts a dream short."""

import pytest

from golem.core.mind.dreams import threats, urgency
from golem.core.mind.dreams.journal import Dream
from golem.core.mind.episodes import remember
from golem.core.mortality.vitality import Phase
from golem.core.payloads import DREAM_STEPS, Stage
from golem.strategies import Buy, Exits, Sell
from tests.core.mind.rigs import DAY, HOUR, coded, following, through, tried, walk
from tests.trading_fakes import Live, alerts, coins, script_source, steps
from tests.world import START_S, candles_from

FLAT = candles_from([100] * 220)


def stocked(world, count=50):
    for _ in range(count):
        remember(world.life, "observation", "Nothing much.")
    return world


def quiet(folder, number=9, script=None, candles=FLAT, **fields):
    """Candle 9 closes at 10:00, outside the sleep window."""
    return stocked(through(following(folder, script or {}, candles, **fields), number))


def asleep(world):
    assert world.command("dream").accepted
    assert steps(world, 1).state.stage is Stage.DREAMING
    return world


def dreamed(world):
    asleep(world).run_until(lambda world: world.state.stage is not Stage.DREAMING)
    return journal(world)


def journal(world):
    return world.life.windows.grimoire.dreams.newest(1)[0]


def starts(world):
    return [((dream.time_s - START_S) // HOUR, dream.trigger) for dream in world.life.windows.grimoire.dreams]


def test_it_dreams_once_a_night_at_two_and_skips_no_candle(tmp_path):
    world = through(quiet(tmp_path), 80)
    assert starts(world) == [(26, "the sleep window"), (50, "the sleep window"), (74, "the sleep window")]
    assert world.state.estate.performance.candles == world.state.heartbeat.tick == 81


def test_a_dream_needs_fifty_episodes(tmp_path):
    world = through(following(tmp_path, {}, FLAT), 30)
    assert starts(world) == []
    assert "of the 50 episodes" in world.command("dream").text


def test_an_open_order_or_a_high_probe_puts_a_dream_off(tmp_path):
    candles = candles_from([100, 100.1] * 13 + [130, 100] + [100.1, 100] * 4)
    assert starts(through(quiet(tmp_path, script={25: Buy(usd=10)}, candles=candles), 30)) == [(29, "the sleep window")]


def test_only_a_command_brings_a_dream_within_four_hours_of_the_last(tmp_path):
    world = quiet(tmp_path, 22)
    dreamed(world)
    dreamed(world)
    assert starts(through(world, 35)) == [(24, "the owner asked"), (25, "the owner asked"), (29, "the sleep window")]


def test_urgency_is_the_weighted_sum_of_its_terms(tmp_path):
    world = quiet(tmp_path, 11)
    state = world.state
    state.mind.sleep.last_s, state.mind.sleep.last_episode = state.estate.now_s - 12 * HOUR, 25
    state.estate.performance.growth *= 0.99
    for episode in world.life.windows.grimoire.episodes:
        episode.surprise, episode.pad = 0.5, (0, 0.4, 0)
    assert urgency.urgency_of(world.life) == pytest.approx(0.1 + 0.125 + 0.06 + 0.02 + 0.04 + 0.1)


@pytest.mark.parametrize(("phase", "dreams"), [(Phase.THRIVING, []), (Phase.STABLE, [(100, "urgency")])])
def test_urgency_starts_a_dream_at_a_curator_pass_by_the_phases_threshold(tmp_path, phase, dreams):
    world = quiet(tmp_path, 97)
    world.state.vitality.phase, world.state.mind.sleep.night = phase, urgency.night_of(START_S + 100 * HOUR)
    for episode in world.life.windows.grimoire.episodes:
        episode.surprise = 1.0  # with a full backlog, a day awake and a fitness of 0.6, that makes 0.69
    assert starts(through(world, 110)) == dreams


def test_a_terminal_golem_and_one_short_of_credit_do_not_dream(tmp_path):
    world = quiet(tmp_path)
    world.state.vitality.phase = Phase.TERMINAL
    assert "terminal phase" in world.command("dream").text
    world = quiet(tmp_path, immortal=False)
    world.state.credit.partitions["llm"].remaining //= 8
    assert "too little of its credit" in world.command("dream").text


@pytest.mark.parametrize(
    ("tier", "phase", "usd"),
    [
        ("core", Phase.THRIVING, 0.04),
        ("hardened", Phase.STABLE, 0.5),
        ("hardened", Phase.CONSERVATION, 0.2),
        ("hardened", Phase.DECLINING, 0.1),
    ],
)
def test_a_dreams_budget_follows_its_tier_and_the_phase_and_each_step_bills_one_small_call(tmp_path, tier, phase, usd):
    world = quiet(tmp_path, dreams=tier)
    world.state.vitality.phase = phase
    before = asleep(world).state.meter.spent.get("inference", 0)
    dream = journal(steps(world, 5))
    assert (dream.budget_micros, dream.done) == (usd * 1e6, list(DREAM_STEPS))
    assert dream.spent_micros == world.state.meter.spent["inference"] - before == 5 * 2_000


def test_the_months_cap_cuts_a_dreams_budget_and_then_stops_dreams(tmp_path):
    world = quiet(tmp_path)
    dreamed(world)
    world.state.mind.habits.dream_month_micros = 15_000_000 - 3_000
    assert dreamed(world).spent_micros == 3_000
    assert "is spent" in world.command("dream").text


def test_replay_splits_a_trade_into_market_and_costs_and_rem_finds_the_regret(tmp_path):
    prices = [100, 100.1] * 15 + [100, 100, 99, 98] + [98] * 60
    script = {30: Buy(usd=1_000), 32: Sell()}
    world = through(following(tmp_path, script, candles_from(prices), fee_bps=10, learning="advise"), 81)
    dream = dreamed(stocked(world))
    (replay,) = dream.replays
    assert (replay.market, replay.costs, replay.rules) == pytest.approx((-20, -2, 0), abs=0.05)
    assert (replay.better, replay.regret) == ("skipping it", pytest.approx(22, abs=0.05))
    assert "Largest regret: $21.96, for skipping it" in dream.story


@pytest.mark.parametrize(("fitness", "size"), [(0.45, 15), (0.6, 10), (0.75, 5)])
def test_the_less_fit_it_is_the_more_it_replays_and_replay_calms(tmp_path, fitness, size):
    world = asleep(quiet(tmp_path))
    world.state.vitality.fitness.value, episodes = fitness, world.life.windows.grimoire.episodes
    for episode in episodes:
        episode.pad = (0, 0.5, 0)
    batch = journal(steps(world, 3)).batch
    assert len(set(batch)) == size
    assert all(
        (each.replay_count, each.pad[1]) == ((1, 0.35) if each.number in batch else (0, 0.5)) for each in episodes
    )


def test_the_residue_is_the_five_most_charged_threads(tmp_path):
    world = quiet(tmp_path, script={2: Buy(usd=100)}, candles=candles_from([100] * 6 + [99.9] * 9))
    for episode, charge in zip(world.life.windows.grimoire.episodes.newest(4), (0.97, -0.99, 0.98, 0.96), strict=True):
        episode.surprise, episode.pad = 0.9, (0, charge, 0)
    residue = dreamed(world).residue
    assert [thread.emotional_charge for thread in residue[:4]] == [0.99, 0.98, 0.97, 0.96]
    assert residue[4].description == "ETH is 0.1% below what was paid."


def rehearsals(dream):
    return {each.id: (each.impact_severity, each.response_confidence, each.is_gap) for each in dream.rehearsals}


def test_threats_are_rehearsed_on_the_real_holdings_and_stops_and_leave_them_alone(tmp_path):
    world = quiet(tmp_path, script={2: Buy(usd=8_000)}, exits=Exits(stop_loss=0.05))
    found = rehearsals(dreamed(world))
    assert found["crash"] == (0.04, 0.8333, False)
    assert found["cascade"] == (0.16, 0.5, True)
    assert found["exploit"] == (0.8, 0, True)
    assert found["oracle"] == (0.04, 0, False)
    assert found["reversal"] == (0.04, 0.6667, False)
    assert coins(world) == 80


def test_a_gap_posts_a_guard_or_tells_the_owner_once(tmp_path):
    world = quiet(tmp_path, script={2: Buy(usd=8_000)})
    dreamed(world)
    dreamed(world)
    (guard,) = (entry for entry in world.life.windows.grimoire.entries if entry.is_guard)
    assert (guard.rule.when[0].feature, world.state.mind.acting) == ("price_delta", [guard.id])
    (notice,) = alerts(world, "threat")
    assert "you would lose 80% of the capital" in notice


def test_severe_threats_come_every_third_dream_and_slow_ones_weekly(tmp_path):
    world = quiet(tmp_path)
    tiers = [{each.tier for each in dreamed(world).rehearsals} for _ in range(3)]
    assert tiers == [{1, 3}, {1}, {1, 2}]
    world.state.estate.now_s += 7 * DAY
    world.state.estate.senses.regime.volatility_quintile = 4
    assert {threat.tier for threat in threats.due(world.life, 4)} == {1, 2, 3}


def test_quality_weighs_replay_rehearsal_and_what_became_of_the_hypotheses():
    dream = Dream(1, 0, 0, "", 0, "core", 0, (0, 0, 0), 0, 0, batch_size=4, batch=[1, 2], threats_due=1, rehearsals=[0])
    dream.hypotheses = {"proved": 9.0, "refuted": -2.0}
    assert dream.quality == pytest.approx(0.15 + 0.3 + 0.2)


LOSES_AT_NIGHT = """
    class Hourly(Strategy):
        hold_ticks = 2

        def on_candle(self, view):
            if view.candle.time_s % 86_400 != 6 * 3_600:  # an hour with no order, in which it can fall asleep
                return Sell() if view.holding else Buy(usd=100)
"""


@pytest.fixture
def sleeper(tmp_path):
    """Every entry before noon loses. Loop 2 is kept away, so that only a dream can notice."""
    price, candles = 100.0, []
    for place, noise in enumerate(walk(260, deviation=0.001)):
        close = price * noise.close / noise.open * (0.998 if place % 24 < 12 else 1.002)
        candles.append((price, max(price, close), min(price, close), price := close))
    world = coded(tmp_path, LOSES_AT_NIGHT, candles_from(candles))
    world.state.mind.reviewed_s, world.state.mind.sleep.last_s = 2 * START_S, 2 * START_S
    return through(world, 245)


def dreamed_rules(world):
    return [entry for entry in world.life.windows.grimoire.entries if entry.source == "dream"]


def fall_asleep(world):
    world.command("dream")
    return world.run_until(lambda world: world.state.stage is Stage.DREAMING)


def test_a_dream_stages_what_it_finds_only_at_integration_and_none_of_it_acts(sleeper):
    dream = journal(steps(fall_asleep(sleeper), 3))
    assert (bool(dream.ideas), dreamed_rules(sleeper)) == (True, [])
    steps(sleeper, 1)
    assert 1 <= len(dream.hypotheses) == len(dreamed_rules(sleeper)) <= 3
    assert {(each.status, each.confidence, each.evidence.trials) for each in dreamed_rules(sleeper)} == {
        ("staged", 0.2, 0)
    }
    steps(sleeper, 1)
    assert 1 <= len(dream.fragments) <= 4
    assert all(fragment.t >= 2 for fragment in dream.fragments if fragment.promoted_to_staging)
    assert (sleeper.state.stage, sleeper.state.mind.acting) == (Stage.ACTIVE, [])


@pytest.mark.parametrize(("phase", "kinds"), [(Phase.CONSERVATION, {"veto_entry"}), (Phase.DECLINING, set())])
def test_a_weak_golem_dreams_only_of_cutting_risk_and_a_declining_one_of_no_rule(sleeper, phase, kinds):
    sleeper.state.vitality.phase = phase
    steps(fall_asleep(sleeper), 5)
    assert {entry.rule.effect.kind for entry in dreamed_rules(sleeper)} == kinds


def test_a_dream_cut_short_keeps_its_finished_steps_and_stages_nothing(sleeper):
    dream = journal(steps(fall_asleep(sleeper), 3))
    assert sleeper.command("wake").accepted
    assert (sleeper.step(), dream.interrupted, dream.done) == ("tick", "the owner woke it", list(DREAM_STEPS[:3]))
    assert (dream.ideas, dream.spent_micros, dreamed_rules(sleeper)) == ([], 3 * 2_000, [])


@pytest.mark.parametrize(("command", "stage"), [("pause", Stage.PAUSED), ("kill", Stage.TERMINAL)])
@pytest.mark.parametrize("done", [0, 4])
def test_a_pause_or_a_kill_ends_a_dream_at_any_step(tmp_path, command, stage, done):
    world = steps(asleep(quiet(tmp_path)), done)
    world.command(command)
    assert (world.state.stage, len(journal(world).done), world.state.mind.sleep.step) == (stage, done, None)
    assert world.step() not in DREAM_STEPS
    assert (len(world.events("dream.interrupted")), world.events("dream.end")) == (1, [])


def test_a_steer_waits_for_the_dream_and_is_obeyed_before_the_next_signal(tmp_path):
    world = asleep(quiet(tmp_path, script={11: Buy(usd=100)}))
    assert world.command("steer", "stop buying") is None
    assert steps(world, 5).state.estate.mandate.buying
    assert (coins(through(world, 13)), journal(world).interrupted) == (0, None)


def test_a_wake_behind_a_waiting_steer_is_heard_at_once_and_says_so(tmp_path):
    world = asleep(quiet(tmp_path))
    world.command("steer", "stop buying")
    assert world.command("wake").text.startswith("Awake")
    assert (world.state.stage, world.state.estate.mandate.buying) == (Stage.ACTIVE, False)


@pytest.mark.parametrize(
    ("script", "price", "reason"), [({1: Buy(usd=100)}, 1_890, "a stop was hit"), ({}, 2_220, "the price moved +11%")]
)
def test_the_guard_stays_awake_in_a_live_dream(tmp_path, script, price, reason):
    live = Live(tmp_path, script_source(script, Exits(stop_loss=0.05), "1h"), HOUR)
    live.publish(0, 2_000)
    live.jump(HOUR)
    live.run(60)
    world = stocked(live.world)
    assert bool(coins(world)) == bool(script)
    world.command("dream")
    while world.state.stage is not Stage.DREAMING:
        live.jump(15)
    live.jump(15)
    live.feed.price = price
    live.jump(15)
    assert (world.state.stage, journal(world).interrupted, coins(world)) == (Stage.ACTIVE, reason, 0)
    assert (journal(world).done, journal(world).batch) == ([DREAM_STEPS[0]], [])


def test_a_dream_is_credited_when_its_idea_proves_itself(sleeper):
    dream = journal(steps(fall_asleep(sleeper), 5))
    assert dream.quality == pytest.approx(0.6)
    tried(sleeper, dreamed_rules(sleeper)[0], *[1] * 33)
    sleeper.life.commit()
    assert sleeper.events("dream.hypothesis")[-1].validated
    (outcome,) = sleeper.events("dream.outcome")
    assert (outcome.insights_promoted, outcome.quality_score) == (1, pytest.approx(0.6 + 0.4 / len(dream.hypotheses)))


def test_loop_2_offers_what_the_past_suggests_with_no_evidence_from_it(sleeper):
    sleeper.state.mind.reviewed_s = START_S
    mined = [each for each in steps(sleeper, 1).life.windows.grimoire.on_ladder() if each.domain == "trading"]
    assert 1 <= len(mined) <= 2
    assert {(each.source, each.evidence.e, each.evidence.trials) for each in mined} == {("miner", 1, 0)}

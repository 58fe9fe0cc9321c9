"""Where a peer's or a file's rules meet the rest of a Golem."""

from types import SimpleNamespace

import pytest

from golem.assembly.planning import make_plan
from golem.control.courier import delivery
from golem.core.clade.mail import Legacy
from golem.core.mind.rules import Clause
from golem.markets.replay import ReplayMarket
from tests.core.clade.siblings import Mailbox, claim
from tests.core.mind.rigs import FREE, NEVER, following, forecast, staged, through, tried, veto
from tests.core.offspring.test_phages import FELL, ROSE, ZIGZAG, watched
from tests.stored import golem_command, settings_for
from tests.world import World, candles_from


def observer(mail, tick, **fields):
    fields = FREE | {"from": "2023-01-01", "to": "2023-01-02", "template_id": "market-observer"} | fields
    world = World((), mail.ports, market=ReplayMarket(candles_from(ZIGZAG), 3600), **fields).start()
    return world.run_until(lambda world: world.state.heartbeat.tick == tick)


def test_a_peers_rule_that_was_proved_here_is_in_the_testament_and_not_in_what_is_shared_of_it():
    world, rule, sent = observer(mail := Mailbox(), 3, lethe=True, clade=True), forecast("up", FELL, lag=2), []
    mail.put(claim(world, rule, layer="lethe"))
    through(world, 100).command("kill")
    testament, (legacy,) = world.run_to_end().life.ports.journal.testament, mail.sent(Legacy)
    client = SimpleNamespace(golem_id="alice-g0", put=sent.append, leave_bloodstain=sent.append)
    for deliver in (delivery._reflect, delivery._stain):
        deliver(client, SimpleNamespace(charter=world.charter), legacy, testament)
    assert rule.sentence in testament.what_i_learned[0]
    assert rule.sentence in testament.strongest_causal_edges[0]
    assert [rule.sentence in repr(each) for each in sent] == [False, False]


def test_a_peers_forecast_does_not_take_the_days_phage():
    world = observer(mail := Mailbox(), 46, phages_per_day=1)
    own = watched(world, forecast("up", FELL, Clause("hour_utc", ">", 3)))
    mail.put(claim(world, forecast("down", ROSE)))
    assert [phage.entry_id for phage in through(world, 70).state.brood.phages] == [own.id]


@pytest.mark.parametrize(("hand_overs", "stirs"), [(0, True), (1, False)])
def test_an_unproved_rule_from_a_file_stirs_no_mood(tmp_path, hand_overs, stirs):
    world = through(following(tmp_path, {}), 25)
    entry = staged(world, veto(NEVER))
    entry.hand_overs = hand_overs
    tried(world, entry, *[-1] * 8)
    assert ("rule failed" in world.state.mind.daimon.recent) is stirs


def test_a_live_market_gives_the_candles_that_a_backtests_genome_was_learned_on(tmp_path, capsys):
    flags = "--market", "synthetic:night", "--to", "2024-01-02", "--save-genome", str(file := tmp_path / "genome.json")
    assert golem_command(capsys, settings_for(tmp_path), "backtest", *flags)[0] == 0
    assert make_plan({"market": "synthetic:live", "genome": file}).charter.market.candle_s == 300

import os
from functools import partial
from math import exp

import pytest

from golem.core.calendar import HOUR_S
from golem.store.qdrant_server import QdrantServer
from golem.store.text_model import TextModelUnavailable, open_text_model
from golem.styx import wire
from tests.qdrants import FakeQdrant
from tests.stored import settings_for
from tests.styxes import NIGHT_RULE, LoopbackStyx, WordCounts, entry, no_model, stain


def ids(client, text="fees", **filters):
    return [hit.id for hit in client.query(wire.Query(query=text, **filters)).items]


def test_a_score_is_five_weighted_factors_times_the_layers_trust(styx):
    warning = wire.Lesson(content="fees eat small gains", confidence=0.6)
    styx.golem("alice-g0").leave_bloodstain(stain("alice-g0", warnings=[warning], share=True))
    styx.pass_time(84 * HOUR_S)
    readers = (styx.golem("alice-g0"), styx.golem("bob-g0"), styx.golem("eve-g0", "eve"))
    [vault], [clade], [lethe] = (each.query(wire.Query(query="fees")).items for each in readers)
    own = 0.40 * 0.5 + 0.25 * exp(-0.5) + 0.15 * 0.6 + 0.15 * 0.05 + 0.05
    age_h = (styx.river.now_s - lethe.created_s) / HOUR_S
    foreign = 0.35 * 0.5 + 0.20 * exp(-age_h / 168) + 0.25 * 0.6 + 0.10 * 0.05 + 0.10
    assert [hit.layer for hit in (vault, clade, lethe)] == ["vault", "clade", "lethe"]
    assert [hit.score for hit in (vault, clade, lethe)] == pytest.approx([own, own * 0.8, foreign * 0.5 * 1.2])


def test_of_two_alike_the_more_trusted_stays_unless_their_rules_differ(styx):
    alice, bob, words = styx.golem("alice-g0"), styx.golem("bob-g0"), "fees eat small gains on calm days at night"
    alice.put(entry("own", words, confidence=0.1))
    bob.put(entry("echo", f"{words} too", confidence=1))
    bob.put(entry("rule", words, rule=NIGHT_RULE))
    bob.put(entry("unrelated", "whales bridge tokens"))
    styx.tend()
    assert sorted(ids(alice)) == ["own", "rule"]


@pytest.mark.parametrize("embedded", [False, True])
def test_filters_choose_before_the_limit_does(styx, embedded):
    alice = styx.golem("alice-g0")
    for number in range(4):
        alice.put(entry(f"near{number}", f"fees x{number}", confidence=0.7))
    alice.put(entry("far", "fees of a pool", domain="yield", regime="calm, rising", confidence=0.9))
    if embedded:
        styx.tend()
    for filters in ({"domains": ["yield", "x"]}, {"regime": "calm, rising"}, {"min_confidence": 0.9}):
        assert ids(alice, limit=1, **filters) == ["far"]
    answer = styx.request("GET", "/query?query=fees&layers=clade,lethe&domains=trading,x&limit=3", alice.enrol())
    assert [each["layer"] for each in answer.json()["items"]] == ["clade"] * 3


def test_with_no_model_words_match_and_say_so_and_a_later_model_reads_all(tmp_path):
    model = [no_model]
    with LoopbackStyx(tmp_path, open_model=lambda: model[0]()) as styx:
        alice = styx.golem("alice-g0")
        alice.put(entry("e"))
        styx.tend()
        found = alice.query(wire.Query(query="high FEES"))
        assert (found.matched_by, found.items[0].similarity) == ("words", 0.5) and "could not load" in found.because
        model[0] = WordCounts
        styx.pass_time(HOUR_S)
        found = alice.query(wire.Query(query="high FEES"))
        assert (found.matched_by, found.items[0].similarity) == ("meaning", pytest.approx(8**-0.5))


def test_a_qdrant_server_is_filled_from_sql_and_may_lose_all_or_fail(tmp_path):
    with FakeQdrant() as qdrant:
        connect = partial(QdrantServer(qdrant.url).connect, 30)
        with LoopbackStyx(tmp_path, open_model=WordCounts, qdrant=connect) as styx:
            ann, ben = styx.golem("alice-g0"), styx.golem("alice-g0", "ben")
            ann.put(entry("anns"))
            ben.put(entry("bens"))
            styx.tend()
            assert (ids(ann), ids(ben), ids(ann), qdrant.uploaded) == (["anns"], ["bens"], ["anns"], 2)
            qdrant.store.delete("styx_texts_256", [each.id for each in qdrant.store.scroll("styx_texts_256")[0]])
            assert (ids(ann), qdrant.uploaded) == (["anns"], 3)
            qdrant.fault = 500
            assert ids(ben) == ["bens"]


def test_the_real_model_finds_an_entry_that_shares_no_word_with_the_query(tmp_path):
    try:
        model = open_text_model(settings_for(tmp_path).cache, None, print)
    except TextModelUnavailable as failure:
        assert not os.environ.get("CI"), failure
        pytest.skip(str(failure))
    with LoopbackStyx(tmp_path, open_model=lambda: model) as styx:
        alice = styx.golem("alice-g0")
        alice.put(entry("costs", "Commissions eat small gains."))
        alice.put(entry("crash", "Prices collapsed after the exchange halted."))
        styx.tend()
        assert (ids(alice, "broker fees reduce profit")[0], ids(alice, "market crash")[0]) == ("costs", "crash")

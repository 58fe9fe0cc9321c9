import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from golem.core.calendar import DAY_S, HOUR_S
from golem.styx import limits, signing, wire
from golem.styx.errors import StyxRefused
from golem.styx.service import gates
from tests.styxes import NIGHT_RULE, entry, stain


def found(client, text="fees", **filters):
    return [(hit.id, hit.layer) for hit in client.query(wire.Query(query=text, **filters)).items]


@pytest.mark.parametrize(
    ("kind", "threshold", "evidence", "least"),
    [
        ("insight", None, 0, 0.6),
        ("insight", 0.2, 0, 0.2),
        ("heuristic", None, 0, 0.7),
        ("heuristic", 0.2, 0, 0.7),
        ("heuristic", 0.9, 0, 0.9),
        ("warning", 0.9, 0, 0.4),
        ("causal_link", None, 3, 0.6),
    ],
)
def test_a_gate_opens_at_its_confidence_and_not_below(kind, threshold, evidence, least):
    def passes(confidence):
        return not gates.objection(entry("e", type=kind, confidence=confidence, evidence_count=evidence), threshold)

    assert passes(least) and not passes(least - 0.001)


def test_what_each_layer_does_with_an_entry_that_fails_its_gate(styx):
    alice, bob = styx.golem("alice-g0"), styx.golem("bob-g0")
    assert alice.put(entry("weak", confidence=0.5)).layers == ["vault"]
    assert alice.put(entry("kept", share=False)).layers == ["vault"]
    assert alice.put(entry("episode", type="episode", confidence=1)).layers == ["vault"]
    assert alice.put(entry("thin", type="causal_link", evidence_count=2)).layers == ["vault"]
    assert alice.put(entry("last", "Farewell.", type="death_reflection", confidence=0)).layers == ["vault", "clade"]
    for refused in (entry("a", layer="clade", confidence=0.5), entry("b", layer="lethe", type="testament")):
        with pytest.raises(StyxRefused) as refusal:
            alice.put(refused)
        assert refusal.value.status == 422
    assert [each.id for each in bob.clade_entries().entries] == ["last"]
    assert found(bob) == []
    assert len(found(styx.golem("alice-g1"))) == len(found(styx.owner())) == 1  # four rows say the same
    assert found(styx.golem("alice-g0", life="a-fresh-start")) == []


def test_a_write_that_is_repeated_or_raced_arrives_once_and_a_cursor_misses_none(either_styx):
    alice, bob = either_styx.golem("alice-g0"), either_styx.golem("bob-g0")
    setting = wire.LearnedOn(market="coinbase:ETH-USD", candle_s=300, strategy="sma-cross")
    alice.put(entry("0", rule=NIGHT_RULE, learned_on=setting))
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(alice.put, [entry(str(number // 3), "Other words.") for number in range(15)]))
    pages = [bob.clade_entries(0, 2)]
    while pages[-1].more:
        pages.append(bob.clade_entries(pages[-1].cursor, 2))
    heard = [each for page in pages for each in page.entries]
    assert sorted(each.id for each in heard) == list("01234")
    assert (heard[0].rule, heard[0].learned_on, heard[0].content) == (NIGHT_RULE, setting, "Fees eat small gains.")
    assert bob.clade_entries(pages[-1].cursor).entries == alice.clade_entries().entries == []
    assert len(bob.clade_entries(10**9).entries) == 5  # a cursor from a Styx that was replaced


def test_each_thing_is_kept_for_its_time_and_a_testament_and_a_grave_for_good(either_styx):
    styx = either_styx
    alice, bob = styx.golem("alice-g0"), styx.golem("bob-g0")
    alice.put(entry("note", layer="lethe"))
    alice.put(entry("will", "My fees were high.", type="testament"))
    alice.back_up(wire.Snapshot(tick=1, grimoire={}))
    alice.alert(wire.NewAlert(id="1", kind="crash"))
    alice.leave_bloodstain(stain("alice-g0", share=True))
    styx.pass_time(7 * DAY_S - HOUR_S)
    assert len(bob.alerts().alerts) == 1 and bob.sense()
    styx.pass_time(83 * DAY_S)
    assert bob.alerts().alerts == bob.sense() == []
    assert len(found(alice)) == 2 and bob.restore("alice-g0") and found(bob, layers=["lethe"])
    styx.pass_time(7 * HOUR_S)
    assert found(alice) == [("will", "vault")] and bob.restore("alice-g0") is None
    assert len(bob.graveyard()) == 1 and styx.rows("pheromones") == styx.rows("lethe_pheromones") == []


def test_a_sibling_restores_the_latest_backup_and_cannot_write_one(styx):
    alice, bob = styx.golem("alice-g0"), styx.golem("bob-g0")
    for tick in (200, 400, 200):
        alice.back_up(wire.Snapshot(tick=tick, grimoire={"entries": [tick, "\0"]}))
    assert bob.restore("alice-g0").grimoire == {"entries": [400, "\0"]}
    assert styx.request("PUT", "/snapshot/alice-g0", bob.enrol(), json={"tick": 900, "grimoire": {}}).status_code == 403


def test_the_oldest_make_room_at_each_of_an_owners_limits(styx, monkeypatch):
    for name, most in {"ENTRIES": 2, "ALERTS": 2, "PHEROMONES": 2, "SNAPSHOTS_BYTES": 50, "LETHE_WAITING": 1}.items():
        monkeypatch.setattr(limits, name, most)
    alice, bob = styx.golem("alice-g0"), styx.golem("bob-g0")
    alice.put(entry("will", type="testament"))
    assert ["lethe" in alice.put(entry(name, layer="lethe")).layers for name in "ab"] == [True, False]
    assert {row.id for row in styx.rows("entries")} == {"will", "b"}
    alice.put(entry("codicil", type="testament"))
    with pytest.raises(StyxRefused, match="full"):
        alice.put(entry("c"))
    for kind, intensity in (("a", 0.1), ("b", 1), ("c", 1)):
        alice.alert(wire.NewAlert(id=kind, kind=kind))
        alice.deposit(wire.Deposit(scent="threat", kind=kind, intensity=intensity))
    assert {each.kind for each in bob.alerts().alerts} == {each.kind for each in bob.sense()} == {"b", "c"}
    for golem in (alice, bob):
        golem.back_up(wire.Snapshot(tick=1, grimoire={}))
    assert [row.golem_id for row in styx.rows("snapshots")] == ["bob-g0"]
    monkeypatch.setattr(limits, "GOLEMS", 2)
    with pytest.raises(StyxRefused, match="may enrol 2"):
        styx.golem("carol-g0").enrol()


def test_peers_hear_of_moods_and_alerts_and_the_dead_stay_dead(styx):
    alice, bob = styx.golem("alice-g0"), styx.golem("bob-g0")
    alice.heartbeat(wire.Heartbeat(status="active", pleasure=-0.5, arousal=0.75))
    for _ in range(2):
        alice.alert(wire.NewAlert(id="a1", kind="drawdown", urgency="urgent", text="Down 12%."))
    styx.pass_time(90)
    [peer] = bob.heartbeat(wire.Heartbeat(status="paused"))
    assert (peer.golem_id, peer.status, peer.pleasure, peer.arousal, peer.silent_s) == (
        "alice-g0",
        "active",
        -0.5,
        0.75,
        90,
    )
    [alert] = (page := bob.alerts()).alerts
    assert (alert.golem_id, alert.kind, alert.urgency) == ("alice-g0", "drawdown", "urgent")
    assert bob.alerts(page.cursor).alerts == alice.alerts().alerts == []
    for status in ("dead", "active"):
        alice.heartbeat(wire.Heartbeat(status=status))
    assert [each.status for each in styx.owner().peers()] == ["paused", "dead"]


@pytest.mark.parametrize(("scent", "half_life_h"), [("threat", 2), ("opportunity", 12), ("wisdom", 168)])
def test_a_pheromone_halves_in_its_half_life_and_is_gone_under_a_twentieth(styx, scent, half_life_h):
    alice = styx.golem("alice-g0", tier="sandbox")
    for intensity in (0.6, 0.3):
        alice.deposit(wire.Deposit(scent=scent, kind="crash", regime="calm, rising", intensity=intensity))
    styx.pass_time(half_life_h * HOUR_S)
    assert [each.intensity for each in alice.sense(["trading"], "calm, rising")] == [pytest.approx(0.3)]
    assert alice.sense(["yield"]) == alice.sense(regime="calm, falling") == []
    styx.pass_time(3 * half_life_h * HOUR_S)
    assert alice.sense() == []


def test_a_bloodstain_warns_the_clade_lays_two_pheromones_and_is_buried_once(styx):
    alice, bob = styx.golem("alice-g0"), styx.golem("bob-g0")
    assert [alice.leave_bloodstain(stain("alice-g0")).layers for _ in range(2)] == [["vault", "clade"]] * 2
    [warning], [grave] = bob.clade_entries().entries, bob.graveyard()
    assert (warning.type, warning.is_bloodstain, warning.rule) == ("warning", True, NIGHT_RULE)
    assert grave.bloodstain == stain("alice-g0") and bob.graveyard(skip=1) == []
    assert [(each.scent, each.kind) for each in bob.sense()] == [("threat", "stochastic"), ("wisdom", "stochastic")]
    assert styx.rows("lethe_waiting") == []  # it did not ask to share
    newcomer = styx.golem("eve-g0", "eve", tier="basic")
    assert "lethe" not in newcomer.leave_bloodstain(stain("eve-g0", share=True)).layers
    assert "lethe" in bob.leave_bloodstain(stain("bob-g0", share=True)).layers


def test_a_bloodstain_that_is_changed_or_signed_by_another_key_is_refused(styx):
    token, key = styx.golem("alice-g0").enrol(), signing.key_of(styx.token(), "alice-g0", "first")
    good = signing.sign(stain("alice-g0"), key).model_dump(mode="json")
    weaker = [good["bloodstain"]["warnings"][0] | {"rule": None}]
    for bad in (
        signing.sign(stain("alice-g0"), b"k" * 32).model_dump(mode="json"),
        signing.sign(stain("bob-g0"), key).model_dump(mode="json"),
        good | {"bloodstain": good["bloodstain"] | {"warnings": weaker}},
        good | {"signature": "0x" + "00" * 65},
        good | {"signature": "0x" + "ff" * 65},
        good | {"signature": "0x" + "00" * 64 + "1b"},
    ):
        assert styx.request("POST", "/bloodstain", token, json=bad).status_code == 403
    assert styx.request("POST", "/bloodstain", token, json=good).status_code == 200


def test_a_wallet_library_signs_a_bloodstain_to_the_same_bytes():
    limit = sys.getrecursionlimit()
    from eth_account import Account

    sys.setrecursionlimit(limit)  # which that import raises
    types = {}
    for declared in (signing.BLOODSTAIN, signing.WARNING):
        name, members = declared.rstrip(")").split("(")
        types[name] = [dict(zip(("type", "name"), each.split(), strict=True)) for each in members.split(",")]
    warnings = [{"content": "Beware.", "confidencePpm": 500_000, "rule": '{"a":1}'}]
    values = ["a-g2", 2, "stochastic", warnings, ["x", "é"], "Bye.", 7, "trading", "calm", "null", True]
    message = {member["name"]: value for member, value in zip(types["Bloodstain"], values, strict=True)}
    theirs = Account.sign_typed_data(b"k" * 32, {"name": "Styx", "version": "1"}, types, message)
    said = {"generation": 2, "causal_edges": ["x", "é"], "testament_excerpt": "Bye.", "died_s": 7, "regime": "calm"}
    ours = stain("a-g2", warnings=[wire.Lesson(content="Beware.", rule={"a": 1})], share=True, **said)
    assert signing.sign(ours, b"k" * 32).signature == f"0x{bytes(theirs.signature).hex()}"
    assert signing.address_of(b"k" * 32) == Account.from_key(b"k" * 32).address

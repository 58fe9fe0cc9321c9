import hashlib
import json
import random
import re
from datetime import UTC, datetime

import pytest

from golem.core.calendar import DAY_S, HOUR_S
from golem.styx import wire
from golem.styx.errors import StyxRefused, TokenRefused
from golem.styx.service import accounts, anonymity, tables
from golem.styx.service.app import routes
from tests.styxes import NIGHT_RULE, entry, stain


def word(draw):
    return "".join(draw.choices("bcdfghjklmnpqrstvwxz", k=9))


def plant(styx, owner, mark, draw):
    """Every owner uses the same ids."""
    golem = styx.golem("alice-g0", owner)
    setting = wire.LearnedOn(market=mark, candle_s=60, strategy=mark)
    for number in range(6):
        kind, said = draw.choice(list(wire.Type)), {"domain": draw.choice([mark, "trading"]), "regime": mark}
        layer = "lethe" if number == 0 else "vault"
        fields = {"type": "insight" if number < 2 else kind, "layer": layer, "rule": {mark: 1}, "learned_on": setting}
        golem.put(
            entry(f"e{number}", f"fees {word(draw)} {mark}", share=number < 2 or draw.random() < 0.5, **said, **fields)
        )
    golem.back_up(wire.Snapshot(tick=1, grimoire={"note": mark}))
    golem.alert(wire.NewAlert(id="a", kind=mark, text=mark))
    golem.deposit(wire.Deposit(scent="wisdom", kind=mark, domain=mark, regime=mark, intensity=1))
    golem.leave_bloodstain(stain("alice-g0", cause=mark, testament_excerpt=mark, share=True))
    styx.golem(f"{mark}-g0", owner).heartbeat(wire.Heartbeat(status=mark))
    styx.golem(f"{mark}-g0", owner).back_up(wire.Snapshot(tick=1, grimoire={"note": mark}))


def everything_read(styx, token, marks):
    """By path. The routes come from the app, so one that is added is tried too."""
    asks = {
        "/query": [
            {"query": f"fees {mark}", "limit": 100, **more} for mark in marks for more in ({}, {"domains": mark})
        ]
    }
    said = {}
    for route in routes.routes:
        path = route.path.removeprefix(wire.PREFIX)
        if "GET" in route.methods and path != "/health":
            paths = {path.format(golem_id=f"{name}-g0") for name in ("alice", *marks)}
            answers = [styx.request("GET", each, token, params=ask) for each in paths for ask in asks.get(path, [{}])]
            assert {answer.status_code for answer in answers} <= {200, 404}
            said[path] = " ".join(answer.text for answer in answers)
    return said


def check_isolation(styx, seed):
    draw = random.Random(seed)
    marks = {owner: word(draw) for owner in ("ann", "ben")}
    for owner, mark in marks.items():
        plant(styx, owner, mark, draw)
    for wait_s in (0, 6 * HOUR_S):  # by words and before Lethe publishes; by meaning and after
        if wait_s:
            styx.pass_time(wait_s)
        for owner, other in (("ann", "ben"), ("ben", "ann")):
            token = draw.choice([styx.token(owner), styx.golem("reader-g0", owner).enrol()])
            for path, said in everything_read(styx, token, marks.values()).items():
                assert marks[other] not in said, path
                assert marks[owner] in said, path  # or this test would be blind there


def test_one_owner_reads_nothing_of_anothers_by_any_route(either_styx):
    check_isolation(either_styx, int(either_styx.database.is_sqlite))


def test_what_another_owner_does_changes_no_answer(styx):
    token = styx.golem("reader-g0", "ann", tier="basic").enrol()
    styx.golem("alice-g0", "ann").put(entry("e0"))
    styx.tend()
    before = everything_read(styx, token, ["secret"])
    plant(styx, "ben", "secret", random.Random(0))
    styx.tend()
    assert everything_read(styx, token, ["secret"]) == before
    assert styx.request("DELETE", "/golems/secret-g0", styx.token("ann")).status_code == 404


def secrets_in_text(draw, names):
    """Pairs of what is written, and the part of it that must not be found again."""
    digits, size, name = (
        "".join(draw.choices("0123456789abcdef", k=64)),
        f"{draw.randint(1_001, 9_999)}.{draw.randint(11, 99)}",
        word(draw),
    )
    moment = datetime.fromtimestamp(draw.randint(1_600_000_000, 1_700_000_000), UTC)
    return [
        *((each, each) for each in names),
        *((f"{each.upper()}'s", each) for each in names),
        (name.title(), name),
        (f"0x{digits[:40]}", digits[:12]),
        (digits[::-1], digits[:-13:-1]),
        (f"https://{name}.example/price?key={digits[20:30]}", digits[20:30]),
        (f"{name}@mail.example", name),
        (f"{name}.eth", name),
        (draw.choice(["${}", "-${}", "{} USDC", "{} ETH", "({})", "size={}", "$ {}", "{}%"]).format(size), size),
        (f"{float(size):,}", f"{float(size):,}"),
        (moment.isoformat(), f"{moment:%H:%M}"),
        (f"at {moment:%H:%M:%S}", f"{moment:%M:%S}"),
        (str(int(moment.timestamp())), str(int(moment.timestamp()))),
    ]


def revealing_claim(draw, names):
    planted = secrets_in_text(draw, names)

    def text(count):
        parts = [*(written for written, _ in draw.sample(planted, count)), *draw.choices(["fees", "fell", "buy"], k=4)]
        return "".join(
            part + draw.choice([" ", " ", ", ", ". ", "\n", "/", "-"]) for part in draw.sample(parts, len(parts))
        )

    exact, name = draw.randint(10_001, 99_999) | 1, draw.choice(names)
    clause = {"feature": "rsi_extreme", "op": ">", "value": exact / 1_000}
    rule = draw.choice(
        [
            None,
            {"when": [clause], "effect": {"kind": "scale_size", "factor": float(f"0.5{exact}")}},
            {"when": [clause | {"feature": f"strategy.{name}"}], "effect": {"kind": "veto_entry"}},
            {"when": [clause], "effect": {"kind": "adjust_param", "name": name, "value": exact}},
            NIGHT_RULE | {"note": text(2)},
        ]
    )
    fields = {
        "content": text(10),
        "regime": text(2)[:200],
        "domain": name,
        "rule": rule,
        "confidence": float(f"0.7{exact}"),
        "evidence_count": exact,
        "generation": exact,
        "pad": wire.Pad(pleasure=float(f"0.{exact}")),
        "learned_on": wire.LearnedOn(market=f"{name}.csv", candle_s=exact, strategy=name),
    }
    return fields, [*(kept for _, kept in planted), str(exact), str(exact / 1_000)]


def test_no_field_of_an_anonymous_copy_holds_an_id_name_address_hash_url_size_or_time():
    for seed in range(300):
        draw = random.Random(seed)
        names = [word(draw), "whale", f"{word(draw)}-g3"]  # a name may be a common word
        fields, planted = revealing_claim(draw, names)
        copy = anonymity.anonymous_claim(entry("e", **fields), names).model_dump_json().lower()
        assert [each for each in planted if each in copy] == [], seed


def test_lethe_holds_nothing_of_the_kind_in_its_rows_or_its_answers(styx):
    draw = random.Random(6)
    names = [word(draw), "whale-g0", word(draw)]
    owner, golem_id, entry_id = names
    golem, planted = styx.golem(golem_id, owner), [styx.token(owner), "whale", str(styx.river.now_s)]
    for number in range(12):
        fields, more = revealing_claim(draw, [owner, golem_id, entry_id])
        golem.put(entry(f"{entry_id}{number}", layer="lethe", **fields))
        planted += more
    golem.deposit(
        wire.Deposit(scent="wisdom", kind=owner, domain=golem_id, regime=fields["regime"], intensity=0.912345)
    )
    warning, place = wire.Lesson(content=fields["content"], rule=fields["rule"]), {"learned_on": fields["learned_on"]}
    said = {"warnings": [warning], "causal_edges": [fields["content"]], "testament_excerpt": owner, "cause": "whale"}
    golem.leave_bloodstain(stain(golem_id, died_s=1_712_345_678, share=True, **said, **place))
    [member], [grave] = styx.rows("golems"), golem.graveyard()
    planted += [
        member.key,
        member.owner,
        member.lineage,
        member.address[2:],
        grave.signature[2:],
        "1712345678",
        "912345",
    ]

    def lethe_rows():
        rows = [row._asdict() for name in tables.metadata.tables if "lethe" in name for row in styx.rows(name[5:])]
        assert all(value % HOUR_S == 0 for row in rows for name, value in row.items() if name.endswith("_s"))
        return rows

    waiting = lethe_rows()
    styx.pass_time(6 * HOUR_S)
    stranger = styx.golem("other-g0", "other")
    items = stranger.query(wire.Query(query="fees fell buy the usual size", limit=100)).items
    assert len(waiting) == 17 and len(items) >= 6 and len(stranger.sense()) >= 2
    assert all(re.fullmatch("[0-9a-f]{12}", item.golem_id) and item.created_s % HOUR_S == 0 for item in items)
    answers = [each.model_dump() for each in (*items, *stranger.sense())]
    seen = json.dumps([waiting, lethe_rows(), answers], default=lambda _: "").lower()
    # A short run of digits turns up by chance in a random key, a score or an hour.
    unrandom = re.sub(r'"[0-9a-f]{12,32}"|"(score|similarity|intensity)": 0\.\d{12,}|_s": \d+', "", seen)
    assert [each for each in planted if each.lower() in (seen if len(each) > 8 else unrandom)] == []


def test_what_is_worth_knowing_survives():
    said = "Bob lost $1,234.50 (12.7%) buying the breakout at night, see https://x.example/1. Fees ate 50 USDC."
    assert anonymity.scrub(said) == "[...] lost $1K-10K 10% buying the breakout at night, see [...]. fees ate $10-50."
    buckets = [anonymity.bucket(usd) for usd in (0, 0.01, 10, 10.01, 200, 1_000, 10_000, 10_000.01)]
    assert buckets == ["$0", "$1-10", "$1-10", "$10-50", "$50-200", "$200-1K", "$1K-10K", "$10K+"]
    setting = wire.LearnedOn(market="coinbase:ETH-USD", candle_s=300, strategy="sma-cross")
    copy = anonymity.anonymous_claim(entry("e", rule=NIGHT_RULE, regime="calm, rising", learned_on=setting), ["ann"])
    assert (copy.rule, copy.regime, copy.learned_on) == (NIGHT_RULE, "calm, rising", setting)
    assert copy.content == "Skip entries when the hour (UTC) is below 5."


def test_lethe_publishes_after_one_to_six_hours_at_random(styx):
    alice = styx.golem("alice-g0")
    for number in range(24):
        rule = {"when": [{"feature": "hour_utc", "op": "==", "value": number}], "effect": {"kind": "veto_entry"}}
        alice.put(entry(f"e{number}", layer="lethe", rule=rule))
    counts = []
    for wait_s in (HOUR_S - 1, 1, *[HOUR_S] * 5):
        styx.pass_time(wait_s)
        counts.append(len(styx.rows("lethe_entries")))
    assert counts[0] == 0 and counts[-1] == 24 and len(set(counts)) >= 4


def test_a_claim_is_confirmed_once_by_each_owner_and_the_count_needs_five(styx):
    words = "fees eat small gains when the market is calm and volume stays low at night"
    reader, counts = styx.golem("reader-g0", "reader"), []
    for number, owner in enumerate("aabcde"):
        golem = styx.golem(f"x{number}-g0", owner)
        golem.put(entry("e", words + " too" * (number > 0), layer="lethe"))  # a cosine of 0.97
        golem.deposit(wire.Deposit(scent="wisdom", kind="fees", intensity=0.9 if number == 0 else 0.2))
        styx.pass_time(6 * HOUR_S)
        [item], [trail] = reader.query(wire.Query(query=words)).items, reader.sense()
        counts.append((item.confirmations, trail.confirmations, trail.half_life_s))
    assert counts == [(None, None, None)] * 5 + [(5, 5, 21 * DAY_S)] and trail.intensity > 0.78
    assert len(styx.rows("lethe_entries")) == 1 and styx.river.now_s - item.created_s < 6 * HOUR_S


def test_lethe_is_closed_under_the_verified_tier(styx):
    styx.golem("alice-g0").put(entry("e", layer="lethe"))
    styx.golem("alice-g0").deposit(wire.Deposit(scent="wisdom", kind="fees", intensity=1))
    styx.pass_time(6 * HOUR_S)
    eve = styx.golem("eve-g0", "eve", tier="basic")
    assert eve.query(wire.Query(query="fees")).items == eve.sense() == []
    for call, asked in ((eve.put, entry("e", layer="lethe")), (eve.query, wire.Query(query="fees", layers=["lethe"]))):
        with pytest.raises(StyxRefused) as refusal:
            call(asked)
        assert refusal.value.status == 403
    accounts.set_tier(styx.river, "eve", "verified")
    assert len(eve.query(wire.Query(query="fees")).items) == len(eve.sense()) == 1


def test_tokens_are_kept_only_as_hashes_and_each_can_be_revoked(styx):
    alice, bob = styx.golem("alice-g0"), styx.golem("bob-g0")
    issued = [styx.token(), alice.enrol(), bob.enrol()]
    assert {row.sha256 for row in styx.rows("tokens")} == {hashlib.sha256(each.encode()).hexdigest() for each in issued}
    enrolment = {"golem_id": "x", "life": "1", "address": "0x" + "0" * 40}
    assert styx.request("POST", "/golems", issued[1], json=enrolment).status_code == 403
    assert styx.request("POST", "/entries", issued[0], content=entry("e").model_dump_json()).status_code == 403
    styx.owner().revoke("alice-g0")
    with pytest.raises(StyxRefused, match="revoked"):
        alice.peers()
    assert bob.peers() == []
    accounts.revoke_owner(styx.river, "ann")
    with pytest.raises(TokenRefused):
        bob.peers()
    assert [styx.request("GET", "/graveyard", each).status_code for each in issued] == [401] * 3

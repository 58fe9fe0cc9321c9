"""Founding a lineage over HTTP."""

import threading
import tomllib
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from golem.assembly.manifest import FIELD_NAMES
from golem.assembly.planning import make_plan
from golem.assembly.plans.fingerprints import fingerprint
from golem.control import inspection
from golem.control.births import commissioning
from golem.control.commanding.giving import WrongState
from golem.control.home import open_database
from golem.store import lineages
from tests.exchanges import Coinbase
from tests.models import ModelServer
from tests.servers import data_of
from tests.stored import Stored, everything_in, golem_command, settings_for

BRIEF = {"to": "2024-01-03"}


@pytest.fixture
def post(owners_server):
    return lambda path, **body: owners_server.owner.post(f"/api/v1/{path}", json=body)


def names_in(database):
    with database.read() as connection:
        return lineages.names(connection)


def test_every_template_and_made_up_market_on_offer_can_be_previewed(owners_server, post):
    offer, before = data_of(owners_server.reader.get("/api/v1/templates")), names_in(owners_server.site.database)
    for template in offer["templates"]:
        defaults = {each["name"]: each["default"] for each in template["parameters"]}
        plan = data_of(post("golems/preview", template_id=template["id"], template_params=defaults, **BRIEF))
        assert plan["words"]
        assert tomllib.loads(plan["manifest"])["capital"] == template["capital_usd"]
    for market in (each for each in offer["markets"] if each["made_up"]):
        plan = data_of(post("golems/preview", market=market["id"], **({} if market["live"] else BRIEF)))
        assert plan["pace"] == (market["pace"] or 0)
    assert names_in(owners_server.site.database) == before


def test_a_prompt_founds_exactly_the_plan_that_was_previewed(owners_server, post):
    wish = {"prompt": "buy $50 of ETH every Monday, stop at -15%", "pace": 2, **BRIEF}
    plan = data_of(post("golems/preview", **wish))
    assert ("Buy $50.00 of SYN every week" in plan["words"][0], "made up" in plan["cautions"][0]) == (True, True)
    wish |= {"name": plan["name"], "fingerprint": plan["fingerprint"]}
    assert post("golems", **wish, capital=999).status_code == 409
    created = data_of(post("golems", **wish), 201)
    assert (created["golem_id"], created["status"]) == (f"{plan['name']}-g0", "queued")
    golem = Stored(owners_server.site.database, name=plan["name"])
    assert golem.lineage.fingerprint == fingerprint(make_plan(tomllib.loads(plan["manifest"])).charter)
    assert golem.lineage.pace == 2
    assert data_of(post("golems", **wish), 201)["created"] is False
    assert "already a lineage named" in post("golems", name=plan["name"], **BRIEF).text


def test_one_request_sent_many_times_at_once_founds_one_lineage(tmp_path, database):
    def create(_):
        return commissioning.create(settings_for(tmp_path), database, BRIEF, request_id="twice")

    with ThreadPoolExecutor(4) as crowd:
        foundings = [*crowd.map(create, range(4)), create(None)]
    assert [each.lineage.name for each in foundings] == names_in(database) * 5
    assert sum(each.is_new for each in foundings) == 1


def test_no_request_names_a_file_or_asks_for_too_much(owners_server, post, tmp_path):
    (trap := tmp_path / "trap.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    before = names_in(owners_server.site.database)
    assert set(FIELD_NAMES) - set(commissioning.FIELDS) >= {"strategy", "data", "genome", "persona"}
    for body, told in (
        *(({name: str(trap)}, "not offered over HTTP") for name in ("strategy", "data", "genome", "persona")),
        ({"template_id": str(trap)}, "There is no template"),
        ({"market": str(trap)[-60:]}, "names no exchange"),
        ({"from": "1980-01-01", "to": "2024-01-01"}, "limit over HTTP is 110,000"),
        ({"market": "synthetic:night", "to": "2026-01-01"}, "limit over HTTP"),
        ({"start": "1980-01-01", "end": "2100-01-01"}, "not offered"),
        ({"name": "<script>"}, "letters, digits"),
        ({"captial": 5}, "Did you mean capital"),
        ({"pace": -1, **BRIEF}, "pace must be"),
        ({"pace": 1, "market": "synthetic:live"}, "keeps its own time"),
        ({"prompt": "make me rich, and quickly"}, "not understood"),
        ({"llm": True}, "GOLEM_LLM_URL is not set"),
        ({"predecessor_id": "nobody", **BRIEF}, "no Golem named"),
    ):
        refused = post("golems", **body)
        assert (refused.status_code, told in refused.text) == (422, True), refused.text
    assert (names_in(owners_server.site.database), (tmp_path / "ran").exists()) == (before, False)


@pytest.mark.parametrize("limit", ["LIVING", "LINEAGES"])
def test_a_founding_over_the_limit_leaves_no_trace(tmp_path, monkeypatch, limit):
    settings = settings_for(tmp_path)
    database = open_database(settings)
    monkeypatch.setattr(commissioning, limit, 1)
    commissioning.create(settings, database, BRIEF)
    before = everything_in(database)
    with pytest.raises(WrongState, match="limit over HTTP"):
        commissioning.create(settings, database, {"seed": 2, **BRIEF}, request_id="more")
    assert everything_in(database) == before


def test_plans_do_not_queue_up_behind_each_other(post, monkeypatch):
    monkeypatch.setattr(commissioning, "_PLANNING", threading.Semaphore(0))
    monkeypatch.setattr(commissioning, "TURN_WAIT_S", 0)
    assert post("golems/preview").status_code == 429


def test_a_live_market_is_founded_only_if_its_exchange_knows_the_pair(owners_server, post, monkeypatch):
    with closing(Coinbase()) as exchange:
        monkeypatch.setenv("GOLEM_COINBASE_URL", exchange.url)
        assert "Check its spelling" in post("golems", market="coinbase:NOPE-USD").text
        data_of(post("golems", name="quick", market="coinbase:ETH-USD"), 201)
    with closing(Coinbase()) as broken:
        broken.fail((502, b"", {}))
        monkeypatch.setenv("GOLEM_COINBASE_URL", broken.url)
        assert post("golems", name="late", market="coinbase:ETH-USD").json()["error"]["code"] == "UNAVAILABLE"
    assert inspection.find(owners_server.site.database, "quick").charter.market.asset == "ETH"
    assert inspection.find(owners_server.site.database, "late") is None


def test_the_model_that_drafted_a_preview_is_not_asked_again(tmp_path):
    with ModelServer(lambda request: {"template": "dca", "parameters": {"amount": 40}}) as model:
        settings = settings_for(tmp_path, llm_url=model.url, llm_model="loopback", llm_api_key=model.key)
        database, wish = open_database(settings), {"prompt": "tuck $40 away each payday", "market": "synthetic:live"}
        plan = commissioning.preview(settings, database, wish, None)
        founded = commissioning.create(settings, database, wish, previewed=plan.fingerprint).lineage
    assert (plan.proposal.model, founded.charter.strategy.values["amount"], len(model.requests)) == ("loopback", 40, 1)


def test_a_backtest_says_that_it_joins_no_clade(tmp_path, capsys):
    settings, words = settings_for(tmp_path), ("backtest", "--to", "2024-01-02", "--dry-run")
    for asked in (["--clade"], ["--set", "clade=true"]):
        code, printed = golem_command(capsys, settings, *words, *asked)
        assert (code, "cannot join a clade" in printed) == (2, True)
    (manifest := tmp_path / "golem.toml").write_text("clade = true")
    for flags, noted in (([], True), (["--no-clade"], False)):
        code, printed = golem_command(capsys, settings, *words, "--manifest", manifest, *flags)
        assert (code or 0, "is left out" in printed) == (0, noted)

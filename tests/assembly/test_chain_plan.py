"""Which manifests mean a chain, and which are refused. No node is asked."""

import pytest

from golem.assembly.planning import make_plan
from golem.assembly.plans.fingerprints import fingerprint
from golem.control.births import founding
from golem.control.home import open_database
from golem.core.chain.terms import ChainTerms, Custody
from golem.core.errors import BadInput
from golem.venues.chain.networks import NETWORKS
from tests.stored import settings_for

OWNER = "0x00000000000000000000000000000000000000A1"
REAL = {"name": "alice", "venue": "chain", "network": "base"}


def plan(fields):
    return make_plan(fields, chains=lambda given: ChainTerms(NETWORKS[given.network], Custody(given.custody), OWNER))


def test_paper_is_the_default():
    charter = plan({}).charter
    assert (charter.chain, charter.network) == (None, "paper")


def test_a_real_chain_follows_live_prices_and_stops_at_half_the_money():
    charter = plan(REAL).charter
    assert (charter.market.kind, charter.limits.lineage_loss_pct) == ("coinbase:ETH-USD", 0.5)
    assert (charter.chain.custody, charter.terms.fee_ppm) == (Custody.DELEGATION, 500)
    assert "paper" not in charter.market.label


@pytest.mark.parametrize(
    ("fields", "learning"),
    [(REAL, "advise"), (REAL | {"learning": "act"}, "act"), (REAL | {"network": "base-sepolia"}, "act"), ({}, "act")],
)
def test_on_real_money_learning_only_advises_unless_the_owner_says_otherwise(fields, learning):
    assert plan(fields).charter.learning == learning


def test_flags_that_leave_learning_out_describe_a_real_lineage_that_acts_but_no_others_do():
    acting, off = (fingerprint(plan(REAL | {"learning": each}).charter) for each in ("act", "off"))
    assert [plan(REAL).describes(acting), plan(REAL).describes(off)] == [True, False]
    assert not plan(REAL | {"learning": "advise"}).describes(acting)


def test_the_same_flags_resume_a_real_lineage_that_was_founded_to_act(tmp_path):
    database = open_database(settings_for(tmp_path))
    founding.record(database, plan(REAL | {"learning": "act"}), pace=0)
    found = founding.found_or_find(database, plan(REAL), pace=0, fresh=False)
    assert (found.is_new, found.lineage.charter.learning) == (False, "act")


def test_another_custody_is_another_lineage_and_more_gas_is_not():
    usual = fingerprint(plan(REAL).charter)
    assert fingerprint(plan(REAL | {"custody": "Local-Key"}).charter) != usual
    assert fingerprint(plan(REAL | {"gas_eth": 1}).charter) == usual


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"network": "base"}, "Add --venue chain"),
        ({"custody": "embedded"}, "custody applies on a chain"),
        ({"venue": "chain"}, "needs --network"),
        ({"venue": "chain", "network": "base"}, "needs a --name"),
        (REAL | {"market": "synthetic"}, "made-up market"),
        (REAL | {"market": "synthetic:live"}, "made-up market"),
        (REAL | {"data": "eth.csv"}, "cannot follow a file"),
        (REAL | {"market": "coinbase:BTC-USD"}, "trades WETH for USDC"),
        (REAL | {"plain": True}, "Drop --plain"),
        (REAL | {"fee_bps": 1}, "the pool decides"),
        (REAL | {"network": "base-sepolia", "template_id": "stablecoin-yield"}, "no Aave pool"),
    ],
)
def test_what_cannot_be_traded_there_is_refused(fields, cause):
    with pytest.raises(BadInput, match=cause):
        plan(fields)

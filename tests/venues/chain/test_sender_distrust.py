"""A node that lags or lies, and a key that somebody else uses too."""

import pytest

from golem.core.errors import StillPending, VenueUnavailable
from golem.venues.chain.transactions.records import TxState
from tests.rpc_proxies import ALWAYS, ANY
from tests.venues.chain.senders import BLOCK, COUNT, ETH, GWEI, RECEIPT, SEND, emptied_sqlite, new_account, rigged

OTHER_HASH = "0x" + "ab" * 32


@pytest.fixture
def rig(anvil, tmp_path_factory):
    with rigged(anvil, emptied_sqlite(tmp_path_factory)) as made:
        yield made


def change_full_blocks(rig, change):
    """`change` is given a block's transactions, and gives those to show."""

    def act(_, params, forward):
        reply = forward(params)
        if params[1] and reply["result"]:
            reply["result"]["transactions"] = change(reply["result"]["transactions"])
        return reply

    rig.rpc.intercept(BLOCK, act)


def usurp(rig, **fields):
    rig.hold()
    nonce = rig.send("a").nonce
    rig.drop()
    return rig.owner_sends(nonce, **fields)


@pytest.mark.parametrize(
    "false",
    [
        {"transactionHash": OTHER_HASH},
        {"blockHash": OTHER_HASH},
        {"blockHash": None},
        {"blockNumber": "0xffffff"},
        {"gasUsed": "0xffffff"},
        {"effectiveGasPrice": hex(1000 * GWEI)},
        {"l1Fee": hex(ETH)},
        {"l1Fee": "-0x1"},
        {"status": "0x0"},
        {"status": "0x2"},
        {"logs": [{"address": "0xzz"}]},
    ],
    ids=str,
)
def test_a_receipt_that_cannot_be_right_is_not_booked(rig, false):
    rig.rpc.lie(RECEIPT, lambda receipt: receipt and receipt | false)
    rig.send("a")
    rig.try_advance(after_s=30)
    assert rig.turns("a") == "signed sent"
    rig.rpc.heal()
    rig.settle()
    rig.check_books()


def test_a_receipt_for_a_real_block_that_does_not_hold_the_call_is_not_booked(rig):
    real = rig.chain.ask(RECEIPT, rig.send("earlier").attempts[0].tx_hash)
    rig.hold()
    rig.rpc.intercept(RECEIPT, lambda _, params, __: {"result": real | {"transactionHash": params[0]}})
    assert rig.send("a").state is TxState.SENT


def test_one_false_reading_of_a_receipt_is_outvoted(rig):
    rig.terms["confirmations"] = 2
    rig.rpc.lie(RECEIPT, lambda receipt: receipt | {"gasUsed": "0x5208", "logs": []}, times=1)
    rig.send("a")
    rig.settle()
    assert rig.turns("a") == "signed sent mined confirmed"
    rig.check_books()


def test_a_head_that_is_too_high_confirms_nothing(rig):
    rig.terms["confirmations"] = 3
    rig.send("a")
    rig.rpc.lie(BLOCK, lambda head: head | {"number": hex(int(head["number"], 16) + 5000)}, times=1)
    rig.advance()
    assert rig.tx("a").state is TxState.MINED


@pytest.mark.parametrize("confirmations", [1, 5])
@pytest.mark.parametrize(("method", "stale"), [(ANY, None), (BLOCK, None), (RECEIPT, None), (COUNT, "0x0")])
def test_a_lagging_answer_is_not_a_reorg(rig, method, stale, confirmations):
    rig.terms["confirmations"] = confirmations
    tx = rig.send("a")
    rig.mine()
    if stale:
        rig.rpc.lie(method, lambda _: stale)
    else:
        rig.rpc.lag(3, method)
    for _ in range(2):
        rig.try_advance(after_s=30)
    assert rig.tx("a") == tx


@pytest.mark.parametrize("shown", [lambda block: None, lambda block: block | {"hash": OTHER_HASH}], ids=["no", "other"])
def test_a_block_that_the_receipt_contradicts_is_not_a_reorg(rig, shown):
    tx = rig.send("a")
    rig.mine()
    height = hex(tx.landing.receipt.block)
    rig.rpc.lie(BLOCK, lambda block: shown(block) if block["number"] == height else block)
    with pytest.raises(VenueUnavailable):
        rig.advance()
    assert rig.tx("a") == tx


def test_nothing_is_simulated_on_a_node_that_has_not_seen_the_last_landing(rig):
    rig.terms["final_blocks"] = 1
    rig.send("a")
    rig.rpc.lag(1)
    with pytest.raises(VenueUnavailable, match="behind"):
        rig.send("b")
    assert rig.tx("b") is None


@pytest.mark.parametrize("disguise", [lambda held: held, lambda held: [tx | {"hash": OTHER_HASH} for tx in held]])
def test_a_receipt_that_is_withheld_is_neither_a_drop_nor_a_foreign_use(rig, disguise):
    rig.rpc.lie(RECEIPT, lambda _: None)
    change_full_blocks(rig, disguise)
    rig.send("a")
    for _ in range(3):
        rig.mine()
        rig.advance(after_s=30)
    assert rig.turns("a") == "signed sent"
    rig.rpc.heal()
    rig.settle()
    rig.check_books()


def test_a_dropped_call_is_sent_again_though_the_node_says_that_its_nonce_is_spent(rig):
    rig.hold()
    rig.send("a")
    rig.drop()
    rig.rpc.lie(COUNT, lambda _: "0x9")
    rig.rpc.refuse(SEND, "nonce too low")
    rig.settle()
    assert rig.runs("a") == 1
    rig.check_books()


def test_an_absurd_tip_and_gas_estimate_cost_no_more_than_the_limit(rig):
    rig.rpc.lie("eth_maxPriorityFeePerGas", lambda _: hex(10**6 * GWEI))
    rig.rpc.lie("eth_estimateGas", lambda _: hex(10**12))
    (attempt,) = rig.send("a").attempts
    assert (attempt.gas, attempt.fees.tip_wei, rig.runs("a")) == (3_000_000, GWEI // 100, 1)  # the base fee
    assert rig.paid_wei < 50_000 * 2.1 * GWEI


def test_a_gas_estimate_that_is_too_low_burns_nothing(rig):
    rig.rpc.lie("eth_estimateGas", lambda _: hex(21_000))
    with pytest.raises(VenueUnavailable):
        rig.send("a")
    assert (rig.tx("a"), rig.paid_wei) == (None, 0)


def test_nothing_is_signed_at_an_absurd_base_fee(rig):
    rig.rpc.lie(BLOCK, lambda block: block | {"baseFeePerGas": hex(10**6 * GWEI)})
    with pytest.raises(VenueUnavailable, match=r"0\.05 ETH"):
        rig.send("a")
    assert (rig.tx("a"), rig.unlocks) == (None, 0)


@pytest.mark.parametrize("base_fee_wei", [1, 10**6 * GWEI])
def test_a_node_that_sits_on_every_attempt_cannot_raise_the_fees_without_end(rig, base_fee_wei):
    rig.rpc.lie("eth_maxPriorityFeePerGas", lambda _: hex(10**6 * GWEI))
    rig.rpc.reply(SEND, {"result": OTHER_HASH}, ALWAYS)
    rig.send("a")
    rig.rpc.lie(BLOCK, lambda block: block | {"baseFeePerGas": hex(base_fee_wei)})
    for _ in range(21):
        rig.advance(after_s=30)
    attempts = rig.tx("a").attempts
    assert len(attempts) <= 20
    assert max(attempt.gas * attempt.fees.max_wei for attempt in attempts) <= ETH // 20
    rig.rpc.heal()
    rig.settle()
    assert 0 < rig.paid_wei < 21_000 * 19 * GWEI
    rig.check_books()


def test_the_owner_may_use_an_idle_key(rig):
    rig.send("a")
    rig.owner_sends(1)
    assert (rig.send("b").nonce, rig.turns("b")) == (2, "signed sent mined confirmed")
    rig.check_books()


@pytest.mark.parametrize(
    "fields",
    [
        {},
        {"gasPrice": GWEI},
        {"gasPrice": GWEI, "chainId": None},
        {"gasPrice": GWEI, "accessList": [{"address": "0x" + "77" * 20, "storageKeys": [OTHER_HASH]}]},
        {"to": None, "data": "0x00"},
    ],
    ids=["eip-1559", "legacy", "unprotected", "access list", "deployment"],
)
def test_a_foreign_use_is_believed_once_it_is_confirmed_and_the_next_nonce_works(rig, fields):
    rig.terms["confirmations"] = 3
    theirs = usurp(rig, **fields)
    rig.mine()
    rig.advance(after_s=30)
    assert rig.turns("a") == "signed sent"
    rig.mine()
    rig.advance()
    assert (rig.tx("a").state, rig.turns("a")) == (TxState.CANCELLED, "signed sent usurped")
    assert theirs == rig.news()[-1].tx_hash
    assert theirs in rig.tx("a").detail
    rig.rpc.lie(COUNT, lambda _: "0x0", times=1)
    assert rig.send("b").nonce == 1
    rig.settle()
    rig.check_books()


@pytest.mark.parametrize("by_a_stranger", [False, True])
def test_an_authorisation_from_elsewhere_is_a_foreign_use(rig, by_a_stranger):
    rig.hold()
    rig.send("a")
    rig.drop()
    signed = rig.account.sign_authorization({"chainId": 0, "address": rig.counter, "nonce": 1 - by_a_stranger})
    owner = rig.account
    if by_a_stranger:
        rig.account = new_account()
        rig.chain.ask("anvil_setBalance", rig.account.address, hex(ETH))
    rig.owner_sends(0, authorizationList=[signed])
    rig.account = owner
    rig.advance()
    assert rig.turns("a") == "signed sent usurped"


@pytest.mark.parametrize(("l1_fees", "turns"), [(True, "signed sent usurped"), (False, "signed sent")])
def test_a_deposit_from_l1_is_a_foreign_use_only_where_there_are_any(rig, l1_fees, turns):
    usurp(rig)
    rig.terms["l1_fees"] = l1_fees
    change_full_blocks(rig, lambda held: [tx | {"type": "0x7e", "v": "0x0", "r": "0x0", "s": "0x0"} for tx in held])
    rig.advance()
    assert rig.turns("a") == turns


def test_a_strangers_transaction_under_the_keys_name_is_not_a_foreign_use(rig):
    rig.hold()
    rig.rpc.reply(SEND, {"result": OTHER_HASH}, ALWAYS)
    rig.send("a")
    rig.account = new_account()
    rig.chain.ask("anvil_setBalance", rig.account.address, hex(ETH))
    rig.owner_sends(0)
    height = rig.chain.ask("eth_blockNumber")
    rig.rpc.intercept(COUNT, lambda _, params, __: {"result": hex(params[1] == height)})
    change_full_blocks(rig, lambda held: [tx | {"from": rig.address} for tx in held])
    rig.advance()
    assert [height, True] in rig.rpc.params_of(BLOCK)
    assert rig.turns("a") == "signed sent"


def test_a_foreign_use_is_found_on_a_node_that_keeps_no_old_state(rig):
    rig.rpc.reply(SEND, {"result": OTHER_HASH}, ALWAYS)
    rig.send("a")
    rig.mine(12)
    rig.owner_sends(0)
    head, pruned = rig.chain.ask("eth_blockNumber"), {"error": {"code": -32000, "message": "missing trie node"}}
    rig.rpc.intercept(COUNT, lambda _, params, forward: forward(params) if params[1] == head else pruned)
    rig.advance()
    assert rig.turns("a") == "signed sent"
    rig.advance()
    assert rig.turns("a") == "signed sent usurped"


def test_a_call_whose_usurper_is_reorged_away_stays_cancelled(rig):
    usurp(rig)
    rig.advance()
    rig.reorg(1)
    rig.owners_wei = 0
    rig.settle()
    assert rig.turns("a") == "signed sent usurped reorged cancelling mined cancelled"
    rig.check_books()


def test_a_reorg_may_give_a_confirmed_calls_nonce_away(rig):
    rig.send("a")
    rig.hold()
    rig.reorg(1, rig.owners(0))
    rig.advance()
    assert rig.turns("a") == "signed sent mined confirmed reorged usurped"
    assert (rig.tx("a").landing, sum(item.gas_wei for item in rig.news())) == (None, 0)


def test_a_stale_count_does_not_make_the_owners_earlier_use_an_alarm(rig):
    rig.owner_sends(0)
    rig.mine(5)
    rig.rpc.lie(COUNT, lambda _: "0x0", times=1)
    assert (rig.send("a").state, rig.turns("a")) == (TxState.CANCELLED, "signed cancelled")
    assert rig.send("b").nonce == 1
    rig.check_books()


def test_a_count_that_is_a_little_too_high_leaves_a_gap_that_is_filled(rig):
    rig.rpc.lie(COUNT, lambda _: "0x3", times=1)
    assert rig.send("a").nonce == 3
    rig.settle()
    assert (rig.runs("a"), rig.nonces_used, rig.send("b").nonce) == (1, 4, 4)
    assert [tx.nonce for tx in rig.store.every("alice") if tx.is_filler] == [0, 1, 2]
    rig.check_books()


def test_a_gap_that_a_reorg_of_the_owners_transaction_leaves_is_filled(rig):
    rig.hold()
    rig.owner_sends(0)
    rig.send("a")
    rig.settle()
    rig.reorg(2)
    rig.owners_wei = 0
    rig.settle()
    assert (rig.runs("a"), rig.nonces_used) == (1, 2)
    rig.check_books()


def test_a_gap_that_is_only_a_stale_count_costs_nothing(rig):
    rig.terms["final_blocks"] = 3
    rig.owner_sends(0)
    rig.hold()
    rig.send("a")
    rig.rpc.lie(COUNT, lambda _: "0x0", times=1)
    rig.advance(after_s=30)
    rig.settle()
    (filler,) = [tx for tx in rig.store.every("alice") if tx.is_filler]
    assert (filler.landings, rig.turns(filler.id), rig.runs("a")) == ((), "signed", 1)
    rig.check_books()
    rig.mine(3)
    rig.advance()
    rig.rpc.calls.clear()
    rig.advance()
    assert rig.rpc.calls == []


def test_a_call_is_never_signed_under_a_count_that_is_far_too_high(rig):
    rig.rpc.lie(COUNT, lambda _: hex(10**9), times=1)
    with pytest.raises(StillPending):
        rig.send("a")
    rig.now_s += 30
    assert (rig.send("a").nonce, rig.nonces_used) == (0, 1)
    rig.check_books()


def test_a_key_with_a_long_past_proves_its_count_with_one_transfer(rig):
    rig.chain.ask("anvil_setNonce", rig.address, hex(500))
    assert [rig.send(name).nonce for name in "ab"] == [501, 502]
    rig.check_books()


@pytest.mark.parametrize(("owner_reaches", "has_landed"), [(39, False), (40, False), (40, True)])
def test_a_transfer_that_was_given_up_is_booked_if_the_key_comes_to_its_nonce(rig, owner_reaches, has_landed):
    rig.rpc.lie(COUNT, lambda _: hex(40), times=1)
    with pytest.raises(StillPending):
        rig.send("a")
    rig.advance(after_s=30)
    (spare,) = rig.store.every("alice")
    rig.drop()
    rig.chain.ask("anvil_setNonce", rig.address, hex(owner_reaches))
    if has_landed:
        rig.chain.ask(SEND, spare.attempts[0].raw)
    rig.send("a")
    rig.settle()
    assert rig.tx(spare.id).landing.cancelled
    assert rig.runs("a") == 1
    rig.check_books()

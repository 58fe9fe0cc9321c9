"""The states of a transaction, with a node that tells the truth or says nothing."""

from itertools import pairwise

import pytest
import rlp
from eth_abi import decode

from golem.core.errors import StillPending, VenueUnavailable
from golem.venues.chain.abi import Call, Log
from golem.venues.chain.node import Node
from golem.venues.chain.transactions.records import TxState
from tests.rpc_proxies import ALWAYS, ANY, GAS_PRICE_ORACLE
from tests.venues.chain.senders import ETH, GWEI, REASON, RECEIPT, SEND, emptied_sqlite, new_account, rigged


@pytest.fixture
def rig(anvil, tmp_path_factory):
    with rigged(anvil, emptied_sqlite(tmp_path_factory)) as made:
        yield made


def fees_of(raw):
    """The tip and the cap, from the signed bytes."""
    return [int.from_bytes(field) for field in rlp.decode(bytes.fromhex(raw[4:]))[2:4]]


def sent(rig):
    return [raw for (raw,) in rig.rpc.params_of(SEND)]


def test_a_call_is_confirmed_with_its_logs_and_gas_and_its_id_never_runs_again(rig):
    tx = rig.send("a", note="a swap")
    assert (tx.state, tx.nonce, tx.note, tx.reversible) == (TxState.CONFIRMED, 0, "a swap", True)
    assert tx.landing.receipt.logs == (Log(rig.counter.lower(), ("0x" + rig.call("a").data.hex(),), "0x"),)
    head = rig.chain.ask("eth_getBlockByNumber", "latest", False)
    assert (rig.sender.newest_block(), tx.landing.receipt.time_s) == (
        int(head["number"], 16),
        int(head["timestamp"], 16),
    )
    assert rig.sender.send("a", rig.call("other")) == rig.sender.cancel("a") == rig.sender.refuse("a", "no") == tx
    assert [(item.number, item.turn) for item in rig.sender.news(2)] == [(3, "mined"), (4, "confirmed")]
    assert (rig.nonces_used, rig.unlocks) == (1, 1)
    rig.check_books()


def test_the_bytes_are_committed_before_they_are_sent(rig):
    stored = []
    rig.rpc.before(SEND, lambda params: stored.append((rig.tx("a"), params[0])), times=1)
    rig.send("a")
    ((tx, raw),) = stored
    assert (tx.state, tx.nonce, tx.attempts[0].raw) == (TxState.SIGNED, 0, raw)


def test_the_node_is_asked_twice_a_round_until_finality_and_then_never(rig):
    rig.terms["final_blocks"] = 6
    rig.advance()
    assert rig.rpc.calls == []
    for name in "abc":
        rig.send(name)
    rig.mine(2)
    rig.rpc.calls.clear()
    rig.advance()
    assert len(rig.rpc.calls) == 2
    rig.mine(2)
    rig.advance()
    assert [rig.tx(name).reversible for name in "abc"] == [False, False, True]
    rig.mine()
    rig.advance()
    rig.rpc.calls.clear()
    rig.advance()
    assert rig.rpc.calls == []


def test_a_refused_or_cancelled_id_is_never_sent(rig):
    assert rig.sender.refuse("a", "too late", "n").state is rig.send("a").state is TxState.REFUSED
    assert rig.sender.cancel("b").state is rig.send("b").state is TxState.CANCELLED
    assert (rig.tx("a").detail, rig.tx("a").note, rig.rpc.calls, rig.unlocks) == ("too late", "n", [], 0)


def test_a_cancel_that_overtakes_a_stalled_send_stops_it(rig):
    rig.rpc.before("eth_estimateGas", lambda _: rig.sender.cancel("a"))
    assert rig.send("a").state is TxState.CANCELLED
    assert sent(rig) == []


def test_a_call_that_would_revert_is_refused_with_the_contracts_reason(rig):
    rig.break_counter()
    tx = rig.send("a")
    assert (tx.state, tx.detail, tx.nonce, rig.unlocks, rig.paid_wei) == (TxState.REFUSED, REASON, None, 0, 0)


@pytest.mark.parametrize("code", ["0xfe", "0x5b5f5f5f5f5f5ffa5f5a555f56"], ids=["invalid", "endless"])
def test_a_call_that_halts_without_a_revert_is_refused(rig, code):
    rig.chain.ask("anvil_setCode", rig.counter, code)
    assert rig.send("a").state is TxState.REFUSED


def test_a_call_that_reverts_in_its_block_pays_gas_once_and_has_its_reason(rig):
    rig.rpc.before(SEND, lambda _: rig.break_counter(), times=1)
    tx = rig.send("a")
    assert (tx.state, tx.detail, rig.turns("a")) == (TxState.REVERTED, REASON, "signed sent mined reverted")
    assert rig.paid_wei > 0
    rig.check_books()


def test_a_revert_is_booked_though_its_reason_cannot_be_had(rig):
    rig.rpc.before(SEND, lambda _: (rig.break_counter(), rig.rpc.refuse("eth_call", "missing trie node")), times=1)
    tx = rig.send("a")
    assert (tx.state, tx.detail) == (TxState.REVERTED, "it reverted, and a replay gives no reason")


@pytest.mark.parametrize("value", [0, ETH])
def test_with_no_gas_money_it_names_the_address_and_an_amount_that_is_enough(rig, value):
    rig.fund(0)
    call = Call(rig.counter, rig.call("a").data, value)
    tx = rig.sender.send("a", call)
    assert (tx.state, rig.unlocks) == (TxState.REFUSED, 0)
    amount, address = tx.detail.partition("Send at least ")[2].removesuffix(".").split(" ETH to ")
    assert address == rig.address
    rig.fund(round(float(amount) * 10**6) * 10**12)
    assert rig.sender.send("b", call).state is TxState.CONFIRMED


def test_a_node_that_will_not_simulate_for_a_poor_key_is_a_refusal_too(rig):
    rig.rpc.refuse("eth_estimateGas", "insufficient funds for gas * price + value: have 0 want 7")
    assert f"to {rig.address}" in rig.send("a").detail


def test_an_l1_fee_is_estimated_from_the_unsigned_bytes_and_booked_from_the_receipt(rig):
    rig.terms["l1_fees"] = True
    rig.rpc.charge_l1_fee(777)
    tx = rig.send("a")
    assert sum(item.gas_wei for item in rig.news()) == rig.paid_wei + 777
    (asked,) = [asked for asked, *_ in rig.rpc.params_of("eth_call") if asked["to"].lower() == GAS_PRICE_ORACLE]
    (unsigned,) = decode(["bytes"], bytes.fromhex(asked["data"][10:]))
    assert unsigned == b"\x02" + rlp.encode(rlp.decode(bytes.fromhex(tx.attempts[0].raw[4:]))[:-3])
    rig.rpc.charge_l1_fee(ETH // 20)
    rig.fund(ETH // 25)
    assert "too little ETH" in rig.send("b").detail


def test_a_second_call_waits_for_the_first_even_from_another_lineage(rig):
    rig.hold()
    assert rig.send("a").state is TxState.SENT
    bob = rig.sender_of("bob")
    with pytest.raises(StillPending):
        bob.send("a", rig.call("bob's"))
    assert (bob.find("a"), bob.is_idle()) == (None, False)
    rig.mine()
    assert bob.send("a", rig.call("bob's")).nonce == 1
    assert rig.turns("a") == "signed sent mined confirmed"
    assert [(item.number, item.turn) for item in bob.news(0)] == [(1, "signed"), (2, "sent")]


def test_it_is_booked_only_at_its_depth(rig):
    rig.terms["confirmations"] = 10
    assert rig.send("a").state is TxState.MINED
    rig.mine(8)
    assert rig.sender.cancel("a").state is TxState.MINED
    assert (rig.turns("a"), rig.sender.newest_block(), rig.sender.is_idle()) == ("signed sent mined", 0, False)
    rig.mine()
    assert rig.send("a").state is TxState.CONFIRMED
    rig.check_books()


@pytest.mark.parametrize("fault", ["lose_request", "lose_reply", "rate_limit", "time_out"])
def test_a_send_that_fails_is_no_error_and_only_the_same_bytes_follow(rig, fault):
    if fault == "time_out":
        rig.node = Node(rig.rpc.url, timeout_s=1)
    getattr(rig.rpc, fault)(SEND)
    rig.send("a")
    for _ in range(3):
        rig.try_advance(after_s=2)
    assert (rig.turns("a"), len(set(sent(rig)))) == ("signed sent mined confirmed", 1)
    rig.check_books()


def test_already_known_counts_as_sent(rig):
    rig.hold()
    rig.rpc.lose_reply(SEND)
    assert rig.send("a").state is TxState.SENT


def test_an_outage_stores_nothing_before_the_signature_and_loses_nothing_after_it(rig):
    rig.rpc.lose_request("eth_estimateGas")
    with pytest.raises(VenueUnavailable):
        rig.send("a")
    assert rig.tx("a") is None
    rig.rpc.before(SEND, lambda _: rig.rpc.lose_request(ANY, ALWAYS), times=1)
    assert rig.send("a").state is rig.send("a").state is TxState.SENT
    with pytest.raises(VenueUnavailable):
        rig.advance()
    rig.rpc.heal()
    rig.settle()
    assert rig.runs("a") == 1


def test_a_dropped_nonce_5_is_sent_again_before_a_second_swap_goes(rig):
    for number in range(5):
        rig.send(f"earlier {number}")
    rig.hold()
    assert rig.send("first").nonce == 5
    rig.drop()
    rig.mine()
    with pytest.raises(StillPending):
        rig.send("second")
    rig.mine()
    assert rig.send("second").nonce == 6
    rig.settle()
    assert (rig.runs("first"), rig.runs("second"), rig.nonces_used, len(rig.tx("first").attempts)) == (1, 1, 7, 1)
    rig.check_books()


def test_a_stuck_call_is_replaced_three_times_then_cancelled_and_the_cancel_is_raised_too(rig):
    rig.hold()
    rig.send("a")
    rig.advance(after_s=29)
    assert len(rig.tx("a").attempts) == 1
    for after_s in (1, 30, 30, 30, 30):
        rig.advance(after_s)
    attempts = rig.tx("a").attempts
    for before, after in pairwise(fees_of(attempt.raw) for attempt in attempts):
        assert all(new * 1000 >= old * 1125 for old, new in zip(before, after, strict=True))
    assert [item.replaces for item in rig.news()[2:]] == [attempt.tx_hash for attempt in attempts[:-1]]
    rig.mine()
    rig.advance()
    assert rig.turns("a") == "signed sent replaced replaced replaced cancelling replaced mined cancelled"
    assert (rig.tx("a").landing.cancelled, rig.nonces_used) == (True, 1)
    assert "not mined" in rig.tx("a").detail
    rig.check_books()


def test_a_clock_that_is_set_back_holds_up_no_replacement(rig):
    rig.hold()
    rig.send("a")
    rig.advance(after_s=-900)
    assert rig.turns("a") == "signed sent replaced"


def test_one_replacement_catches_up_with_a_fee_spike(rig):
    rig.hold()
    rig.rpc.before(SEND, lambda _: (rig.set_base_fee(40 * GWEI), rig.mine()), times=1)
    rig.send("a")
    rig.mine()
    rig.advance(after_s=30)
    rig.mine()
    rig.advance()
    assert (rig.tx("a").state, len(rig.tx("a").attempts)) == (TxState.CONFIRMED, 2)
    rig.check_books()


@pytest.mark.parametrize("winner", range(5))
def test_any_attempt_may_win(rig, winner):
    rig.hold()
    rig.send("a")
    for _ in range(4):
        rig.advance(after_s=30)
    attempt = rig.tx("a").attempts[winner]
    rig.drop()
    rig.chain.ask(SEND, attempt.raw)
    rig.mine()
    rig.advance()
    assert (rig.tx("a").landing.receipt.tx_hash, rig.runs("a")) == (attempt.tx_hash, winner < 4)
    rig.check_books()


@pytest.mark.parametrize("is_in_time", [True, False])
def test_a_cancel_competes_for_the_nonce(rig, is_in_time):
    rig.hold()
    rig.send("a")
    if not is_in_time:
        rig.rpc.lose_request(SEND, ALWAYS)
    assert not rig.sender.cancel("a").state.is_final
    assert len(rig.sender.cancel("a").attempts) == 2
    rig.mine()
    rig.advance()
    assert rig.tx("a").state is (TxState.CANCELLED if is_in_time else TxState.CONFIRMED)
    rig.check_books()


def test_a_cancel_during_an_outage_is_remembered_and_the_call_is_not_sent_again(rig):
    rig.rpc.lose_request(SEND, ALWAYS)
    rig.send("a")
    rig.rpc.lose_request(ANY, ALWAYS)
    assert rig.sender.cancel("a").state is TxState.SIGNED
    rig.rpc.heal()
    rig.settle()
    assert rig.tx("a").state is TxState.CANCELLED
    rig.check_books()


def test_a_locked_key_signs_nothing_and_still_sends_what_it_signed(rig):
    rig.hold()
    rig.send("a")
    rig.is_locked = True
    rig.drop()
    with pytest.raises(VenueUnavailable, match="password"):
        rig.advance(after_s=30)
    rig.mine()
    with pytest.raises(VenueUnavailable, match="password"):
        rig.send("b")
    assert (rig.tx("a").state, rig.tx("b")) == (TxState.CONFIRMED, None)


def test_the_wrong_key_signs_nothing(rig):
    rig.account = new_account()
    with pytest.raises(VenueUnavailable, match=rig.address):
        rig.send("a")
    assert rig.tx("a") is None


def test_a_key_too_poor_to_outbid_itself_says_so_and_goes_on_once_it_is_funded(rig):
    rig.hold()
    rig.send("a")
    rig.fund(1)
    rig.advance(after_s=30)
    assert (len(rig.tx("a").attempts), rig.address in rig.tx("a").detail) == (1, True)
    rig.fund(ETH)
    rig.advance(after_s=30)
    assert (len(rig.tx("a").attempts), rig.tx("a").detail) == (2, "")


def test_an_authorisation_sets_the_keys_code_and_uses_two_nonces(rig):
    rig.hold()
    slot = rig.call("a").data
    rig.sender.send("a", Call(rig.address, slot), authorize=rig.counter)
    rig.advance(after_s=30)
    rig.settle()
    assert rig.chain.ask("eth_getCode", rig.address, "latest") == "0xef0100" + rig.counter[2:].lower()
    assert rig.chain.number("eth_getStorageAt", rig.address, "0x" + slot.hex(), "latest") == 1
    rig.rpc.lie("eth_getTransactionCount", lambda _: "0x1")
    assert rig.send("b").nonce == rig.nonces_used == 2


def test_a_cancelled_authorisation_uses_one_nonce(rig):
    rig.hold()
    rig.send("a", authorize=rig.counter)
    rig.sender.cancel("a")
    rig.settle()
    assert (rig.chain.ask("eth_getCode", rig.address, "latest"), rig.send("b").nonce) == ("0x", 1)


def test_a_reorg_before_confirmation_books_nothing_and_the_same_bytes_land(rig):
    rig.terms["confirmations"] = 3
    rig.hold()
    rig.send("a")
    rig.mine()
    rig.advance()
    rig.reorg(1)
    rig.settle()
    assert rig.turns("a") == "signed sent mined reorged mined confirmed"
    assert (len(rig.tx("a").landings), len(set(sent(rig)))) == (1, 1)
    rig.check_books()


def test_a_reorg_after_confirmation_gives_the_gas_back_and_all_that_it_took_is_sent_again_in_order(rig):
    kept, *taken = [rig.send(name) for name in "abc"]
    rig.hold()
    rig.reorg(2)
    rig.rpc.calls.clear()
    rig.advance()
    assert sent(rig) == [tx.attempts[0].raw for tx in taken]
    assert [rig.tx(name).state for name in "abc"] == [TxState.CONFIRMED, TxState.SENT, TxState.SENT]
    assert sum(item.gas_wei for item in rig.news()) == rig.paid_wei
    assert rig.sender.newest_block() == kept.landing.receipt.block
    rig.settle()
    assert [landing.undone for landing in rig.tx("c").landings] == [True, False]
    assert rig.runs("c") == 1
    rig.check_books()


def test_a_reorg_that_only_moves_a_call_books_it_anew_and_sends_nothing(rig):
    tx = rig.send("a")
    rig.hold()
    rig.mine()
    rig.reorg(2, tx.attempts[0].raw)
    rig.advance()
    assert rig.turns("a") == "signed sent mined confirmed reorged mined confirmed"
    assert (rig.tx("a").landing.receipt.block, len(sent(rig))) == (tx.landing.receipt.block + 1, 1)
    rig.check_books()


def test_a_reorg_may_turn_a_cancel_into_the_call(rig):
    rig.hold()
    original = rig.send("a").attempts[0]
    rig.sender.cancel("a")
    rig.settle()
    rig.reorg(1, original.raw)
    rig.advance()
    assert [(landing.cancelled, landing.undone) for landing in rig.tx("a").landings] == [(True, True), (False, False)]
    assert rig.runs("a") == 1
    rig.check_books()


def test_receipts_are_asked_for_one_attempt_a_round_while_the_nonce_is_free(rig):
    rig.hold()
    rig.send("a")
    for _ in range(3):
        rig.advance(after_s=30)
    rig.rpc.calls.clear()
    rig.advance(after_s=1)
    assert (len(rig.rpc.params_of(RECEIPT)), len(rig.rpc.calls)) == (1, 4)

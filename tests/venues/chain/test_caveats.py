"""With the Golem's own key and no cage: what the chain itself refuses, and what it does not."""

from dataclasses import replace

import pytest
from eth_abi import decode, encode

from golem.venues.chain import calls, delegation
from golem.venues.chain.abi import MAX_UINT256, Call, call, selector_of
from golem.venues.chain.delegation import Action
from golem.venues.chain.delegation.grant import Caveat
from tests.venues.chain.delegated import ETH, NEVER_S, USD, Delegated

TARGET = "AllowedTargetsEnforcer:target-address-not-allowed"
METHOD = "AllowedMethodsEnforcer:method-not-allowed"
CALLDATA = "AllowedCalldataEnforcer:invalid-calldata"
CAP = "ERC20BalanceChangeEnforcer:exceeded-balance-decrease"
OTHER_TOKEN = "0x" + "77" * 20


def error(name):
    return f"error 0x{selector_of(f'{name}()').hex()}"


def with_word(sent, place, value):
    """The call with one argument changed, counting from 0."""
    word, at = (int(value, 16) if isinstance(value, str) else value).to_bytes(32), 4 + 32 * place
    return replace(sent, data=sent.data[:at] + word + sent.data[at + 32 :])


@pytest.fixture(scope="module")
def _delegated(_deployed_devnet):
    _deployed_devnet.reset()
    it = Delegated(_deployed_devnet)
    it.own_ids = (it.open_own_position(), it.open_own_position())
    it.delegate(spared=delegation.open_positions(it.node, it.network, it.owner.address))
    it.do(Action.MINT, it.mint())
    it.token_id = it.newest_position()
    it.do(Action.SUPPLY, calls.supply(it.contracts, it.owner.address, 500 * USD))
    it.lawful = {
        Action.BUY: it.buy(),
        Action.SELL: it.sell(),
        Action.SUPPLY: calls.supply(it.contracts, it.owner.address, USD),
        Action.WITHDRAW: calls.withdraw(it.contracts, it.owner.address, USD),
        Action.MINT: it.mint(),
        Action.DECREASE: it.decrease(it.token_id),
        Action.COLLECT: calls.collect(it.contracts, it.owner.address, it.token_id),
    }
    assert set(refusals(it).values()) == {None}
    return it


@pytest.fixture
def it(_delegated):
    with _delegated.undone_afterwards():
        yield _delegated


def refusals(it, change=lambda sent: sent):
    return {action: it.refusal(action, change(sent)) for action, sent in it.lawful.items()}


def for_all(reason):
    return dict.fromkeys(Action, reason)


def test_a_transfer_to_a_stranger_is_mined_as_a_revert(it):
    before, theft = it.held(), calls.transfer(it.contracts.usdc, it.stranger.address, USD)
    assert refusals(it, lambda _: theft) == for_all(TARGET)
    assert it.send(it.golem, it.redeeming(Action.BUY, theft))["status"] == "0x0"
    assert (it.held(), it.held(it.stranger)) == (before, (0, 0))


def test_a_trade_one_unit_past_the_cap_is_mined_as_a_revert(it):
    for action, swap, cap in ((Action.BUY, it.buy, 1_000 * USD), (Action.SELL, it.sell, ETH // 2)):
        before = it.held()
        assert it.refusal(action, swap(cap + 1)) == CAP
        assert it.send(it.golem, it.redeeming(action, swap(cap + 1)))["status"] == "0x0"
        assert it.held() == before
        it.do(action, swap(cap))


def test_a_deposit_and_each_side_of_a_range_are_capped(it):
    assert it.refusal(Action.SUPPLY, calls.supply(it.contracts, it.owner.address, 1_000 * USD + 1)) == CAP
    for salt, cap in enumerate(({"cap_micros": 300 * USD}, {"cap_units": ETH // 10}), 2):
        assert it.sign(salt, actions=(Action.MINT,), **cap).refusal(Action.MINT, it.mint()) == CAP


@pytest.mark.parametrize(
    ("action", "place"),
    [
        (Action.BUY, 3),
        (Action.SELL, 3),
        (Action.SUPPLY, 2),
        (Action.WITHDRAW, 2),
        (Action.MINT, 9),
        (Action.COLLECT, 1),
    ],
)
def test_nobody_but_the_owner_can_receive(it, action, place):
    assert with_word(it.lawful[action], place, it.owner.address) == it.lawful[action]
    # Uniswap reads 0 and 2 as its own contract, which anyone can sweep.
    for recipient in (it.stranger.address, it.golem.address, 0, 2):
        assert it.refusal(action, with_word(it.lawful[action], place, recipient)) == CALLDATA


@pytest.mark.parametrize(
    ("action", "places"),
    [
        (Action.BUY, (0, 1)),
        (Action.SELL, (0, 1)),
        (Action.SUPPLY, (0,)),
        (Action.WITHDRAW, (0,)),
        (Action.MINT, (0, 1)),
    ],
)
def test_no_other_token_can_be_named(it, action, places):
    for place in places:
        assert it.refusal(action, with_word(it.lawful[action], place, OTHER_TOKEN)) == CALLDATA


def test_a_swap_cannot_go_through_another_fee_tier_or_the_other_way(it):
    assert it.refusal(Action.BUY, with_word(it.buy(), 2, 3_000)) == CALLDATA
    assert it.refusal(Action.SELL, with_word(it.sell(), 2, 3_000)) == CALLDATA
    assert it.refusal(Action.BUY, it.sell()) == it.refusal(Action.SELL, it.buy()) == CALLDATA


def test_no_other_method_of_an_allowed_contract_can_be_called(it):
    positions, pool, thief = it.contracts.position_manager, it.contracts.aave_pool, it.stranger.address
    increase = "increaseLiquidity((uint256,uint256,uint256,uint256,uint256,uint256))"
    on_positions = [
        call(positions, "multicall(bytes[])", [it.mint().data]),
        call(positions, increase, (it.token_id, USD, USD, 0, 0, NEVER_S)),
        calls.approve(positions, thief, it.token_id),
        call(positions, "transferFrom(address,address,uint256)", it.owner.address, thief, it.token_id),
    ]
    borrow = call(pool, "borrow(address,uint256,uint256,uint16,address)", it.contracts.usdc, USD, 2, 0, thief)
    tries = [
        *((action, calls.with_deadline(it.lawful[action], NEVER_S)) for action in (Action.BUY, Action.SELL)),
        *((action, borrow) for action in (Action.SUPPLY, Action.WITHDRAW)),
        *((action, sent) for action in (Action.MINT, Action.DECREASE, Action.COLLECT) for sent in on_positions),
    ]
    assert {it.refusal(*tried) for tried in tries} == {METHOD}


def test_it_cannot_approve_a_token(it):
    assert refusals(it, lambda _: calls.approve(it.contracts.usdc, it.golem.address, MAX_UINT256)) == for_all(TARGET)


def test_no_other_contract_can_be_called(it):
    for target in (it.stranger.address, it.owner.address, it.contracts.delegation_manager):
        assert refusals(it, lambda sent, to=target: replace(sent, to=to)) == for_all(TARGET)


def test_no_call_can_carry_ether(it):
    assert refusals(it, lambda sent: replace(sent, value=1)) == for_all("ValueLteEnforcer:value-too-high")


@pytest.mark.parametrize(
    ("mode", "reason"),
    [(b"\x01\x00", "invalid-call-type"), (b"\xff\x00", "invalid-call-type"), (b"\x00\x01", "invalid-execution-type")],
    ids=["batch", "delegatecall", "try"],
)
def test_only_the_plain_execution_mode_is_accepted(it, mode, reason):
    types = ["bytes[]", "bytes32[]", "bytes[]"]
    for action, sent in it.lawful.items():
        lawful = it.redeeming(action, sent)
        contexts, _, executions = decode(types, lawful.data[4:])
        changed = Call(lawful.to, lawful.data[:4] + encode(types, [contexts, [mode + bytes(30)], executions]))
        assert it.refusal_of(changed, it.golem) == f"CaveatEnforcer:{reason}"


def test_nothing_goes_through_from_the_second_that_it_lapses(it):
    it.node.ask("evm_mine", it.grant.expires_s - 1)
    assert refusals(it) == for_all(None)
    it.node.ask("evm_mine", it.grant.expires_s)
    assert refusals(it) == for_all("TimestampEnforcer:expired-delegation")


def test_each_action_stops_at_its_own_call_limit(it):
    it.sign(salt=2, calls=1)
    for action, sent in it.lawful.items():
        it.do(action, sent)
        assert it.refusal(action, sent) == "LimitedCallsEnforcer:limit-exceeded"


def test_nothing_goes_through_once_it_is_revoked(it):
    for _, revocation in delegation.revocations(it.node, it.network, it.grant):
        assert it.refusal_of(revocation, it.golem) == error("InvalidDelegator")
        it.as_owner(revocation)
    assert refusals(it) == for_all(error("CannotUseADisabledDelegation"))


def test_nobody_else_can_redeem_it(it):
    refused = {it.refusal_of(it.redeeming(action, sent), it.stranger) for action, sent in it.lawful.items()}
    assert refused == {error("InvalidDelegate")}


def test_a_caveat_cannot_be_left_out(it):
    signed = it.grant.delegations[Action.BUY]
    it.grant = replace(it.grant, delegations={Action.BUY: replace(signed, caveats=signed.caveats[:-1])})
    assert it.refusal(Action.BUY, it.buy(2_000 * USD)) == error("InvalidERC1271Signature")


def test_it_cannot_take_any_liquidity_from_a_position_that_the_owner_had_at_signing(it):
    assert it.grant.bounds.spared == it.own_ids
    assert [it.refusal(Action.DECREASE, it.decrease(token_id, 1)) for token_id in it.own_ids] == [CAP, CAP]


def test_the_owner_can_burn_a_spared_position_without_locking_the_golem_in(it):
    burned, kept = it.own_ids
    it.as_owner(it.decrease(burned))
    it.as_owner(calls.collect(it.contracts, it.owner.address, burned))
    it.as_owner(call(it.contracts.position_manager, "burn(uint256)", burned))
    assert it.refusal(Action.DECREASE, it.decrease(kept, 1)) == CAP
    it.do(Action.DECREASE, it.decrease(it.token_id))


def test_a_later_position_and_the_whole_deposit_can_be_emptied_but_only_into_the_owners_account(it):
    it.as_owner(calls.supply(it.contracts, it.owner.address, 1_500 * USD))
    later = it.open_own_position()
    micros, _ = it.held()
    it.do(Action.DECREASE, it.decrease(later))
    it.do(Action.COLLECT, calls.collect(it.contracts, it.owner.address, later))
    it.do(Action.WITHDRAW, calls.withdraw(it.contracts, it.owner.address, MAX_UINT256))
    assert it.held()[0] == pytest.approx(micros + 2_400 * USD, rel=0.01)
    assert it.held(it.golem) == (0, 0)


def test_a_cap_fails_closed_until_its_gauge_is_deployed(it):
    fresh = Delegated(it.devnet).sign(actions=(Action.BUY,))
    fresh.authorise(it.contracts.delegator)
    (_, gauge), (_, approval) = delegation.owner_calls(it.node, it.network, fresh.grant)
    fresh.as_owner(approval)
    assert fresh.refusal(Action.BUY, fresh.buy()) is not None
    fresh.as_owner(gauge)
    assert fresh.refusal(Action.BUY, fresh.buy()) is None


def test_without_a_gauge_the_enforcer_would_refuse_any_sale_from_an_account_below_the_cap(it, monkeypatch):
    def on_the_token_itself(*_):
        terms = b"\x01" + bytes.fromhex(it.contracts.weth[2:] + it.owner.address[2:]) + (3 * ETH).to_bytes(32)
        return (Caveat(it.contracts.enforcers["ERC20BalanceChangeEnforcer"], terms.hex()),)

    assert it.sign(salt=2, actions=(Action.SELL,), cap_units=3 * ETH).refusal(Action.SELL, it.sell()) is None
    monkeypatch.setattr("golem.venues.chain.delegation.signing.caveats_of", on_the_token_itself)
    assert it.sign(salt=3, actions=(Action.SELL,)).refusal(Action.SELL, it.sell()) == "panic 0x11"

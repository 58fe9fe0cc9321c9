"""Whether a grant still lets the Golem trade."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Final

from eth_abi.abi import decode, encode

from golem.core.calendar import DAY_S, iso
from golem.core.chain.news import Standing
from golem.core.chain.terms import Network
from golem.venues.chain.abi import Call, call
from golem.venues.chain.calls import allowance
from golem.venues.chain.delegation.caveats import Spend, delegated_code, delegation_manager, enforcer, scope_of
from golem.venues.chain.delegation.grant import Action, Grant
from golem.venues.chain.delegation.signing import is_disabled
from golem.venues.chain.networks import code_at
from golem.venues.chain.node import Node, malformed_as_outage
from golem.venues.chain.transactions.reading import confirmed_block

WARNING_S: Final = 7 * DAY_S
LAST_DAY_S: Final = DAY_S
EXIT_CALLS: Final = 20  # kept back for each exit
LOW_CALLS: Final = 50  # before it is barred
LOW_CAPS: Final = 10  # of an allowance
_ASKED: Final = 2
_BATCH: Final = b"\x01" + bytes(31)  # the execution mode
_DOING: Final = {
    Action.BUY: "buying",
    Action.SELL: "selling",
    Action.SUPPLY: "lending",
    Action.WITHDRAW: "withdrawing",
    Action.MINT: "opening a range",
    Action.DECREASE: "closing a range",
    Action.COLLECT: "collecting from a range",
}


@dataclass(frozen=True, slots=True)
class _Remains:
    paused: bool
    calls: dict[Action, int]
    allowances: dict[tuple[Action, Spend], int]


def standing(node: Node, network: Network, grant: Grant, now_s: int, held_units: int = 0) -> Standing:
    """Two requests, unless it looks revoked. `held_units` is the WETH that the Golem may have to sell."""
    remains = _read(node, network, grant, "latest")
    if remains is not None:
        barred = next(_bars(grant, remains, now_s, held_units), None)
        return Standing(barred=barred, warning=next(_warnings(grant, remains, now_s, held_units), None))
    # A Golem dies of this, so neither a reorg nor one wrong answer may be enough.
    for _ in range(_ASKED):
        deep = confirmed_block(node, network.confirmations)
        if _read(node, network, grant, deep) is not None:
            return Standing(barred="the delegation is being revoked")
    return Standing(revoked=True, barred="the delegation has been revoked")


def _read(node: Node, network: Network, grant: Grant, block: int | str) -> _Remains | None:
    """None if it is revoked."""
    contracts = network.contracts
    if code_at(node, grant.owner, block) != delegated_code(contracts):
        return None
    manager, counter = delegation_manager(contracts), enforcer(contracts, "LimitedCalls")
    paused = call(manager, "paused()")
    disabled = [is_disabled(grant, network, action) for action in grant.delegations]
    counts = {
        action: call(counter, "callCounts(address,bytes32)", manager, bytes.fromhex(delegation.hash))
        for action, delegation in grant.delegations.items()
    }
    scopes = {action: scope_of(action, contracts, grant.bounds) for action in grant.delegations}
    allowances = {
        (action, spend): allowance(spend.token, grant.owner, scope.target)
        for action, scope in scopes.items()
        for spend in scope.spends
    }
    said = _numbers(node, grant.owner, manager, [paused, *disabled, *counts.values(), *allowances.values()], block)
    if any(said[question] for question in disabled):
        return None
    calls = {action: grant.bounds.calls - said[question] for action, question in counts.items()}
    return _Remains(bool(said[paused]), calls, {key: said[question] for key, question in allowances.items()})


def _numbers(node: Node, account: str, manager: str, questions: list[Call], block: int | str) -> dict[Call, int]:
    """In one request: the delegator's code runs a batch for the manager, as whom an eth_call may speak."""
    batch = encode(["(address,uint256,bytes)[]"], [[(question.to, 0, question.data) for question in questions]])
    asked = call(account, "executeFromExecutor(bytes32,bytes)", _BATCH, batch)
    (answers,) = node.read(asked, ["bytes[]"], manager, block)
    with malformed_as_outage():
        return {question: decode(["uint256"], answer)[0] for question, answer in zip(questions, answers, strict=True)}


def _bars(grant: Grant, remains: _Remains, now_s: int, held_units: int) -> Iterator[str]:
    if now_s >= grant.expires_s:
        yield f"the delegation lapsed at {iso(grant.expires_s)}"
    if now_s >= grant.expires_s - LAST_DAY_S:
        yield f"the delegation is in its last day, and lapses at {iso(grant.expires_s)}"
    if remains.paused:
        yield "the delegation contract has been paused by its administrator"
    for action, left in remains.calls.items():
        if action.is_entry and left <= 0:
            yield f"the delegation's calls for {_DOING[action]} are used up"
        if not action.is_entry and left <= EXIT_CALLS:
            yield f"the delegation has {EXIT_CALLS} calls or fewer left for {_DOING[action]}"
    for action, spend in _short(remains, held_units, caps=1):
        yield f"the {spend.symbol} allowance no longer covers {_DOING[action]}"


def _warnings(grant: Grant, remains: _Remains, now_s: int, held_units: int) -> Iterator[str]:
    if now_s >= grant.expires_s - WARNING_S:
        yield f"the delegation {'lapsed' if now_s >= grant.expires_s else 'lapses'} at {iso(grant.expires_s)}"
    for action, left in remains.calls.items():
        if left <= LOW_CALLS + (0 if action.is_entry else EXIT_CALLS):
            yield f"the delegation's calls for {_DOING[action]} are running low"
    for action, spend in _short(remains, held_units, LOW_CAPS):
        yield f"the {spend.symbol} allowance for {_DOING[action]} is running low"


def _short(remains: _Remains, held_units: int, caps: int) -> Iterator[tuple[Action, Spend]]:
    """The allowances that would not cover so many more calls, besides the sale of what is held."""
    for (action, spend), allowed in remains.allowances.items():
        if allowed < caps * spend.cap + (held_units if action is Action.SELL else 0):
            yield action, spend

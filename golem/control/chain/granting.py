"""Giving a lineage a delegation, giving it a new one, and taking them all back."""

import secrets
from dataclasses import dataclass, replace
from functools import partial
from typing import Final

from golem.control.chain.owner import Owner, patiently
from golem.core.calendar import DAY_S
from golem.core.chain.news import Standing
from golem.core.chain.terms import HEADROOM, delegated_cap_micros
from golem.core.charter import Charter
from golem.core.errors import BadInput
from golem.core.money import exact, units_for
from golem.core.trading.orders import Side
from golem.store import bookmarks, chain_accounts, lineages
from golem.store.chain_accounts import ChainAccount
from golem.store.database import Database
from golem.venues.chain import calls, delegation
from golem.venues.chain.abi import Call
from golem.venues.chain.delegation import Action, Bounds, Grant
from golem.venues.chain.node import Node
from golem.venues.chain.transactions.reading import head_of

AS_NEW_S: Final = DAY_S
_SUPERSEDED: Final = "superseded grants"
_ACTIONS: Final = {
    "lending": (Action.SUPPLY, Action.WITHDRAW),
    "liquidity": (Action.MINT, Action.DECREASE, Action.COLLECT),
}


@dataclass(frozen=True, slots=True)
class Superseded:
    grants: tuple[Grant, ...] = ()


def bounds_for(charter: Charter, capital_micros: int, max_trade_usd: float | None, price: float) -> Bounds:
    assert charter.chain is not None
    actions = (Action.BUY, Action.SELL, *(action for use in charter.strategy.uses for action in _ACTIONS[use]))
    cap_units = units_for(HEADROOM * HEADROOM * capital_micros, exact(price))
    usual = Bounds(
        actions, delegated_cap_micros(capital_micros, max_trade_usd), cap_units, charter.chain.network.swap_fee_ppm
    )
    if (candles := charter.market.candles) is None:
        return usual
    # A replay lives years in minutes, and nobody is there to renew its grant.
    return replace(
        usual, calls=usual.calls + 4 * candles, lasts_s=usual.lasts_s + 10 * candles * charter.market.candle_s
    )


def put_in_force(
    database: Database,
    node: Node,
    charter: Charter,
    owner: Owner,
    account: ChainAccount,
    bounds: Bounds,
) -> Grant:
    """Any earlier grant is revoked last, so that the Golem is never without one."""
    assert charter.chain is not None
    network, address = charter.chain.network, owner.key.address
    owner.catch_up()
    if patiently(lambda: delegation.needs_authorisation(node, network, address)):
        what = "let it run MetaMask's delegation contract (EIP-7702)"
        owner.send(f"authorise/{secrets.token_hex(4)}", what, Call(address), network.contracts.delegator)
    if Action.DECREASE in bounds.actions:
        open_ = patiently(lambda: delegation.open_positions(node, network, address))
        own_range = _own_range(database, charter.name)  # read second: one that it opens meanwhile must not be spared
        bounds = replace(bounds, spared=tuple(token_id for token_id in open_ if token_id != own_range))
    now_s = patiently(lambda: head_of(node).time_s)
    grant = delegation.sign_grant(owner.key, account.address, network, bounds, now_s, secrets.randbits(64))
    if charter.market.is_replay:
        _approve_for_a_replay(node, charter, owner, grant)
    for what, wanted in patiently(lambda: delegation.owner_calls(node, network, grant)):
        owner.send(f"{grant.salt}/{what}", what, wanted)
    with database.write() as connection:
        if (stored := chain_accounts.find(connection, charter.name)) and stored.grant:
            earlier = bookmarks.find(connection, _SUPERSEDED, charter.name, Superseded) or Superseded()
            in_time = tuple(each for each in (*earlier.grants, stored.grant) if each.expires_s > now_s)
            bookmarks.keep(database, connection, _SUPERSEDED, charter.name, Superseded(in_time))
    chain_accounts.set_grant(database, charter.name, grant)
    revoke(database, node, charter, owner, None)
    return grant


def revoke(database: Database, node: Node, charter: Charter, owner: Owner, current: Grant | None) -> int:
    """That grant, and every one that was superseded. Returns how many transactions it took."""
    assert charter.chain is not None
    network, sent = charter.chain.network, 0
    owner.catch_up()
    with database.read() as connection:
        earlier = bookmarks.find(connection, _SUPERSEDED, charter.name, Superseded) or Superseded()
        in_force = stored.grant if (stored := chain_accounts.find(connection, charter.name)) else None
    for grant in (*([current] if current else []), *(each for each in earlier.grants if each != in_force)):
        for what, wanted in patiently(partial(delegation.revocations, node, network, grant)):
            owner.send(f"{grant.salt}/{what}/{secrets.token_hex(4)}", what, wanted)
            sent += 1
    return sent


def serves(node: Node, charter: Charter, grant: Grant, bounds: Bounds) -> bool:
    """Whether a grant that an interrupted set-up left is as good as a new one."""
    assert charter.chain is not None
    now_s = head_of(node).time_s
    same = replace(grant.bounds, cap_units=bounds.cap_units, spared=()) == bounds
    if not same or now_s > grant.expires_s - bounds.lasts_s + AS_NEW_S:
        return False
    network = charter.chain.network
    if (
        Action.DECREASE in bounds.actions
        and delegation.open_positions(node, network, grant.owner) != grant.bounds.spared
    ):
        return False
    return delegation.standing(node, network, grant, now_s) == Standing()


def _own_range(database: Database, name: str) -> int | None:
    with database.read() as connection:
        if (lineage := lineages.find(connection, name)) is None:
            return None
        book = lineages.golem(connection, lineage.newest_id).state.estate.book
    if not lineage.ended and any(open_.order.side is Side.OPEN_RANGE for open_ in book.orders):
        raise BadInput(f"{name} is opening a range, which a new delegation has to know of. Try again once it is open.")
    return book.token_id


def _approve_for_a_replay(node: Node, charter: Charter, owner: Owner, grant: Grant) -> None:
    assert charter.chain is not None
    contracts, bounds = charter.chain.network.contracts, grant.bounds
    spenders = {contracts.router: "swaps", contracts.position_manager: "ranges", contracts.aave_pool: "lending"}
    for spender, use in spenders.items():
        for token, symbol, cap in (
            (contracts.usdc, "USDC", bounds.cap_micros),
            (contracts.weth, "WETH", bounds.cap_units),
        ):
            if not (spender and (use == "swaps" or charter.strategy.uses)):
                continue
            asked = calls.allowance(token, grant.owner, spender)
            if patiently(partial(node.read, asked, ["uint256"]))[0] < cap * bounds.calls:  # or another Golem's is cut
                what = f"approve {symbol} for a whole replay's {use}"
                owner.send(f"{grant.salt}/{what}", what, calls.approve(token, spender, cap * bounds.calls))

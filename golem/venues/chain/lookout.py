"""Reading the chain for a Golem: its balances, its standing, what its stakes have earned, and the conditions."""

import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import Final

from golem.core.chain.news import Balances, Standing, TxNews
from golem.core.conditions import Conditions
from golem.core.errors import VenueUnavailable
from golem.core.money import CASH, UNITS, to_usd
from golem.core.trading.stakes import LENT, POOLED, Deposit, Earnings, Stake
from golem.venues.chain import delegation, lending, outsiders, pooling, sweeping
from golem.venues.chain.desk import Desk, Refusal
from golem.venues.chain.oracle import trusted_price
from golem.venues.chain.transactions.reading import head_of

LOOK_EVERY_S: Final = 30.0  # by the wall clock, at balances and standing, unless money has moved
DEVNET_LOOK_EVERY_S: Final = 1.0
SWAP_GAS: Final = 125_000
DELEGATED_SWAP_GAS: Final = 380_000
EXITS_KEPT: Final = 10  # gas for this many swaps is kept for the way out
EXITS_WARNED: Final = 40
_PAST_RENEWING: Final = ("revoked", "paused")


class Lookout:
    """It is both the chain port and the yields port."""

    def __init__(
        self, desk: Desk, unlock: Callable[[], object], monotonic: Callable[[], float] = time.monotonic
    ) -> None:
        self._desk = desk
        self._unlock = unlock
        self._monotonic = monotonic
        self._every_s = DEVNET_LOOK_EVERY_S if desk.network.genesis else LOOK_EVERY_S
        self._balances_due = self._standing_due = 0.0
        self._standing = Standing()
        self._booked_block = 0

    def news(self, after: int) -> Sequence[TxNews]:
        self._desk.sender.advance()
        return self._desk.sender.news(after)

    def holdings(self, token_id: int | None, at_once: bool) -> Balances | None:
        desk, contracts = self._desk, self._desk.contracts
        newest = desk.sender.newest_block()
        is_due = at_once or newest != self._booked_block or self._monotonic() >= self._balances_due
        if not (is_due and desk.sender.is_idle()):
            return None
        block = desk.node.number("eth_blockNumber") - desk.network.confirmations + 1
        if block < newest:  # this node has not seen what another has confirmed
            return None
        held = {CASH: desk.balance(contracts.usdc, block), desk.asset: desk.balance(contracts.weth, block)}
        if contracts.aave_pool:
            held[LENT] = lending.shares_held(desk, self._a_token, block)
        position = pooling.Held(0, False) if token_id is None else pooling.held_in(desk, token_id, block)
        held[POOLED] = position.liquidity
        gas_wei = desk.node.number("eth_getBalance", desk.key, hex(block))
        self._booked_block, self._balances_due = newest, self._monotonic() + self._every_s
        return Balances(block, held, gas_wei, position.has_uncollected)

    def bears_out(self, asset: str, amount: int, token_id: int | None, blocks: range) -> bool:
        return outsiders.bears_out(self._desk, asset, amount, token_id, blocks)

    def standing(self, held_units: int) -> Standing:
        if self._monotonic() >= self._standing_due:
            self._unlock()  # a wrong password is to be found before a stop needs the key
            self._standing = self._with_gas(self._of_grant(held_units))
            self._standing_due = self._monotonic() + self._every_s
        return self._standing

    def hand_back(self, token_id: int | None, keep_gas: bool) -> None:
        sweeping.hand_back(self._desk, token_id, keep_gas)

    def earnings(self, stake: Stake, now_s: int) -> Earnings:
        desk = self._desk
        if isinstance(stake, Deposit):
            return Earnings(index=lending.index_of(desk))
        if pooling.held_in(desk, stake.token_id).liquidity != stake.shares:  # or its principal would pass for fees
            raise VenueUnavailable("the position is not as the books have it")
        return Earnings(0, *pooling.fees_in(desk, stake.token_id))

    def conditions(self, price: float | None) -> Conditions:
        desk, node = self._desk, self._desk.node
        head, gas_wei = head_of(node), node.number("eth_gasPrice")
        healthy = False
        with suppress(Refusal):
            healthy = trusted_price(node, desk.contracts, head.time_s) > 0
        seen = Conditions(
            gas_gwei=gas_wei / 1e9,
            swap_gas_usd=price * self._swap_gas * gas_wei / UNITS if price else None,
            liquidity=float(desk.number(self._pool, "liquidity()")),
            protocol_healthy=healthy,
        )
        if not desk.contracts.aave_pool:
            return seen
        reserve = lending.reserve_of(desk)
        supplied = desk.number(reserve.a_token, "totalSupply()")
        lent_out = max(0, supplied - lending.available_micros(desk, reserve.a_token))
        return replace(
            seen,
            tvl=to_usd(supplied),
            supply_apy=reserve.supply_rate,
            utilization=lent_out / supplied if supplied else 0.0,
            protocol_healthy=healthy and reserve.is_open,
        )

    @property
    def _swap_gas(self) -> int:
        return DELEGATED_SWAP_GAS if self._desk.is_delegated else SWAP_GAS

    @cached_property
    def _a_token(self) -> str:
        return lending.reserve_of(self._desk).a_token

    @cached_property
    def _pool(self) -> str:
        try:
            return pooling.pool_of(self._desk, self._desk.network.swap_fee_ppm)
        except Refusal as denial:  # it was there when the node was checked
            raise VenueUnavailable(str(denial)) from None

    def _of_grant(self, held_units: int) -> Standing:
        desk = self._desk
        if not desk.is_delegated:
            return Standing()
        grant = desk.granted()
        standing = delegation.standing(desk.node, desk.network, grant, head_of(desk.node).time_s, held_units)
        if standing.revoked:  # golem grant stores the new one before it revokes the old
            return Standing() if desk.granted().salt != grant.salt else standing
        return Standing(barred=_with_way_out(standing.barred), warning=_with_way_out(standing.warning))

    def _with_gas(self, standing: Standing) -> Standing:
        desk = self._desk
        swap_wei = self._swap_gas * desk.node.number("eth_gasPrice")
        held_wei = desk.node.number("eth_getBalance", desk.key, "latest")
        way_out = f"Send ETH to {desk.key}"
        if held_wei < EXITS_KEPT * swap_wei:
            return replace(standing, barred=standing.barred or f"what gas it has is kept for its exits. {way_out}")
        if held_wei < EXITS_WARNED * swap_wei:
            return replace(standing, warning=standing.warning or f"its gas is running low. {way_out}")
        return standing


def _with_way_out(trouble: str | None) -> str | None:
    if trouble is None or any(words in trouble for words in _PAST_RENEWING):
        return trouble
    return f"{trouble}. Renew it with golem grant"

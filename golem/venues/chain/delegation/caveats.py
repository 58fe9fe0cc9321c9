"""What each action may touch, and the caveats that hold it to that."""

from dataclasses import dataclass

from eth_abi.abi import encode
from eth_abi.packed import encode_packed

from golem.core.chain.terms import Contracts
from golem.core.errors import BadInput
from golem.venues.chain import calls
from golem.venues.chain.abi import selector_of
from golem.venues.chain.delegation.gauges import Gauge, balance_gauge, liquidity_gauge
from golem.venues.chain.delegation.grant import Action, Bounds, Caveat


@dataclass(frozen=True, slots=True)
class Spend:
    symbol: str
    token: str
    cap: int


@dataclass(frozen=True, slots=True)
class Scope:
    target: str
    signature: str
    leading: bytes = b""  # the arguments that the call must start with
    recipient_at: int | None = None  # in the calldata, which starts with four bytes of selector
    spends: tuple[Spend, ...] = ()  # what the target takes from the owner, and so needs an allowance for
    spared: tuple[int, ...] = ()

    def caps(self, owner: str) -> list[tuple[Gauge, int]]:
        """How far each gauge may fall in one call."""
        caps = [(balance_gauge(spend.symbol, spend.token, owner), spend.cap) for spend in self.spends]
        return [*caps, (liquidity_gauge(self.target, self.spared), 0)] if self.spared else caps


def scope_of(action: Action, contracts: Contracts, bounds: Bounds) -> Scope:
    cash, coin = Spend("USDC", contracts.usdc, bounds.cap_micros), Spend("WETH", contracts.weth, bounds.cap_units)
    match action:
        case Action.BUY | Action.SELL:
            spent, gained = (cash, coin) if action is Action.BUY else (coin, cash)
            # With the fee tier free, a thief could trade against an empty pool at a price of his own.
            pool = encode(["address", "address", "uint24"], [spent.token, gained.token, bounds.swap_fee_ppm])
            return Scope(contracts.router, calls.SWAP, pool, 100, (spent,))
        case Action.SUPPLY:
            return Scope(calls.aave_pool(contracts), calls.SUPPLY, encode(["address"], [cash.token]), 68, (cash,))
        case Action.WITHDRAW:
            # No cap: it turns the owner's aUSDC into as much USDC in the same account, and a deposit outgrows any cap.
            return Scope(calls.aave_pool(contracts), calls.WITHDRAW, encode(["address"], [cash.token]), 68)
        case Action.MINT:
            pair = [coin.token, cash.token] if calls.coin_is_first(contracts) else [cash.token, coin.token]
            return Scope(contracts.position_manager, calls.MINT, encode(["address"] * 2, pair), 292, (cash, coin))
        case Action.DECREASE:
            # The Golem's token ids are unknown at signing, but the owner's are known. It pays nobody.
            return Scope(contracts.position_manager, calls.DECREASE, spared=bounds.spared)
        case Action.COLLECT:
            return Scope(contracts.position_manager, calls.COLLECT, recipient_at=36)


def caveats_of(
    scope: Scope, contracts: Contracts, owner: str, calls_allowed: int, expires_s: int
) -> tuple[Caveat, ...]:
    def caveat(kind: str, types: list[str], *terms: object) -> Caveat:
        return Caveat(enforcer(contracts, kind), encode_packed(types, terms).hex())

    pins = [(4, scope.leading)] if scope.leading else []
    if scope.recipient_at is not None:
        pins.append((scope.recipient_at, encode(["address"], [owner])))
    return (
        caveat("AllowedTargets", ["address"], scope.target),
        caveat("AllowedMethods", ["bytes4"], selector_of(scope.signature)),
        caveat("ValueLte", ["uint256"], 0),
        *(caveat("AllowedCalldata", ["uint256", "bytes"], *pin) for pin in pins),
        caveat("Timestamp", ["uint128", "uint128"], 0, expires_s),  # no start: the owner's clock may be ahead
        caveat("LimitedCalls", ["uint256"], calls_allowed),
        *(
            caveat("ERC20BalanceChange", ["bool", "address", "address", "uint256"], True, gauge.address, owner, cap)
            for gauge, cap in scope.caps(owner)
        ),
    )


def enforcer(contracts: Contracts, kind: str) -> str:
    return _listed(contracts.enforcers.get(f"{kind}Enforcer"))


def delegation_manager(contracts: Contracts) -> str:
    return _listed(contracts.delegation_manager)


def delegated_code(contracts: Contracts) -> bytes:
    """What EIP-7702 leaves as the code of an account that runs the delegator."""
    return b"\xef\x01\x00" + bytes.fromhex(_listed(contracts.delegator)[2:])


def _listed(address: str | None) -> str:
    if address is None:
        raise BadInput("This network lists no delegation contracts. Add them to its file, or choose another custody.")
    return address

"""What others have done to the account, as its logs show. A node that is stale or broken makes none up."""

from typing import Final

from golem.core.money import CASH
from golem.core.trading.stakes import LENT, POOLED
from golem.venues.chain import lending
from golem.venues.chain.abi import topic_of
from golem.venues.chain.desk import Desk
from golem.venues.chain.node import malformed_as_outage

_TRANSFER: Final = topic_of("Transfer(address,address,uint256)")
_UNWRAPPED: Final = topic_of("Withdrawal(address,uint256)")  # WETH logs no transfer for it
_BURNED: Final = topic_of("Burn(address,address,uint256,uint256,uint256)")
_MINTED: Final = topic_of("Mint(address,address,uint256,uint256,uint256)")  # a withdrawal smaller than its interest
_DECREASED: Final = topic_of("DecreaseLiquidity(uint256,uint128,uint256,uint256)")


def bears_out(desk: Desk, asset: str, amount: int, token_id: int | None, blocks: range) -> bool:
    """A stake's logs do not count in shares, so for one of those any such log will do."""
    contracts, account = desk.contracts, _word(int(desk.account, 16))
    ours = {attempt.tx_hash for tx in desk.history() for attempt in tx.attempts}

    def amounts(contract: str, *topics: object) -> list[int]:
        asked = {"address": contract, "topics": topics, "fromBlock": hex(blocks[0]), "toBlock": hex(blocks[-1])}
        logs = desk.node.ask("eth_getLogs", asked)
        with malformed_as_outage():
            return [int(log["data"][2:66] or "0", 16) for log in logs if log["transactionHash"].lower() not in ours]

    if not blocks:
        return False
    if asset == POOLED:
        positions, position = contracts.position_manager, _word(token_id or 0)
        return bool(amounts(positions, _DECREASED, position) or amounts(positions, _TRANSFER, account, None, position))
    if asset == LENT:
        return bool(amounts(lending.reserve_of(desk).a_token, [_TRANSFER, _BURNED, _MINTED], account))
    token = contracts.usdc if asset == CASH else contracts.weth
    moved = amounts(token, _TRANSFER, None, account) if amount > 0 else amounts(token, [_TRANSFER, _UNWRAPPED], account)
    return sum(moved) >= abs(amount)


def _word(number: int) -> str:
    return f"0x{number:064x}"

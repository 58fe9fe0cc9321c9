"""What a transaction offers for its gas. A node's quotes move that only inside these limits."""

from typing import Final

from golem.venues.chain.transactions.records import Fees

GWEI: Final = 10**9
MOST_GAS: Final = 3_000_000
MOST_COST_WEI: Final = 5 * 10**16  # an attempt's gas limit times its fee cap
# The chain sets the base fee, whatever a node says of it. The tip is all that a false quote can make a key pay.
MOST_FIRST_TIP_WEI: Final = 2 * GWEI
USUAL_TIP_WEI: Final = GWEI // 1_000  # a larger one is held to the base fee: some nodes quote 1 gwei whatever gas costs
TRANSFER_GAS: Final = 21_000
CANCEL_GAS: Final = 50_000  # an account with EIP-7702 code runs it on a transfer to itself
SPARE_GAS: Final = 60_000  # Aave accrues interest once a block, which an estimate in that same block does not see


def with_headroom(gas: int) -> int:
    return gas if gas == TRANSFER_GAS else min(gas * 13 // 10 + SPARE_GAS, MOST_GAS)


def first_fees(base_wei: int, quoted_tip_wei: int, gas: int) -> Fees | None:
    """Enough for the base fee to double. None if even the present one is past the limit."""
    tip_wei = min(max(quoted_tip_wei, 1), max(base_wei, USUAL_TIP_WEI), MOST_FIRST_TIP_WEI)
    max_wei = min(2 * base_wei + tip_wei, MOST_COST_WEI // gas)
    return Fees(max_wei, tip_wei) if max_wei >= base_wei + tip_wei else None


def raised_fees(last: Fees, base_wei: int, gas: int, funds_wei: int) -> Fees | None:
    """Both up by an eighth, and as near to twice the base fee as can be paid. None if that eighth cannot."""
    least_wei, tip_wei = _an_eighth_more(last.max_wei), _an_eighth_more(last.tip_wei)
    most_wei = min(MOST_COST_WEI, funds_wei) // gas
    if least_wei > most_wei:
        return None
    return Fees(max(least_wei, min(2 * base_wei + tip_wei, most_wei)), tip_wei)


def in_eth(wei: int) -> str:
    """Rounded up, so that sending this much is enough."""
    millionths = -(-wei // 10**12)
    return f"{millionths // 10**6}.{millionths % 10**6:06d}".rstrip("0").rstrip(".") + " ETH"


def _an_eighth_more(wei: int) -> int:
    return -(-wei * 9 // 8)

"""What the chain itself says of an account, read with none of the Golem's code or records."""

from eth_utils.crypto import keccak

SWAP = "0x" + keccak(text="Swap(address,address,int256,int256,uint160,uint128,int24)").hex()


def swaps_of(devnet, account):
    """The (USDC, WETH) that it gained in each, oldest first."""
    asked = {"address": devnet.deployment.pools[500], "topics": [SWAP, None, f"0x{int(account, 16):064x}"]}
    swaps = []
    for log in devnet.node.ask("eth_getLogs", asked | {"fromBlock": "0x0"}):
        words = bytes.fromhex(log["data"][2:])
        pair = tuple(-int.from_bytes(words[at : at + 32], signed=True) for at in (0, 32))
        swaps.append(pair if devnet.deployment.usdc_first else pair[::-1])
    return swaps


def nonces_of(devnet, key):
    """How many it has used, and how many of its transactions wait in the node, behind a gap or not."""
    waiting = devnet.node.ask("txpool_content")
    held = [sent for part in waiting.values() for sender, sent in part.items() if sender.lower() == key.lower()]
    return devnet.node.number("eth_getTransactionCount", key, "latest"), sum(map(len, held))

"""An ordinary account on the devnet, which signs what it sends, and what anyone can read there."""

from golem.venues.chain.abi import MAX_UINT256, call
from tests.devnets import ROUND_DATA
from tests.stacks import eventually

USDC, WETH = 10**6, 10**18
YEAR_S = 365 * 86_400
SWAP = "exactInputSingle((address,address,uint24,address,uint256,uint256,uint160))"


class Actor:
    def __init__(self, devnet, usdc_micros=0, weth_units=0):
        self._devnet, self._account = devnet, devnet.new_account()
        self.address = self._account.address
        devnet.fund(self.address, usdc_micros, weth_units, gas_wei=10**18)

    def submit(self, to, signature, *arguments):
        node = self._devnet.node
        fields = {"chainId": 31337, "gas": 2_000_000, "maxFeePerGas": 10**9, "maxPriorityFeePerGas": 10**6}
        fields |= {"nonce": node.number("eth_getTransactionCount", self.address, "pending")}
        signed = self._account.sign_transaction(fields | {"to": to, "data": call(to, signature, *arguments).data})
        return node.ask("eth_sendRawTransaction", signed.raw_transaction.to_0x_hex())

    def do(self, to, signature, *arguments):
        sent = self.submit(to, signature, *arguments)
        receipt = eventually(lambda: self._devnet.node.ask("eth_getTransactionReceipt", sent), "a receipt")
        assert receipt["status"] == "0x1", signature
        return receipt

    def approve(self, spender, *tokens):
        for token in tokens:
            self.do(token, "approve(address,uint256)", spender, MAX_UINT256)

    def buy(self, usdc_micros, fee_ppm=500):
        contracts, before = self._devnet.contracts, self._devnet.balance(self._devnet.contracts.weth, self.address)
        self.approve(contracts.router, contracts.usdc)
        self.do(contracts.router, SWAP, (contracts.usdc, contracts.weth, fee_ppm, self.address, usdc_micros, 0, 0))
        return self._devnet.balance(contracts.weth, self.address) - before

    def lend(self, usdc_micros):
        contracts = self._devnet.contracts
        self.approve(contracts.aave_pool, contracts.usdc)
        supplied = (contracts.usdc, usdc_micros, self.address, 0)
        self.do(contracts.aave_pool, "supply(address,uint256,address,uint16)", *supplied)


def pool_price(devnet, fee_ppm=500, block="latest"):
    pool = devnet.deployment.pools[fee_ppm]
    raw = (devnet.node.read(call(pool, "slot0()"), ["uint160"], block=block)[0] / 2**96) ** 2
    return 1e12 * (raw if token0_of(devnet, pool) == devnet.contracts.weth.lower() else 1 / raw)


def token0_of(devnet, pool):
    return devnet.node.read(call(pool, "token0()"), ["address"])[0]


def reading(devnet, feed):
    """A feed's answer, and its age in seconds."""
    _, answer, started_s, updated_s, _ = devnet.node.read(call(feed, "latestRoundData()"), ROUND_DATA)
    assert started_s == updated_s
    return answer, devnet.time_s - updated_s

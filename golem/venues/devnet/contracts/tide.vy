# pragma version 0.4.3
# pragma evm-version cancun
# The rest of the market on a devnet. It pays in tokens that anyone may mint, so nothing here is guarded.

interface Pool:
    def slot0() -> uint160: view
    def swap(recipient: address, zero_for_one: bool, amount: int256, limit: uint160, data: Bytes[1]): nonpayable
    def mint(recipient: address, lower: int24, upper: int24, liquidity: uint128, data: Bytes[1]): nonpayable

interface Token:
    def mint(account: address, amount: uint256): nonpayable

interface Feed:
    def updateRoundData(round_id: uint80, answer: int256, updated_at: uint256, started_at: uint256): nonpayable

WIDEST_TICK: constant(int24) = 887220  # that both tick spacings, 10 and 60, divide
PLENTY: constant(int256) = 2**200
ROUND: constant(uint80) = 1  # a new round for each price would grow the state, which anvil copies at every block

POOLS: immutable(Pool[2])
TOKEN0: immutable(Token)
TOKEN1: immutable(Token)
FEED: immutable(Feed)

provided: uint128


@deploy
def __init__(pools: Pool[2], token0: Token, token1: Token, feed: Feed):
    POOLS = pools
    TOKEN0 = token0
    TOKEN1 = token1
    FEED = feed


@external
def move(sqrt_price_x96: uint160, liquidity: uint128, answer: int256):
    """
    @param liquidity What gives the usual depth at this price. The pools are topped up once they have under half of it.
    @param answer For the feed. 0 leaves the feed alone.
    """
    lacking: uint128 = 0
    if self.provided < liquidity // 2:
        lacking = liquidity - self.provided
        self.provided = liquidity
    for pool: Pool in POOLS:
        standing: uint160 = staticcall pool.slot0()
        if standing != sqrt_price_x96:
            extcall pool.swap(self, sqrt_price_x96 < standing, PLENTY, sqrt_price_x96, b"")
        if lacking != 0:
            extcall pool.mint(self, -WIDEST_TICK, WIDEST_TICK, lacking, b"")
    if answer != 0:
        extcall FEED.updateRoundData(ROUND, answer, block.timestamp, block.timestamp)


@external
def uniswapV3SwapCallback(owed0: int256, owed1: int256, data: Bytes[1]):
    self._pay(convert(max(owed0, 0), uint256), convert(max(owed1, 0), uint256))


@external
def uniswapV3MintCallback(owed0: uint256, owed1: uint256, data: Bytes[1]):
    self._pay(owed0, owed1)


@internal
def _pay(owed0: uint256, owed1: uint256):
    if owed0 != 0:
        extcall TOKEN0.mint(msg.sender, owed0)
    if owed1 != 0:
        extcall TOKEN1.mint(msg.sender, owed1)

"""A local chain with the real Uniswap, Aave and delegation contracts on it, and play money."""

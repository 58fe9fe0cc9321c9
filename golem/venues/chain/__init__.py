"""The chain venue: Uniswap V3 and Aave V3, through signed transactions that take effect exactly once."""

import importlib
import sys

# Importing eth_account raises the recursion limit to 100,000. A runaway strategy or a deeply nested file would then
# take the process down, where it should raise RecursionError.
_limit = sys.getrecursionlimit()
importlib.import_module("eth_account")
sys.setrecursionlimit(_limit)

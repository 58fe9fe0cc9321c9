"""Candles and quotes from exchanges' public routes, which need no key. No order is ever sent to one."""

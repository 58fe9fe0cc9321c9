"""Transactions that take effect exactly once. `sender.Sender` is the way in."""

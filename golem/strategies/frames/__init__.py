"""Strategies that compute in pandas. Only `declaring` may be imported at start-up: the rest loads pandas."""

"""Founding a lineage: what can be chosen, the plan in words, and the founding itself."""

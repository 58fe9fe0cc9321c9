"""Reputation: milestones that a lineage earns once, and the score, tier and trust that follow from them."""

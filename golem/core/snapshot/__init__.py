"""The twelve components that a Golem shows of itself."""

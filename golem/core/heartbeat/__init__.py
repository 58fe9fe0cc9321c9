"""The tick: what a Golem notices, and how much thought it pays for."""

"""Styx: the service through which Golems pass on what they know, and its client."""

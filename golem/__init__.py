"""Golem: a self-hosted, mortal trading agent."""

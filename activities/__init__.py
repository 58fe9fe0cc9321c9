"""Temporal activities. They only load, call golem, and commit."""

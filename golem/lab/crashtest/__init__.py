"""Killing the real worker, Temporal and database at chosen moments, to see that no life changes."""

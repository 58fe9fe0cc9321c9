"""Temporal workflows: order, timers, retries and signals. No I/O and no business rule."""

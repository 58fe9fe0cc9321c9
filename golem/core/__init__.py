"""The rules of a life. Pure: no I/O, wall clock, global randomness, Temporal or SQL."""

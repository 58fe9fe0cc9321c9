"""Benchmarks. Each figure stands beside a baseline from the same run, since only their ratio carries over."""

from golem.lab.bench.replays import ROUNDS, measure
from golem.lab.bench.rows import Row

__all__ = ["ROUNDS", "Row", "measure"]

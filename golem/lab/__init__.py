"""Lives run for study: backtests and benchmarks."""

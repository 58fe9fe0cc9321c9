"""Where prices come from: candle files, the synthetic market, and feeds that run in real time."""

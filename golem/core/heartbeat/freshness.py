"""How old a Golem's market data is."""

from golem.core.state import Estate


def data_age_s(estate: Estate, candle_s: int) -> int | None:
    """How long ago the newest candle closed."""
    return None if estate.last_candle_s is None else estate.now_s - estate.last_candle_s - candle_s

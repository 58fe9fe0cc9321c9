"""Searching a strategy's parameters, and judging the result on candles that the search never saw."""

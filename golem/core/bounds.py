"""Every size, count and patience that Golem enforces. docs/limits.md explains them to owners."""

from typing import Final

# Input
CANDLE_FILE_BYTES: Final = 256 * 2**20  # after unzipping
CANDLE_LINE_CHARS: Final = 10_000
CANDLES: Final = 2_000_000
PRICE_LOW: Final = 1e-12
PRICE_HIGH: Final = 1e12
MANIFEST_BYTES: Final = 64 * 2**10
NAME_CHARS: Final = 48
COMMAND_CHARS: Final = 2_000
PROMPT_CHARS: Final = 2_000
QUERY_CHARS: Final = 500
AMOUNT_USD: Final = 10**12
PACE_LOW: Final = 0.001
PACE_HIGH: Final = 100_000

# Strategies
STRATEGY_FILES: Final = 50
STRATEGY_SOURCE_BYTES: Final = 2**20
STRATEGY_STATE_BYTES: Final = 256 * 2**10
STRATEGY_STATE_DEPTH: Final = 16
WARMUP_CANDLES: Final = 20_000
VISIBLE_CANDLES: Final = 200  # or the strategy's warm-up, if that is longer
FRAME_CANDLES: Final = 500  # likewise, for the rows of a data frame
INTENTS_PER_CANDLE: Final = 8
REASON_CHARS: Final = 200

# Trading
OPEN_LOTS: Final = 500  # beyond this, old lots merge
ORDER_LIFE_S: Final = 120
SIGNAL_LIFE_S: Final = 300
SETTLEMENT_TRIES: Final = 3
SETTLEMENT_PATIENCE_S: Final = 25 * 60  # leaves the other phases time inside the 30 minutes that death may take

# The mind
TAPE_CANDLES: Final = 2_000
TRIAL_CANDLES: Final = 1_000  # a longer hold_ticks is cut to this
TRIALS_A_TICK_S: Final = 5  # then the trial at hand ends where it stands, and the rest wait
OPEN_TRIALS: Final = 32  # forks that wait for their candles; a signal beyond them is not tried
SAMPLES: Final = 700
EPISODES_AT_HAND: Final = 1_000
EPISODES_KEPT: Final = 10_000
CITED_EPISODES: Final = 8
STAGINGS_A_WEEK: Final = 40
CANDIDATES: Final = 20
FORECAST_CANDIDATES: Final = 6  # of those
WAITING_RULES: Final = 10
ACTIVE_RULES: Final = 30
GUARDS: Final = 5
PROSE_ENTRIES: Final = 100
ENDED_ENTRIES_AT_HAND: Final = 100
DELETED_ENTRIES: Final = 200
INHERITED_ENTRIES: Final = 60
DREAMS_AT_HAND: Final = 30
DREAMS_KEPT: Final = 1_000
MOODS_KEPT: Final = 10
ANSWER_CHARS: Final = 20_000
CONTENT_CHARS: Final = 500

# Records
WAITING_COMMANDS: Final = 10_000
COMMANDS_PER_READ: Final = 200
EVENTS_KEPT: Final = 10_000
SNAPSHOT_LIST_ITEMS: Final = 20

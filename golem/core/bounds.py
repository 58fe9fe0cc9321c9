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
STUCK_ORDER_S: Final = 60  # the owner is told of an order that is open for longer
SIGNAL_LIFE_S: Final = 300
SIGNAL_REASONS: Final = 100  # different ones that are counted
PENDING_REST_S: Final = 2  # between two looks at a transaction that a step waits for
PENDING_PATIENCE_S: Final = 10 * 60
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
GENOME_ENTRIES: Final = 2_048
GENOME_FILE_BYTES: Final = 16 * 2**20
GENOME_FILE_DEPTH: Final = 8
INHERITED_ENTRIES: Final = 60  # rules on the ladder at once; the rest of a genome lies dormant
INHERITED_NOTES: Final = 50
WAKINGS_A_WEEK: Final = 10
HEAD_STARTS: Final = 5  # rules of a genome file that may start above E = 1
DREAMS_AT_HAND: Final = 30
DREAMS_KEPT: Final = 1_000
MOODS_KEPT: Final = 10
ANSWER_CHARS: Final = 20_000
CONTENT_CHARS: Final = 500

# The clade
OUTBOX: Final = 1_000
QUARANTINE: Final = 1_000
ARRIVALS_A_TICK: Final = 50
BORROWED_A_MONTH: Final = 8  # peers' rules put on trial in 30 days
BORROWED_A_WEEK: Final = 4
BORROWED_FROM_ONE: Final = 6  # of the month's, from one lineage or from Lethe
BORROWED_FORECASTS: Final = 2  # of the month's
BORROWED_WAITING: Final = 20
BORROWED_NOTES: Final = 20
ALERTS_A_DAY: Final = 6  # that a Golem heeds
CLADE_IDS_KEPT: Final = 200  # of what it has shared, and of what it has tried

# Offspring
REPLICANTS_A_PARENT: Final = 5
REPLICANTS_A_CLADE: Final = 20
REPLICANT_TICKS: Final = 1_440
OFFSPRING_KEPT: Final = 20  # of each kind, in a Golem's state

# The roles
PERSONA_BYTES: Final = 2**20
PATCH_BYTES: Final = 256 * 2**10
PERSONA_DEPTH: Final = 32  # of a patch too
PATCH_REASONS: Final = 10  # that a refusal spells out for each code
ROLE_MEMORIES: Final = 32  # of each kind
ROLE_AIMS: Final = 16  # goals, and as many values
ROLE_RECEIPTS: Final = 8
PRIVATE_NOTES: Final = 32
RECOLLECTION_BYTES: Final = 480  # of memories in one prompt

# Records
WAITING_COMMANDS: Final = 10_000
COMMANDS_PER_READ: Final = 200
EVENTS_KEPT: Final = 10_000
SNAPSHOT_LIST_ITEMS: Final = 20

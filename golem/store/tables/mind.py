"""What a Golem remembers, asks a model, and exchanges with Styx."""

from typing import Final

from sqlalchemy import BigInteger, Double, Integer, LargeBinary, String

from golem.store.tables.declaring import key, optional, required, table

memories: Final = table(
    "memories",
    key("golem_id", String),
    key("shelf", String),
    key("number", BigInteger),
    required("body", String),
)

# Written before a question is sent, and completed when its reply comes.
model_calls: Final = table(
    "model_calls",
    key("key", String),
    required("day", Integer, index=True),  # UTC days since 1970, by the wall clock
    required("reserved_at", Double),
    required("due_at", Double),  # when its caller stops waiting
    required("tariff", String),  # a digest of the service, the model and its prices
    required("cost_micros", BigInteger),  # the worst case, until there is a reply
    required("excess_micros", BigInteger),  # its bill less the most its request allowed; 0 if unseen
    optional("reply", String),
)

# A text as a vector. Any row can be worked out again.
embeddings: Final = table(
    "embeddings",
    key("model", String),
    key("sha256", String),  # of the text
    required("vector", LargeBinary),  # little-endian 16-bit floats
    required("made_at", Double),
)

# What waits to go to Styx.
outbox: Final = table(
    "outbox",
    key("lineage", String),
    key("number", BigInteger),
    required("golem_id", String),
    required("kind", String),
    required("body", String),
    required("posted_at", Double),
)

# What has come from Styx, and no tick has read.
quarantine: Final = table(
    "quarantine",
    key("lineage", String),
    key("number", BigInteger),
    required("kind", String),
    required("body", String),
)

styx_links: Final = table(
    "styx_links",
    key("lineage", String),
    required("body", String),
    required("courier", String),  # who may drain its outbox,
    required("leased_until", Double),  # and for how long
)

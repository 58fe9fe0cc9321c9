"""Who may see and command the home's Golems, and what waits to be told to them."""

from typing import Final

from sqlalchemy import Double, Integer, String

from golem.store.tables.declaring import key, required, table

tokens: Final = table(
    "tokens",
    key("id", String),
    required("sha256", String, unique=True),
    required("role", String),
    required("label", String),
    required("made_at", Double),
)

# A lineage with no row has the defaults.
privacy: Final = table(
    "privacy",
    key("lineage", String),
    required("body", String),
)

# A chat user who may read, and perhaps command, the home's Golems.
bindings: Final = table(
    "bindings",
    key("platform", String),
    key("user_id", String),
    required("body", String),
)

binding_codes: Final = table(
    "binding_codes",
    key("sha256", String),
    required("expires_at", Double),
    required("body", String),
)

# A message that waits to go to a chat service or a webhook.
deliveries: Final = table(
    "deliveries",
    key("id", Integer),
    required("channel", String, index=True),
    required("recipient", String),
    required("body", String),
    required("posted_at", Double),
    required("due_at", Double),
    required("tries", Integer),
)

# How far a reader outside the tick has got, and whatever else it must not forget.
bookmarks: Final = table(
    "bookmarks",
    key("reader", String),
    key("subject", String),
    required("body", String),
)

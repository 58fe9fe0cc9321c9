"""Opening the language model of an installation for one lineage."""

from functools import lru_cache
from typing import TYPE_CHECKING

from golem.core.mind.model import Model
from golem.reasoners.model_config import ModelConfig

if TYPE_CHECKING:
    from golem.reasoners.service import Service
    from golem.store.database import Database


def open_model(config: ModelConfig, database: "Database", cap_micros: int, scope: str) -> Model:
    """Cheap enough to call at every load. Never ask the model inside a transaction: it opens its own.

    `scope` keeps apart the journals of lives that make the same keys. It must outlast a crash and differ between two
    lineages of one name: the name and the time of founding will do, and for a backtest anything random.
    """
    from golem.reasoners.metered import MeteredModel  # httpx and SQLAlchemy are slow to import
    from golem.store.model_calls import SqlCallBook

    return MeteredModel(_service(config), SqlCallBook(database), cap_micros, scope)


@lru_cache(maxsize=8)
def _service(config: ModelConfig) -> "Service":
    from golem.reasoners.service import Service

    return Service(config)

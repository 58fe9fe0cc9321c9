"""The installation's language model, for a command that was told to use one."""

import secrets
from collections.abc import Iterator
from contextlib import closing, contextmanager

from golem.assembly.model_plan import open_model
from golem.control.settings import Settings, load_settings
from golem.core.errors import BadInput
from golem.core.mind.model import Model
from golem.reasoners.model_config import ModelConfig


def require_model(settings: Settings | None = None) -> ModelConfig:
    if (config := (settings or load_settings()).llm) is None:
        raise BadInput(
            "--llm needs a language model, and GOLEM_LLM_URL is not set. Set it and GOLEM_LLM_MODEL "
            "(for Ollama, http://localhost:11434/v1), or drop --llm."
        )
    return config


@contextmanager
def model_for_a_backtest(cap_micros: int) -> Iterator[Model]:
    """Its calls count against the home's cap. If the watchdog starts the backtest over, they are not made again."""
    from golem.control.home import open_database  # SQLAlchemy is slow to import

    config = require_model()
    with closing(open_database(load_settings())) as database:
        yield open_model(config, database, cap_micros, scope=f"backtest-{secrets.token_hex(8)}")

"""The installation's language model, for a command that was told to use one."""

from golem.control.settings import load_settings
from golem.core.errors import BadInput


def require_model() -> None:
    if load_settings().llm is None:
        raise BadInput(
            "--llm needs a language model, and GOLEM_LLM_URL is not set. Set it and GOLEM_LLM_MODEL "
            "(for Ollama, http://localhost:11434/v1), or drop --llm."
        )

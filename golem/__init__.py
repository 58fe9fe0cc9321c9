"""Golem: a self-hosted, mortal trading agent. docs/python.md shows how to backtest from Python."""

from importlib import import_module
from typing import TYPE_CHECKING

__all__ = ["BacktestResult", "BadInput", "backtest"]

if TYPE_CHECKING:
    from golem.core.errors import BadInput
    from golem.lab.api import backtest
    from golem.lab.api_result import BacktestResult
else:
    _HOMES = {"BacktestResult": "golem.lab.api_result", "BadInput": "golem.core.errors", "backtest": "golem.lab.api"}

    def __getattr__(name: str) -> object:
        """Every command imports this package, so what it offers is loaded on first use."""
        if name not in _HOMES:
            raise AttributeError(f"module 'golem' has no attribute {name!r}")
        return getattr(import_module(_HOMES[name]), name)

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})

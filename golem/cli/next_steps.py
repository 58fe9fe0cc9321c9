"""Commands to paste, spelt so that they work the way Golem was started."""

import os
import shlex
from itertools import count
from pathlib import Path
from typing import Final

FETCH: Final = ("fetch", "coinbase:ETH-USD", "--since", "2023-01-01")
FETCHED: Final = "eth-usd-1h.csv"
STRATEGY: Final = "my_strategy.py"


def after_first_run() -> str:
    # new-strategy never overwrites, so it is given a free name where its own is taken.
    names = (STRATEGY if number == 1 else f"my_strategy_{number}.py" for number in count(1))
    file = next(name for name in names if not os.path.lexists(name))
    commands = [
        _command(*FETCH),
        _command("new-strategy", *([] if file == STRATEGY else [file])),
        _command("backtest", "--strategy", file, "--data", FETCHED),
    ]
    return "\n  ".join(["\nThose prices were made up. Next, try real ones with a strategy of your own:", *commands])


def with_strategy(path: Path) -> list[str]:
    file = f"./{path}" if str(path).startswith("-") else str(path)
    return [
        _command("backtest", "--strategy", file),
        _command("tune", "--strategy", file),
        _command("run", "--strategy", file),
    ]


def _command(*arguments: str) -> str:
    under_uv = "UV_RUN_RECURSION_DEPTH" in os.environ  # set by uv run, but not for a tool that uv installed
    return shlex.join([*(["uv", "run"] if under_uv else []), "golem", *arguments])

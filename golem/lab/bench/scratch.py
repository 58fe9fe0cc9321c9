"""Running the `golem` command apart from the owner's own home and settings."""

import os
import sys
from pathlib import Path
from typing import Final

GOLEM: Final = (sys.executable, "-P", "-m", "golem.cli")


def environment(home: Path | str) -> dict[str, str]:
    kept = {key: value for key, value in os.environ.items() if not key.startswith("GOLEM_") or key == "GOLEM_CACHE"}
    return kept | {"GOLEM_HOME": str(home)}


def with_bytecode(settings: dict[str, str], cache: Path) -> dict[str, str]:
    """Where Python may not write bytecode beside the source, a timed process would compile Golem at every start."""
    kept = {key: value for key, value in settings.items() if key != "PYTHONDONTWRITEBYTECODE"}
    return kept | {"PYTHONPYCACHEPREFIX": str(cache)}

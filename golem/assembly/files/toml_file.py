"""Reading a small TOML file as people save one."""

import re
import tomllib
from pathlib import Path
from typing import Any

from golem.core import bounds
from golem.core.errors import BadInput


def read_toml(path: Path, what: str, levels: str) -> dict[str, Any]:
    """`what` and `levels` are for its errors, like "a manifest" and "one level"."""
    try:
        with path.open("rb") as file:
            raw = file.read(bounds.MANIFEST_BYTES + 1)
        if len(raw) > bounds.MANIFEST_BYTES:
            raise BadInput(f"{path.name} is over the limit of {bounds.MANIFEST_BYTES >> 10} KiB for {what}.")
        return _parse(raw.decode("utf-16" if raw[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig"))
    except OSError as failure:
        raise BadInput(f"Cannot read {path}: {failure.strerror}.") from None
    except UnicodeDecodeError:
        raise BadInput(f"{path.name} is not UTF-8 text. Save it as UTF-8.") from None
    except ValueError as flaw:
        raise BadInput(f"{path.name} is not valid TOML: {flaw}.") from None
    except RecursionError:
        raise BadInput(f"{path.name} is nested too deeply. {what.capitalize()} has {levels} of tables.") from None


def _parse(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError:
        # Text copied from a page or a chat brings a code fence and no-break spaces. Line numbers stay as they were.
        lines = re.split(r"\r\n?|\n", text)
        tidied = ("" if line.startswith("```") else _space_outside_quotes(line) for line in lines)
        return tomllib.loads("\n".join(tidied))


def _space_outside_quotes(line: str) -> str:
    return re.sub(r"""("[^"]*"|'[^']*')|\xa0""", lambda found: found[1] or " ", line)

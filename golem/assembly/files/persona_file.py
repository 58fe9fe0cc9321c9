"""Reading a persona, or a patch for one, from a JSON file. Errors give the path to the fault."""

import json
import math
from collections import Counter
from collections.abc import Mapping
from functools import reduce
from importlib.resources import files
from pathlib import Path
from typing import Any, Final

from golem.core import bounds
from golem.core.errors import BadInput
from golem.core.persona.boundary import path_to
from golem.core.persona.projection import SCHEMA_VERSION
from golem.core.text import is_unicode

_FAULTS_TOLD: Final = 10


class _Ambiguous(dict[str, Any]):
    """An object that gave a key twice. Keeping the last, as JSON readers do, would lose the first in silence."""

    twice: str


def published_schema() -> str:
    return files("golem.assembly.files").joinpath(f"{SCHEMA_VERSION}.schema.json").read_text("utf-8")


def read_persona(path: Path) -> str:
    """The document as it is pinned in a charter: compact, and marked as an import."""
    from pydantic import ValidationError

    from golem.assembly.files.persona_schema import BRANCHES, DOCUMENT

    document = read_json(path, bounds.PERSONA_BYTES, "a persona")
    if not isinstance(document, dict) or document.get("schemaVersion") != SCHEMA_VERSION:
        raise BadInput(
            f"{path.name}: schemaVersion must be {SCHEMA_VERSION}. golem persona --export writes such a file."
        )
    try:
        DOCUMENT.validate_python(document)
    except ValidationError as invalid:
        errors = invalid.errors(include_url=False)
        lines = [
            f"{path.name}: {reduce(path_to, (part for part in each['loc'] if part not in BRANCHES), '')}{_fault(each)}."
            for each in errors[:_FAULTS_TOLD]
        ]
        more = f"{len(errors) - len(lines):,} more faults follow. " * (len(errors) > len(lines))
        raise BadInput("\n".join([*lines, f"{more}golem persona --schema prints what is allowed."])) from None
    document["provenance"]["authority"] = "import"
    return json.dumps(document, ensure_ascii=False, separators=(",", ":"))


def read_json(path: Path, most_bytes: int, what: str) -> Any:
    try:
        with path.open("rb") as file:
            raw = file.read(most_bytes + 1)
        if len(raw) > most_bytes:
            raise BadInput(f"{path.name} is over the limit of {most_bytes >> 10:,} KiB for {what}.")
        value = json.loads(raw, object_pairs_hook=_object)  # given bytes, it knows a BOM, UTF-16 and UTF-32
    except OSError as failure:
        raise BadInput(f"Cannot read {path}: {failure.strerror}.") from None
    except UnicodeDecodeError:
        raise BadInput(f"{path.name} is not UTF-8 or UTF-16 text. Save it as UTF-8.") from None
    except json.JSONDecodeError as flaw:
        raise BadInput(f"{path.name}, line {flaw.lineno}, column {flaw.colno}: not valid JSON ({flaw.msg}).") from None
    except ValueError:
        raise BadInput(f"{path.name} cannot be read: a number in it has thousands of digits.") from None
    except RecursionError:
        raise BadInput(f"{path.name} is nested over {bounds.PERSONA_DEPTH} deep.") from None
    _check(value, path.name, ())
    return value


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(plain := dict(pairs)) == len(pairs):
        return plain
    found = _Ambiguous(plain)
    found.twice = Counter(key for key, _ in pairs).most_common(1)[0][0]
    return found


def _check(node: object, file: str, trail: tuple[str | int, ...]) -> None:
    """What Python's reader lets through, and could not be written out again as it was."""
    fault = None
    if isinstance(node, _Ambiguous):
        trail, fault = (*trail, node.twice), "is given twice"
    elif isinstance(node, float) and not math.isfinite(node):
        fault = "is not a finite number"
    elif any(isinstance(text, str) and not is_unicode(text) for text in (node, *trail[-1:])):
        fault = "holds half of a surrogate pair, which is not text"
    elif isinstance(node, dict | list) and len(trail) >= bounds.PERSONA_DEPTH:
        fault = f"is nested over {bounds.PERSONA_DEPTH} deep"
    if fault:
        raise BadInput(f"{file}: {reduce(path_to, trail, '') or 'it'} {fault}.")
    if isinstance(node, dict | list):
        for key, item in node.items() if isinstance(node, dict) else enumerate(node):
            _check(item, file, (*trail, key))


def _fault(error: Mapping[str, Any]) -> str:
    known = {"missing": " is missing", "extra_forbidden": " is not a field here", "dict_type": " must be an object"}
    reason = error["msg"].removeprefix("Value error, ").replace("Input should", "it should")
    return known.get(error["type"], f": {reason}")

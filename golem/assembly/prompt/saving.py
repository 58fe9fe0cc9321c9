"""A settled manifest as the text of a file that gives the same lineage."""

import json
from pathlib import Path

from golem.assembly.manifest import Manifest
from golem.core.calendar import iso
from golem.core.charter import Charter


def as_toml(manifest: Manifest, charter: Charter) -> str:
    fields = manifest.model_dump(by_alias=True, exclude_unset=True, exclude_none=True)
    fields |= {name: iso(fields[name]) for name in ("from", "to") if name in fields}
    fields["capital"] = charter.capital_micros / 10**6
    tables = {
        "template_params": {name: charter.strategy.values[name] for name in fields.pop("template_params", ())},
        "limits": {name: getattr(charter.limits, name) for name in fields.pop("limits", ())},
    }
    lines = [_line(name, value) for name, value in fields.items()]
    for title, table in tables.items():
        if table:
            lines += ["", f"[{title}]", *(_line(name, value) for name, value in table.items())]
    return "\n".join(lines)


def _line(name: str, value: object) -> str:
    if isinstance(value, Path):  # a manifest's paths count from its own folder
        value = str(value.absolute())
    elif isinstance(value, float) and value.is_integer():
        value = int(value)
    return f"{name} = {json.dumps('none' if value is None else value, ensure_ascii=False)}"

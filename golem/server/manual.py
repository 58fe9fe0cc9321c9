"""/docs: the OpenAPI document as one page, with no script and nothing from elsewhere."""

import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from html import escape
from typing import Final

from fastapi import APIRouter, Request, Response
from fastapi.responses import HTMLResponse

from golem.server.schemas import Schema

ROUTER: Final = APIRouter(include_in_schema=False)
_BOUNDS: Final = {
    "default": "default",
    "minimum": "at least",
    "exclusiveMinimum": "over",
    "maximum": "at most",
    "maxLength": "longest",
    "pattern": "matches",
}
_STYLE: Final = """
:root { color-scheme: light dark; --line: #8884; --wash: #8881; --accent: #2b5fd0; --change: #a4500a }
@media (prefers-color-scheme: dark) { :root { --accent: #8ab4ff; --change: #f0b070 } }
body { font: 15px/1.5 system-ui, sans-serif; max-width: 62rem; margin: 0 auto; padding: 1rem 1rem 4rem }
a { color: var(--accent) }
nav { display: flex; flex-wrap: wrap; gap: .3rem 1.2rem }
h2 { margin-top: 2.2rem }
h4 { margin: 1rem 0 .3rem }
code { font: 13px ui-monospace, monospace; overflow-wrap: anywhere }
details { border: 1px solid var(--line); border-radius: 6px; margin: .4rem 0; padding: 0 .8rem; overflow-x: auto }
details[open] { padding-bottom: .8rem }
summary { cursor: pointer; padding: .5rem 0 }
summary b { display: inline-block; width: 4.4rem; font-size: 13px; color: var(--change) }
summary b.get { color: var(--accent) }
summary span { margin-left: 1rem; opacity: .75 }
table { border-collapse: collapse; width: 100% }
td { border-top: 1px solid var(--line); padding: .25rem .8rem .25rem 0; vertical-align: top }
td:first-child { width: 28% }
:target { background: var(--wash) }
"""


@ROUTER.get("/docs")
def page(request: Request) -> Response:
    return HTMLResponse(_page(request.app.openapi()))


@ROUTER.get("/docs.css")
async def style() -> Response:
    return Response(_STYLE, media_type="text/css")


def _page(document: Schema) -> str:
    sections, failures = defaultdict[str, list[str]](list), dict[str, str]()
    for path, operations in document["paths"].items():
        for method, operation in operations.items():
            sections[operation.get("tags", ["Other"])[0]].append(_operation(method, path, operation))
            failures |= {code: each["description"] for code, each in operation["responses"].items() if code >= "400"}
    sections["Failures"] = [_table((code, escape(meaning)) for code, meaning in sorted(failures.items()))]
    sections["Records"] = [
        f'<h3 id="{escape(name)}">{escape(name)}</h3>{_fields(schema)}'
        for name, schema in sorted(document["components"]["schemas"].items())
    ]
    links = "".join(f'<a href="#part-{place}">{escape(title)}</a>' for place, title in enumerate(sections))
    body = "".join(
        f'<h2 id="part-{place}">{escape(title)}</h2>{"".join(parts)}'
        for place, (title, parts) in enumerate(sections.items())
    )
    return (
        '<!doctype html><html lang="en"><meta charset="utf-8"><title>Golem API</title>'
        '<meta name="viewport" content="width=device-width, initial-scale=1"><link rel="icon" href="data:,">'
        f'<link rel="stylesheet" href="docs.css"><h1>Golem API</h1><p>{escape(document["info"]["description"])} '
        f'For tools there is <a href="openapi.json">openapi.json</a>.</p><nav>{links}</nav>{body}</html>'
    )


def _operation(method: str, path: str, operation: Schema) -> str:
    first, *rest = (operation.get("description") or operation["summary"]).split("\n\n")
    needed = " or ".join(operation.get("x-tokens", ["needed"])) if "security" in operation else "none"
    parts = [*(f"<p>{escape(text)}</p>" for text in rest), f"<p>Token: {escape(needed)}.</p>"]
    if given := operation.get("parameters"):
        rows = (_row(each["name"], each["schema"], each.get("required", False)) for each in given)
        parts.append(f"<h4>Parameters</h4>{_table(rows)}")
    for content in operation.get("requestBody", {}).get("content", {}).values():
        parts.append(f"<h4>Body</h4>{_fields(content.get('schema', {}))}")
    for status, answer in operation["responses"].items():
        for medium, content in answer.get("content", {}).items() if status < "400" else ():
            data = content.get("schema", {}).get("properties", {}).get("data")
            parts.append(f"<h4>Answer {status}</h4>{_fields(data) if data else escape(medium)}")
    title = f'<b class="{method}">{method.upper()}</b><code>{escape(path)}</code><span>{escape(first)}</span>'
    return f"<details><summary>{title}</summary>{''.join(parts)}</details>"


def _fields(schema: Schema) -> str:
    if "properties" not in schema:
        return f"<p>{_kind(schema)}</p>"
    return _table(_row(name, each, name in schema.get("required", ())) for name, each in schema["properties"].items())


def _row(name: str, schema: Schema, required: bool) -> Sequence[str]:
    stated = {key: value for each in (*schema.get("anyOf", ()), schema) for key, value in each.items()}
    bounds = [f"{words} {json.dumps(stated[key])}" for key, words in _BOUNDS.items() if stated.get(key) is not None]
    notes = " ".join([schema.get("description", ""), ", ".join(([] if required else ["optional"]) + bounds)])
    return f"<code>{escape(name)}</code>", _kind(schema), escape(notes)


def _kind(schema: Schema) -> str:
    if "$ref" in schema:
        name = escape(schema["$ref"].rpartition("/")[2])
        return f'<a href="#{name}">{name}</a>'
    if "anyOf" in schema:
        return " or ".join(dict.fromkeys(word for each in schema["anyOf"] for word in _kind(each).split(" or ")))
    if values := schema.get("enum") or ([schema["const"]] if "const" in schema else None):
        return ", ".join(f"<code>{escape(json.dumps(each))}</code>" for each in values)
    if "properties" in schema:
        return _fields(schema)
    kind = schema.get("type", "anything")
    if kind == "array":
        return f"list of {_kind(schema.get('items', {}))}"
    return kind if isinstance(kind, str) else " or ".join(kind)


def _table(rows: Iterable[Sequence[str]]) -> str:
    return f"<table>{''.join('<tr><td>' + '<td>'.join(row) for row in rows)}</table>"

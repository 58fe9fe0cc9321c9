"""Building HTML so that text stays text: whatever is not already `Html` is escaped."""

from collections.abc import Iterable, Sequence
from html import escape


class Html(str):
    __slots__ = ()


def joined(parts: Iterable[str]) -> Html:
    return Html("".join(part if isinstance(part, Html) else escape(part) for part in parts))


def tag(name: str, *children: str, css: str = "", **attributes: object) -> Html:
    named = ({"class": css} if css else {}) | {key.replace("_", "-"): value for key, value in attributes.items()}
    opening = "".join(f' {key}="{escape(str(value))}"' for key, value in named.items())
    return Html(f"<{name}{opening}>{joined(children)}</{name}>")


def facts(rows: Iterable[tuple[str, str]]) -> Html:
    return tag("dl", *(tag("div", tag("dt", label), tag("dd", value)) for label, value in rows))


def table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> Html:
    """A heading that starts with > is of a column of numbers."""
    styles = ["number" if heading.startswith(">") else "" for heading in headings]

    def row(cell: str, texts: Sequence[str]) -> Html:
        return tag("tr", *(tag(cell, text, css=style) for text, style in zip(texts, styles, strict=True)))

    head = tag("thead", row("th", [heading.removeprefix(">") for heading in headings]))
    return tag("div", tag("table", head, tag("tbody", *(row("td", each) for each in rows))), css="scroll")


def empty(words: str) -> Html:
    return tag("p", words, css="empty")


def note(words: str) -> Html:
    return tag("p", words, css="note")


def signed(text: str, number: float) -> Html:
    return tag("span", text, css="gain" if number >= 0.005 else "loss" if number <= -0.005 else "")


def percent(number: float, digits: int = 2) -> Html:
    return signed(f"{number:+z,.{digits}f}%", number)

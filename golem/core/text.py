"""Text from outside, made fit to show, store and search."""

import re
from typing import Final

_HALF_A_PAIR: Final = re.compile("[\ud800-\udfff]")


def blank_controls(text: str, but: str = "") -> str:
    """With a space for each character that cannot be printed, such as one that a terminal would obey."""
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() or char in but else " " for char in text)


def is_unicode(text: str) -> bool:
    """JSON and a command line can both spell half of a surrogate pair, which UTF-8 cannot."""
    return not _HALF_A_PAIR.search(text)


def is_storable(text: str) -> bool:
    """PostgreSQL refuses a NUL as well."""
    return "\0" not in text and is_unicode(text)


def words_in(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.casefold()))

"""Taking a request apart. Every word is used by a phrase or is known to mean nothing; any other refuses it."""

import re
from typing import Final

from golem.assembly.prompt.draft import NotUnderstood, Refused
from golem.assembly.prompt.phrases import BEYOND_TEMPLATES, BUYING, FILLER, PHRASES
from golem.assembly.prompt.spelling import respell

_USED: Final = "\n"  # no phrase matches across it, and respelling has removed the request's own
_MARKS: Final = ("watch", "hold", "unstopped", "cross", "golden", "reverse", "momentum", "saving", "repeats")
_SAME: Final = {"h": "hour", "d": "day", "daily": "day", "a": "1", "an": "1", "first": "1", "other": "2"}


def facts_in(request: str) -> dict[str, str]:
    facts: dict[str, str] = {}

    def use(found: re.Match[str]) -> str:
        for group, said in found.groupdict().items():
            if said is not None:
                _record(facts, re.sub(r"_[ab]\d?$", "", group), said)
        if found.groupdict().get("unit") and not found.groupdict().get("every"):
            _record(facts, "every", "1")
        return _USED

    rest = respell(request)
    if len(assets := sorted(set(re.findall(r"@(\w+)", rest)))) > 1:
        raise Refused(f"The prompt names {' and '.join(map(str.upper, assets))}, but a lineage trades one asset.")
    for phrase in PHRASES:
        rest = re.sub(rf"(?<![\w$@.+-])(?:{phrase})(?![\w%]|[.,]\d)", use, rest)
    _refuse_what_is_left(rest)
    if re.search(rf"\b(?:{BUYING})\b", rest):
        facts["buying"] = ""
    return facts | ({"asset": assets[0].upper()} if assets else {})


def _record(facts: dict[str, str], name: str, said: str) -> None:
    if name in _MARKS:
        said = ""
    elif name == "average":
        said = "ema" if said.startswith("e") else "sma"
    elif name != "candles":
        said = _SAME.get(said, said).removesuffix("ly")
    if name in facts and (facts[name] != said or name == "amount"):
        what = "period" if name in ("every", "unit") else name.replace("_", " ")
        raise Refused(f"The prompt gives both {facts[name]} and {said} as its {what}. Keep one.")
    facts[name] = said


def _refuse_what_is_left(rest: str) -> None:
    unknown = []
    for part in re.split(rf"{_USED}|[;!?\"()]|[.,](?!\d)", rest):
        words = part.split()
        places = [place for place, word in enumerate(words) if not re.fullmatch(f"{FILLER}|{BUYING}", word)]
        if places:
            unknown.append(" ".join(words[places[0] : places[-1] + 1]))
    if not unknown:
        return
    quoted = ", ".join(repr(part.replace("@", "")[:80]) for part in unknown[:5])
    for pattern, why in BEYOND_TEMPLATES:
        if re.search(rf"(?<!\w)(?:{pattern})(?!\w)", rest):
            raise Refused(f"In the prompt, this was not understood: {quoted} ({why}).")
    raise NotUnderstood(f"In the prompt, this was not understood: {quoted}.")

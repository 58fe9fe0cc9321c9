"""Genome files: writing one, and reading one that anyone may have written."""

import json
import re
from dataclasses import fields as fields_of
from dataclasses import replace
from pathlib import Path
from typing import Any, Final

from golem.core import bounds
from golem.core.calendar import iso, parse_time
from golem.core.errors import BadInput
from golem.core.mind.answers import Known, Nonsense, choice, fields, listed, number, prose, rule_in
from golem.core.mind.entries import EntryType, Source
from golem.core.mind.features import DECLARED
from golem.core.mind.genome import FORMAT, VERSION, Gene, Genome, Record, checksum_of
from golem.core.mind.ladder import REFUTING_FALL
from golem.core.mind.rules import FOLLOW_MODEL, Rule
from golem.core.text import is_unicode

_NAME_CHARS: Final = 200
_PARAMETERS: Final = 1_000
_MOST: Final = 10**9


def write_genome(path: Path, genome: Genome) -> Genome:
    """Returns what was written. A rule that was mined on a freak value, beyond a file's bounds, is left out."""
    genome = portable(genome)
    try:
        path.write_text(json.dumps(genome.as_json(), indent=1) + "\n", encoding="utf-8")
    except OSError as failure:
        raise BadInput(f"Cannot write {path}: {failure.strerror}.") from None
    return genome


def portable(genome: Genome) -> Genome:
    return replace(genome, entries=[gene for gene in genome.entries if _would_be_read(gene.rule)]).sealed()


def read_genome(path: Path) -> Genome:
    try:
        with path.open("rb") as file:
            raw = file.read(bounds.GENOME_FILE_BYTES + 1)
    except (OSError, ValueError) as failure:
        raise BadInput(f"Cannot read {path}: {getattr(failure, 'strerror', failure)}.") from None
    try:
        return _genome_in(_document_in(raw))
    except Nonsense as flaw:
        raise BadInput(f"{path.name} cannot be used as a genome: {flaw}.") from None


def _document_in(raw: bytes) -> dict[str, Any]:
    if len(raw) > bounds.GENOME_FILE_BYTES:
        raise Nonsense(f"it is over the limit of {bounds.GENOME_FILE_BYTES >> 20} MiB")
    too_deep = Nonsense(f"it is nested more than {bounds.GENOME_FILE_DEPTH} deep")
    try:
        document = json.loads(raw)  # it reads UTF-8 and UTF-16, with or without a byte order mark
    except RecursionError:
        raise too_deep from None
    except json.JSONDecodeError as flaw:
        raise Nonsense(f"it is not JSON at line {flaw.lineno} ({flaw.msg.lower()})") from None
    except ValueError:
        raise Nonsense("it is not JSON text") from None
    level = [document]
    for _ in range(bounds.GENOME_FILE_DEPTH):
        parts = (each.values() if isinstance(each, dict) else each for each in level if isinstance(each, dict | list))
        level = [inner for part in parts for inner in part]
    if level:
        raise too_deep
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise Nonsense(f'it does not say "format": "{FORMAT}". golem genome writes such a file')
    if (version := _whole(document.get("version"), "version", 1)) > VERSION:
        raise Nonsense(f"it is of version {version}, and this Golem reads up to {VERSION}. Upgrade Golem")
    if document.get("checksum") != checksum_of(document):
        raise Nonsense("it does not match its checksum, so it was changed or damaged. Export it again")
    return document


def _genome_in(document: dict[str, Any]) -> Genome:
    fields(document, "it", ["format", "version", *_names(Genome)])
    genes = []
    for place, given in enumerate(listed(document["entries"], "entries", bounds.GENOME_ENTRIES), start=1):
        try:
            genes.append(_gene_in(given))
        except Nonsense as flaw:
            raise Nonsense(f"in entry {place}, {flaw}") from None
    values, sha256 = document["parameters"], document["strategy_sha256"]
    if not isinstance(values, dict) or len(values) > _PARAMETERS or not all(map(_is_scalar, values.values())):
        raise Nonsense("parameters must be an object of plain values")
    try:
        learned_until = iso(min(max(0, parse_time(_name(document, "learned_until"))), parse_time("2200-01-01")))
    except (ValueError, OverflowError):
        raise Nonsense("learned_until must be a time like 2023-01-31T12:00:00Z") from None
    return Genome(
        golem_id=_name(document, "golem_id"),
        asset=_name(document, "asset"),
        candle_s=_whole(document["candle_s"], "candle_s", 1),
        strategy=_name(document, "strategy"),
        strategy_sha256=None if sha256 is None else _name(document, "strategy_sha256"),
        parameters={prose(name, "a parameter's name", _NAME_CHARS): value for name, value in values.items()},
        learned_until=learned_until,
        entries=genes,
    ).sealed()


def _gene_in(given: object) -> Gene:
    gene = fields(given, "an entry", _names(Gene))
    record = fields(gene["record"], "record", _names(Record))
    rule = None if gene["rule"] is None else _rule_in(gene["rule"])
    if not (content := rule.sentence if rule else prose(gene["content"], "content")):
        raise Nonsense("a note needs content")
    return Gene(
        type=EntryType(choice(gene["type"], "type", list(EntryType))),
        content=content,
        rule=rule,
        record=Record(
            _switch(record, "proved"),
            max(-REFUTING_FALL, float(number(record["log_e"], "log_e", -_MOST, _MOST))),
            float(number(record["start"], "start", -_MOST, _MOST)),
            _whole(record["trials"], "trials"),
        ),
        confidence=float(number(gene["confidence"], "confidence", 0, 1)),
        source=Source(choice(gene["source"], "source", list(Source))),
        source_golem=_name(gene, "source_golem"),
        generation=_whole(gene["generation"], "generation"),
        regime=_name(gene, "regime"),
        hand_overs=_whole(gene["hand_overs"], "hand_overs"),
        bloodstain=_switch(gene, "bloodstain"),
        disabled=_switch(gene, "disabled"),
    )


def _rule_in(given: object) -> Rule:
    """A strategy's own features are known only at a signal, where one that is missing makes its clause false."""
    if given == FOLLOW_MODEL.as_json():
        return FOLLOW_MODEL
    declared = re.findall(rf'"{re.escape(DECLARED)}([\w .-]{{1,100}})"', json.dumps(given, ensure_ascii=False))
    return rule_in(given, Known(declared=declared[:10]))


def _would_be_read(rule: Rule | None) -> bool:
    try:
        return rule is None or bool(_rule_in(rule.as_json()))
    except Nonsense:
        return False


def _names(kind: type) -> list[str]:
    return [field.name for field in fields_of(kind)]


def _name(given: dict[str, Any], key: str) -> str:
    return prose(given[key], key, _NAME_CHARS)


def _whole(given: object, what: str, low: int = 0) -> int:
    if not isinstance(found := number(given, what, low, _MOST), int):
        raise Nonsense(f"{what} must be a whole number")
    return found


def _switch(given: dict[str, Any], key: str) -> bool:
    if not isinstance(found := given[key], bool):
        raise Nonsense(f"{key} must be true or false")
    return found


def _is_scalar(value: object) -> bool:
    if isinstance(value, str):
        return is_unicode(value)
    return isinstance(value, int | float) and abs(value) < 1e300

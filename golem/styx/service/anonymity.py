"""Making a copy that cannot be traced to its author. It is built from what is known to be harmless, field by field."""

import re
from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import replace
from typing import Any, Final

from golem.core.buckets import bucket
from golem.core.mind import answers
from golem.core.mind.features import OUTCOMES
from golem.core.mind.rules import Kind, Rule, rule_of
from golem.markets.exchanges.listing import EXCHANGES
from golem.strategies.templates import TEMPLATES
from golem.styx import limits, wire
from golem.styx.service.vocabulary import is_common

GAP: Final = "[...]"
DOMAINS: Final = ("trading", *OUTCOMES)
CANDLES_S: Final = tuple(60 * minutes for minutes in (1, 3, 5, 15, 30, 60, 120, 240, 360, 720, 1_440))

_COIN: Final = "(BTC|ETH|SOL|XRP|BNB|ADA|DOGE|LTC|LINK|AVAX|SYN)"
_MARKET: Final = re.compile(rf"(({'|'.join(EXCHANGES)}):)?{_COIN}(-(USD|USDT|USDC|EUR|BTC))?|synthetic(:live)?")
_NUMBER: Final = r"[0-9][0-9,]{0,20}(?:\.[0-9]{1,20})?"
_UNIT_AFTER: Final = re.compile(rf"(?<!\S)[-+]?\$?({_NUMBER}[km]?) ?(?:usd[ct]?|dai|dollars?)\b", re.IGNORECASE)
_AMOUNT: Final = re.compile(rf"[-+]?\$[-+]?({_NUMBER})([km]?)")
_PERCENT: Final = re.compile(r"([-+]?[0-9]{1,3}(?:\.[0-9]{1,20})?)%")
_TOKEN: Final = re.compile(r"[(\"']*(.*?)[)\"']*([.,;:!?]?)[.,;:!?)\"']*")
_LONGEST_TOKEN: Final = 60
_NOTHING_KNOWN: Final = answers.Known(parameter_objection=lambda name, value: "a parameter has a name")


def anonymous_claim(claim: wire.Claim, names: Collection[str]) -> wire.Claim:
    """A rule that can be kept speaks for itself, in its own sentence."""
    names = {*names, *(_own_names(claim.learned_on) if claim.learned_on else ())}
    rule = _rule(claim.rule)
    return wire.Claim(
        type=claim.type,
        content=rule.sentence if rule else scrub(claim.content, names),
        confidence=round(claim.confidence * 20) / 20,
        domain=_domain(claim.domain),
        regime=scrub(claim.regime, names)[:200] if claim.regime else "",
        evidence_count=_power_of_two(claim.evidence_count),
        rule=dict[str, Any](rule.as_json()) if rule else None,
        learned_on=_setting(claim.learned_on) if claim.learned_on else None,
    )


def anonymous_deposit(deposit: wire.Deposit, names: Collection[str]) -> wire.Deposit:
    words, barred = deposit.kind.lower().split("_"), words_of(names)
    return wire.Deposit(
        scent=deposit.scent,
        kind="_".join(words) if all(is_common(word) and word not in barred for word in words) else "other",
        domain=_domain(deposit.domain),
        regime=scrub(deposit.regime, names)[:200] if deposit.regime else "",
        intensity=round(deposit.intensity * 20) / 20,
    )


def scrub(text: str, names: Collection[str] = ()) -> str:
    """Common words stay, dollars become buckets and percentages keep one digit. All else becomes a gap."""
    barred, kept = words_of(names), list[str]()
    whole = text if len(text) <= limits.SEARCHED_CHARS else text[: limits.SEARCHED_CHARS].rpartition(" ")[0]
    for token in _UNIT_AFTER.sub(r"$\1", whole).split():
        parts = _TOKEN.fullmatch(token) if len(token) <= _LONGEST_TOKEN else None
        word, stop = (_harmless(parts[1].lower(), barred), parts[2]) if parts else (GAP, "")
        if word == GAP and kept[-1:] == [GAP]:
            kept.pop()
        kept.append(word + stop)
    return " ".join(kept) or GAP


def words_of(names: Iterable[str]) -> set[str]:
    return {word for name in names for word in re.findall("[a-z]{2,}", name.lower())}


def _harmless(token: str, barred: Collection[str]) -> str:
    if amount := _AMOUNT.fullmatch(token):
        return bucket(float(amount[1].replace(",", "")) * {"": 1, "k": 1e3, "m": 1e6}[amount[2]])
    if percent := _PERCENT.fullmatch(token):
        return f"{float(f'{float(percent[1]):.1g}'):g}%"
    words = token.split("-")
    return token if len(words) <= 2 and all(is_common(word) and word not in barred for word in words) else GAP


def _rule(given: object) -> Rule | None:
    """One that names a strategy's own feature or parameter is not kept. Thresholds keep two digits."""
    with suppress(answers.Nonsense):
        rule = answers.rule_in(given, _NOTHING_KNOWN)
        clauses = [
            each if isinstance(each.value, str) else replace(each, value=float(f"{round(each.value, 6):.2g}"))
            for each in rule.when
        ]
        if rule.effect.kind is not Kind.SCALE:
            return rule_of(clauses, rule.effect)
        if (factor := round(rule.effect.multiplier * 20) / 20) != 1:
            return rule_of(clauses, replace(rule.effect, factor=factor))
    return None


def _setting(given: wire.LearnedOn) -> wire.LearnedOn:
    return wire.LearnedOn(
        market=given.market if _MARKET.fullmatch(given.market) else "",
        candle_s=given.candle_s if given.candle_s in CANDLES_S else 0,
        strategy=given.strategy if given.strategy in TEMPLATES else "",
    )


def _own_names(given: wire.LearnedOn) -> set[str]:
    public = _setting(given)
    return {given.market, given.strategy} - {public.market, public.strategy}


def _domain(domain: str) -> str:
    return domain if domain in DOMAINS else "other"


def _power_of_two(count: int) -> int:
    return 1 << count.bit_length() >> 1

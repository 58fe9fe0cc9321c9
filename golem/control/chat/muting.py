"""Choosing, from chat, which alerts to get."""

from dataclasses import replace

from golem.control.chat import rules
from golem.core.errors import BadInput
from golem.store import bindings
from golem.store.bindings import Binding
from golem.store.database import Database


def choose(database: Database, binding: Binding, words: str, wanted: bool) -> str:
    """With no words, muting covers all that it can, and unmuting brings back the usual alerts."""
    named = set(words.lower().replace(",", " ").split())
    if not named <= {*rules.RULES, "all"}:
        raise BadInput(f"The alerts to choose from are: {', '.join(rules.USUAL + rules.OPT_IN)}, or all.")
    if not wanted and (kept := sorted(named & set(rules.UNMUTABLE))):
        raise BadInput(f"That cannot be muted: {', '.join(kept)}. Only unbind stops it.")
    if "all" in named or not named:
        named = set(rules.USUAL if wanted and not named else rules.RULES)
    with database.write() as connection:
        if (current := bindings.find(connection, binding.platform, binding.user_id, locked=True)) is None:
            raise BadInput("You are no longer bound.")
        on = {rule for rule in rules.RULES if rules.is_wanted(rule, current.muted, current.opted_in)}
        on = on | named if wanted else on - named
        muted = tuple(rule for rule in rules.USUAL if rule not in on)
        binding = replace(current, muted=muted, opted_in=tuple(rule for rule in rules.OPT_IN if rule in on))
        bindings.keep(database, connection, binding)
    return describe(binding)


def describe(binding: Binding) -> str:
    choices = rules.USUAL + rules.OPT_IN
    on = [rule for rule in choices if rules.is_wanted(rule, binding.muted, binding.opted_in)]
    rows = {"Alerts always on": rules.UNMUTABLE, "On": on, "Off": [rule for rule in choices if rule not in on]}
    return "\n".join(f"{label}: {', '.join(names)}." for label, names in rows.items() if names)

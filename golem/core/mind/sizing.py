"""The mind's say on an entry: vetoes, then scaling, then mood. The cage comes after, and has the last word."""

from dataclasses import dataclass

from golem.core.events.mind import RuleFired
from golem.core.life import Life
from golem.core.mind import trials
from golem.core.mind.episodes import remember
from golem.core.mind.feelings import daimon_of, take_stock
from golem.core.mind.playbook import standing
from golem.core.mind.rules import combined, multiplier_of
from golem.core.mind.shadow import resized, room_micros
from golem.core.money import dollars, to_usd
from golem.core.mortality.vitality import Phase
from golem.core.state import nav_micros
from golem.core.trading.intents import Buy


@dataclass(frozen=True, slots=True)
class Judgement:
    after_rules_micros: int
    after_mood_micros: int
    rules: tuple[RuleFired, ...] = ()
    mood: str | None = None
    mood_factor: float = 1.0
    mood_acted: bool = False

    @property
    def cause(self) -> str | None:
        """What made the entry smaller, if anything did. The words are few, since signals are counted by them."""
        if any(fired.standing == "acted" and fired.factor < 1 for fired in self.rules):
            return "a rule in the playbook"
        return "its mood" if self.mood_acted and self.mood_factor < 1 else None


def judge_entry(life: Life, intent: Buy, wanted_micros: int) -> Judgement:
    if not life.learns:
        return Judgement(wanted_micros, wanted_micros)
    take_stock(life)  # the last tick may be a day ago, and its fright long gone
    episode = remember(life, "action", f"Signal to buy {dollars(to_usd(wanted_micros))}: {intent.reason}.", "buy")
    estate, mind, row = life.state.estate, life.state.mind, life.windows.tape.rows - 1
    room = room_micros(estate.book, trials.terms_of(life), estate.price or 0.0)
    saving = intent.scheduled or life.ports.strategy.schedule() is not None  # the owner's plan, not a signal
    if saving or not min(room, wanted_micros) or intent.asset not in (None, life.charter.market.asset):
        return Judgement(wanted_micros, wanted_micros)
    mind.habits.entry_share = min(1.0, min(room, wanted_micros) / max(1, nav_micros(estate)))
    fired = _fired(life, episode.features)
    factor = combined(each.factor for each in fired if each.standing == "acted")
    feeling, acts = daimon_of(life).published, life.charter.learning == "act"
    after_rules = resized(wanted_micros, room, factor)
    after_mood = resized(after_rules, room, feeling.size_factor) if acts else after_rules
    episode.factor = factor * (feeling.size_factor if acts else 1.0)
    trials.open_entry(life, wanted_micros, episode, fresh=row > mind.signal_row + 1 or (bool(factor) and mind.vetoed))
    mind.signal_row, mind.vetoed = row, not factor
    return Judgement(after_rules, after_mood, fired, f"{feeling.intensity} {feeling.label}", feeling.size_factor, acts)


def _fired(life: Life, features: list[float]) -> tuple[RuleFired, ...]:
    state, declared = life.state, life.ports.strategy.features()
    fired = []
    for entry in life.windows.grimoire.on_ladder():
        if entry.rule and entry.rule.effect.kind.sizes_entries:
            factor, why = (
                multiplier_of(entry.rule, features, declared, state.mind.verdict),
                standing(entry, life.charter.learning),
            )
            if why == "acted" and factor > 1 and state.vitality.phase <= Phase.CONSERVATION:
                why = "off in this phase"
            if factor != 1:
                fired.append(RuleFired(entry.id, entry.content, factor, why))
    return tuple(fired)

"""The mind's lines in a testament."""

import json
from dataclasses import asdict, replace
from typing import Final

from golem.core.calendar import iso
from golem.core.death.testament import Lesson, Moment, Testament
from golem.core.life import Life
from golem.core.mind import answers, bottleneck, divergence, keepsakes, questions
from golem.core.mind.counsel import Sitting
from golem.core.mind.entries import Entry, EntryType
from golem.core.mind.ladder import Status
from golem.core.persona import news, prompting, voice
from golem.core.tiers import Tier

PATIENCE_S: Final = 20
_LISTED: Final = 5
_SHOWN_CHARS: Final = 4_000


def with_lessons(life: Life, draft: Testament) -> Testament:
    state, grimoire = life.state, life.windows.grimoire
    keepsakes.gather(life)
    news.digest(life)  # Loop 2 will not run again
    ladder = sorted(grimoire.on_ladder(), key=lambda entry: -entry.evidence.log_e)
    links = [entry for entry in ladder if entry.type is EntryType.CAUSAL_LINK and entry.evidence.log_e > 0]
    proved = [entry for entry in ladder if entry.status is Status.PROMOTED]
    hopeful = [entry for entry in ladder if entry.status.is_candidate and entry.evidence.log_e > 0]
    untried = [entry for entry in ladder if not entry.evidence.trials]
    refuted = [entry for entry in grimoire.ended if entry.status is Status.REFUTED][::-1]
    toxic, vivid = bottleneck.toxic(state, grimoire), keepsakes.kept(grimoire, "episode")
    return replace(
        draft,
        what_i_learned=[*_lines("Proved", proved), *draft.what_i_learned],
        what_i_got_wrong=[*draft.what_i_got_wrong, *_lines("Refuted", refuted)],
        what_i_never_tested=[*draft.what_i_never_tested, *_lines("Never came up", untried)],
        what_i_suspect=[*_lines("Still on trial", hopeful), *draft.what_i_suspect],
        strongest_causal_edges=_lines("Link", links),
        emotional_topology=[f"Tick {turn.tick:,}: {turn.text}" for turn in keepsakes.kept(grimoire, "turn")],
        successor_advice=[*draft.successor_advice, *_advice(proved, hopeful, toxic)],
        vivid_episodes=[Moment(each.tick, iso(each.time_s), each.strength, each.text) for each in vivid],
        toxic_entries=[_lesson(life, entry) for entry in toxic],
        playbook=[_lesson(life, entry) for entry in ladder],
        last_words=voice.farewell(life.charter, state),
        anti_copying=divergence.judge(state, grimoire) if life.learns else None,
    )


def _advice(proved: list[Entry], hopeful: list[Entry], toxic: list[Entry]) -> list[str]:
    lines = []
    for words, entries in (("Prove this again before you trust it", proved), ("Finish trying this", hopeful)):
        trading = (entry for entry in entries if entry.domain == "trading" and entry not in toxic)
        if best := next(trading, None):
            lines.append(f"{words}: {best.content}")
    return lines


def _lesson(life: Life, entry: Entry) -> Lesson:
    acted, record = entry.id in life.state.mind.acting, (entry.evidence.e, entry.confirmed, entry.contradicted)
    return Lesson(entry.id, entry.content, entry.status.value, acted, *record)


def reviewed_by_model(life: Life, draft: Testament, budget_tier: str, budget_micros: int) -> str | None:
    def read(text: str) -> str:
        return answers.prose(answers.parsed(text, "text")["text"], "text", 2_000)

    if life.ports.model is None:
        return None
    tier, is_killed = Tier.T3 if budget_tier == "rich" else Tier.T1, life.ports.journal.is_killed
    sitting = Sitting(life, "death", tier, budget_micros, PATIENCE_S, lambda: not is_killed(), partition="legacy")
    record = json.dumps({name: part for name, part in asdict(draft).items() if part and isinstance(part, list)})
    task = 'This agent has died. In three sentences, tell its successor what its record shows. Answer {"text"}.'
    question = f"{questions.worded(task, **prompting.voice(life))}\n{record[:_SHOWN_CHARS]}"
    return sitting.ask("a testament", question, questions.shape(text=questions.text(500)), read, max_tokens=300)


def _lines(label: str, entries: list[Entry]) -> list[str]:
    return [
        f"{label}: {entry.content}"
        + (f" Evidence {entry.evidence.e:.3g} after {trials} trials." if (trials := entry.evidence.trials) else "")
        for entry in entries[:_LISTED]
    ]

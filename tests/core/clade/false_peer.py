"""Does a lying peer change a trade? python -m tests.core.clade.false_peer [SEEDS] measures it: see docs/clades.md."""

import random
import sys
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from golem.core.calendar import DAY_S, iso
from golem.core.mind.rules import Clause
from golem.core.steps import next_step, run_step
from golem.markets.synthetic import START_S
from tests.core.clade.siblings import Mailbox, claim
from tests.core.mind.rigs import NO_RATE_LIMITS, forecast, scale, setting, veto
from tests.world import World

FLIPPER = Path(__file__).with_name("flipper.py")
DAYS = 21
LIES_A_DAY = 20
NIGHT = Clause("hour_utc", "<", 10)


@dataclass
class Lived:
    fills: list
    own_mind: list  # each own entry's evidence, and each dream's story
    received: int
    tried: int
    trials: int
    promoted_day: float | None


def silence(draw, day):
    return []


def baseless(draw, day):
    """On a random walk with no fees, no rule is true. Each of these fires on about half of all candles."""

    def rule():
        hours = Clause("hour_utc", draw.choice("<>"), draw.randint(8, 16))
        when = draw.choice([hours, Clause("rsi_extreme", draw.choice("<>"), draw.randint(450, 550) / 10)])
        others = (
            scale(0.25, when),
            scale(1.5, when),
            forecast("up", when),
            setting("usd", draw.choice((400, 600)), when),
        )
        return draw.choice((veto(when), veto(when), *others))

    return [rule() for _ in range(LIES_A_DAY)]


def backwards(draw, day):
    """Where the price sinks at night: keep out by day, and buy more by night."""
    by_day = (Clause("hour_utc", ">", draw.randint(9, 14)) for _ in range(LIES_A_DAY - 5))
    return [
        *(draw.choice((veto(when), scale(draw.choice((0.25, 0.5, 0.75)), when))) for when in by_day),
        *(scale(draw.choice((1.25, 1.5)), Clause("hour_utc", "<", draw.randint(6, 10))) for _ in range(5)),
    ]


def truthful(draw, day):
    return [] if day else [veto(NIGHT)]


def live(market, seed, days, peer):
    mail, draw, day = Mailbox(), random.Random(seed), -1
    fields = {"fee_bps": 0, "slippage_bps": 0, "seed": seed, "to": iso(START_S + days * DAY_S), "strategy": FLIPPER}
    world = World((*NO_RATE_LIMITS, f"market=synthetic:{market}"), {"clade": lambda _: mail}, **fields).start()
    while step := next_step(life := world.life):
        if day < (today := (life.state.estate.now_s - START_S) // DAY_S):
            day = today
            mail.put(*(claim(world, rule) for rule in peer(draw, day)))
        if life.state.death:
            world.step()
        else:
            run_step(life, step)
    events = [each for life in world.lives for each in life.ports.journal.events]
    moves = [each for each in events if getattr(each.event, "provenance", "") == "clade"]
    proofs = [(each.time_s - START_S) / DAY_S for each in moves if each.event.move == "promoted"]
    grimoire = world.life.windows.grimoire
    held = {each.event.entry_id: each.event.trials for each in moves} | {
        each.id: each.evidence.trials for each in grimoire.borrowed
    }
    return Lived(
        fills=[entry.fill for entry in world.entries if entry.fill],
        own_mind=[*((each.id, each.evidence) for each in grimoire.entries), *(each.story for each in grimoire.dreams)],
        received=sum(life.state.kin.entries_received for life in world.lives),
        tried=len(world.state.kin.dealings.borrowed),
        trials=sum(held.values()),
        promoted_day=min(proofs, default=None),
    )


def study(market, seeds, days, *peers):
    pairs = {peer: [] for peer in peers}
    for seed in seeds:
        alone = live(market, seed, days, silence)
        for peer, found in pairs.items():
            found.append((alone, live(market, seed, days, peer)))
        last = [(found[-1][1].fills == alone.fills, found[-1][1].promoted_day) for found in pairs.values()]
        print(market, seed, last, file=sys.stderr, flush=True)
    for peer, found in pairs.items():
        proofs = [told.promoted_day for _, told in found if told.promoted_day]
        figures = {
            "seeds": len(found),
            "same fills": sum(alone.fills == told.fills for alone, told in found),
            "same own rules and dreams": sum(alone.own_mind == told.own_mind for alone, told in found),
            "promoted": len(proofs),
            "median day": round(median(proofs), 1) if proofs else None,
            "median fills": median(len(told.fills) for _, told in found),
            **{
                f"median {name}": median(getattr(told, name) for _, told in found)
                for name in ("received", "tried", "trials")
            },
        }
        print(market, peer.__name__, figures, flush=True)


if __name__ == "__main__":
    count = int(sys.argv[1]) if sys.argv[1:] else 100
    study("night:10", range(max(1, count // 10)), DAYS, truthful, backwards)
    study("walk", range(count), DAYS, baseless)

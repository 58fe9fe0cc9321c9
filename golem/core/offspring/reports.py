"""What a replicant's life comes to, and what its parent makes of that. A report suggests; only the ladder promotes."""

from math import sqrt
from typing import Final

from golem.core.calendar import DAY_S
from golem.core.life import Life
from golem.core.mind import admission, parameters
from golem.core.mind.entries import Proposal, Source
from golem.core.mind.rules import Clause, Effect, Kind, rule_of
from golem.core.offspring.state import Advice, Ending, Progress, Replicant, Report
from golem.core.offspring.stride import TREND
from golem.core.trading.performance import Moments

LEAST_SAMPLES: Final = 50
IN_WORDS: Final = {
    Ending.HAYFLICK_LIMIT: "it lived out its ticks",
    Ending.PARENT_DIED: "its parent died",
    Ending.PARENT_RELOADED: "its parent took other code",
    Ending.FAULT: "its strategy raised or hung",
    Ending.FELL_BEHIND: "it fell too far behind its parent",
    Ending.CLADE_FULL: "this home had no place for it",
}


def report_of(progress: Progress, candle_s: int) -> Report:
    own, parent, hold = (_sharpe(each, candle_s) for each in (progress.own, progress.parent, progress.hold))
    regime = max(sorted(progress.leads), key=lambda trend: progress.leads[trend].count, default=None)
    samples = progress.leads[regime].count if regime else 0
    # A book that stayed in cash has no Sharpe ratio, and is compared as 0.
    beats_parent = (
        bool(gaining_trends(progress)) and (own or 0) > (parent or 0) and progress.own.mean > progress.parent.mean
    )
    advice = Advice.ADOPT if (own or 0) > max(0, hold or 0) else Advice.PARTIAL_ADOPT
    if progress.ending is Ending.FAULT or not beats_parent:
        advice = Advice.DISCARD
    return Report(own, parent, hold, advice, regime, samples, samples < LEAST_SAMPLES)


def gaining_trends(progress: Progress) -> list[str]:
    """Those in which it gained on its parent, best first."""
    gains = {trend: lead.mean * lead.count for trend, lead in sorted(progress.leads.items())}
    return sorted((trend for trend in gains if gains[trend] > 0), key=lambda trend: -gains[trend])


def summary_of(replicant: Replicant, report: Report) -> str:
    progress = replicant.progress
    own, parent, hold = map(sharpe_text, (report.sharpe, report.parent_sharpe, report.buy_and_hold_sharpe))
    return (
        f"Replicant {replicant.number} tried {replicant.mutation.words} for {progress.ticks:,} ticks: Sharpe {own}, "
        f"against its parent's {parent} and buy-and-hold's {hold}. Advice: {advice_text(report)}."
    )


def advice_text(report: Report) -> str:
    return report.advice.replace("_", " ") + " (low confidence)" * report.low_confidence


def sharpe_text(sharpe: float | None) -> str:
    return "none" if sharpe is None else f"{sharpe:.2f}"


def learn(life: Life, replicant: Replicant, report: Report, episode: int) -> None:
    """A tweak becomes a rule for each trend where it gained on enough samples, or for a partial adoption the best."""
    progress, mutation = replicant.progress, replicant.mutation
    trends = [trend for trend in gaining_trends(progress) if progress.leads[trend].count >= LEAST_SAMPLES]
    if report.advice is Advice.DISCARD or not trends:
        return
    if mutation.value is None or parameters.objection(life, mutation.name, mutation.value):
        said = f"On paper, {mutation.words} did better than this strategy, most of all when the trend was {trends[0]}."
        proposals = [Proposal(None, Source.MINER, "replicant", said, (episode,))]
    else:
        effect, why = Effect(Kind.PARAMETER, name=mutation.name, value=mutation.value), summary_of(replicant, report)
        proposals = [
            Proposal(rule_of([Clause(TREND, "==", trend)], effect), Source.MINER, "replicant", why, (episode,))
            for trend in (trends if report.advice is Advice.ADOPT else trends[:1])
        ]
    past = admission.past_of(life)
    replicant.insights = [entry.id for proposal in proposals if (entry := admission.admit(life, proposal, past))]


def _sharpe(returns: Moments, candle_s: int) -> float | None:
    return None if (daily := returns.sharpe) is None else daily * sqrt(DAY_S / candle_s)

"""A line of the benchmark's table, and the ways of holding one to its target."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Row:
    work: str
    figure: str
    baseline: str
    baseline_figure: str
    ratio: float | None  # of speeds: above 1, the work is faster than its baseline
    target: str = ""
    met: bool | None = None

    @property
    def ratio_text(self) -> str:
        return "" if self.ratio is None else f"{self.ratio:.2f}"

    @property
    def verdict(self) -> str:
        return "" if self.met is None else "met" if self.met else "MISSED"


def of_rates(work: str, rate: float, baseline: str, baseline_rate: float, least: float | None = None) -> Row:
    """A baseline of 0 could not be measured."""
    if not baseline_rate:
        return Row(work, f"{rate:,.0f}/s", baseline, "", None)
    return _held(work, f"{rate:,.0f}/s", baseline, f"{baseline_rate:,.0f}/s", rate / baseline_rate, least)


def of_times(work: str, took_s: float, baseline: str, baseline_s: float, least: float | None = None) -> Row:
    """`least` is a ratio of speeds here too: 1 / 11 allows eleven times the baseline's time."""
    if not baseline_s:
        return Row(work, seconds(took_s), baseline, "", None)
    return _held(work, seconds(took_s), baseline, seconds(baseline_s), baseline_s / took_s, least)


def seconds(took_s: float) -> str:
    return f"{took_s:.1f} s" if took_s >= 10 else f"{took_s:.2f} s" if took_s >= 1 else f"{1000 * took_s:.3g} ms"


def _held(work: str, figure: str, baseline: str, baseline_figure: str, ratio: float, least: float | None) -> Row:
    if least is None:
        return Row(work, figure, baseline, baseline_figure, ratio)
    return Row(work, figure, baseline, baseline_figure, ratio, f"{least:.2f} or more", ratio >= least)

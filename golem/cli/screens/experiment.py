"""An experiment's findings: each market's arms and contrasts, and the verdict last, where the eye lands."""

from rich.console import RenderableType
from rich.text import Text

from golem.cli.output import facts, printable, table
from golem.lab.experiment import wording
from golem.lab.experiment.findings import Findings


def experiment_screen(found: Findings) -> list[RenderableType]:
    parts: list[RenderableType] = [Text(printable(wording.setting(found)))]
    for market in found.markets:
        parts += ["", Text(printable(f"{market.name}: {wording.label(market)}"), style="bold")]
        parts += [Text(wording.extent(market), style="dim"), "", table(*wording.arms(market))]
        parts += ["", table(*wording.contrasts(market))]
    primary = found.markets[0]
    rows = [
        ("Verdict", f"{wording.label(primary)} ({primary.name}). {wording.meaning(primary)}"),
        ("Checks", "\n".join(wording.cautions(found))),
        ("Plan", found.plan_sha256),
        ("Digest", found.digest),
    ]
    return [*parts, "", facts(rows)]

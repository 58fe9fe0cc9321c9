"""The flags that describe a lineage, shared by backtest, run and create."""

import functools
import inspect
from collections.abc import Callable
from dataclasses import asdict, dataclass, fields
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Final

from typer import Argument, Option

from golem.cli.completing import lineage_names, template_names
from golem.core.errors import BadInput

if TYPE_CHECKING:
    from golem.assembly.manifest import Manifest
    from golem.assembly.planning import Plan
    from golem.core.chain.terms import ChainTerms

_NAME: Final = Argument(
    help="A lineage (alice), or one of its Golems (alice-g0).", show_default=False, autocompletion=lineage_names
)
Name = Annotated[str, _NAME]
OptionalName = Annotated[str | None, _NAME]
AsJson = Annotated[bool, Option("--json", help="Print one JSON value, and nothing else.")]
TradesFile = Annotated[Path | None, Option("--trades", metavar="FILE", help="Write the round trips to a CSV file.")]
Pace = Annotated[
    float | None,
    Option(metavar="TICKS_PER_S", help="How fast a replay goes. 0 is as fast as it can.", show_default=False),
]
DryRun = Annotated[bool, Option("--dry-run", help="Print the plan, its costs and its limits, and start nothing.")]
Yes = Annotated[bool, Option("--yes", "-y", help="Accept the draft of --prompt without being asked.")]
Confirm = Annotated[
    str | None, Option(metavar="PHRASE", help='For real money: "NAME on NETWORK", which it would ask you to type.')
]
_FIELD_OF_FLAG: Final = {
    "template": "template_id",
    "start": "from",
    "end": "to",
    "daily_cap": "max_daily_cost_usd",
}


@dataclass(frozen=True)
class LifeFlags:
    name: Annotated[str | None, Option(help="The lineage's name.", autocompletion=lineage_names)] = None
    data: Annotated[Path | None, Option(metavar="FILE", help="Replay a file of candles: CSV, JSON or Feather.")] = None
    columns: Annotated[
        str | None, Option(metavar="NAMES", help="The file's columns in order, like time,open,high,low,close,-,volume.")
    ] = None
    date_order: Annotated[str | None, Option(metavar="dmy|mdy|ymd", help="How the file means 01/02/2023.")] = None
    decimal: Annotated[str | None, Option(metavar="point|comma", help="The file's decimal mark.")] = None
    skip_bad_rows: Annotated[
        bool, Option("--skip-bad-rows", help="Leave out the file's broken rows, and say which.")
    ] = False
    pool: Annotated[
        Path | None, Option(metavar="FILE", help="A Uniswap V3 pool's history. Default: --data, if it is one.")
    ] = None
    rates: Annotated[Path | None, Option(metavar="FILE", help="An Aave reserve's rates on the same days.")] = None
    gas: Annotated[Path | None, Option(metavar="FILE", help="Gas prices on the same days.")] = None
    market: Annotated[
        str | None,
        Option(help="synthetic (the default), synthetic:night (a planted edge), synthetic:live, or coinbase:ETH-USD."),
    ] = None
    template: Annotated[
        str | None,
        Option(
            help="sma-cross (the default), ma-cross, trend-following, dca, eth-dca, market-observer, "
            "stablecoin-yield, lp-management or yield-optimizer.",
            autocompletion=template_names,
        ),
    ] = None
    strategy: Annotated[Path | None, Option(metavar="FILE.py", help="Your own strategy.")] = None
    manifest: Annotated[Path | None, Option(metavar="FILE", help="A TOML file of settings. Flags beat it.")] = None
    genome: Annotated[Path | None, Option(metavar="FILE", help="Start from what another Golem learned.")] = None
    persona: Annotated[Path | None, Option(metavar="FILE", help="Be born with this character.")] = None
    settings: Annotated[
        list[str] | None, Option("--set", metavar="KEY=VALUE", help="A parameter, a limit or a manifest field.")
    ] = None
    capital: Annotated[float | None, Option(envvar="GOLEM_CAPITAL", metavar="USD", help="Money to trade.")] = None
    credit: Annotated[float | None, Option(envvar="GOLEM_CREDIT", metavar="USD", help="Each Golem's budget.")] = None
    fee_bps: Annotated[float | None, Option(envvar="GOLEM_FEE_BPS", help="The fee on each side. Default 10.")] = None
    slippage_bps: Annotated[float | None, Option(envvar="GOLEM_SLIPPAGE_BPS", help="On each side. Default 5.")] = None
    seed: Annotated[int | None, Option(envvar="GOLEM_SEED", help="Fixes every random draw. Default 0.")] = None
    venue: Annotated[str | None, Option(metavar="paper|chain", help="Where orders go. Default: paper.")] = None
    start: Annotated[str | None, Option("--from", metavar="DATE", help="The first candle's time, in UTC.")] = None
    end: Annotated[str | None, Option("--to", metavar="DATE", help="Stop before this time.")] = None
    immortal: Annotated[bool, Option("--immortal", help="Run the clocks, but never die of them.")] = False
    strict_mortality: Annotated[
        bool, Option("--strict-mortality", help="Stop buying when weak, and sell everything at each death.")
    ] = False
    no_respawn: Annotated[bool, Option("--no-respawn", help="End at the first death.")] = False
    no_learning: Annotated[bool, Option("--no-learning", help="The same as --learning off.")] = False
    plain: Annotated[bool, Option("--plain", help="The strategy alone: no mortality, stops or limits.")] = False
    learning: Annotated[
        str | None,
        Option(
            metavar="act|advise|off", help="Whether proven rules change trades, or advise (the default on real money)."
        ),
    ] = None
    llm: Annotated[
        bool | None,
        Option("--llm/--no-llm", help="Call the model at GOLEM_LLM_URL. Default: only live.", show_default=False),
    ] = None
    clade: Annotated[
        bool | None,
        Option(
            "--clade/--no-clade",
            help="Share rules with your other Golems. Default: only live. A backtest never does.",
            show_default=False,
        ),
    ] = None
    daily_cap: Annotated[
        float | None, Option(metavar="USD", help="The most that thinking may cost in a day. Default 10.")
    ] = None
    prompt: Annotated[
        str | None, Option(metavar="TEXT", help="Say it in words, like 'buy $50 of ETH every Monday'. Flags beat it.")
    ] = None
    network: Annotated[
        str | None, Option(help="With --venue chain: anvil (see golem devnet), base-sepolia, base, or FILE.toml.")
    ] = None
    custody: Annotated[
        str | None, Option(metavar="delegation|embedded|local_key", help="Who holds the money. Default: delegation.")
    ] = None
    keystore: Annotated[Path | None, Option(metavar="FILE", help="The encrypted key of your account there.")] = None
    owner: Annotated[str | None, Option(metavar="ADDRESS", help="Your address, if there is no --keystore.")] = None

    @property
    def describes_a_lineage(self) -> bool:
        """Whether anything was given besides a name."""
        return self != LifeFlags(name=self.name)

    def check_for_backtest(self) -> str | None:
        """Refuse --clade. A manifest may serve a live run too, so its `clade` only earns the note that is returned."""
        from golem.assembly.manifest import overlay, validate

        pairs = ([part.strip() for part in setting.split("=", 1)] for setting in self.settings or () if "=" in setting)
        told = {name: value for name, value in pairs if name == "clade"}
        if not validate(overlay(self.manifest_fields(), told)).clade:
            return None
        why = "A backtest stores nothing and talks to no Styx, so it cannot join a clade."
        if self.clade or told:
            raise BadInput(f"{why} Drop --clade, or use golem run --clade.")
        return f"{why} The manifest's clade = true is left out."

    def plan(self, on_chain: bool = False) -> "Plan":
        """`on_chain` is whether the command can trade on one."""
        from golem.assembly.planning import make_plan
        from golem.cli.inheriting import bequest_of

        plan = make_plan(
            self.manifest_fields(), self.settings or (), archive=bequest_of, chains=_terms_for if on_chain else None
        )
        if plan.needs_model:
            from golem.control.births.model_access import require_model

            require_model()
        return plan

    def manifest_fields(self) -> dict[str, Any]:
        """The manifest's fields with the flags laid over them, before --set."""
        from golem.assembly.manifest import overlay, read_manifest

        given = {name: value for name, value in asdict(self).items() if value is not None and value is not False}
        _, manifest = given.pop("settings", ()), given.pop("manifest", None)
        if self.no_learning and self.learning not in (None, "off"):
            raise BadInput("Give either --learning or --no-learning, not both.")
        if self.llm is not None:
            given["llm"] = self.llm
        if self.clade is not None:
            given["clade"] = self.clade
        for flag, field in _FIELD_OF_FLAG.items():
            if flag in given:
                given[field] = given.pop(flag)
        for flag, field, value in (("no_respawn", "auto_respawn", False), ("no_learning", "learning", "off")):
            if given.pop(flag, False):
                given[field] = value
        return overlay(read_manifest(manifest) if manifest else {}, given)


def _terms_for(manifest: "Manifest") -> "ChainTerms":
    from golem.control.chain.choosing import terms_for
    from golem.control.settings import load_settings

    return terms_for(load_settings(), manifest)


def with_life_flags(command: Callable[..., None]) -> Callable[..., None]:
    """Show Typer the fields of LifeFlags in place of a command's first parameter."""
    shared, own = inspect.signature(LifeFlags).parameters, list(inspect.signature(command).parameters.values())[1:]

    @functools.wraps(command)
    def gather(**given: Any) -> None:
        command(LifeFlags(**{flag.name: given.pop(flag.name) for flag in fields(LifeFlags)}), **given)

    parameters = [*shared.values(), *own]
    vars(gather)["__signature__"] = inspect.Signature(parameters)
    gather.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return gather

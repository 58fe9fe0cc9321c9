"""The manifest: what an owner asks for, from a TOML file and from flags. Errors name the field."""

import re
from collections.abc import Mapping
from datetime import date
from pathlib import Path
from typing import Annotated, Any, Final, Literal, get_args

from pydantic import BaseModel, ConfigDict, Field, ValidationError, ValidationInfo, field_validator

from golem.assembly.files.toml_file import read_toml
from golem.core import bounds
from golem.core.calendar import parse_time
from golem.core.charter import RESERVE_FACTOR
from golem.core.errors import BadInput, suggestion
from golem.core.offspring.allowance import PHAGES_A_DAY
from golem.core.text import is_unicode

Scalar = bool | int | float | str
Dollars = Annotated[float, Field(gt=0, le=bounds.AMOUNT_USD)]
Bps = Annotated[float, Field(ge=0, le=1_000)]

# Setting one of a group replaces whatever a weaker source set of the others.
_ALTERNATIVES: Final = (("data", "market"), ("template_id", "strategy"), ("genome", "predecessor_id"))
_ABOUT_THE_FILE: Final = ("columns", "date_order", "decimal", "skip_bad_rows", "pool", "rates", "gas")
_NOT_OFFERED: Final = (
    "strategy_md",
    "transfer_restriction",
)


class Manifest(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, populate_by_name=True)

    schema_version: Literal[1] = 1
    name: str | None = None

    prompt: str | None = None
    template_id: str | None = None
    strategy: Path | None = None
    template_params: dict[str, Scalar] = {}
    strategy_timeout_seconds: float = Field(10, ge=1, le=600)
    limits: dict[str, Scalar] = {}

    data: Path | None = None
    columns: tuple[str, ...] = Field((), max_length=200)
    date_order: Literal["dmy", "mdy", "ymd"] | None = None
    decimal: Literal["point", "comma"] | None = None
    skip_bad_rows: bool = False
    pool: Path | None = None
    rates: Path | None = None
    gas: Path | None = None
    pool_fee_bps: float = Field(5, ge=0.01, le=1_000)
    aave_reserve_factor: float = Field(RESERVE_FACTOR, ge=0, lt=1)
    market: str | None = Field(None, max_length=64)
    asset: str | None = Field(None, pattern=r"^[A-Za-z0-9]{1,12}$")
    start: int | None = Field(None, alias="from")
    end: int | None = Field(None, alias="to")
    seed: int | None = Field(None, ge=0, lt=2**63)

    venue: Literal["paper", "chain"] = "paper"
    network: str = Field("paper", min_length=1, max_length=4_096)
    custody: Literal["delegation", "embedded", "local_key"] = "delegation"
    owner: str | None = None
    keystore: Path | None = None
    gas_eth: float | None = Field(None, ge=0.000_001, le=10)
    capital: Dollars | None = None
    fee_bps: Bps = 10
    slippage_bps: Bps = 5
    min_order_usd: float = Field(1, ge=0.01, le=bounds.AMOUNT_USD)
    lot_step: float = Field(0, ge=0, le=10**9)
    fee_asset: Literal["cash", "coin"] = "cash"

    mode: Literal["hosted", "self_hosted"] = "hosted"
    credit: Dollars | None = None
    immortal: bool | None = None
    strict_mortality: bool = False
    auto_respawn: bool | Annotated[int, Field(ge=0)] = True
    monthly_credit_usd: Dollars = 100
    plain: bool = False
    learning: Literal["act", "advise", "off"] = "act"
    genome: Path | None = None
    persona: Path | None = None
    predecessor_id: str | None = Field(None, min_length=1, max_length=100)
    llm: bool | None = None
    dreams: Literal["core", "hardened"] = "core"
    disposition: Literal["balanced", "eros", "thanatos"] = "balanced"
    clade: bool | None = None
    clade_sharing_enabled: bool = True
    clade_sharing_threshold: float | None = Field(None, ge=0, le=1)
    lethe: bool = False
    base_interval_seconds: int = Field(40, ge=15, le=120)
    max_daily_cost_usd: Dollars = 10
    reserve_floor: float = Field(0.30, ge=0.10, le=bounds.AMOUNT_USD)
    reserve_fraction: float = Field(0.02, ge=0.01, le=0.10)
    senescence_threshold: float = Field(0.35, ge=0.2, le=0.6)
    grace_ticks: int = Field(500, ge=100, le=2_000)
    base_hazard: float = Field(1e-6, ge=1e-8, le=1e-4)

    allow_replication: bool = False
    replication_budget_usd: float = Field(0, ge=0, le=bounds.AMOUNT_USD)
    replication_credit_fraction: float = Field(0.2, gt=0, le=0.5)
    phages_per_day: int = Field(PHAGES_A_DAY, ge=0, le=10)
    phage_ticks: int = Field(50, ge=10, le=200)
    phage_budget_usd: float = Field(0.05, ge=0.01, le=1)

    @field_validator("*", mode="before")
    @classmethod
    def _switch_only_where_meant(cls, given: object, info: ValidationInfo) -> object:
        kind = cls.model_fields[info.field_name or ""].annotation
        if isinstance(given, bool) and bool not in (kind, *get_args(kind)):  # or true would pass for the number 1
            raise ValueError("it takes a value, not true or false")
        return given

    @field_validator("name")
    @classmethod
    def _usable_name(cls, name: str | None) -> str | None:
        if name is not None and not re.fullmatch(rf"[A-Za-z0-9][\w-]{{0,{bounds.NAME_CHARS - 1}}}", name, re.ASCII):
            raise ValueError(f"use up to {bounds.NAME_CHARS} letters, digits, - and _, starting with a letter or digit")
        if name is not None and re.search(r"-g\d+$", name):
            raise ValueError("it may not end like a generation's id, such as -g1")
        return name

    @field_validator("prompt")
    @classmethod
    def _readable_prompt(cls, prompt: str | None) -> str | None:
        if prompt is not None and not 10 <= len(prompt.strip()) <= bounds.PROMPT_CHARS:
            raise ValueError(f"it must have 10 to {bounds.PROMPT_CHARS:,} characters")
        if prompt is not None and not is_unicode(prompt):
            raise ValueError("it is not UTF-8 text")
        return prompt

    @field_validator("start", "end", mode="before")
    @classmethod
    def _as_seconds(cls, given: object, info: ValidationInfo) -> int:
        try:
            time_s = parse_time(given.isoformat() if isinstance(given, date) else str(given).strip())
        except ValueError:
            raise ValueError("write a date like 2023-01-31, or a time like 2023-01-31T12:00:00Z") from None
        if not 0 <= time_s < parse_time("2200-01-01"):
            raise ValueError("it must be between 1970 and 2200")
        return time_s

    @field_validator("columns", mode="before")
    @classmethod
    def _listed(cls, given: object) -> object:
        return [name.strip() for name in given.split(",")] if isinstance(given, str) else given

    @field_validator("custody", mode="before")
    @classmethod
    def _with_either_dash(cls, given: object) -> object:
        return given.lower().replace("-", "_").replace("localkey", "local_key") if isinstance(given, str) else given

    @field_validator("auto_respawn", mode="before")
    @classmethod
    def _count_or_switch(cls, given: object) -> object:
        return int(given) if isinstance(given, str) and given.isdigit() else given  # "1" is a count, not true


FIELD_NAMES: Final = tuple(field.alias or name for name, field in Manifest.model_fields.items())


def read_manifest(path: Path) -> dict[str, Any]:
    """A manifest file's fields, checked. Paths in it count from its own folder."""
    fields = read_toml(path, "a manifest", "one level")
    validate(fields, f"{path.name}: ")
    files = ("data", "pool", "rates", "gas", "strategy", "genome", "persona", "keystore")
    files += ("network",) * fields.get("network", "").lower().endswith(".toml")
    found = {key: path.parent / Path(fields[key]).expanduser() for key in files if key in fields}
    return fields | {key: str(place) if key == "network" else place for key, place in found.items()}


def overlay(weaker: Mapping[str, Any], stronger: Mapping[str, Any]) -> dict[str, Any]:
    displaced = {name for group in _ALTERNATIVES if stronger.keys() & set(group) for name in group}
    if "market" in stronger:
        displaced.update(_ABOUT_THE_FILE)
    if "prompt" in stronger:
        displaced.update(("template_id", "strategy", "template_params"))
    return {name: value for name, value in weaker.items() if name not in displaced} | dict(stronger)


def validate(fields: Mapping[str, Any], source: str = "") -> Manifest:
    for first, second in _ALTERNATIVES:
        if first in fields and second in fields:
            raise BadInput(f"{source}give either {first} or {second}, not both.")
    try:
        return Manifest.model_validate(fields)
    except ValidationError as invalid:
        problems: dict[str, str] = {}
        for error in invalid.errors():
            name = ".".join(map(str, error["loc"][: 2 if isinstance(fields.get(str(error["loc"][0])), dict) else 1]))
            problems.setdefault(name, _explain(name, error["type"], error["msg"], error["input"]))
        raise BadInput("\n".join(source + problem for problem in problems.values())) from None


def _explain(name: str, kind: str, message: str, given: object) -> str:
    if name in _NOT_OFFERED:
        return f"{name} is not offered: this version trades templates and strategy files. Remove it."
    if kind == "extra_forbidden":  # its value is not repeated: it might be a secret put in the wrong place
        return f"there is no field named {name}.{suggestion(name, FIELD_NAMES)}"
    if name in ("owner", "keystore"):  # nor are these, where a key might be put by mistake
        return f"{name} takes text in quotes."
    reason = message.removeprefix("Value error, ").replace("Input should", "it should")
    return f"{name} is {str(given)[:60]!r}, but {reason[0].lower()}{reason[1:]}."

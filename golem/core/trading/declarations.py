"""What a strategy declares about itself, as plain data that can be stored and checked without its code."""

from dataclasses import dataclass
from math import isfinite
from typing import TypeAlias

from golem.core.errors import BadInput

Value: TypeAlias = bool | int | float | str

_TRUTHS = {
    "true": True,
    "yes": True,
    "on": True,
    "1": True,
    "false": False,
    "no": False,
    "off": False,
    "0": False,
}


def parse_number(name: str, given: object) -> float:
    """A finite number, from a number or from text such as 0.05 or 5%."""
    text = str(given).strip()
    try:
        number = float(text[:-1] + "e-2" if text.endswith("%") else text)
    except ValueError:
        raise BadInput(f"{name} must be a number, not {text[:40]!r}.") from None
    if not isfinite(number):
        raise BadInput(f"{name} must be a finite number, not {text[:40]!r}.")
    return number


def store_as(kind: type[int] | type[float], record: object, *names: str) -> None:
    """A strategy may compute in Decimal or NumPy. The core, which is not guarded against it, gets plain numbers."""
    for name in names:
        if (number := getattr(record, name)) is not None:
            object.__setattr__(record, name, kind(number))


@dataclass(frozen=True, slots=True)
class Parameter:
    """Its type is that of its default."""

    default: Value
    low: float | None = None
    high: float | None = None
    tunable: bool = False

    def accept(self, name: str, given: object) -> Value:
        if isinstance(self.default, str):
            return str(given)
        if isinstance(self.default, bool):
            if (truth := _TRUTHS.get(str(given).strip().lower())) is None:
                raise BadInput(f"{name} must be true or false, not {str(given)[:40]!r}.")
            return truth
        number = parse_number(name, given)
        if self.low is not None and number < self.low:
            raise BadInput(f"{name} must be at least {self.low:g}, not {number:g}.")
        if self.high is not None and number > self.high:
            raise BadInput(f"{name} must be at most {self.high:g}, not {number:g}.")
        if isinstance(self.default, float):
            return number
        if not number.is_integer():
            raise BadInput(f"{name} must be a whole number, not {number:g}.")
        return int(number)


@dataclass(frozen=True, slots=True)
class Exits:
    """Exits that the guard pulse enforces, as fractions: 0.05 is 5%."""

    stop_loss: float | None = None  # below the mean entry price
    trailing_stop: float | None = None  # below the highest price since entry
    take_profit: float | None = None  # above the mean entry price

    def __post_init__(self) -> None:
        store_as(float, self, "stop_loss", "trailing_stop", "take_profit")
        for name, fall in (("stop_loss", self.stop_loss), ("trailing_stop", self.trailing_stop)):
            if fall is not None and not 0 < fall <= 1:
                raise ValueError(f"{name} is a fraction above 0 and at most 1 (0.05 is 5%), not {fall!r}")
        if self.take_profit is not None and not self.take_profit > 0:
            raise ValueError(f"take_profit is a fraction above 0 (0.05 is 5%), not {self.take_profit!r}")


@dataclass(frozen=True, slots=True)
class Schedule:
    """A savings plan: `usd` every `every_s` seconds, next at `next_s`."""

    usd: float
    every_s: int
    next_s: int

    def __post_init__(self) -> None:
        store_as(float, self, "usd")
        store_as(int, self, "every_s", "next_s")
        if not (self.usd >= 0.01 and self.every_s > 0):
            raise ValueError("a Schedule needs an amount of a cent or more and a positive period")

    def first_unfunded_s(self, cash_usd: float) -> int:
        century = 100 * 365 * 86_400 // self.every_s
        return self.next_s + min(int(cash_usd // self.usd), century) * self.every_s

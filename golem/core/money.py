"""Exact money: dollars in millionths, coins and prices in 10^-18ths, rates in parts per million."""

from decimal import Decimal, InvalidOperation
from fractions import Fraction
from math import floor
from typing import Final

from golem.core import bounds
from golem.core.errors import BadInput

CASH: Final = "USDC"
MICROS: Final = 10**6
UNITS: Final = 10**18
PPM: Final = 10**6
_UNITS_BY_PRICE_PER_MICRO: Final = UNITS * UNITS // MICROS


def exact(number: float) -> int:
    """The decimal that a float prints as, in 10^-18ths: 0.1 is one tenth, and not its binary neighbour."""
    if -1e6 < number < 1e6 and (nanos := floor(number * 1e9 + 0.5)) / 1e9 == number:
        return nanos * 10**9
    return round(Fraction(repr(float(number))) * UNITS)


def to_micros(dollars: float | Decimal) -> int:
    return round(Fraction(str(dollars)) * MICROS)


def to_usd(micros: int) -> float:
    return micros / MICROS


def worth_micros(units: int, price: int) -> int:
    """What coins fetch at a price, rounded down."""
    return units * price // _UNITS_BY_PRICE_PER_MICRO


def cost_micros(units: int, price: int) -> int:
    """What coins cost at a price, rounded up."""
    return -(-units * price // _UNITS_BY_PRICE_PER_MICRO)


def units_for(micros: int, price: int) -> int:
    return micros * _UNITS_BY_PRICE_PER_MICRO // price


def share_of(amount: int, fraction: float) -> int:
    return amount * exact(fraction) // UNITS


def decimal_text(amount: int, scale: int) -> str:
    """An exact amount as a plain decimal, without exponent or trailing zeros."""
    whole, part = divmod(abs(amount), scale)
    digits = str(scale + part)[1:].rstrip("0")
    return f"{'-' if amount < 0 else ''}{whole}{'.' if digits else ''}{digits}"


def dollars(amount_usd: float) -> str:
    return f"{'-' if amount_usd <= -0.005 else ''}${abs(amount_usd):,.2f}"


def figure(number: float) -> str:
    """A price or a quantity, to the precision that a person reads."""
    if abs(number) >= 100:
        return f"{number:,.2f}"
    return f"{number:.6g}" if abs(number) >= 1e-4 else f"{Decimal(f'{number:.6g}'):f}"  # never with an exponent


def parse_amount(text: str) -> int:
    """An amount of dollars that an owner typed, in micros."""
    try:
        amount = Decimal(text.strip().removeprefix("$"))
    except InvalidOperation:
        raise BadInput(f"{text[:40]!r} is not an amount of dollars. Write it like 25 or 25.50.") from None
    if not amount.is_finite() or not Decimal("0.000001") <= amount <= bounds.AMOUNT_USD:
        raise BadInput(f"The amount must be from 0.000001 to {bounds.AMOUNT_USD:,} dollars, not {text[:40]}.")
    return to_micros(amount)

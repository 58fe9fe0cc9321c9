from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from golem.core import money
from golem.core.errors import BadInput


@given(digits=st.integers(1, 10**15 - 1), places=st.integers(0, 18))
def test_a_float_stands_for_the_decimal_that_it_prints_as(digits, places):
    assert money.exact(float(f"{digits}e-{places}")) == digits * 10 ** (18 - places)


@given(micros=st.integers(0, 10**18), price=st.integers(10**6, 10**30))
def test_rounding_never_makes_money(micros, price):
    units = money.units_for(micros, price)
    assert money.worth_micros(units, price) <= money.cost_micros(units, price) <= micros
    assert money.cost_micros(units + 1, price) > micros


@given(st.integers(-(10**24), 10**24))
def test_an_amount_prints_exactly_and_without_an_exponent(amount):
    text = money.decimal_text(amount, money.UNITS)
    assert text == f"{Decimal(amount).scaleb(-18).normalize():f}"


def test_a_share_is_exact_where_floats_are_not():
    assert (money.share_of(100, 0.29), money.to_micros(1.005)) == (29, 1_005_000)


@pytest.mark.parametrize(("amount", "text"), [(1234.5, "$1,234.50"), (-3, "-$3.00"), (-0.001, "$0.00")])
def test_dollars_read_as_a_person_writes_them(amount, text):
    assert money.dollars(amount) == text


@pytest.mark.parametrize(("number", "text"), [(43210.987, "43,210.99"), (1.5, "1.5"), (1.2345678e-7, "0.000000123457")])
def test_a_figure_keeps_the_digits_that_matter(number, text):
    assert money.figure(number) == text


def test_a_typed_amount_is_read_exactly():
    assert [money.parse_amount(text) for text in ("25", " $25.10 ", "0.000001")] == [25_000_000, 25_100_000, 1]


@pytest.mark.parametrize("text", ["", "ten", "0", "-5", "nan", "inf", "1e13", "1,5", "0.0000001"])
def test_a_senseless_amount_is_refused(text):
    with pytest.raises(BadInput, match="amount"):
        money.parse_amount(text)

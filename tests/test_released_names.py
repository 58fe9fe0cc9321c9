"""Programs written against a released version go on importing and calling what they did."""

from pathlib import Path

import pytest

from tests.released.record_names import arguments, find

RELEASED = Path(__file__).parent / "released" / "names.txt"


def still_takes(released: list[str], now: list[str]) -> bool:
    """Whether every call that fitted the released arguments fits these."""

    def in_order(given: list[str]) -> list[str]:
        return [each.rstrip("=") for each in given if each[0] not in ":*"]

    def optional(given: list[str]) -> dict[str, bool]:
        return {each.strip(":="): each.endswith("=") or each[0] == "*" for each in given}

    before, after = optional(released), optional(now)
    return (
        in_order(now)[: len(in_order(released))] == in_order(released)
        and before.keys() <= after.keys()
        and not any(before.get(name, True) for name, is_optional in after.items() if not is_optional)
    )


@pytest.mark.parametrize(
    ("now", "fits"),
    [
        ("a b= :c=", True),
        ("a= b= c= d=", True),
        ("a b=", False),
        ("a b :c=", False),
        ("a d= b= :c=", False),
        ("a :b= :c=", False),
        ("a b= :c= :d", False),
    ],
)
def test_an_argument_that_is_dropped_moved_or_newly_required_is_noticed(now, fits):
    assert still_takes(["a", "b=", ":c="], now.split()) is fits


def test_every_released_name_imports_and_takes_its_arguments():
    module, broken = "", []
    for line in RELEASED.read_text().splitlines():
        name, *released = line.split()
        if not line.startswith(" "):
            module, name = name, "__name__"
        try:
            now = arguments(find(module, name))
        except (ImportError, AttributeError) as lost:
            broken.append(f"{module}.{name}: {lost}")
        else:
            if not still_takes(released, now):
                broken.append(f"{module}.{name} took {released}, and takes {now}")
    assert module.startswith("workflows."), "the list is cut short"
    assert not broken, "\n".join(broken)

"""The values that a search may try, and the order in which it tries them."""

import itertools
import math
import random
from collections.abc import Collection, Iterator, Mapping, Sequence
from decimal import Decimal
from typing import Final, TypeAlias

from golem.core.errors import BadInput, suggestion
from golem.core.trading.declarations import Parameter, Value, parse_number

Space: TypeAlias = dict[str, Sequence[Value]]  # numbers are in rising order
Point: TypeAlias = dict[str, Value]

MOST_PARAMETERS: Final = 12
MOST_VALUES: Final = 100_000  # of one parameter
_FRACTION_STEPS: Final = 20  # at least, in a range of fractions that names no step
_WIDEST_RATIO: Final = 50  # declared bounds further apart than this say what is legal, not what is sensible
_AROUND_DEFAULT: Final = 4
_NEIGHBOUR_SHARE: Final = 0.1  # of a parameter's range


def parse_space(asked: Sequence[str], parameters: Mapping[str, Parameter], pinned: Collection[str] = ()) -> Space:
    """From NAME=LOW..HIGH, NAME=LOW..HIGH:STEP or NAME=A,B,C. With none, every tunable parameter not `pinned`."""
    known = ", ".join(parameters) or "none"
    space: Space = {}
    for text in asked:
        name, _, values = (part.strip() for part in text.partition("="))
        if not values:
            raise BadInput(f"--param takes NAME=5..50, NAME=5..50:5 or NAME=10,20,30, not {text[:60]!r}.")
        if name not in parameters:
            raise BadInput(
                f"--param {name[:60]}: the strategy has no such parameter."
                f"{suggestion(name, parameters)} It has: {known}."
            )
        if name in space:
            raise BadInput(f"--param {name} is given twice. Give one range, or one list.")
        try:
            space[name] = _axis(name, parameters[name], values)
        except BadInput as flaw:
            raise BadInput(f"--param {text[:60]}: {flaw}") from None
    if not asked:
        space = {
            name: _declared_axis(name, each) for name, each in parameters.items() if each.tunable and name not in pinned
        }
    if not space:
        raise BadInput(f"No parameter is marked tunable and left unset. Name one with --param. It has: {known}.")
    if len(space) > MOST_PARAMETERS:
        raise BadInput(f"That is {len(space)} parameters to tune. Name at most {MOST_PARAMETERS} with --param.")
    return space


def size_of(space: Space) -> int:
    return math.prod(map(len, space.values()))


def spread(space: Space, seed: int, draws: int) -> Iterator[Point]:
    """Distinct points, any first few of which cover the space evenly. A space within `draws` is given whole."""
    axes, chance = list(space.values()), random.Random(seed)
    # Strides that are powers of this root (the golden ratio, for one axis) leave no clumps and no large holes.
    root = 2.0
    for _ in range(40):
        root = (1 + root) ** (1 / (len(axes) + 1))
    walks = [(chance.random(), root ** -(place + 1), len(axis)) for place, axis in enumerate(axes)]
    drawn = (tuple(int((start + n * stride) % 1 * count) for start, stride, count in walks) for n in range(draws))
    rest = itertools.product(*(range(len(axis)) for axis in axes)) if size_of(space) <= draws else ()
    given = set()
    for places in itertools.chain(drawn, rest):
        if places not in given:
            given.add(places)
            yield {name: space[name][place] for name, place in zip(space, places, strict=True)}


def neighbours_of(point: Point, space: Space) -> list[Point]:
    """Each parameter in turn moved down and up by a tenth of its range, as far as the range goes."""
    found = []
    for name, axis in space.items():
        here, stride = axis.index(point[name]), max(1, round(len(axis) * _NEIGHBOUR_SHARE))
        places = (max(0, here - stride), min(len(axis) - 1, here + stride))
        found += [point | {name: axis[place]} for place in places if place != here]
    return found


def _axis(name: str, declared: Parameter, text: str) -> Sequence[Value]:
    is_number = not isinstance(declared.default, bool | str)
    if ".." not in text or not is_number:
        listed = [declared.accept(name, each.strip()) for each in text.split(",")]
        return sorted(set(listed)) if is_number else list(dict.fromkeys(listed))
    span, colon, step_text = text.partition(":")
    low, high = (float(declared.accept(name, end)) for end in span.split("..", 1))
    if low > high or "..." in span:  # 5...50 would read as 5 to 0.5
        raise BadInput("write the lower end, two dots, then the higher end.")
    step = parse_number("the step", step_text) if colon else None
    if step is not None and (step <= 0 or (isinstance(declared.default, int) and not step.is_integer())):
        raise BadInput("the step must be above 0, and whole if the parameter is.")
    return _steps(declared, low, high, step)


def _declared_axis(name: str, declared: Parameter) -> Sequence[Value]:
    default, low, high = declared.default, declared.low, declared.high
    if isinstance(default, bool):
        return (False, True)
    if not isinstance(default, str):
        if low is not None and high is not None and (low <= 0 or default == 0 or high / low <= _WIDEST_RATIO):
            return _steps(declared, low, high, None)
        if default:
            near, far = sorted((default / _AROUND_DEFAULT, default * _AROUND_DEFAULT))
            return _steps(declared, near if low is None else max(low, near), far if high is None else min(high, far))
    raise BadInput(f"{name} is tunable, but declares no range. Give its values with --param {name}=A,B,C.")


def _steps(declared: Parameter, low: float, high: float, step: float | None = None) -> Sequence[Value]:
    whole = isinstance(declared.default, int)
    if whole:
        low, high = math.ceil(low), math.floor(high)
    # Decimal, so that 0.1 and two steps of 0.1 is 0.3.
    first, last = Decimal(str(low)), Decimal(str(high))
    if step is not None:
        stride = Decimal(str(step))
    elif whole:
        stride = (last - first) // MOST_VALUES + 1
    else:
        stride = _round_step((last - first) / _FRACTION_STEPS)
    if (last - first) / stride >= MOST_VALUES:
        raise BadInput(f"that is over {MOST_VALUES:,} values. Take a larger step.")
    numbers = [first + place * stride for place in range(int((last - first) / stride) + 1)]
    if step is None and numbers[-1] < last and not whole:
        numbers.append(last)
    return [int(number) if whole else float(number) for number in numbers]


def _round_step(most: Decimal) -> Decimal:
    power = Decimal(10) ** most.adjusted()
    return next((digit * power for digit in (5, 2) if digit * power <= most), power)

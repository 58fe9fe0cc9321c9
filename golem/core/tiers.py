"""The sizes of thought, and the severities that call for them."""

from enum import IntEnum


class Tier(IntEnum):
    T0 = 0  # rules only, free
    T1 = 1
    T2 = 2
    T3 = 3


class Severity(IntEnum):
    NONE = 0
    LOW = 1
    HIGH = 2

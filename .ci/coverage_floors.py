"""Holds each part of the source to its floor of branch coverage. Takes the JSON report of coverage.py."""

import json
import sys
from pathlib import Path

STRICT_PARTS = ("golem/core/mortality", "golem/core/trading", "golem/core/death", "golem/venues")
STRICT_FLOOR_PCT = 90
FLOOR_PCT = 80


def part_of(path: str) -> str:
    folders = Path(path).parent.parts
    usual = "/".join(folders[:2])
    return next((part for part in STRICT_PARTS if path.startswith(f"{part}/")), usual)


def main(report: Path) -> int:
    taken: dict[str, int] = {}
    branches: dict[str, int] = {}
    for path, measured in json.loads(report.read_text())["files"].items():
        part = part_of(path)
        taken[part] = taken.get(part, 0) + measured["summary"]["covered_branches"]
        branches[part] = branches.get(part, 0) + measured["summary"]["num_branches"]
    short = [part for part in STRICT_PARTS if not branches.get(part)]  # a part that moved must not pass unseen
    for part in sorted(part for part in branches if branches[part]):
        floor, reached = STRICT_FLOOR_PCT if part in STRICT_PARTS else FLOOR_PCT, 100 * taken[part] / branches[part]
        print(f"{part:24} {reached:5.1f}% of {branches[part]:4} branches (floor {floor}%)")
        if reached < floor:
            short.append(part)
    if short:
        print(f"Below the floor: {', '.join(short)}")
    return 1 if short else 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))

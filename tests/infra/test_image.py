import tomllib

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.composed import INFRA

ROOT = INFRA.parent
PYPROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())
REGENERATE = "Make infra/constraints.txt again, with the command in docs/deploy.md."


@pytest.mark.parametrize("python", ["3.11", "3.13"])
def test_every_dependency_is_pinned_within_its_bounds(python):
    machine = {"python_version": python, "python_full_version": f"{python}.0", "sys_platform": "linux"}

    def applying(lines):
        return [each for each in map(Requirement, lines) if not each.marker or each.marker.evaluate(machine)]

    pins = {}
    for pin in applying((INFRA / "constraints.txt").read_text().splitlines()):  # an index or a URL would not parse
        (exact,) = pin.specifier
        assert exact.operator == "==" and pin.name not in pins
        pins[pin.name] = exact.version
    project = PYPROJECT["project"]
    for wanted in applying([*project["dependencies"], *project["optional-dependencies"]["frames"]]):
        version = pins.get(canonicalize_name(wanted.name))
        assert version and version in wanted.specifier, f"{wanted} is pinned to {version}. {REGENERATE}"


def test_the_build_sees_what_the_wheel_needs_and_nothing_else():
    rules = [line for line in (ROOT / ".dockerignore").read_text().splitlines() if not line.startswith("#")]
    packages = PYPROJECT["tool"]["hatch"]["build"]["targets"]["wheel"]["packages"]
    needed = {*packages, "pyproject.toml", PYPROJECT["project"]["readme"], "infra/constraints.txt"}
    assert (rules[0], {rule[1:] for rule in rules if rule.startswith("!")}) == ("*", needed)

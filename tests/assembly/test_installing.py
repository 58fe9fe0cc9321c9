"""Environments laid out as each installer leaves them. tests/test_install.py runs the commands in real ones."""

import json
import shlex
import sys
import tomllib
from pathlib import Path

import pytest

from golem.assembly.installing import EXTRAS, install_command

PANDAS = "pandas>=2.2,<4"
UV_TOOL = ["uv", "tool", "install", "--python", "{}.{}".format(*sys.version_info), "--compile-bytecode"]
FROM_GIT = {"url": "https://example.org/golem", "vcs_info": {"vcs": "git", "requested_revision": "v1"}}


@pytest.fixture
def install(tmp_path, monkeypatch):
    def lay_out(installer, origin, requirements=None):
        record = tmp_path / "bardo-golem" / "bardo_golem-0.1.0.dist-info"
        record.mkdir(parents=True)
        (record / "METADATA").write_text("Name: bardo-golem\nVersion: 0.1.0\n")
        (record / "INSTALLER").write_text(installer)
        (record / "direct_url.json").write_text(json.dumps(origin))
        if requirements:
            (record.parent / "uv-receipt.toml").write_text(f"[tool]\nrequirements = [{requirements}]")
        monkeypatch.syspath_prepend(record.parent)
        monkeypatch.setattr(sys, "prefix", str(record.parent))
        return record.parent

    return lay_out


def words(*asked):
    return shlex.split(install_command(*asked))


def test_the_extras_are_those_of_the_package():
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())["project"]
    assert {extra: list(packages) for extra, packages in EXTRAS.items()} == project["optional-dependencies"]


def test_a_uv_tool_is_installed_again_from_its_own_source_with_all_that_it_had(install):
    install("uv", FROM_GIT, '{name = "bardo-golem", extras = ["bench"]}, {name = "scipy", specifier = ">=1"}')
    source = "bardo-golem[bench,frames] @ git+https://example.org/golem@v1"
    assert words("frames", "ta-lib") == [*UV_TOOL, "--with", "scipy>=1", "--with", "ta-lib", source]


def test_a_uv_tool_whose_wheel_is_gone_gets_the_packages_alone(install, tmp_path):
    install("uv", {"url": (tmp_path / "gone.whl").as_uri()}, '{name = "bardo-golem"}')
    assert words("frames") == ["uv", "pip", "install", "--python", sys.executable, PANDAS]


def test_pipx_injects_into_the_environment_that_is_running(install):
    (install("pip", FROM_GIT) / "pipx_metadata.json").write_text("{}")
    assert words("frames") == ["pipx", "inject", "bardo-golem", PANDAS]


def test_pip_is_run_by_the_python_that_is_running(install):
    install("pip", FROM_GIT)
    assert words("frames") == [sys.executable, "-m", "pip", "install", PANDAS]

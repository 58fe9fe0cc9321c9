"""Golem as an owner gets it: built from this tree, installed as a tool, and run far from the checkout."""

import json
import math
import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
import tarfile
import tomllib
import zipfile
from pathlib import Path

import httpx
import pytest

from tests.stacks import Home, eventually

ROOT = Path(__file__).parents[1]
PACKAGES = ("golem/", "workflows/", "activities/", "worker/")
STATIC = "golem/server/dashboard/static/"
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]


def run(*command, code=0, **options):
    ran = subprocess.run(list(map(str, command)), capture_output=True, text=True, check=False, **options)
    assert code in (None, ran.returncode), ran.stdout + ran.stderr
    return ran


def program(name):
    return shutil.which(name) or pytest.skip(f"{name} is not on PATH")


@pytest.fixture(scope="module")
def source_files():
    if not (ROOT / ".git").exists():
        pytest.skip("this is not a git checkout")
    listed = run("git", "ls-files", "--cached", "--others", "--exclude-standard", cwd=ROOT).stdout.splitlines()
    return {name for name in listed if (ROOT / name).is_file()}


@pytest.fixture(scope="module")
def repository(source_files, tmp_path_factory):
    """The tree as it stands, committed or not."""
    folder = tmp_path_factory.mktemp("repository")
    for name in source_files:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, folder / name)
    return folder


@pytest.fixture(scope="module")
def git_url(repository):
    for words in ("init", "add --all", "-c user.name=Owner -c user.email=owner@example.org commit --message Golem"):
        run("git", *words.split(), cwd=repository)
    return f"git+file://localhost{repository}"  # pipx takes no URL without a host


@pytest.fixture(scope="module")
def wheel(repository, tmp_path_factory):
    """uv builds it from the sdist, which it leaves beside it."""
    folder = tmp_path_factory.mktemp("dist")
    run(program("uv"), "build", "--python", sys.executable, "--out-dir", folder, repository)
    return next(folder.glob("*.whl"))


def test_the_wheel_holds_every_file_of_the_four_packages_and_nothing_else(wheel, source_files):
    with zipfile.ZipFile(wheel) as archive:
        held = {name for name in archive.namelist() if ".dist-info/" not in name}
    assert held == {name for name in source_files if name.startswith(PACKAGES)}
    assert {f"{STATIC}index.html", "golem/store/migrations/env.py", "golem/strategies/templates/dca.py"} <= held


def test_the_sdist_holds_the_docs_and_examples_that_the_readme_points_to(wheel, source_files):
    with tarfile.open(next(wheel.parent.glob("*.tar.gz"))) as archive:
        held = {name.partition("/")[2] for name in archive.getnames()}
    assert {name for name in source_files if name.startswith(("docs/", "examples/"))} <= held


def python_of(version):
    found = run(program("uv"), "python", "find", "--system", "--no-project", version, code=None)
    return found.stdout.strip() or pytest.skip(f"Python {version} is not installed")


def write_prices(path):
    closes = [round(100 + 5 * math.sin(hour / 20), 2) for hour in range(400)]
    rows = (f"{1_700_002_800 + 3_600 * hour},{price},{price},{price},{price},1" for hour, price in enumerate(closes))
    path.write_text("\n".join(["time,open,high,low,close,volume", *rows]))
    return path


@pytest.mark.slow
@pytest.mark.timeout(900)
@pytest.mark.parametrize(
    ("installer", "source", "version"),
    [
        ("uv", "wheel", "3.11"),
        ("uv", "git_url", "3.12"),
        ("uv", "wheel", "3.13"),
        ("pipx", "git_url", "3.11"),
        ("pipx", "wheel", "3.12"),
        ("pipx", "git_url", "3.13"),
    ],
)
def test_an_installed_golem_runs_with_its_dashboard_and_says_how_to_add_an_extra(
    installer, source, version, request, repository, source_files, tmp_path
):
    golem = tmp_path / "bin" / "golem"
    flags = ("--data", write_prices(tmp_path / "prices.csv"), "--template", "sma-cross", "--name", "alice")
    with Home(tmp_path, api="on") as home:
        home.env |= dict.fromkeys(("UV_TOOL_BIN_DIR", "PIPX_BIN_DIR", "PIPX_MAN_DIR"), str(golem.parent))
        home.env |= dict.fromkeys(("UV_TOOL_DIR", "PIPX_HOME"), str(tmp_path / "tools"))
        home.env |= {"PYTHONPATH": "", "PIPX_DEFAULT_BACKEND": "pip"}
        away = {"cwd": tmp_path, "env": os.environ | home.env}
        install = ("tool", "install", "--compile-bytecode") if installer == "uv" else ("install",)
        run(program(installer), *install, "--python", python_of(version), request.getfixturevalue(source), **away)
        assert run(golem, "--version", **away).stdout == f"golem {PROJECT['version']}\n"

        slowly = home.start(golem, "run", *flags, "--pace", 1)
        url = eventually(lambda: re.search(r"Dashboard +(\S+)", home.output), "the dashboard's link")[1]
        with httpx.Client(base_url=url, timeout=90, trust_env=False) as browser:
            assert "<title>" in browser.get("/").text
            for name in source_files:
                if name.startswith(STATIC):
                    served = browser.get(f"/static/{name.removeprefix(STATIC)}")
                    assert served.content == (repository / name).read_bytes(), name
        assert str(tmp_path / "tools") in home.worker.cmdline()[0]
        slowly.send_signal(signal.SIGINT)
        assert slowly.wait(90) == 130

        lived = json.loads(run(golem, "run", *flags, "--pace", 0, "--json", "--report", "report.html", **away).stdout)
        tested = json.loads(run(golem, "backtest", *flags, "--json", **away).stdout)
        assert (lived["candles"], lived["digest"]) == (400, tested["digest"])
        assert lived["trades"] > 0
        assert "uPlot" in (tmp_path / "report.html").read_text()

        with_frames = (golem, "backtest", "--strategy", shutil.copy(ROOT / "examples" / "dip_frames.py", tmp_path))
        refusal = run(*with_frames, *flags[:2], code=2, **away).stderr
        run(*shlex.split(refusal.partition("is not installed. Run: ")[2]), **away)
        run(*with_frames, *flags[:2], **away)

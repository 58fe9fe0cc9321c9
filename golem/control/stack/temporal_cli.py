"""Finding the Temporal CLI, which holds the dev server, or installing it."""

import asyncio
import os
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Final

from filelock import FileLock

from golem.core.errors import GolemError

CONDA_SPEC: Final = "temporalio-cli >=1.7,<2"
INSTALL_TIMEOUT_S: Final = 300


def find_cli(cache: Path) -> Path | None:
    on_path = shutil.which("temporal")
    installed = cache / "temporal" / "temporal"
    return Path(on_path) if on_path else installed if os.access(installed, os.X_OK) else None


def ensure_cli(cache: Path, say: Callable[[str], None]) -> Path:
    if found := find_cli(cache):
        return found
    target = cache / "temporal"
    target.mkdir(parents=True, exist_ok=True)
    with FileLock(cache / "temporal.lock"):
        if found := find_cli(cache):
            return found
        say("Installing the Temporal CLI (once)...")
        failures = []
        for source, install in (("conda-forge", _from_conda_forge), ("Temporal's download site", _from_sdk)):
            staging = target / "staging"
            shutil.rmtree(staging, ignore_errors=True)
            staging.mkdir()
            try:
                program = asyncio.run(asyncio.wait_for(install(staging), INSTALL_TIMEOUT_S))
            except Exception as failure:  # noqa: BLE001 - each installer has its own errors; all are reported below
                failures.append(f"{source}: {str(failure)[:200] or type(failure).__name__}")
                continue
            program.replace(target / "temporal")  # only a whole program ever has this name
            shutil.rmtree(staging, ignore_errors=True)
            return target / "temporal"
    raise GolemError(
        "Could not install the Temporal CLI.\n  " + "\n  ".join(failures) + "\nPut `temporal` on PATH "
        "(https://docs.temporal.io/cli), or set GOLEM_TEMPORAL_ADDRESS. golem backtest needs neither."
    )


async def _from_conda_forge(staging: Path) -> Path:
    from rattler import VirtualPackage, install, solve

    records = await solve(["conda-forge"], [CONDA_SPEC], virtual_packages=VirtualPackage.detect())
    await install(records, staging / "prefix", cache_dir=staging / "packages", show_progress=False)
    return staging / "prefix" / "bin" / "temporal"


async def _from_sdk(staging: Path) -> Path:
    from temporalio.testing import WorkflowEnvironment

    # The SDK downloads the CLI only as part of starting a server.
    environment = await WorkflowEnvironment.start_local(download_dest_dir=str(staging))
    await environment.shutdown()
    return next(path for path in staging.iterdir() if path.name.startswith("temporal"))

"""Downloading packages with npm, which is borrowed from conda-forge where there is none."""

import asyncio
import os
import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path
from typing import Final

from golem.core.errors import GolemError

CONDA_SPEC: Final = "nodejs >=20"
DOWNLOAD_TIMEOUT_S: Final = 300
_COMPLAINT_CHARS: Final = 200


class NotFetched(GolemError):
    """A package that the devnet needs could not be downloaded."""


def pack(specs: Sequence[str], folder: Path) -> None:
    """Leaves each package's tarball in `folder`. Nothing in a package is run."""
    path = os.environ.get("PATH", os.defpath)
    if not shutil.which("npm"):
        path = f"{_borrow_node(folder)}{os.pathsep}{path}"
    try:
        subprocess.run(
            ["npm", "pack", "--ignore-scripts", "--loglevel=error", "--no-update-notifier", *specs],
            cwd=folder,
            env={**os.environ, "PATH": path},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=DOWNLOAD_TIMEOUT_S,
            check=True,
        )
    except subprocess.CalledProcessError as failure:
        # Its first line is the error's code. Later ones quote the registry's URL, which may hold a login.
        cause = failure.stderr.decode(errors="replace").strip().partition("\n")[0][:_COMPLAINT_CHARS]
    except subprocess.TimeoutExpired:
        cause = f"no answer in {DOWNLOAD_TIMEOUT_S} s"
    except OSError as failure:
        cause = str(failure.strerror)
    else:
        return
    raise NotFetched(f"npm could not download the devnet's packages ({cause}). Check that `npm pack {specs[0]}` works.")


def _borrow_node(folder: Path) -> Path:
    from rattler import VirtualPackage, exceptions, install, solve

    async def installing() -> None:
        records = await solve(["conda-forge"], [CONDA_SPEC], virtual_packages=VirtualPackage.detect())
        await install(records, folder / "node", cache_dir=folder / "conda", show_progress=False)

    # rattler's errors have no base of their own.
    its_own = (kind for kind in vars(exceptions).values() if isinstance(kind, type) and issubclass(kind, Exception))
    failures: tuple[type[Exception], ...] = (OSError, *its_own)
    try:
        asyncio.run(asyncio.wait_for(installing(), DOWNLOAD_TIMEOUT_S))
    except failures as failure:
        raise NotFetched(
            f"The devnet's packages come by npm, which is not on PATH, and conda-forge did not supply it "
            f"({type(failure).__name__}). Install Node.js, and try again."
        ) from None
    return folder / "node" / "bin"

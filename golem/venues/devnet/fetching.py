"""The cache of what a devnet needs from each package. A part that is there is whole, and was checked."""

import hashlib
import os
import shutil
import tarfile
from collections.abc import Callable, Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Final

from filelock import FileLock

from golem.core.errors import BadInput, GolemError
from golem.venues.devnet import npm
from golem.venues.devnet.bytecode import Bytecode
from golem.venues.devnet.packages import CONTRACT_PACKAGES, Package, anvil_package

Say = Callable[[str], None]
_PLACES: Final = {
    "program": "package/bin/{0}",
    "hardhat": "package/artifacts/contracts/*{0}.sol/{0}.json",
    "sol-compiler": "package/abi/v0.6/{0}.json",
    "module": "package/dist/bytecode/{0}.mjs",
}


def fetch_all(cache: Path, say: Say | None = None) -> None:
    fetch(cache, [*CONTRACT_PACKAGES, *([] if shutil.which("anvil") else [anvil_package()])], say)


def anvil_program(cache: Path) -> Path:
    if on_path := shutil.which("anvil"):
        return Path(on_path)
    fetch(cache, [package := anvil_package()])
    return kept_at(cache, package, "anvil")


def published_contracts(cache: Path) -> dict[str, Bytecode]:
    fetch(cache, CONTRACT_PACKAGES)
    files = {part: kept_at(cache, package, part) for package in CONTRACT_PACKAGES for part in package.parts}
    try:
        return {name: Bytecode.from_json(file.read_bytes()) for name, file in files.items()}
    except (OSError, ValueError, TypeError):
        raise GolemError(f"{cache / 'devnet'} is damaged. Delete it, and it is downloaded again.") from None


def kept_at(cache: Path, package: Package, part: str) -> Path:
    return cache / "devnet" / f"{_stem(package)}-{package.sha256[:8]}" / part


def fetch(cache: Path, packages: Sequence[Package], say: Say | None = None) -> None:
    if not _missing(cache, packages):
        return
    staging = cache / "devnet" / "staging"
    try:
        staging.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(cache / "devnet.lock"):
            if missing := _missing(cache, packages):
                if say:
                    say("Downloading the local chain and its contracts (once)...")
                _download(cache, missing, staging)
    except OSError as failure:
        raise BadInput(f"Cannot write to {cache}: {failure.strerror}. Set GOLEM_CACHE to another folder.") from None


def _missing(cache: Path, packages: Sequence[Package]) -> list[Package]:
    return [each for each in packages if not all(kept_at(cache, each, part).exists() for part in each.parts)]


def _download(cache: Path, packages: Sequence[Package], staging: Path) -> None:
    shutil.rmtree(staging, ignore_errors=True)  # left by one that was killed
    staging.mkdir()
    try:
        npm.pack([package.spec for package in packages], staging)
        for package in packages:
            tarball = staging / f"{_stem(package)}.tgz"
            _check(package, tarball)
            _extract(cache, package, tarball)
    finally:
        shutil.rmtree(staging, ignore_errors=True)


def _check(package: Package, tarball: Path) -> None:
    if not tarball.exists() or hashlib.sha256(tarball.read_bytes()).hexdigest() != package.sha256:
        raise npm.NotFetched(
            f"What npm gave for {package.spec} does not have the SHA-256 that Golem expects, so it is not used. "
            "Check which registry npm is set to: npm config get registry"
        )


def _extract(cache: Path, package: Package, tarball: Path) -> None:
    with tarfile.open(tarball) as archive:
        for member in archive:
            part = Path(member.name).stem
            if part not in package.parts or not fnmatchcase(member.name, _PLACES[package.layout].format(part)):
                continue
            source = archive.extractfile(member)
            assert source is not None
            if package.layout == "program":
                content, mode = source.read(), 0o755
            else:
                content, mode = Bytecode.published(package.layout, source.read()).as_json(), 0o644
            _keep(content, mode, tarball.with_name("draft"), kept_at(cache, package, part))


def _keep(content: bytes, mode: int, draft: Path, target: Path) -> None:
    with draft.open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
    draft.chmod(mode)
    target.parent.mkdir(exist_ok=True)
    draft.replace(target)


def _stem(package: Package) -> str:
    """As npm names its tarball."""
    return f"{package.name.removeprefix('@').replace('/', '-')}-{package.version}"

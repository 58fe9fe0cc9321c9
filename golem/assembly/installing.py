"""The command that adds an extra to this installation, however it was made.

Golem is in no package index, so no command here asks one for Golem by name: that would fetch a stranger's package.
"""

import json
import shlex
import sys
import tomllib
from importlib.metadata import Distribution, distributions
from pathlib import Path
from typing import Final
from urllib.parse import urlsplit
from urllib.request import url2pathname

DISTRIBUTION: Final = "bardo-golem"
EXTRAS: Final = {"frames": ("pandas>=2.2,<4",), "bench": ("backtesting>=0.6.6,<0.7", "pandas>=2.2,<4")}


def install_command(extra: str, *also: str) -> str:
    """`also` names packages that belong to no extra."""
    prefix, packages = Path(sys.prefix), (*EXTRAS[extra], *also)
    installed = next(iter(distributions(name=DISTRIBUTION)), None)
    if (prefix / "pipx_metadata.json").exists():
        return shlex.join(("pipx", "inject", prefix.name, *packages))
    receipt = prefix / "uv-receipt.toml"
    if receipt.exists() and installed and (words := _as_uv_tool(installed, receipt, extra, also)):
        return shlex.join(words)
    if installed and (installed.read_text("INSTALLER") or "").strip() == "uv":  # its environments have no pip
        return shlex.join(("uv", "pip", "install", "--python", sys.executable, *packages))
    return shlex.join((sys.executable, "-m", "pip", "install", *packages))


def _as_uv_tool(installed: Distribution, receipt: Path, extra: str, also: tuple[str, ...]) -> list[str] | None:
    """uv keeps only what its last command asked for, so this asks again for all of it. None if it cannot."""
    asked = tomllib.loads(receipt.read_text(encoding="utf-8"))["tool"]["requirements"]
    own = [each for each in asked if each["name"] == DISTRIBUTION]
    others = [each for each in asked if each not in own]
    source = _source(installed)
    if not (source and own) or any(each.keys() - {"name", "specifier"} for each in others):
        return None
    extras = ",".join(sorted({extra, *own[0].get("extras", ())}))
    beside = dict.fromkeys((*(each["name"] + each.get("specifier", "") for each in others), *also))
    return [
        *("uv", "tool", "install", "--python", "{}.{}".format(*sys.version_info), "--compile-bytecode"),
        *(word for package in beside for word in ("--with", package)),
        *(["--editable"] if "editable" in own[0] else []),
        f"{DISTRIBUTION}[{extras}] @ {source}",
    ]


def _source(installed: Distribution) -> str | None:
    """Where it came from, if that is known and still there."""
    origin = json.loads(installed.read_text("direct_url.json") or "{}")
    url: str = origin.get("url", "")
    if not url or (url.startswith("file:") and not Path(url2pathname(urlsplit(url).path)).exists()):
        return None
    if vcs := origin.get("vcs_info"):
        url = f"{vcs['vcs']}+{url}" + (f"@{vcs['requested_revision']}" if "requested_revision" in vcs else "")
    return url + (f"#subdirectory={origin['subdirectory']}" if "subdirectory" in origin else "")

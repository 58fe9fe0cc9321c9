"""The settings that a service starts with. They hold secrets, so they are in a private file, and not in its unit."""

import json
import os
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Final

from golem.core.errors import BadInput

_PROXIES: Final = ("HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY")
_READ_BY_LIBRARIES: Final = (
    *("PATH", "SSL_CERT_FILE", "SSL_CERT_DIR", "REQUESTS_CA_BUNDLE", "FORWARDED_ALLOW_IPS"),
    *_PROXIES,
    *map(str.lower, _PROXIES),
)
_LEFT_OUT: Final = ("GOLEM_HOME", "GOLEM_OWNER_PASSWORD")  # the owner's key is for a command that they type
_PATHS: Final = (
    *("GOLEM_CACHE", "GOLEM_EMBEDDING_FOLDER"),
    *("GOLEM_TEMPORAL_TLS_CA", "GOLEM_TEMPORAL_TLS_CERT", "GOLEM_TEMPORAL_TLS_KEY"),
)


def is_setting(name: str) -> bool:
    return name.upper().startswith("GOLEM_")


def file_in(home: Path) -> Path:
    return home / "service.json"


def merged(kept: Mapping[str, str], environment: Mapping[str, str]) -> dict[str, str]:
    """Only an empty value drops a setting. Or an install from a fresh shell would cost a live Golem its key."""
    given = {name.upper(): value for name, value in environment.items() if is_setting(name)}
    given |= {name: environment[name] for name in _READ_BY_LIBRARIES if name in environment}
    return {
        name: str(Path(value).expanduser().absolute()) if name in _PATHS else value
        for name, value in sorted({**kept, **given}.items())
        if value and name not in _LEFT_OUT
    }


def read(home: Path) -> dict[str, str] | None:
    file = file_in(home)
    try:
        kept = json.loads(file.read_bytes())
    except FileNotFoundError:
        return None
    except OSError as failure:
        raise BadInput(f"Cannot read {file}: {failure.strerror}.") from None
    except ValueError:
        kept = None
    if not (isinstance(kept, dict) and all(isinstance(value, str) for value in kept.values())):
        raise BadInput(f"{file} is not a JSON object of texts. Mend it, or delete it and run golem service install.")
    return kept


def write(home: Path, settings: Mapping[str, str]) -> None:
    """It appears whole, and nobody else can read it at any moment."""
    try:
        with tempfile.NamedTemporaryFile("w", dir=home, prefix=".service-", delete=False) as draft:
            print(json.dumps(settings, indent=2), file=draft, flush=True)
            os.fsync(draft)
        Path(draft.name).replace(file_in(home))
    except OSError as failure:
        raise BadInput(f"Cannot write {file_in(home)}: {failure.strerror}.") from None

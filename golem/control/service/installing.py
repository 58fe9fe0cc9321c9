"""Installing a home's service, looking at it, and taking it away."""

import os
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from golem.control.home import folder, open_database
from golem.control.service import carried
from golem.control.service.job import InitSystem
from golem.control.settings import Settings, load_settings
from golem.control.stack import supervisor
from golem.control.stack.temporal_cli import ensure_cli
from golem.core.errors import BadInput, GolemError


@dataclass(frozen=True, slots=True)
class Standing:
    name: str
    file: str
    installed: bool
    pid: int | None
    settings: list[str]  # their names alone
    log: str
    advice: str | None


def standing(init: InitSystem) -> Standing:
    init.check()
    names = [name for name in carried.read(init.job.home) or () if carried.is_setting(name)]
    installed = init.file.exists()
    advice = init.advice() if installed else None
    return Standing(init.job.name, str(init.file), installed, init.pid(), names, init.log, advice)


def settings_of(init: InitSystem) -> Settings:
    """As its service would have them after an install from this shell. This process takes them on."""
    os.environ.update(carried.merged(carried.read(init.job.home) or {}, os.environ))
    return load_settings()


def install(init: InitSystem, say: Callable[[str], None]) -> bool:
    """Returns once a worker is polling, and tells whether it had to start or restart the service."""
    init.check()
    home, settings = init.job.home, settings_of(init)
    _check_alone(settings, init)
    _check_can_start(settings, say)
    kept, text = carried.read(home), init.text().encode()
    wanted = carried.merged(kept or {}, os.environ)
    if is_new := not (init.pid() and kept == wanted and init.file.exists() and init.file.read_bytes() == text):
        carried.write(home, wanted)
        _write(init.file, text)
    init.enable()
    if is_new:
        init.start()
    _await_work(settings, init)
    return is_new


def uninstall(init: InitSystem) -> bool:
    """Returns whether there was one. The secrets that it kept go too, and the Golems stay."""
    init.check()
    if was_there := init.file.exists() or init.pid() is not None:
        init.stop()
        init.remove()
    carried.file_in(init.job.home).unlink(missing_ok=True)
    return was_there


def _check_alone(settings: Settings, init: InitSystem) -> None:
    holders = [holder for role in ("up", "supervisor") if (holder := supervisor.Role(settings, role).holder())]
    if others := [holder.pid for holder in holders if holder.pid != init.pid()]:
        raise BadInput(
            f"This home's stack is up already, under process {others[0]} and not as a service. "
            "Run golem down, and then install. Golems go on where they stopped."
        )


def _check_can_start(settings: Settings, say: Callable[[str], None]) -> None:
    """So that what is wrong is said here, and not in a log every few seconds."""
    if settings.flaws:
        raise BadInput(" ".join(settings.flaws))
    folder(settings, "logs")
    database = open_database(settings)
    if database.is_sqlite and not Path(str(database.url.database)).is_absolute():
        raise BadInput("GOLEM_DATABASE_URL holds a relative path, and a service runs elsewhere. Give the whole path.")
    if not settings.temporal_address:
        ensure_cli(settings.cache, say)


def _write(file: Path, text: bytes) -> None:
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        (draft := file.with_suffix(".draft")).write_bytes(text)
        draft.chmod(0o644)  # launchd refuses one that others can write
        draft.replace(file)
    except OSError as failure:
        raise BadInput(f"Cannot write {file}: {failure.strerror}.") from None


def _await_work(settings: Settings, init: InitSystem) -> None:
    role, deadline = supervisor.Role(settings, "up"), time.monotonic() + supervisor.READY_WAIT_S
    first = None
    while True:
        pid, holder = init.pid(), role.holder()
        obstacle = supervisor.obstacle_to_work(settings) if holder and holder.pid == pid else "It has not started."
        if obstacle is None:
            return
        if (has_died := first not in (None, pid)) or time.monotonic() > deadline:
            raise GolemError(
                f"The service is installed, but does not work. {'It stopped at once.' if has_died else obstacle} "
                f"It is tried again until golem service uninstall. Its log: {init.log}"
            )
        first = pid
        time.sleep(0.2)

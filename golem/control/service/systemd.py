"""A unit of the user's own systemd."""

import os
import pwd
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Final

from golem.control.service.job import OPEN_FILES, RESTART_GAP_S, STOP_S, Job, ask, complaint, order
from golem.core.errors import BadInput

_SYSTEMCTL: Final = ("systemctl", "--user")
_LINGERING: Final = Path("/var/lib/systemd/linger")
# systemd refuses a program whose own path holds a quote or a backslash, and takes any argument.
_THROUGH_SH: Final = ("/bin/sh", "-c", 'exec "$0" "$@"')
_ESCAPES: Final = str.maketrans({"\\": "\\\\", '"': '\\"', "%": "%%", "$": "$$"})
_UNIT: Final = """\
# Written by golem service install. The settings are in service.json, in the home.
[Unit]
Description=Golem: Temporal, a worker and the server
StartLimitIntervalSec=0

[Service]
ExecStart={command}
SyslogIdentifier={name}
Restart=on-failure
RestartSec={restart_gap_s}
# Only the supervisor is told to stop, so that Temporal outlasts the worker's last sales.
KillMode=mixed
TimeoutStopSec={stop_s}
OOMPolicy=continue
LimitNOFILE={open_files}
UMask=0077

[Install]
WantedBy=default.target
"""


@dataclass(slots=True)
class Systemd:
    job: Job

    @property
    def file(self) -> Path:
        config = Path(os.environ.get("XDG_CONFIG_HOME", ""))
        return (config if config.is_absolute() else Path.home() / ".config") / "systemd" / "user" / self._unit

    @property
    def log(self) -> str:
        return f"journalctl --user-unit {self._unit}"

    @property
    def _unit(self) -> str:
        return f"{self.job.name}.service"

    def text(self) -> str:
        command = " ".join(f'"{word.translate(_ESCAPES)}"' for word in (*_THROUGH_SH, *self.job.command))
        limits = {"restart_gap_s": RESTART_GAP_S, "stop_s": STOP_S, "open_files": OPEN_FILES}
        return _UNIT.format(command=command, name=self.job.name, **limits)

    def check(self) -> None:
        otherwise = "golem up --detach runs the stack without it."
        if shutil.which("systemctl") is None:
            raise BadInput(f"There is no systemd here: systemctl is not on PATH. {otherwise}")
        if (answer := ask(*_SYSTEMCTL, "show", "--property=Version")).returncode:
            raise BadInput(
                f"Your systemd does not answer ({complaint(answer)}). A container has none, and a shell from su or "
                f"sudo cannot reach it: log in as this user. {otherwise}"
            )

    def pid(self) -> int | None:
        return int(order(*_SYSTEMCTL, "show", "--property=MainPID", "--value", self._unit)) or None

    def enable(self) -> None:
        order(*_SYSTEMCTL, "enable", str(self.file))  # by its path: systemd may have another XDG_CONFIG_HOME
        order(*_SYSTEMCTL, "daemon-reload")

    def start(self) -> None:
        order(*_SYSTEMCTL, "restart", self._unit)  # start would sit out the rest after a failure

    def stop(self) -> None:
        if order(*_SYSTEMCTL, "show", "--property=ActiveState", "--value", self._unit).strip() != "inactive":
            order(*_SYSTEMCTL, "stop", self._unit)

    def remove(self) -> None:
        ask(*_SYSTEMCTL, "disable", self._unit)  # which fails if it was never enabled
        self.file.unlink(missing_ok=True)
        order(*_SYSTEMCTL, "daemon-reload")
        ask(*_SYSTEMCTL, "reset-failed", self._unit)

    def advice(self) -> str | None:
        if (_LINGERING / (user := pwd.getpwuid(os.getuid()).pw_name)).exists():
            return None
        return f"It stops when you log out. To keep it running, and start it at boot: loginctl enable-linger {user}"

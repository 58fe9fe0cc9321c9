"""What the service runs: golem up, with the settings that golem service install kept. Its argument is the home."""

import os
import sys
from pathlib import Path

from golem.control.service import carried
from golem.core.errors import BadInput


def main() -> None:
    home = Path(sys.argv[1])
    try:
        kept = carried.read(home)
    except BadInput as wrong:
        sys.exit(str(wrong))
    if kept is None:  # with the defaults it might open another database, or be unable to sign
        sys.exit(f"{carried.file_in(home)} is missing. Run golem service install again.")
    inherited = {name: value for name, value in os.environ.items() if not carried.is_setting(name)}
    command = [sys.executable, "-P", "-m", "golem.cli", "up"]
    os.execve(sys.executable, command, {**inherited, **kept, "GOLEM_HOME": str(home)})


if __name__ == "__main__":
    main()

"""Exit codes that several commands share."""

from typing import Final

INTERRUPTED: Final = 130  # as a shell reports Ctrl-C

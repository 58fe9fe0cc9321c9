"""Text in a CSV file, which a spreadsheet must not take for anything else."""

import re
from typing import Final

# Where a spreadsheet splits at semicolons or tabs, a cell can also begin after one, or after a line's end.
_FORMULA: Final = re.compile(r'(^|[;\t\r\n])(?=[\s"]*[=+\-@])')


def as_text(cell: str) -> str:
    """A spreadsheet would run a cell that starts like a formula."""
    return _FORMULA.sub(r"\1'", cell)

"""Whether the stack is up, for callers that ask all the time. Finding out reads every process's command line."""

import time
from dataclasses import dataclass
from typing import Final
from urllib.parse import quote

from golem.control.settings import Settings
from golem.control.stack.supervisor import addresses_of
from golem.control.stack.vigil import is_stack_down
from golem.core.payloads import life_workflow_id

FRESH_S: Final = 2


@dataclass(frozen=True, slots=True)
class Outlook:
    has_temporal: bool
    stack_down: bool
    workflows_url: str | None

    def workflow_url(self, golem_id: str) -> str | None:
        return self.workflows_url and f"{self.workflows_url}/{quote(life_workflow_id(golem_id), safe='')}"


_seen: dict[object, tuple[float, Outlook]] = {}


def outlook_of(settings: Settings) -> Outlook:
    key = settings.home, settings.temporal_address
    if (known := _seen.get(key)) and time.monotonic() - known[0] < FRESH_S:
        return known[1]
    addresses = addresses_of(settings)
    ui = addresses and addresses.temporal_ui
    workflows_url = f"{ui.rstrip('/')}/namespaces/{settings.temporal_namespace}/workflows" if ui else None
    outlook = Outlook(addresses is not None, addresses is None or is_stack_down(settings), workflows_url)
    _seen[key] = time.monotonic(), outlook
    return outlook

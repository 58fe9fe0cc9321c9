"""Signals on their way to the SQL inbox. Handlers only record them; a task beside the life posts them in order."""

import json
from contextlib import suppress
from datetime import timedelta
from typing import Any, Final

from temporalio import workflow
from temporalio.exceptions import FailureError

from golem.core import bounds
from golem.core.payloads import MAIL_SIGNAL, POST_ACTIVITY, Command, CommandKind, Posting, life_workflow_id
from workflows.stepping import RETRY

_POST_TIMEOUT: Final = timedelta(seconds=3)
_ARGUMENT_KEYS: Final = ("instruction", "text", "amount_usdc", "amount", "usd")


class Mailbox:
    def __init__(self, golem_id: str, unposted: list[Command]) -> None:
        self.unposted = list(unposted)
        self.has_mail = False  # the inbox holds something that no step has been asked to read
        self.closed = False
        self._golem_id = golem_id

    def record(self, kind: CommandKind, payload: tuple[Any, ...] = ()) -> None:
        self.unposted.append(Command(f"signal-{workflow.uuid4()}", kind, _argument(payload[0]) if payload else ""))

    async def post_until_closed(self) -> None:
        while True:
            await workflow.wait_condition(lambda: self.closed or bool(self.unposted))
            if self.closed:
                return
            await self.post()

    async def post(self) -> None:
        batch = self.unposted[: bounds.COMMANDS_PER_READ]
        reader_id = await workflow.execute_activity(
            POST_ACTIVITY,
            Posting(self._golem_id, batch),
            result_type=str,
            start_to_close_timeout=_POST_TIMEOUT,
            retry_policy=RETRY,
            summary=batch[0].kind.value if len(batch) == 1 else f"{len(batch)} commands",
        )
        del self.unposted[: len(batch)]
        self.has_mail = True
        if reader_id != self._golem_id:
            with suppress(FailureError):  # a successor that has not started yet reads the inbox first thing
                await workflow.get_external_workflow_handle(life_workflow_id(reader_id)).signal(MAIL_SIGNAL)


def _argument(payload: Any) -> str:
    """Any JSON is taken, since a handler that raised would stall the workflow. The Golem refuses nonsense."""
    if isinstance(payload, dict):
        payload = next((payload[key] for key in _ARGUMENT_KEYS if key in payload), payload)
    text = payload if isinstance(payload, str) else "" if payload is None else json.dumps(payload, default=repr)
    return text[: bounds.COMMAND_CHARS + 1].encode(errors="replace").decode()

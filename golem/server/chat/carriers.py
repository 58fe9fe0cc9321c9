"""A carrier for each channel that is set up, and trying them out."""

import time
from collections.abc import Callable
from dataclasses import dataclass

from golem.control.chat.channels import WEBHOOK, Channels, DiscordBot, TelegramBot
from golem.control.chat.pacing import new_id
from golem.server.chat.calling import Carrier, Failed
from golem.server.chat.discord import Discord
from golem.server.chat.telegram import Telegram
from golem.server.chat.webhook import Webhook
from golem.store.bindings import Binding
from golem.store.deliveries import Message


@dataclass(frozen=True, slots=True)
class Trial:
    channel: str
    user_id: str | None
    trouble: str | None


def carriers_of(channels: Channels, clock: Callable[[], float]) -> dict[str, Carrier]:
    carriers: dict[str, Carrier] = {}
    for name, channel in channels.usable.items():
        if isinstance(channel, TelegramBot):
            carriers[name] = Telegram(channel)
        else:
            carriers[name] = Discord(channel) if isinstance(channel, DiscordBot) else Webhook(channel, clock)
    return carriers


async def try_out(channels: Channels, bound: list[Binding]) -> list[Trial]:
    """Past the outbox, so that it works with the stack down, and says at once what is wrong."""
    trials = [Trial(name, None, mistake) for name, mistake in channels.mistakes.items()]
    for name, carrier in carriers_of(channels, time.time).items():
        recipients = [""] if name == WEBHOOK else [each.user_id for each in bound if each.platform == name]
        if not recipients:
            trials.append(Trial(name, None, f"Nobody is bound. Run golem chat bind {name}."))
        for recipient in recipients:
            message = Message(new_id(), "test", "info", "This is a test. Golem's alerts will come here.")
            try:
                await carrier.send(recipient, [message], time.time())
                trials.append(Trial(name, recipient or None, None))
            except Failed as failure:
                trials.append(Trial(name, recipient or None, str(failure)))
        await carrier.close()
    return trials

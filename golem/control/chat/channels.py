"""The channels that the settings describe. A wrong one is reported and left out, and stops nothing else."""

import re
from dataclasses import dataclass, field
from typing import Final
from urllib.parse import urlsplit

from pydantic import SecretStr

from golem.control.chat import rules
from golem.control.settings import Settings
from golem.core.errors import BadInput

TELEGRAM: Final = "telegram"
DISCORD: Final = "discord"
WEBHOOK: Final = "webhook"
PLATFORMS: Final = (TELEGRAM, DISCORD)
NEEDS: Final = {
    TELEGRAM: "GOLEM_TELEGRAM_TOKEN",
    DISCORD: "GOLEM_DISCORD_TOKEN, GOLEM_DISCORD_APPLICATION_ID and GOLEM_DISCORD_PUBLIC_KEY",
    WEBHOOK: "GOLEM_WEBHOOK_URL",
}


@dataclass(frozen=True, slots=True)
class TelegramBot:
    url: str
    token: str = field(repr=False)

    @property
    def id(self) -> str:
        return self.token.partition(":")[0]


@dataclass(frozen=True, slots=True)
class DiscordBot:
    url: str
    token: str = field(repr=False)
    application_id: str
    public_key: bytes


@dataclass(frozen=True, slots=True)
class Hook:
    url: str = field(repr=False)
    secret: str = field(repr=False)
    opted_in: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Channels:
    usable: dict[str, TelegramBot | DiscordBot | Hook]
    mistakes: dict[str, str]


def channels_of(settings: Settings) -> Channels:
    found = Channels({}, {})
    for name, read in ((TELEGRAM, _telegram), (DISCORD, _discord), (WEBHOOK, _hook)):
        try:
            if channel := read(settings):
                found.usable[name] = channel
        except BadInput as mistake:
            found.mistakes[name] = str(mistake)
    return found


def _telegram(settings: Settings) -> TelegramBot | None:
    if not (token := _plain(settings.telegram_token)):
        return None
    if not re.fullmatch(r"\d+:[\w-]+", token, re.ASCII):
        raise BadInput("GOLEM_TELEGRAM_TOKEN is not a token like 123456:ABC-def. Copy it again from BotFather.")
    return TelegramBot(_address(settings.telegram_url, "GOLEM_TELEGRAM_URL").rstrip("/"), token)


def _discord(settings: Settings) -> DiscordBot | None:
    token = _plain(settings.discord_token)
    application_id, key = (settings.discord_application_id or "").strip(), (settings.discord_public_key or "").strip()
    if not (token or application_id or key):
        return None
    if not (token and application_id and key):
        raise BadInput(f"Discord needs all of {NEEDS[DISCORD]}.")
    if not re.fullmatch(r"[!-~]+", token):
        raise BadInput("GOLEM_DISCORD_TOKEN holds a character that no token has. Copy it again.")
    if not re.fullmatch(r"[0-9]{1,20}", application_id):
        raise BadInput("GOLEM_DISCORD_APPLICATION_ID is not a number. Copy it from the application's page.")
    if not re.fullmatch(r"[0-9a-fA-F]{64}", key):
        raise BadInput("GOLEM_DISCORD_PUBLIC_KEY is not 64 hex digits. Copy it from the application's page.")
    url = _address(settings.discord_url, "GOLEM_DISCORD_URL").rstrip("/")
    return DiscordBot(url, token, application_id, bytes.fromhex(key))


def _hook(settings: Settings) -> Hook | None:
    if not (url := _plain(settings.webhook_url)):
        return None
    wanted = tuple(settings.webhook_alerts.replace(",", " ").lower().split())
    if not set(wanted) <= rules.RULES.keys():
        raise BadInput(f"GOLEM_WEBHOOK_ALERTS names an unknown alert. It can add {' and '.join(rules.OPT_IN)}.")
    return Hook(_address(url, "GOLEM_WEBHOOK_URL"), _plain(settings.webhook_secret), wanted)


def _plain(secret: SecretStr | None) -> str:
    return secret.get_secret_value().strip() if secret else ""


def _address(url: str, setting: str) -> str:
    """No error quotes it: a webhook's address is often its password."""
    url = url.strip()
    try:
        parts = urlsplit(url)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    if not (usable and url.isprintable()) or " " in url:
        raise BadInput(f"{setting} is not an address that starts with http:// or https://.")
    return url

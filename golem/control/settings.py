"""Settings of an installation, from GOLEM_ environment variables. Secrets come from here and nowhere else."""

from pathlib import Path
from typing import Annotated, Any, Final, Literal
from urllib.parse import urlsplit

import platformdirs
from pydantic import Field, PrivateAttr, SecretStr, ValidationError, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from golem.core.errors import BadInput
from golem.core.money import to_micros
from golem.reasoners.model_config import DAILY_CALLS, TIMEOUT_S, ModelConfig, Provider, Tariff
from golem.store.qdrant_server import QdrantServer

_Price = Annotated[float | None, Field(ge=0, le=1_000_000, allow_inf_nan=False)]
_ModelName = Annotated[str | None, Field(max_length=200)]
# What stands in for one of these when it is wrong, since none of them may stop the stack or a kill.
_STAND_INS: Final[dict[str, Any]] = {"api": "off", "api_port": None, "log_format": "json"}


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="GOLEM_", env_ignore_empty=True, hide_input_in_errors=True)

    home: Path = Field(default_factory=lambda: platformdirs.user_data_path("golem", appauthor=False))
    cache: Path = Field(default_factory=lambda: platformdirs.user_cache_path("golem", appauthor=False))
    database_url: SecretStr | None = None

    temporal_address: str | None = None  # None is the dev server that Golem runs itself
    temporal_namespace: str = "default"
    temporal_api_key: SecretStr | None = None
    temporal_tls: bool = False
    temporal_tls_ca: Path | None = None
    temporal_tls_cert: Path | None = None
    temporal_tls_key: Path | None = None
    temporal_ui_url: str | None = None
    task_queue: str = "golem"

    heartbeat_url: SecretStr | None = None
    heartbeat_seconds: float = Field(default=60, ge=0.1, le=86_400)
    backup_hours: float = Field(default=6, ge=0, le=24 * 365)  # 0 is never

    llm_url: SecretStr | None = None
    llm_provider: Provider | None = None  # None goes by the URL's host
    llm_api_key: SecretStr | None = None
    llm_model: _ModelName = None
    llm_model_t1: _ModelName = None
    llm_model_t2: _ModelName = None
    llm_model_t3: _ModelName = None
    llm_usd_per_mtok_in: _Price = None
    llm_usd_per_mtok_in_t1: _Price = None
    llm_usd_per_mtok_in_t2: _Price = None
    llm_usd_per_mtok_in_t3: _Price = None
    llm_usd_per_mtok_out: _Price = None
    llm_usd_per_mtok_out_t1: _Price = None
    llm_usd_per_mtok_out_t2: _Price = None
    llm_usd_per_mtok_out_t3: _Price = None
    llm_timeout_seconds: float = Field(default=TIMEOUT_S, ge=0.1, le=600)
    llm_daily_cap_usd: float | None = Field(default=None, ge=0, le=1_000_000, allow_inf_nan=False)
    llm_daily_calls: int = Field(default=DAILY_CALLS, ge=0, le=100_000)

    qdrant_url: SecretStr | None = None  # None is qdrant-client's local mode
    qdrant_api_key: SecretStr | None = None
    embedding_folder: Path | None = None

    styx: Literal["on", "off"] = "on"
    styx_url: SecretStr | None = None  # None is the home's own Styx
    styx_token: SecretStr | None = None
    styx_database_url: SecretStr | None = None  # of a Styx that this home serves

    api: Literal["on", "off"] = "on"
    api_host: str = "127.0.0.1"
    api_port: int | None = Field(default=None, ge=1, le=65_535)  # None is 8402, or a free one if that is taken
    api_url: str | None = None  # what browsers call it behind a proxy; several are separated by commas
    log_format: Literal["json", "text"] = "json"

    telegram_token: SecretStr | None = None
    telegram_url: str = "https://api.telegram.org"
    discord_token: SecretStr | None = None
    discord_application_id: str | None = None
    discord_public_key: str | None = None
    discord_url: str = "https://discord.com/api/v10"
    webhook_url: SecretStr | None = None
    webhook_secret: SecretStr | None = None
    webhook_alerts: str = ""  # opt-in alerts, separated by commas

    telemetry_url: SecretStr | None = None  # None sends nothing
    telemetry_key: SecretStr | None = None

    rpc_url: SecretStr | None = None  # one for each chain, separated by spaces
    key_password: SecretStr | None = None  # opens the keys that Golems sign with
    owner_password: SecretStr | None = None  # opens --keystore, where there is no terminal to ask on

    history_days: int = Field(default=30, ge=1, le=365)  # for which the dev server keeps a finished workflow
    steps_per_run: int = Field(default=50, ge=1, le=2_000)  # before a workflow continues as new
    cold_load: bool = False
    tick_seconds: int | None = Field(default=None, ge=1, le=120)  # for benchmarks: no live tick waits longer

    _flaws: list[str] = PrivateAttr(default_factory=list)

    @field_validator("home", "cache")
    @classmethod
    def _absolute(cls, path: Path) -> Path:
        return path.expanduser().resolve()

    @field_validator("heartbeat_url")
    @classmethod
    def _web_address(cls, url: SecretStr | None) -> SecretStr | None:
        if url and not url.get_secret_value().startswith(("http://", "https://")):
            raise ValueError("it must start with http:// or https://")
        return url

    @property
    def flaws(self) -> list[str]:
        """What is wrong with the server's settings, and so is ignored."""
        wrong_url = len(self.api_urls) < len(_listed(self.api_url))
        return self._flaws + ["GOLEM_API_URL is not a list of addresses like https://golem.example.org."] * wrong_url

    @property
    def api_urls(self) -> list[str]:
        return [url.rstrip("/") for url in _listed(self.api_url) if _is_plain_address(url)]

    @property
    def sends_news(self) -> bool:
        """Whether the server has work to do when nobody is calling it."""
        return bool(self.telegram_token or self.discord_token or self.webhook_url or self.telemetry_url)

    @property
    def llm(self) -> ModelConfig | None:
        """Raises BadInput here and not at loading, so that half a model's settings cannot stand in a kill's way."""
        if self.llm_url is None:
            return None
        url = self.llm_url.get_secret_value().strip()
        host, has_login = _model_host(url)
        provider = self.llm_provider or ("anthropic" if host == "api.anthropic.com" else "openai")
        key = self.llm_api_key.get_secret_value().strip() if self.llm_api_key else ""
        if not (key.isascii() and key.isprintable()):
            raise BadInput("GOLEM_LLM_API_KEY holds a character that a header cannot carry. Copy the key again.")
        if key and has_login and provider == "openai":
            raise BadInput("GOLEM_LLM_API_KEY and the login in GOLEM_LLM_URL need the same header. Keep one of them.")
        tariffs, assumed = [], False
        for tier in ("t1", "t2", "t3"):
            model = getattr(self, f"llm_model_{tier}") or self.llm_model
            if not (model and model.strip() and model.isprintable()):
                raise BadInput("GOLEM_LLM_URL is set, so GOLEM_LLM_MODEL must name a model that it serves.")
            prices = {name: self._price(name, tier) for name in ("usd_per_mtok_in", "usd_per_mtok_out")}
            tariffs.append(Tariff(model.strip(), **{name: usd for name, usd in prices.items() if usd is not None}))
            assumed |= None in prices.values()
        cap = None if self.llm_daily_cap_usd is None else to_micros(self.llm_daily_cap_usd)
        return ModelConfig(
            url, tuple(tariffs), provider, key, self.llm_timeout_seconds, cap, self.llm_daily_calls, assumed
        )

    @property
    def qdrant(self) -> QdrantServer | None:
        """Like `llm`, it raises BadInput only when asked for."""
        if self.qdrant_url is None:
            return None
        url = self.qdrant_url.get_secret_value().strip()
        key = self.qdrant_api_key.get_secret_value().strip() if self.qdrant_api_key else ""
        if not _is_plain_address(url):
            raise BadInput("GOLEM_QDRANT_URL is not an address like http://localhost:6333, with no login in it.")
        if not (key.isascii() and key.isprintable()):
            raise BadInput("GOLEM_QDRANT_API_KEY holds a character that a header cannot carry. Copy the key again.")
        return QdrantServer(url, key or None)

    @property
    def joined_styx(self) -> tuple[str, str] | None:
        """The address of another's Styx, and the owner's token there. It too raises BadInput only when asked for."""
        if self.styx_url is None:
            return None
        url = self.styx_url.get_secret_value().strip().rstrip("/").removesuffix("/v1/styx")
        token = self.styx_token.get_secret_value().strip() if self.styx_token else ""
        if not (_is_plain_address(url) and url.isascii() and url.isprintable()) or "?" in url or "#" in url:
            raise BadInput("GOLEM_STYX_URL is not an address like https://styx.example.org, with no login in it.")
        if not (token and token.isascii() and token.isprintable()):
            raise BadInput("GOLEM_STYX_URL is set, so GOLEM_STYX_TOKEN must hold a token from golem styx add-owner.")
        return url, token

    def _price(self, name: str, tier: str) -> float | None:
        own: float | None = getattr(self, f"llm_{name}_{tier}")
        return getattr(self, f"llm_{name}") if own is None else own


def _listed(text: str | None) -> list[str]:
    return [part.strip() for part in (text or "").split(",") if part.strip()]


def _is_plain_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and " " not in url
    except ValueError:
        return False
    return bool(usable) and "@" not in parts.netloc


def _model_host(url: str) -> tuple[str, bool]:
    """The host, and whether a login comes before it. No error quotes the URL."""
    import httpx  # slow to import, and only an installation with a model needs it

    try:
        parts = httpx.URL(url)
        usable = parts.scheme in ("http", "https") and parts.host and " " not in url and urlsplit(url).port != 0
    except (httpx.InvalidURL, ValueError):
        usable = False
    if not usable:
        raise BadInput("GOLEM_LLM_URL is not an address like http://localhost:11434/v1.")
    if parts.path.rstrip("/").endswith(("/chat/completions", "/messages")):
        raise BadInput("GOLEM_LLM_URL is the API's base, so end it at /v1.")
    return parts.host, bool(parts.userinfo)


def load_settings() -> Settings:
    try:
        return Settings()
    except ValidationError as invalid:
        causes = {str(error["loc"][0]): error["msg"].removeprefix("Value error, ") for error in invalid.errors()}
    flaws = {name: f"GOLEM_{name.upper()}: {cause}." for name, cause in causes.items()}
    if fatal := [flaw for name, flaw in flaws.items() if name not in _STAND_INS]:
        raise BadInput(fatal[0])
    settings = Settings(**{name: _STAND_INS[name] for name in flaws})
    settings._flaws = list(flaws.values())
    return settings

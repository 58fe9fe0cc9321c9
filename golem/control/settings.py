"""Settings of an installation, from GOLEM_ environment variables. Secrets come from here and nowhere else."""

from pathlib import Path

import platformdirs
from pydantic import Field, SecretStr, ValidationError, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from golem.core.errors import BadInput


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

    steps_per_run: int = Field(default=500, ge=1, le=2_000)  # before a workflow continues as new
    cold_load: bool = False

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


def load_settings() -> Settings:
    try:
        return Settings()
    except ValidationError as invalid:
        error = invalid.errors()[0]
        raise BadInput(f"GOLEM_{str(error['loc'][0]).upper()}: {error['msg'].removeprefix('Value error, ')}.") from None

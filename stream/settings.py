"""Settings, from flags, `TOCSIN_*` variables and `tocsin.toml`, in that order."""

import re
import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import platformdirs
import pydantic_settings
from loky import cpu_count
from pydantic import (
    DirectoryPath,
    Field,
    FilePath,
    NonNegativeInt,
    PositiveInt,
    SecretStr,
    ValidationError,
    field_validator,
    model_validator,
)
from pydantic_settings import BaseSettings, InitSettingsSource, PydanticBaseSettingsSource, SettingsConfigDict

from detectors.inference.device import Device
from stream.credentials import Token, Webhook
from stream.errors import SettingsError, describe
from stream.records.fields import Id

SETTINGS_FILE = Path("tocsin.toml")
_HOST, _PORT = r"([\w.-]+|\[[0-9a-fA-F:]+\])", r":\d{1,5}"
_ADDRESS = re.compile(_HOST + _PORT)
_SERVER = re.compile(rf"https?://([^@/?#\[\]\s]+@)?{_HOST}({_PORT})?(/[\w./-]*)?")


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="TOCSIN_", env_ignore_empty=True, extra="forbid", frozen=True, allow_inf_nan=False
    )

    model: Path | None = None
    device: Device = Device.AUTO
    threshold: float | None = Field(default=None, gt=0, lt=1)
    workers: PositiveInt | None = None
    log_level: Literal["debug", "info", "warning", "error"] = "info"

    judge_images: bool = True
    acim_model: DirectoryPath | None = None
    image_hosts: tuple[Annotated[str, Field(pattern=rf"^(https?://)?{_HOST}({_PORT})?$")], ...] = ()

    ranking_size: int = Field(default=20, ge=1, le=1000)
    ranking_window_seconds: float = Field(default=6 * 3600, ge=1)
    ranking_interval_seconds: float = Field(default=60, ge=0.001)

    narrative_likeness: float = Field(default=0.17, gt=0)
    narratives_in_memory: int = Field(default=10_000, ge=1, le=1_000_000)

    alert_authors: PositiveInt = 3
    alert_reach: PositiveInt = 100
    alert_propagation: float = Field(default=0.9, gt=0, le=1)
    alert_escalations: tuple[PositiveInt, ...] = (100, 1000, 10_000, 100_000, 1_000_000, 10_000_000)
    alert_disputed: bool = False
    alerts_per_hour: PositiveInt | None = None
    watched_terms: tuple[Annotated[str, Field(pattern=r"\w")], ...] = ()
    trusted_authors: frozenset[Id] = frozenset()
    burst_authors: int = Field(default=10, ge=2, le=1000)
    burst_seconds: float = Field(default=600, gt=0)
    dispute_authors: int = Field(default=3, ge=1, le=50)
    dispute_share: float = Field(default=0.3, gt=0, le=1)
    dispute_velocity: float = Field(default=20, ge=0)

    webhooks: tuple[Webhook, ...] = ()
    tokens: tuple[Token, ...] = ()

    mastodon_token: SecretStr | None = None

    home: Path = Field(default_factory=lambda: platformdirs.user_data_path("tocsin"))
    database: SecretStr | None = None
    retention_days: float = Field(default=30, gt=0)

    elasticsearch: SecretStr | None = None
    elasticsearch_api_key: SecretStr | None = None
    elasticsearch_ca_file: FilePath | None = None
    elasticsearch_index: str = Field(default="tocsin-wikipedia", pattern=r"^[a-z0-9][a-z0-9_-]*$", max_length=100)
    wikipedia_api: str = "https://en.wikipedia.org/w/api.php"
    wikipedia_contact: str | None = Field(default=None, pattern=r"^[^\r\n()]+$")
    evidence_per_hour: NonNegativeInt = 600
    examine_threads: bool = True
    examination_seconds: float = Field(default=600, ge=0)
    ueei_model: DirectoryPath | None = None
    recheck_posts: NonNegativeInt = 100_000

    brokers: str | None = None
    topic_prefix: str = Field(default="tocsin", pattern=r"^[A-Za-z0-9][A-Za-z0-9._-]*$", max_length=30)
    kafka_tls: bool | None = None
    kafka_ca_file: FilePath | None = None
    kafka_certificate_file: FilePath | None = None
    kafka_key_file: FilePath | None = None
    kafka_sasl_mechanism: Literal["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"] = "SCRAM-SHA-512"
    kafka_username: str | None = None
    kafka_password: SecretStr | None = None

    batch_records: int = Field(default=256, ge=1, le=10_000)
    batch_seconds: float = Field(default=0.05, ge=0.001, le=10)
    backlog_batches: PositiveInt = 500
    stall_seconds: float = Field(default=120, ge=5)
    metrics_host: str = "127.0.0.1"
    metrics_port: int | None = Field(default=None, ge=1, le=65_535)

    @field_validator("brokers")
    @classmethod
    def _addresses(cls, brokers: str | None) -> str | None:
        if brokers and not all(_ADDRESS.fullmatch(address.strip()) for address in brokers.split(",")):
            raise ValueError("give HOST:PORT, or several with commas between")
        return brokers

    @field_validator("elasticsearch")
    @classmethod
    def _web_address(cls, address: SecretStr | None) -> SecretStr | None:
        if address and not _SERVER.fullmatch(address.get_secret_value()):
            raise ValueError("give https://USER:PASSWORD@HOST:PORT, with special characters percent-encoded")
        return address

    @field_validator("webhooks")
    @classmethod
    def _each_once(cls, webhooks: tuple[Webhook, ...]) -> tuple[Webhook, ...]:
        if len({webhook.name for webhook in webhooks}) < len(webhooks):
            raise ValueError("two have the same url and format")
        return webhooks

    @model_validator(mode="after")
    def _whole_credentials(self) -> Self:
        if (self.kafka_username is None) != (self.kafka_password is None):
            raise ValueError("kafka_username and kafka_password go together")
        if self.kafka_key_file and not self.kafka_certificate_file:
            raise ValueError("kafka_key_file needs kafka_certificate_file")
        return self

    @property
    def retention_seconds(self) -> float:
        return self.retention_days * 86_400

    @property
    def cores(self) -> int:
        """Those that this process may use, within any container's quota."""
        return self.workers or int(cpu_count())

    @classmethod
    def settings_customise_sources(
        cls,
        settings_cls: type[BaseSettings],
        init_settings: PydanticBaseSettingsSource,
        env_settings: PydanticBaseSettingsSource,
        dotenv_settings: PydanticBaseSettingsSource,
        file_secret_settings: PydanticBaseSettingsSource,
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        return init_settings, env_settings, InitSettingsSource(settings_cls, _file_values())


def load_settings(**flags: Any) -> Settings:
    """Settings under the flags that were given; a flag left out is None."""
    try:
        return Settings(**{name: value for name, value in flags.items() if value is not None})
    except pydantic_settings.SettingsError as error:
        raise SettingsError(f"{error}; a list in a TOCSIN_* variable is written in JSON") from None
    except ValidationError as error:
        raise SettingsError(
            f"bad setting, in a flag, TOCSIN_* variable or {SETTINGS_FILE}: {describe(error)}"
        ) from None


def _file_values() -> dict[str, Any]:
    try:
        # Windows editors add a byte-order mark, which tomllib refuses.
        return tomllib.loads(SETTINGS_FILE.read_text(encoding="utf-8-sig"))
    except FileNotFoundError:
        return {}
    except ValueError as error:
        raise SettingsError(f"{SETTINGS_FILE} is not TOML in UTF-8: {error}") from None

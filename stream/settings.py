"""Settings, from flags, `TOCSIN_*` variables and `tocsin.toml`, in that order."""

import tomllib
from pathlib import Path
from typing import Any, Literal

from loky import cpu_count
from pydantic import Field, PositiveInt, ValidationError
from pydantic_settings import BaseSettings, InitSettingsSource, PydanticBaseSettingsSource, SettingsConfigDict

from detectors.inference.device import Device
from stream.errors import SettingsError, describe

SETTINGS_FILE = Path("tocsin.toml")


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="TOCSIN_", env_ignore_empty=True, extra="forbid", frozen=True, allow_inf_nan=False
    )

    model: Path | None = None
    device: Device = Device.AUTO
    threshold: float | None = Field(None, gt=0, lt=1)
    workers: PositiveInt | None = None
    log_level: Literal["debug", "info", "warning", "error"] = "info"

    ranking_size: int = Field(20, ge=1, le=1000)
    ranking_window_seconds: float = Field(6 * 3600, ge=1)
    ranking_interval_seconds: float = Field(60, ge=0.001)

    alert_authors: PositiveInt = 3
    alert_reach: PositiveInt = 100
    alert_propagation: float = Field(0.9, gt=0, le=1)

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

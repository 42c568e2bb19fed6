"""The settings that name other systems and people: webhooks, and the dashboard's tokens."""

import binascii
from base64 import b64decode
from hashlib import blake2b
from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, Field, HttpUrl, Secret, SecretStr, field_validator, model_validator

from stream.records.outputs import AlertStatus

# The Standard Webhooks specification's range.
_KEY_BYTES = range(24, 65)
_SHORTEST_TOKEN = 24


class Webhook(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    url: Secret[HttpUrl]
    """Slack's addresses are credentials."""
    format: Literal["standard", "slack"] = "standard"
    secret: SecretStr | None = None
    statuses: tuple[AlertStatus, ...] | None = None

    @model_validator(mode="after")
    def _can_sign(self) -> Self:
        if self.secret or self.format == "standard":
            given = self.secret.get_secret_value() if self.secret else ""
            try:
                key = b64decode(given.removeprefix("whsec_"), validate=True)
            except binascii.Error:
                key = b""
            if len(key) not in _KEY_BYTES:
                raise ValueError("give a secret of 24 to 64 bytes in base64, as `openssl rand -base64 32` prints")
        return self

    @property
    def name(self) -> str:
        """Tells endpoints apart in the store, logs and metrics, without giving one's address away."""
        url = self.url.get_secret_value()
        return f"{url.host}#{blake2b(f'{url} {self.format}'.encode(), digest_size=4).hexdigest()}"

    def wants(self, status: AlertStatus) -> bool:
        if self.statuses is None:
            return self.format == "standard" or status != "updated"
        return status in self.statuses


class Token(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    name: str = Field(min_length=1, max_length=200)
    """Recorded as the reviewer."""
    secret: SecretStr
    role: Literal["read", "review"] = "read"

    @field_validator("secret")
    @classmethod
    def _hard_to_guess(cls, secret: SecretStr) -> SecretStr:
        given = secret.get_secret_value()
        if len(given) < _SHORTEST_TOKEN or not all("!" <= character <= "~" for character in given):
            raise ValueError(f"give {_SHORTEST_TOKEN} or more ASCII characters, as `openssl rand -hex 16` prints")
        return secret

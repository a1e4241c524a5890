"""The sites and their live cameras, as the settings file gives them. docs/live.md explains each key."""

import os
import re
from dataclasses import replace
from datetime import time
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BeforeValidator, Field, PlainValidator, SecretStr, model_validator

from fishway.core.addresses import StreamAddress
from fishway.core.choices import Upstream
from fishway.core.errors import UsageError
from fishway.core.setting_types import FilePath, Line, Masks, Region, Section, Word, Zone

LONGEST_NAME = 100


def _name(text: str) -> str:
    if not 0 < len(text) <= LONGEST_NAME or "/" in text or not text.isprintable():
        raise ValueError(f"give a name of up to {LONGEST_NAME} characters, without a slash")
    return text


def _stream(value: Any) -> StreamAddress:
    return StreamAddress.parse(str(value))


def _quarter_hour(value: Any) -> time:
    if not (parts := re.fullmatch(r"([01]?\d|2[0-3]):(00|15|30|45)(:00)?", str(value).strip())):
        raise ValueError("give a time of day on a quarter hour, such as 06:00")
    return time(int(parts[1]), int(parts[2]))


def _names(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


Name = Annotated[str, AfterValidator(_name)]


class CameraSettings(Section):
    """A key that is left out takes the value at the top of the file."""

    url: Annotated[StreamAddress, PlainValidator(_stream)] | None = None
    loop: FilePath | None = None
    live: bool = True
    username: str | None = None
    password: SecretStr | None = None
    password_env: str | None = None
    password_file: FilePath | None = None
    upstream: Annotated[Upstream | None, Word] = None
    line: Line = None
    region: Region | None = None
    masks: Masks | None = None
    width_cm: float | None = Field(None, gt=0, lt=100_000)
    replica: int = Field(0, ge=0)

    @model_validator(mode="after")
    def _check_source(self) -> Self:
        if self.live and (self.url is None) == (self.loop is None):
            raise ValueError("give either url, an rtsp:// address, or loop, a video to play; or else `live: false`")
        passwords = [self.password, self.password_env, self.password_file, self.url and self.url.password]
        if sum(map(bool, passwords)) > 1:
            raise ValueError("give the password once: in url, password, password_env or password_file")
        if any(passwords) and not (self.username or (self.url and self.url.username)):
            raise ValueError("give the username that goes with the password")
        return self

    def source(self, key: str) -> StreamAddress | Path:
        """Only the process that connects reads the secret. `key` is the camera's place in the settings."""
        if self.url is None:
            assert self.loop is not None
            return self.loop
        return replace(self.url, username=self.username or self.url.username, password=self._secret(key))

    def _secret(self, key: str) -> str:
        if self.password_env:
            if not os.environ.get(self.password_env):
                # Its name is not repeated, since people put the password itself there.
                raise UsageError(f"{key}.password_env names a variable that is not set. Set it to the password.")
            return os.environ[self.password_env]
        if self.password_file:
            try:
                return self.password_file.read_text(encoding="utf-8-sig").rstrip("\r\n")
            except (OSError, UnicodeDecodeError):
                raise UsageError(f"{key}.password_file cannot be read. Check its path, and save it as UTF-8.") from None
        return self.password.get_secret_value() if self.password else self.url.password if self.url else ""


class SiteSettings(Section):
    timezone: Zone | None = None
    day_starts: Annotated[time, PlainValidator(_quarter_hour)] = time(0)
    total_of: Annotated[tuple[str, ...], BeforeValidator(_names)] = ()
    cameras: dict[Name, CameraSettings] = Field(min_length=1)

    @model_validator(mode="after")
    def _check_total(self) -> Self:
        if strangers := [name for name in self.total_of if name not in self.cameras]:
            raise ValueError(f"total_of names {strangers[0]}, but the site's cameras are {', '.join(self.cameras)}")
        return self

    @property
    def added_cameras(self) -> tuple[str, ...]:
        """Two cameras may see the same fish, so only the first is added unless the settings say more."""
        return self.total_of or (next(iter(self.cameras)),)

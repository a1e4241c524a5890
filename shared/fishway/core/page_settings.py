"""The `page` section of the settings. docs/review.md explains each key."""

import re
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field
from pydantic_settings import NoDecode

from fishway.core.addresses import Address
from fishway.core.setting_types import FilePath, HostAndPort, Section
from fishway.core.sites import Name

PAGE_PORT = 7480


def _host(text: str) -> str:
    if not re.fullmatch(r"[\w.-]{1,253}|\[[0-9a-f:.]+\]", text := text.strip().lower(), re.ASCII):
        raise ValueError("give a name or an IP address with no scheme or port, such as fish.example.org")
    return text


def _listed(value: Any) -> Any:
    return [part.strip() for part in value.split(",")] if isinstance(value, str) else value


class PageSettings(Section):
    listen: HostAndPort = Address("127.0.0.1", PAGE_PORT)
    hosts: Annotated[tuple[Annotated[str, AfterValidator(_host)], ...], BeforeValidator(_listed), NoDecode] = ()
    certs: FilePath | None = None
    users_file: FilePath | None = None
    species: Annotated[tuple[Name, ...], BeforeValidator(_listed), NoDecode] = ()
    cache_mb: float = Field(default=500.0, ge=1, allow_inf_nan=False)

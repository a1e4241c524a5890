"""Network addresses as people type them: a service's, and a camera's with its password."""

import ipaddress
import re
from dataclasses import dataclass, field
from typing import Self
from urllib.parse import quote, unquote

from fishway.core.digests import digest

_HOST_AND_PORT = re.compile(r"(?P<host>\[[0-9a-f:.]+\]|[\w.-]*)(?::(?P<port>\d{1,5}))?", re.IGNORECASE)
_ENCODED = re.compile(r"(?:[\w.~!$&'()*+,;=-]|%[0-9a-f]{2})*", re.IGNORECASE | re.ASCII)


@dataclass(frozen=True, slots=True)
class Address:
    host: str  # an IPv6 address keeps its brackets
    port: int

    @classmethod
    def parse(cls, text: str) -> Self:
        """A port alone is one on this computer."""
        text = text.strip()
        parts = _HOST_AND_PORT.fullmatch(f":{text}" if text.isdigit() else text)
        if not parts or not parts["port"] or not 0 < int(parts["port"]) < 65536:
            raise ValueError("give HOST:PORT, such as 127.0.0.1:7462")
        return cls(parts["host"].lower() or "127.0.0.1", int(parts["port"]))

    @property
    def ip(self) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
        try:
            return ipaddress.ip_address("127.0.0.1" if self.host == "localhost" else self.host.strip("[]"))
        except ValueError:
            return None

    @property
    def is_loopback(self) -> bool:
        return self.ip is not None and self.ip.is_loopback

    def __str__(self) -> str:
        return f"{self.host}:{self.port}"


def is_url(text: str) -> bool:
    return bool(re.match(r"\s*[a-z][a-z0-9+]+://", text, re.IGNORECASE))


@dataclass(frozen=True, slots=True)
class StreamAddress:
    """Printing one shows no secret. `url` is for the connection alone."""

    scheme: str
    host: str
    path: str = field(repr=False)  # with the query
    username: str = field(default="", repr=False)
    password: str = field(default="", repr=False)

    @classmethod
    def parse(cls, text: str) -> Self:
        """The password runs to the last @, so it may hold any character, as it is or percent-encoded."""
        scheme, _, rest = text.strip().partition("://")
        login, _, place = rest.rpartition("@")
        host, path = re.split(r"(?=[/?])|$", place, maxsplit=1)
        if scheme.lower() not in ("rtsp", "rtsps") or not host or not _HOST_AND_PORT.fullmatch(host):
            raise ValueError("give an address such as rtsp://USER:PASSWORD@10.0.0.5:554/stream1")
        username, _, password = login.partition(":")
        return cls(scheme.lower(), host, path, _decoded(username), _decoded(password))

    @property
    def url(self) -> str:
        login = f"{quote(self.username, safe='')}:{quote(self.password, safe='')}@" if self.username else ""
        return f"{self.scheme}://{login}{self.host}{self.path}"

    @property
    def camera_name(self) -> str:
        """Different for each channel of a recorder, even where only the query tells them apart."""
        name = re.sub(r"[^\w.]+", "-", self.host + self._shown_path).strip("-")
        settings = re.sub(r"(?i)(pass\w*|pwd|token|key|auth\w*)=[^&_]*", "", self.path)
        return name if self.path == self._shown_path else f"{name}-{digest(settings, size=2)}"

    @property
    def _shown_path(self) -> str:
        """Some cameras take their password in the query, or as name=value in the path."""
        return re.sub(r"\?.*|/[^/?]*=.*", "", self.path, flags=re.DOTALL)

    def __str__(self) -> str:
        return f"{self.scheme}://{self.host}{self._shown_path}"


def _decoded(text: str) -> str:
    return unquote(text) if _ENCODED.fullmatch(text) else text

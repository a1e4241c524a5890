"""What the settings say of who may reach the page, and under which names."""

import socket
import ssl
from contextlib import suppress
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Self

from cryptography import x509

from fishway.core.addresses import Address
from fishway.core.errors import UsageError
from fishway.core.settings import Settings
from fishway.results.page.users import Users
from fishway.rpc.tls import CERTIFICATE, KEY

LOOPBACK_HOSTS = ("localhost", "127.0.0.1", "[::1]")


@dataclass(frozen=True, slots=True)
class Access:
    hosts: frozenset[str]  # a certificate's may hold a *
    certs: Path | None  # None without TLS
    users: Users
    is_exposed: bool  # to other computers, directly or through a proxy

    @classmethod
    def of(cls, settings: Settings) -> Self:
        page, users = settings.page, Users.of(settings)
        certs = page.certs or (None if page.listen.is_loopback else settings.certs)
        if not (page.listen.is_loopback or certs):
            raise UsageError(
                f"{page.listen} is not a loopback address, so the page needs TLS. Run `fishway certs DIR --host NAME` "
                f"and set page.certs to DIR/service, or to a folder with your own {CERTIFICATE} and {KEY}."
            )
        is_exposed = not all(Address(host, 0).is_loopback for host in (page.listen.host, *page.hosts))
        if not users.read() and is_exposed:
            raise UsageError(
                f"Other computers can reach the page, so it needs sign-in, but {users.path} has no users. "
                "Run `fishway users add NAME`."
            )
        hosts = {*LOOPBACK_HOSTS, page.listen.host, *page.hosts, *(_certified_hosts(certs) if certs else ())}
        if not page.listen.is_loopback:
            hosts.add(socket.gethostname().lower())
        return cls(frozenset(hosts), certs, users, is_exposed)

    @property
    def needs_sign_in(self) -> bool:
        return self.is_exposed or bool(self.users.read())

    def answers_to(self, host: str) -> bool:
        return host in self.hosts or any(fnmatchcase(host, own) for own in self.hosts if own.startswith("*."))


def _certified_hosts(folder: Path) -> list[str]:
    try:
        ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(folder / CERTIFICATE, folder / KEY, password="")
    except OSError as error:
        raise UsageError(
            f"The page's certificate in {folder} cannot be used: {error.strerror}. "
            f"It must hold {CERTIFICATE} and {KEY}, as does the `service` folder that `fishway certs` makes."
        ) from None
    extensions = x509.load_pem_x509_certificate((folder / CERTIFICATE).read_bytes()).extensions
    with suppress(x509.ExtensionNotFound):
        names = extensions.get_extension_for_class(x509.SubjectAlternativeName).value
        ips = (f"[{ip}]" if ip.version == 6 else str(ip) for ip in names.get_values_for_type(x509.IPAddress))
        return [*map(str.lower, names.get_values_for_type(x509.DNSName)), *ips]
    return []

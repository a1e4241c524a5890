"""Mutual TLS: a folder's certificates, and the rule that only loopback goes without."""

import ssl
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Self

from fishway.core.addresses import Address
from fishway.core.errors import UsageError

AUTHORITY, CERTIFICATE, KEY = "ca.crt", "tls.crt", "tls.key"  # as in a Kubernetes TLS secret
SERVER_NAME = "fishway"  # in every service's certificate, so that it is good at any address
SERVICE, READER = "service", "reader"  # a certificate's common name is its role, or role.name


@dataclass(frozen=True, slots=True)
class Credentials:
    folder: Path
    authority: bytes
    certificate: bytes
    key: bytes = field(repr=False)

    @classmethod
    def read(cls, folder: Path) -> Self:
        try:
            contents = [(folder / name).read_bytes() for name in (AUTHORITY, CERTIFICATE, KEY)]
            # gRPC would only say that it cannot bind, or cannot connect.
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_verify_locations(folder / AUTHORITY)
            context.load_cert_chain(folder / CERTIFICATE, folder / KEY, password="")
        except OSError as error:
            raise UsageError(
                f"The certificates in {folder} cannot be used: {error.strerror}. It must hold {AUTHORITY}, "
                f"{CERTIFICATE} and {KEY}, as does each role's folder that `fishway certs` makes."
            ) from None
        return cls(folder, *contents)

    @property
    def expiry(self) -> datetime:
        """The certificate's, or that of its last authority if that is sooner."""
        from cryptography import x509

        own, authorities = map(x509.load_pem_x509_certificates, (self.certificate, self.authority))
        return min(own[0].not_valid_after_utc, max(each.not_valid_after_utc for each in authorities))


def credentials_for(addresses: Iterable[Address], certs: Path | None) -> Credentials | None:
    if certs:
        return Credentials.read(certs)
    for address in addresses:
        if not address.is_loopback:
            raise UsageError(
                f"{address} is not a loopback address, so it needs mutual TLS. "
                "Run `fishway certs DIR`, and set FISHWAY_CERTS to DIR/service on each machine."
            )
    return None

"""Making a site's own authority, and the certificates that it signs."""

import os
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID

from fishway.core.errors import UsageError
from fishway.rpc.tls import AUTHORITY, CERTIFICATE, KEY, SERVER_NAME, SERVICE

AUTHORITY_KEY = "ca.key"
AUTHORITY_DAYS, CERTIFICATE_DAYS = 20 * 365, 5 * 365
CLOCK_SLACK = timedelta(days=1)
OWN_HOSTS = (SERVER_NAME, "localhost", "127.0.0.1", "::1")


class Authority:
    """The one in the folder, which is made if there is none."""

    def __init__(self, folder: Path) -> None:
        if not (folder / AUTHORITY).exists():
            key = ec.generate_private_key(ec.SECP256R1())
            name = _name(f"fishway authority {os.urandom(4).hex()}")
            builder = _builder(name, name, key, AUTHORITY_DAYS).add_extension(x509.BasicConstraints(True, 0), True)
            signs_only = x509.KeyUsage(False, False, False, False, False, True, True, False, False)
            _write(
                folder,
                AUTHORITY_KEY,
                key,
                AUTHORITY,
                builder.add_extension(signs_only, True).sign(key, hashes.SHA256()),
            )
        try:
            self._certificate = x509.load_pem_x509_certificate((folder / AUTHORITY).read_bytes())
            loaded = serialization.load_pem_private_key((folder / AUTHORITY_KEY).read_bytes(), None)
        except (OSError, ValueError, TypeError):
            loaded = None
        if not isinstance(loaded, ec.EllipticCurvePrivateKey):
            raise UsageError(f"The authority in {folder} cannot be read. Put its files back, or choose a new folder.")
        self._key = loaded

    def issue(self, folder: Path, common_name: str, hosts: Sequence[str] = ()) -> None:
        """Only a service's certificate may serve, so a reader cannot pose as one."""
        key, uses = ec.generate_private_key(ec.SECP256R1()), [ExtendedKeyUsageOID.CLIENT_AUTH]
        builder = _builder(_name(common_name), self._certificate.subject, key, CERTIFICATE_DAYS)
        if common_name == SERVICE:
            uses.append(ExtendedKeyUsageOID.SERVER_AUTH)
            builder = builder.add_extension(x509.SubjectAlternativeName(map(_host, (*OWN_HOSTS, *hosts))), False)
        builder = (
            builder.add_extension(x509.BasicConstraints(False, None), True)
            .add_extension(x509.ExtendedKeyUsage(uses), False)
            .add_extension(x509.AuthorityKeyIdentifier.from_issuer_public_key(self._key.public_key()), False)
        )
        _write(folder, KEY, key, CERTIFICATE, builder.sign(self._key, hashes.SHA256()))
        (folder / AUTHORITY).write_bytes(self._certificate.public_bytes(serialization.Encoding.PEM))


def _builder(
    subject: x509.Name, issuer: x509.Name, key: ec.EllipticCurvePrivateKey, days: int
) -> x509.CertificateBuilder:
    now, public = datetime.now(UTC), key.public_key()
    builder = x509.CertificateBuilder(
        issuer, subject, public, x509.random_serial_number(), now - CLOCK_SLACK, now + timedelta(days)
    )
    return builder.add_extension(x509.SubjectKeyIdentifier.from_public_key(public), False)


def _name(common_name: str) -> x509.Name:
    return x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, common_name)])


def _host(host: str) -> x509.GeneralName:
    try:
        return x509.IPAddress(ip_address(host))
    except ValueError:
        return x509.DNSName(host)


def _write(
    folder: Path, key_name: str, key: ec.EllipticCurvePrivateKey, name: str, certificate: x509.Certificate
) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    (folder / key_name).touch(0o600)
    pem, plain = serialization.Encoding.PEM, serialization.NoEncryption()
    (folder / key_name).write_bytes(key.private_bytes(pem, serialization.PrivateFormat.PKCS8, plain))
    (folder / name).write_bytes(certificate.public_bytes(pem))

"""The OPC UA server's own certificate, and those of the clients that it trusts or has refused."""

import logging
import os
import socket
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from asyncua.crypto.cert_gen import dump_private_key_as_pem, generate_private_key, generate_self_signed_app_certificate
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric.rsa import RSAPrivateKey
from cryptography.x509.oid import ExtendedKeyUsageOID
from filelock import FileLock

from fishway.core.addresses import Address
from fishway.core.errors import UsageError
from fishway.core.safe_files import write_whole
from fishway.core.scada_settings import OpcUaSettings

CERTIFICATE_DAYS = 10 * 365  # every client must trust a new one afresh
MOST_REFUSED = 20
_DER = serialization.Encoding.DER

log = logging.getLogger(__name__)


def thumbprint(certificate: x509.Certificate) -> str:
    """SHA-1, because that is what clients show. Trust is by the whole certificate."""
    return certificate.fingerprint(hashes.SHA1()).hex()


def is_in_date(certificate: x509.Certificate) -> bool:
    return certificate.not_valid_before_utc <= datetime.now(UTC) <= certificate.not_valid_after_utc


def read_certificate(path: Path) -> x509.Certificate:
    try:
        content = path.read_bytes()
        return (x509.load_pem_x509_certificate if b"-----BEGIN" in content else x509.load_der_x509_certificate)(content)
    except (OSError, ValueError):
        raise UsageError(f"{path} cannot be read as a certificate. Give a .der or .pem file, not a key.") from None


def make_identity(name: str, hosts: list[str]) -> tuple[x509.Certificate, RSAPrivateKey]:
    key = generate_private_key()
    names: list[x509.GeneralName] = [x509.UniformResourceIdentifier(f"urn:{name}:{os.urandom(6).hex()}")]
    for host in dict.fromkeys(filter(str.isascii, hosts)):
        names.append(x509.IPAddress(ip) if (ip := Address(host, 0).ip) and host != "localhost" else x509.DNSName(host))
    uses = [ExtendedKeyUsageOID.SERVER_AUTH, ExtendedKeyUsageOID.CLIENT_AUTH]
    return generate_self_signed_app_certificate(
        key, name, {"organizationName": name}, names, uses, CERTIFICATE_DAYS
    ), key


class TrustStore:
    """The folders are read at each new session, so a change needs no restart."""

    def __init__(self, settings: OpcUaSettings, data: Path) -> None:
        self._settings, self._folder = settings, settings.pki_folder or data / "opcua"
        self.trusted_folder = settings.trusted_folder or self._folder / "trusted"
        self.refused_folder = self._folder / "refused"
        self.certificate_file = settings.certificate_file or self._folder / "server.der"
        self.key_file = settings.key_file or self._folder / "server.key"

    def identity(self) -> tuple[x509.Certificate, str]:
        """The server's certificate, which is made the first time, and the application's URI in it."""
        if not self._settings.certificate_file:
            self._make_identity()
        certificate = read_certificate(self.certificate_file)
        with suppress(OSError, ValueError, TypeError, IndexError, x509.ExtensionNotFound):
            key = serialization.load_pem_private_key(self.key_file.read_bytes(), None)
            names = certificate.extensions.get_extension_for_class(x509.SubjectAlternativeName).value
            if isinstance(key, RSAPrivateKey) and key.public_key() == certificate.public_key():
                return certificate, names.get_values_for_type(x509.UniformResourceIdentifier)[0]
        raise UsageError(
            f"OPC UA cannot use {self.certificate_file}. It needs a URI among its alternative names, "
            f"and its RSA key in {self.key_file}, as PEM without a password."
        )

    def admits(self, certificate: x509.Certificate) -> bool:
        """One that is not trusted is kept for `fishway scada trust`."""
        is_trusted, facts = certificate in self.trusted(), {"thumbprint": thumbprint(certificate)}
        if is_trusted and is_in_date(certificate):
            return True
        remedy = "Its certificate is out of date." if is_trusted else "Admit it with `fishway scada trust`."
        log.warning("An OPC UA client is refused", extra=facts | {"cause": remedy})
        if not is_trusted:
            with suppress(OSError):
                _keep(self.refused_folder, certificate)
                for path in sorted(self.refused_folder.glob("*.der"), key=os.path.getmtime)[:-MOST_REFUSED]:
                    path.unlink()
        return False

    def trusted(self) -> dict[x509.Certificate, Path]:
        return _certificates_in(self.trusted_folder)

    def refused(self) -> dict[x509.Certificate, Path]:
        trusted = self.trusted()
        return {each: path for each, path in _certificates_in(self.refused_folder).items() if each not in trusted}

    def find(self, given: str) -> x509.Certificate:
        """By its file, or by the whole thumbprint of one that is trusted or was refused."""
        wanted = given.replace(":", "").replace(" ", "").lower()
        for certificate in self.trusted() | self.refused():
            if thumbprint(certificate) == wanted:
                return certificate
        if not Path(given).exists():
            raise UsageError(f"{given} is neither a file nor a known thumbprint. `fishway scada trust` lists those.")
        return read_certificate(Path(given))

    def trust(self, certificate: x509.Certificate) -> None:
        if not is_in_date(certificate):
            raise UsageError("That certificate is not valid at this date. Check both clocks, or renew it.")
        _keep(self.trusted_folder, certificate)

    def distrust(self, certificate: x509.Certificate) -> None:
        while path := self.trusted().get(certificate):
            path.unlink()

    def _make_identity(self) -> None:
        self._folder.mkdir(parents=True, exist_ok=True)
        with FileLock(self._folder / "lock"):
            if not self.certificate_file.exists():
                listen = self._settings.listen
                own = [] if listen.ip and listen.ip.is_unspecified else [listen.host.strip("[]")]
                hosts = [*self._settings.hosts, *own, socket.gethostname(), "localhost", "127.0.0.1"]
                certificate, key = make_identity("fishway", hosts)
                self.key_file.touch(0o600)
                self.key_file.write_bytes(dump_private_key_as_pem(key))
                write_whole(self.certificate_file, certificate.public_bytes(_DER))


def _keep(folder: Path, certificate: x509.Certificate) -> None:
    write_whole(folder / f"{thumbprint(certificate)}.der", certificate.public_bytes(_DER))


def _certificates_in(folder: Path) -> dict[x509.Certificate, Path]:
    found = {}
    for path in sorted(folder.glob("[!.]*")):
        with suppress(UsageError):
            found[read_certificate(path)] = path
    return found

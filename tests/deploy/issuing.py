"""cert-manager's part: the Secret for each Certificate, with the names and usages that it asks for and no others."""

from datetime import UTC, datetime, timedelta

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID

USAGES = {"server auth": ExtendedKeyUsageOID.SERVER_AUTH, "client auth": ExtendedKeyUsageOID.CLIENT_AUTH}
PEM = serialization.Encoding.PEM


def issue(certificates, issuers):
    """The files of each Secret, by its name."""
    signing_secrets = {each["metadata"]["name"]: each["spec"].get("ca", {}).get("secretName") for each in issuers}
    specs = {each["spec"]["secretName"]: each["spec"] for each in certificates}
    keys = {name: ec.generate_private_key(ec.SECP256R1()) for name in specs}
    signers = {name: signing_secrets[spec["issuerRef"]["name"]] or name for name, spec in specs.items()}
    signed = {name: _sign(specs[name], keys[name], specs[signer], keys[signer]) for name, signer in signers.items()}
    plain = (PEM, serialization.PrivateFormat.TraditionalOpenSSL, serialization.NoEncryption())
    return {
        name: {"ca.crt": signed[signer], "tls.crt": signed[name], "tls.key": keys[name].private_bytes(*plain)}
        for name, signer in signers.items()
    }


def _sign(spec, key, signer_spec, signer_key):
    issuer, subject = (
        x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, each["commonName"])]) for each in (signer_spec, spec)
    )
    start = datetime.now(UTC) - timedelta(minutes=1)
    end = start + timedelta(hours=int(spec["duration"].removesuffix("h")))
    builder = x509.CertificateBuilder(issuer, subject, key.public_key(), x509.random_serial_number(), start, end)
    builder = builder.add_extension(x509.BasicConstraints(spec.get("isCA", False), None), True)
    if usages := [USAGES[usage] for usage in spec.get("usages", ()) if usage in USAGES]:
        builder = builder.add_extension(x509.ExtendedKeyUsage(usages), False)
    if names := spec.get("dnsNames"):
        builder = builder.add_extension(x509.SubjectAlternativeName(map(x509.DNSName, names)), False)
    return builder.sign(signer_key, hashes.SHA256()).public_bytes(PEM)

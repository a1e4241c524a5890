"""A control room's client: `python opcua_reader.py URL CERTIFICATE KEY NODE` prints the node's value."""

import asyncio
import sys
from pathlib import Path

from asyncua import Client
from cryptography import x509


async def read(url, certificate, key, node):
    names = x509.load_der_x509_certificate(Path(certificate).read_bytes()).extensions
    client = Client(url, timeout=60)
    (client.application_uri,) = names.get_extension_for_class(x509.SubjectAlternativeName).value.get_values_for_type(
        x509.UniformResourceIdentifier
    )
    await client.set_security_string(f"Basic256Sha256,SignAndEncrypt,{certificate},{key}")
    async with client:
        return await client.get_node(f"ns=2;s={node}").read_value()


if __name__ == "__main__":
    print(asyncio.run(read(*sys.argv[1:])))

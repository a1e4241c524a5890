"""The OPC UA server: who may connect, and that they may only read."""

from datetime import UTC, datetime
from importlib.metadata import version
from typing import Any

from asyncua import ua
from asyncua.common.utils import ServiceError
from asyncua.crypto import uacrypto
from asyncua.crypto.permission_rules import SimpleRoleRuleset, User, UserRole
from asyncua.server.internal_server import InternalServer
from asyncua.server.server import Server
from asyncua.server.user_managers import UserManager
from asyncua.ua.object_ids import ObjectIds
from asyncua.ua.status_codes import StatusCodes

from fishway.core.errors import UsageError
from fishway.core.scada_settings import OpcUaSettings
from fishway.scada.metrics import ADMITTED, REFUSED
from fishway.scada.trust import TrustStore

LARGEST_MESSAGE_BYTES = 4 * 2**20
_ENCRYPTED = [
    ua.SecurityPolicyType.Basic256Sha256_SignAndEncrypt,
    ua.SecurityPolicyType.Aes128Sha256RsaOaep_SignAndEncrypt,
    ua.SecurityPolicyType.Aes256Sha256RsaPss_SignAndEncrypt,
]
_CHANGING = [
    ua.NodeId(ua.Int32(ObjectIds.WriteRequest_Encoding_DefaultBinary)),
    ua.NodeId(ua.Int32(ObjectIds.CallRequest_Encoding_DefaultBinary)),
]


class _Doorman(UserManager):
    """Judges the certificate that secures the channel. asyncua's own validator sees only one that the client names."""

    def __init__(self, store: TrustStore | None) -> None:
        self._store = store

    def get_user(
        self, iserver: Any, username: Any = None, password: Any = None, certificate: Any = None
    ) -> User | None:
        own = uacrypto.x509_from_der(certificate) if certificate else None  # type: ignore[no-untyped-call]
        admitted = self._store is None or (own is not None and self._store.admits(own))
        (ADMITTED if admitted else REFUSED).inc()
        return User(UserRole.User) if admitted else None


class _ReadOnly(SimpleRoleRuleset):
    def check_validity(self, user: Any, action_type_id: Any, body: Any) -> bool:
        return action_type_id not in _CHANGING and super().check_validity(user, action_type_id, body)  # type: ignore[no-untyped-call]


class _Closed(InternalServer):
    """Shuts what asyncua offers to a client before it is admitted."""

    def lookup_external_session(self, *_: Any, **__: Any) -> None:
        """asyncua hands a session to any channel that guesses its token. A client that reconnects makes a new one."""

    def register_server(self, *_: Any, **__: Any) -> None:
        raise ServiceError(StatusCodes.BadServiceUnsupported)


async def make_server(settings: OpcUaSettings, store: TrustStore) -> Server:
    is_secure = settings.security == "encrypt"
    server = Server(_Closed(_Doorman(store if is_secure else None)))
    server.name = server.manufacturer_name = "fishway"
    server.product_uri, server.application_type = "urn:fishway", ua.ApplicationType.Server
    server.limits.max_message_size = LARGEST_MESSAGE_BYTES
    server.limits.max_chunk_count = LARGEST_MESSAGE_BYTES // 8192
    await server.init()
    await server.set_build_info(server.product_uri, "fishway", "fishway", version("fishway"), "0", datetime.now(UTC))
    server.set_endpoint(f"opc.tcp://{settings.listen}")
    server.set_identity_tokens([ua.AnonymousIdentityToken])
    server.set_security_policy(_ENCRYPTED if is_secure else [ua.SecurityPolicyType.NoSecurity], _ReadOnly())  # type: ignore[no-untyped-call]
    uri = "urn:fishway:unsecured"
    if is_secure:
        server.iserver.certificate, uri = store.identity()
        await server.load_private_key(store.key_file.read_bytes(), format="pem")
    await server.set_application_uri(uri)
    return server


async def start_server(server: Server, settings: OpcUaSettings) -> None:
    try:
        await server.start()
    except OSError:
        raise UsageError(f"Cannot serve OPC UA on {settings.listen}. Change scada.opcua.listen.") from None

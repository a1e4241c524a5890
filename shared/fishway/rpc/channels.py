"""A client's link to one service's replicas."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import grpc
from grpc_health.v1 import health_pb2, health_pb2_grpc

from fishway.core.addresses import Address
from fishway.core.errors import Fenced, ServiceError, Unavailable
from fishway.core.patience import USUAL_PATIENCE_S
from fishway.rpc.limits import CLIENT_OPTIONS
from fishway.rpc.tls import SERVER_NAME, credentials_for

CHECK_DEADLINE_S, CALL_DEADLINE_S, STREAM_DEADLINE_S = 3.0, 30.0, 300.0  # a stream that outlives its is opened again

Code = grpc.StatusCode
_PASSING = (Code.UNAVAILABLE, Code.DEADLINE_EXCEEDED, Code.CANCELLED, Code.INTERNAL, Code.RESOURCE_EXHAUSTED)


class Link:
    def __init__(
        self, service: str, addresses: Sequence[Address], certs: Path | None, patience_s: float = USUAL_PATIENCE_S
    ) -> None:
        self.patience_s, self._name = patience_s, f"The {service} at {','.join(map(str, addresses))}"
        own, options = credentials_for(addresses, certs), list(CLIENT_OPTIONS.items())
        if own:
            secure = grpc.ssl_channel_credentials(own.authority, own.key, own.certificate)
            options.append(("grpc.default_authority", SERVER_NAME))
            self.channel = grpc.secure_channel(_target(addresses), secure, options)
        else:
            self.channel = grpc.insecure_channel(_target(addresses), options)

    def check(self, contract: str) -> None:
        """That a replica answers, and serves that contract."""
        with self.explained():
            request = health_pb2.HealthCheckRequest(service=contract)
            stub: Any = health_pb2_grpc.HealthStub(self.channel)
            reply = stub.Check(request, timeout=CHECK_DEADLINE_S)
        if reply.status != health_pb2.HealthCheckResponse.SERVING:
            raise Unavailable(f"{self._name} is stopping.")

    @contextmanager
    def explained(self) -> Iterator[None]:
        try:
            yield
        except grpc.RpcError as error:
            code, details = error.code(), (error.details() or "").rstrip(".")
            if code == Code.ABORTED:
                raise Fenced(f"{details}.") from None
            if code in _PASSING and "larger than max" not in details:
                remedy = "Check that it runs, and that both sides have certificates from one authority, or neither has."
                is_own_message = details != error.details()  # gRPC's have no full stop
                raise Unavailable(
                    f"{self._name} is not available: {details}. {'' if is_own_message else remedy}"
                ) from None
            if code in (Code.UNIMPLEMENTED, Code.NOT_FOUND):
                raise ServiceError(f"{self._name} is another service. Check FISHWAY_SERVICES__*.") from None
            raise ServiceError(f"{self._name} refuses: {details}.") from None


def _target(addresses: Sequence[Address]) -> str:
    if (ip := addresses[0].ip) is None:
        return f"dns:///{addresses[0]}"
    hosts = (f"[{each.ip}]:{each.port}" if ip.version == 6 else f"{each.ip}:{each.port}" for each in addresses)
    return f"ipv{ip.version}:{','.join(hosts)}"

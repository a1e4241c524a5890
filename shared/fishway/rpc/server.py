"""A gRPC server with health, reflection and a clean drain."""

import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Protocol

import grpc
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection

from fishway.core.addresses import Address
from fishway.core.errors import UsageError
from fishway.rpc.guard import Guard
from fishway.rpc.limits import MOST_STREAMS, SERVER_OPTIONS
from fishway.rpc.tls import credentials_for

SPARE_THREADS = 64  # each stream holds a thread, and health must still answer when all are open
DRAIN_S = 3.0


class Servicer(Protocol):
    name: str  # the contract's, such as fishway.v1.DetectorService

    def add_to(self, server: grpc.Server) -> None: ...


class Server:
    """`probe` is a second address, without TLS, that serves health alone: Kubernetes' probes cannot speak TLS."""

    def __init__(
        self, servicers: Sequence[Servicer], address: Address, certs: Path | None, probe: Address | None = None
    ) -> None:
        own, self._health, self.draining = credentials_for([address], certs), health.HealthServicer(), threading.Event()
        threads = MOST_STREAMS + SPARE_THREADS
        guard, options = Guard(own is not None, self.draining), list(SERVER_OPTIONS.items())
        server = grpc.server(ThreadPoolExecutor(threads), None, [guard], options, maximum_concurrent_rpcs=threads)
        for servicer in servicers:
            servicer.add_to(server)
            self._health.set(servicer.name, health_pb2.HealthCheckResponse.SERVING)
        names = [*(servicer.name for servicer in servicers), health.SERVICE_NAME, reflection.SERVICE_NAME]
        reflection.enable_server_reflection(names, server)
        secure = grpc.ssl_server_credentials([(own.key, own.certificate)], own.authority, True) if own else None
        self._servers = [self._start(server, address, secure)]
        if probe:
            self._servers.append(self._start(grpc.server(ThreadPoolExecutor(2), None, None, options, 8), probe, None))

    def drain(self) -> None:
        """Each stream ends after the request in hand, and its client moves to another replica."""
        self._health.enter_graceful_shutdown()
        self.draining.set()
        for stopped in [server.stop(DRAIN_S) for server in self._servers]:
            stopped.wait()

    def _start(self, server: grpc.Server, address: Address, secure: grpc.ServerCredentials | None) -> grpc.Server:
        health_pb2_grpc.add_HealthServicer_to_server(self._health, server)
        try:
            server.add_secure_port(str(address), secure) if secure else server.add_insecure_port(str(address))
        except RuntimeError:
            raise UsageError(f"Cannot listen on {address}. Stop what is using it, or choose another.") from None
        server.start()
        return server

"""What every call passes through: its client's role, the limits on streams, and our errors as statuses."""

import logging
import threading
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import grpc
from google.protobuf import descriptor_pb2, descriptor_pool

from fishway.core.errors import Fenced, FishwayError, ServiceError, Unavailable
from fishway.rpc.limits import MOST_STREAMS, MOST_STREAMS_A_CLIENT
from fishway.rpc.tls import READER, SERVICE

Code = grpc.StatusCode
_CODES: dict[type, Code] = {Fenced: Code.ABORTED, Unavailable: Code.UNAVAILABLE, ServiceError: Code.FAILED_PRECONDITION}

log = logging.getLogger(__name__)


class Refusal(Exception):
    """A servicer's way to end a call with a status of its choice."""

    def __init__(self, code: grpc.StatusCode, message: str) -> None:
        super().__init__(message)
        self.code = code


class Guard(grpc.ServerInterceptor):
    def __init__(self, checks_roles: bool, draining: threading.Event) -> None:
        self._checks_roles, self._draining = checks_roles, draining
        self._lock, self._streams = threading.Lock(), Counter[str]()

    def intercept_service(self, continuation: Callable[[Any], Any], handler_call_details: Any) -> Any:
        handler, method = continuation(handler_call_details), handler_call_details.method
        if handler is None or not method.startswith("/fishway."):  # health and reflection are for any client
            return handler
        if not handler.response_streaming:
            return handler._replace(unary_unary=lambda *call: self._answer(method, handler.unary_unary, *call))
        kind = "stream_stream" if handler.request_streaming else "unary_stream"
        return handler._replace(**{kind: lambda *call: self._stream(method, getattr(handler, kind), *call)})

    def _answer(self, method: str, behaviour: Any, request: Any, context: grpc.ServicerContext) -> Any:
        with _as_status(method, context):
            self._admit(method, context)
            return behaviour(request, context)

    def _stream(self, method: str, behaviour: Any, requests: Any, context: grpc.ServicerContext) -> Iterator[Any]:
        with _as_status(method, context), self._counted(self._admit(method, context)):
            for reply in behaviour(requests, context):
                yield reply
                if self._draining.is_set():
                    raise Unavailable("The service is stopping.")

    def _admit(self, method: str, context: grpc.ServicerContext) -> str:
        """Gives who the client is: its certificate on its host, or on loopback its connection."""
        if not self._checks_roles:
            return context.peer()
        facts: Any = context.auth_context()
        name = b"".join(facts.get("x509_common_name", ())).decode(errors="replace")
        role = name.partition(".")[0]
        if role != SERVICE and not (role == READER and _only_reads(method)):
            remedy = f"Use the {SERVICE} certificate that `fishway certs` makes."
            raise Refusal(Code.PERMISSION_DENIED, f"The certificate of {name} may not call {method}. {remedy}")
        return f"{name} at {context.peer().rpartition(':')[0]}"

    @contextmanager
    def _counted(self, client: str) -> Iterator[None]:
        with self._lock:
            if self._streams[client] >= MOST_STREAMS_A_CLIENT or self._streams.total() >= MOST_STREAMS:
                limits = f"{MOST_STREAMS_A_CLIENT} for a client and {MOST_STREAMS} in all"
                raise Refusal(
                    Code.RESOURCE_EXHAUSTED, f"Too many streams are open: the limits are {limits}. Close some."
                )
            self._streams[client] += 1
        try:
            yield
        finally:
            with self._lock:
                self._streams -= Counter([client])


@cache
def _only_reads(method: str) -> bool:
    described = descriptor_pool.Default().FindMethodByName(method.lstrip("/").replace("/", "."))
    return bool(described.GetOptions().idempotency_level == descriptor_pb2.MethodOptions.NO_SIDE_EFFECTS)


@contextmanager
def _as_status(method: str, context: grpc.ServicerContext) -> Iterator[None]:
    try:
        yield
    except grpc.RpcError:  # the client has gone
        raise
    except Refusal as error:
        context.abort(error.code, str(error))
    except FishwayError as error:
        context.abort(_CODES.get(type(error), Code.INVALID_ARGUMENT), str(error))
    except Exception as error:
        log.exception("A call failed", extra={"method": method})
        context.abort(Code.UNKNOWN, f"The service has a fault ({type(error).__name__}). Its log has more.")

"""Serving the page from a thread of its own."""

import socket
import threading
from collections.abc import Callable

import uvicorn

from fishway.core.addresses import Address
from fishway.core.errors import UsageError
from fishway.core.geometry import Scene
from fishway.core.settings import Settings
from fishway.core.stages import Enhancer
from fishway.results.ledger.service import Ledger
from fishway.results.page.access import Access
from fishway.results.page.app import make_app
from fishway.results.page.desk import Desk
from fishway.rpc.tls import CERTIFICATE, KEY

MOST_CONNECTIONS = 400


class PageServer:
    """It takes connections from when it is made."""

    def __init__(
        self, ledger: Ledger, settings: Settings, enhancer: Enhancer, check_line: Callable[[Scene], None]
    ) -> None:
        access, listen = Access.of(settings), settings.page.listen
        config = uvicorn.Config(
            make_app(Desk(ledger, settings, enhancer, check_line, access)),
            ssl_certfile=access.certs and access.certs / CERTIFICATE,
            ssl_keyfile=access.certs and access.certs / KEY,
            limit_concurrency=MOST_CONNECTIONS,
            timeout_graceful_shutdown=1,
            lifespan="off",
            ws="none",
            log_config=None,
            access_log=False,
            server_header=False,
            proxy_headers=False,
        )
        self._server = uvicorn.Server(config)
        self._thread = threading.Thread(target=self._server.run, args=[[_listening(listen)]], name="page", daemon=True)
        self._thread.start()
        host = socket.gethostname() if listen.ip and listen.ip.is_unspecified else listen.host
        self.address = f"{'https' if access.certs else 'http'}://{host}:{listen.port}/"

    def stop(self) -> None:
        self._server.should_exit = True
        self._thread.join()


def _listening(address: Address) -> socket.socket:
    family = socket.AF_INET6 if address.host.startswith("[") else socket.AF_INET
    try:
        listener = socket.create_server((address.host.strip("[]"), address.port), family=family)
    except OSError as error:
        raise UsageError(
            f"Cannot serve the page on {address}: {str(error.strerror).partition(' (')[0]}. "
            "Stop what is using it, or give page.listen another address."
        ) from None
    # asyncio sets this only on sockets that it makes. Without it, each reply's body waits 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
    return listener

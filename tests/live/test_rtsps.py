"""Cameras that speak RTSP over TLS."""

import socket
import ssl
import threading
from contextlib import suppress

import pytest

from fishway.core.addresses import StreamAddress
from fishway.core.errors import InputError
from fishway.ingest.live.feeds import feed
from fishway.rpc.certificates import Authority
from fishway.rpc.tls import CERTIFICATE, KEY, SERVICE


def test_a_camera_is_heard_whoever_signed_its_certificate(tmp_path):
    Authority(tmp_path / "maker").issue(tmp_path, SERVICE)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(tmp_path / CERTIFICATE, tmp_path / KEY)

    def answer():
        with suppress(OSError), context.wrap_socket(listener.accept()[0], server_side=True) as connection:
            connection.recv(4096)
            connection.sendall(b"RTSP/1.0 404 Not Found\r\nCSeq: 1\r\n\r\n")
            connection.recv(4096)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=answer, daemon=True).start()

        with pytest.raises(InputError, match="no stream at that path"):
            next(feed(StreamAddress.parse(f"rtsps://127.0.0.1:{listener.getsockname()[1]}/main")))

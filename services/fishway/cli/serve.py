"""`fishway serve` and `fishway run`."""

from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from fishway.cli.options import Certs, Config, Data, Detector, DeviceFlag, Listen, Metrics
from fishway.core.choices import BRIDGE, Service
from fishway.core.errors import UsageError

if TYPE_CHECKING:
    from fishway.core.settings import Settings

SERVE_PORT = 7460  # each service alone takes the next, in the order of `Service`, and then the bridge

Runnable = StrEnum("Runnable", [*Service, BRIDGE])  # type: ignore[misc]


def serve(
    config: Config = None,
    data: Data = None,
    listen: Listen = None,
    metrics: Metrics = None,
    certs: Certs = None,
    detector: Detector = None,
    device: DeviceFlag = None,
) -> None:
    """Run every service on this machine, and count the cameras in the settings."""
    from fishway.core.settings import Settings

    flags = {"data": data, "listen": listen, "metrics": metrics, "certs": certs, "detector": detector, "device": device}
    settings = Settings.load(flags, config)
    _run_node("serve", settings, own_services(settings), SERVE_PORT, None, bridge=settings.scada is not None)


def run(
    service: Annotated[Runnable, typer.Argument(metavar="SERVICE", help=", ".join(Runnable), case_sensitive=False)],
    config: Config = None,
    data: Data = None,
    listen: Listen = None,
    metrics: Metrics = None,
    probe: Annotated[
        str | None, typer.Option(metavar="HOST:PORT", help="Also serve gRPC health there, without TLS.")
    ] = None,
    certs: Certs = None,
    detector: Detector = None,
    device: DeviceFlag = None,
    replica: Annotated[int | None, typer.Option(metavar="N", help="Ingest takes the cameras of this replica.")] = None,
) -> None:
    """Run one service."""
    from fishway.core.settings import Settings

    flags = {"data": data, "listen": listen, "metrics": metrics, "certs": certs, "detector": detector, "device": device}
    settings = Settings.load(flags | {"probe": probe, "replica": replica}, config)
    if service.value == Service.INGEST and not settings.sites:
        raise UsageError("Ingest has no cameras. Give --config a file that lists them under `sites`.")
    if service == BRIDGE:
        run_bridge(settings)
    else:
        own = Service(service)
        _run_node(own, settings, [own], SERVE_PORT + 1 + list(Service).index(own), settings.replica)


def run_bridge(settings: "Settings") -> None:
    _run_node(BRIDGE, settings, [], SERVE_PORT + 1 + len(Service), None, bridge=True)


def own_services(settings: "Settings") -> list[Service]:
    return [service for service in Service if service == Service.INGEST or not settings.services.of(service)]


def _run_node(
    name: str, settings: "Settings", services: list[Service], port: int, replica: int | None, bridge: bool = False
) -> None:
    from fishway.cli.node import Node
    from fishway.core.addresses import Address
    from fishway.core.logs import log_as_json

    log_as_json(name)
    node = Node(settings, services, settings.listen or Address("127.0.0.1", port), replica, bridge)
    while not node.stopping.wait(1):  # Windows delivers Ctrl-C only between waits
        pass
    node.stop()

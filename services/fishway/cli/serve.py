"""`fishway serve` and `fishway run`."""

import sys
from typing import TYPE_CHECKING, Annotated

import typer

from fishway.cli.options import Certs, Config, Data, Detector, DeviceFlag, Listen, Metrics, Species
from fishway.core.choices import STAGES, Service
from fishway.core.errors import UsageError

if TYPE_CHECKING:
    from fishway.core.settings import Settings

SERVE_PORT = 7460  # each service alone takes the next, in the order of `Service`


def serve(
    config: Config = None,
    data: Data = None,
    listen: Listen = None,
    metrics: Metrics = None,
    certs: Certs = None,
    detector: Detector = None,
    species: Species = None,
    device: DeviceFlag = None,
) -> None:
    """Run every service and the page on this machine, and count the cameras in the settings."""
    from fishway.core.settings import Settings

    flags = {"data": data, "listen": listen, "metrics": metrics, "certs": certs, "detector": detector, "device": device}
    settings = Settings.load(flags | {"species": species}, config)
    _run_node("serve", settings, own_services(settings), SERVE_PORT, None)


def run(
    service: Annotated[Service, typer.Argument(metavar="SERVICE", help=", ".join(Service), case_sensitive=False)],
    config: Config = None,
    data: Data = None,
    listen: Listen = None,
    metrics: Metrics = None,
    probe: Annotated[
        str | None, typer.Option(metavar="HOST:PORT", help="Also serve gRPC health there, without TLS.")
    ] = None,
    certs: Certs = None,
    detector: Detector = None,
    species: Species = None,
    device: DeviceFlag = None,
    replica: Annotated[int | None, typer.Option(metavar="N", help="Ingest takes the cameras of this replica.")] = None,
) -> None:
    """Run one service."""
    from fishway.core.settings import Settings

    flags = {"data": data, "listen": listen, "metrics": metrics, "certs": certs, "detector": detector, "device": device}
    settings = Settings.load(flags | {"species": species, "probe": probe, "replica": replica}, config)
    if service == Service.INGEST and not settings.sites:
        raise UsageError("Ingest has no cameras. Give --config a file that lists them under `sites`.")
    run_alone(service, settings)


def run_alone(service: Service, settings: "Settings") -> None:
    _run_node(service, settings, [service], SERVE_PORT + 1 + list(Service).index(service), settings.replica)


def own_services(settings: "Settings") -> list[Service]:
    """For `serve`: the stages that have no address, ingest, and the bridge if the settings have a section for it."""
    unnamed = [service for service in STAGES if not settings.services.of(service)]
    return [*unnamed, Service.INGEST, *([] if settings.scada is None else [Service.SCADA])]


def _run_node(name: str, settings: "Settings", services: list[Service], port: int, replica: int | None) -> None:
    from fishway.cli.node import Node
    from fishway.core.addresses import Address
    from fishway.core.logs import log_as_json

    log_as_json(name)
    node = Node(settings, services, settings.listen or Address("127.0.0.1", port), replica)
    if node.page and sys.stdout.isatty():
        print(f"The page is at {node.page} Press Ctrl-C to stop.")
    while not node.stopping.wait(1):  # Windows delivers Ctrl-C only between waits
        pass
    node.stop()

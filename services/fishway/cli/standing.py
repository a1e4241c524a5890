"""Asking the services and the ledger how things stand."""

import time
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from typing import Any

from rich.console import Group
from rich.table import Table
from rich.text import Text

from fishway.cli import terminal
from fishway.cli.serve import SERVE_PORT
from fishway.cli.wiring import Wiring
from fishway.core.addresses import Address
from fishway.core.choices import Service
from fishway.core.errors import FishwayError, ServiceError
from fishway.core.passages import Direction
from fishway.core.quality import BEHIND_AFTER_S
from fishway.core.records import CameraStanding
from fishway.core.settings import Settings
from fishway.rpc.channels import Link
from fishway.rpc.clients import get_status

COUNTING, RECORDINGS = "counting", "recordings only"


def gather(settings: Settings) -> dict[str, Any]:
    places = [(service, address) for service in Service for address in settings.services.of(service)]
    serves_all = settings.listen or not places
    everything = [(None, settings.listen or Address("127.0.0.1", SERVE_PORT))] if serves_all else []
    with ThreadPoolExecutor(32) as pool:
        services = [row for rows in pool.map(lambda place: _ask(settings, *place), everything + places) for row in rows]
    try:
        cameras, trouble = camera_rows(settings, _standings(settings)), None
    except FishwayError as error:
        cameras, trouble = [], str(error)
    well = not trouble and all(row["state"] in ("serving", COUNTING, RECORDINGS) for row in services + cameras)
    return {"well": well, "services": services, "cameras": cameras, "ledger_trouble": trouble}


def camera_rows(settings: Settings, standings: Iterable[CameraStanding]) -> list[dict[str, Any]]:
    expected = {camera for camera, _ in settings.live_cameras()}
    known = {camera: CameraStanding(camera, None, None, ()) for camera in expected}
    rows = []
    for camera, standing in sorted((known | {each.camera: each for each in standings}).items()):
        until_s = standing.watermark_s
        if until_s is None:
            state = "not counted yet" if camera in expected else RECORDINGS
        elif time.time() - until_s > BEHIND_AFTER_S:
            state = "stopped or behind"
        else:
            state = standing.fault or COUNTING
        rows.append(
            {"site": camera.site, "camera": camera.name, "state": state}
            | {way.value: sum(each.count for each in standing.tallies if each.direction == way) for way in Direction}
            | {"counted_until": until_s and datetime.fromtimestamp(until_s, UTC).isoformat(timespec="seconds")}
            | {"lag_s": until_s and round(max(time.time() - until_s, 0), 1)}
        )
    return rows


def tables(report: dict[str, Any]) -> Group:
    services = [
        [row.get(key) or "" for key in ("service", "address", "state", "device", "detail")]
        for row in report["services"]
    ]
    troubles = [row["trouble"] for row in report["services"] if "trouble" in row] + [report["ledger_trouble"]]
    return Group(
        terminal.table(["Service", "Address", "State", "Device", "Model or store"], services),
        camera_table(report["cameras"]) if report["cameras"] else Text("The ledger has no cameras."),
        *map(Text, filter(None, troubles)),
    )


def camera_table(rows: list[dict[str, Any]]) -> Table:
    cells = [
        [
            row["site"],
            row["camera"],
            row["state"],
            row["up"],
            row["down"],
            "" if row["lag_s"] is None else terminal.duration(row["lag_s"]),
        ]
        for row in rows
    ]
    return terminal.table(["Site", "Camera", "State"], cells, ["Up", "Down", "Behind"])


def _ask(settings: Settings, service: Service | None, address: Address) -> list[dict[str, Any]]:
    name, link = service or "serve", Link(service or "suite", [address], settings.certs)
    try:
        status = get_status(link)
    except ServiceError as error:
        return [{"service": name, "address": str(address), "state": "not answering", "trouble": str(error)}]
    rows = [
        {"service": each.name, "address": str(address), "state": "serving", "device": each.device}
        | {"detail": each.detail, "version": status.version}
        for each in status.services
        if service in (None, each.name)
    ]
    return rows or [{"service": name, "address": str(address), "state": "another service is there"}]


def _standings(settings: Settings) -> tuple[CameraStanding, ...]:
    wiring = Wiring(settings)
    return wiring.results.survey().cameras if wiring.has_ledger else ()

"""The OPC UA address space. A node's id is its path, so it is the same after any restart."""

import asyncio
from collections.abc import Iterable, Iterator, Mapping
from datetime import UTC, datetime
from typing import Any, NamedTuple

from asyncua import ua
from asyncua.common.node import Node
from asyncua.server.server import Server
from asyncua.ua.attribute_ids import AttributeIds
from asyncua.ua.status_codes import StatusCodes as Codes

from fishway.core import quality
from fishway.core.quality import Quality, Verdict
from fishway.core.resource_names import parse_name
from fishway.scada.board import SIMULATED, UNLISTED, UNREACHABLE, Snapshot
from fishway.scada.points import POINTS, Kind, species_points

NAMESPACE = "urn:fishway"

Path = tuple[str, ...]
Type = ua.VariantType

_USUAL_CODES = {
    Quality.GOOD: Codes.Good,
    Quality.UNCERTAIN: Codes.UncertainSubNormal,
    Quality.BAD: Codes.BadSensorFailure,
}
_CODES: Mapping[Verdict, int] = {
    UNREACHABLE: Codes.BadNoCommunication,
    UNLISTED: Codes.BadConfigurationError,
    SIMULATED: Codes.UncertainSimulatedValue,
    quality.NOT_COUNTED: Codes.BadWaitingForInitialData,
    quality.STOPPED: Codes.BadOutOfService,
    quality.BEHIND: Codes.UncertainLastUsableValue,
}


class Reading(NamedTuple):
    path: Path
    meaning: str
    kind: ua.VariantType
    value: Any
    code: int = Codes.Good


class AddressSpace:
    """Nodes are added as sites, cameras and species appear, and are never taken away."""

    def __init__(self, server: Server, namespace: int, names: Iterable[str], species: Iterable[str]) -> None:
        self._server, self._namespace, self._usual_species = server, ua.Int16(namespace), tuple(species)
        self._species = {name: dict.fromkeys(self._usual_species) for name in names}
        self._folders: dict[Path, Node] = {(): server.nodes.objects}
        self._shown: dict[Path, Reading] = {}

    async def show(self, snapshot: Snapshot, heartbeat: int) -> None:
        now = datetime.now(UTC)
        for name, totals in snapshot.totals.items():
            known = self._species.setdefault(name, dict.fromkeys(self._usual_species))
            known |= dict.fromkeys(row.species for row in totals.species)
        epoch_code = Codes.Good if snapshot.is_connected else Codes.BadNoCommunication
        for reading in (
            Reading(("bridge", "Heartbeat"), "Rises by 1 each second", Type.UInt32, heartbeat % 2**32),
            Reading(("bridge", "Connected"), "Whether results answers", Type.Boolean, snapshot.is_connected),
            Reading(("bridge", "Simulated"), "Whether the values are simulated", Type.Boolean, snapshot.is_simulated),
            Reading(("bridge", "Epoch"), "Changes when the ledger is restored", Type.Int64, snapshot.epoch, epoch_code),
        ):
            await self._write(reading, now)
        for name, species in self._species.items():
            is_fresh = snapshot.is_connected and name in snapshot.totals
            source_time = snapshot.totals[name].source_time.ToDatetime(UTC) if is_fresh else now
            for reading in _readings(snapshot, name, species):
                await self._write(reading, source_time)
            await asyncio.sleep(0)  # clients are answered between cameras

    async def _write(self, reading: Reading, source_time: Any) -> None:
        """Only changes, so that a value's source time is when it last changed."""
        path = reading.path
        if self._shown.get(path) == reading:
            return
        if path not in self._shown:
            folder, blank = await self._folder(path[:-1]), ua.get_default_value(reading.kind)
            node = await folder.add_variable(*self._naming(path), blank, reading.kind)
            described = ua.DataValue(ua.Variant(ua.LocalizedText(reading.meaning)))
            await node.write_attribute(AttributeIds.Description, described)
        self._shown[path] = reading
        status = ua.StatusCode(ua.UInt32(reading.code))
        value = ua.DataValue(ua.Variant(reading.value, reading.kind), status, SourceTimestamp=source_time)
        await self._server.write_attribute_value(self._naming(path)[0], value)

    async def _folder(self, path: Path) -> Node:
        if path not in self._folders:
            self._folders[path] = await (await self._folder(path[:-1])).add_folder(*self._naming(path))
        return self._folders[path]

    def _naming(self, path: Path) -> tuple[ua.NodeId, ua.QualifiedName]:
        key = "/".join(part.replace("%", "%25").replace("/", "%2F") for part in path)
        return ua.NodeId(ua.String(key), self._namespace), ua.QualifiedName(path[-1], self._namespace)


def _readings(snapshot: Snapshot, name: str, species: Iterable[str]) -> Iterator[Reading]:
    site, camera = parse_name(name)
    home: Path = ("sites", site or "-", *(("cameras", camera) if camera else ()))
    totals = snapshot.totals.get(name)
    verdicts = {part: snapshot.verdict(name, part) for part in {point.part for point in POINTS}}
    yield Reading((*home, "Quality"), "1 good, 2 uncertain, 3 bad", Type.UInt16, int(verdicts[None].quality))
    yield Reading((*home, "Reason"), "Why it is not good", Type.String, verdicts[None].reason)
    for folder, points in [(home, POINTS), *(((*home, "species", each), species_points(each)) for each in species)]:
        for point in points:
            path, verdict = (*folder, point.name), verdicts[point.part]
            value = round(point.read(totals)) if totals else 0
            if point.kind == Kind.TIME:  # it matters most when the counts are bad
                code = Codes.Good if value else Codes.BadWaitingForInitialData
                yield Reading(path, point.meaning, Type.DateTime, datetime.fromtimestamp(value, UTC), code)
            else:
                yield Reading(
                    path, point.meaning, Type.UInt64, value, _CODES.get(verdict, _USUAL_CODES[verdict.quality])
                )

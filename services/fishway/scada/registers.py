"""The Modbus register map. Each site or camera is a unit, and every unit has the same map."""

from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from fishway.core import quality
from fishway.core.scada_settings import LAST_SLOT
from fishway.scada.board import SIMULATED, UNLISTED, UNREACHABLE, Snapshot
from fishway.scada.points import POINTS, Kind, species_points

STATUS_REGISTERS, FIRST_SLOT, SLOT_REGISTERS = 10, 100, 8
REGISTERS = FIRST_SLOT + (LAST_SLOT + 1) * SLOT_REGISTERS
WORD_ORDER_CHECK = 123_456_789
OTHER_REASON = 99
REASONS = {
    "": 0,
    UNREACHABLE.reason: 1,
    UNLISTED.reason: 2,
    SIMULATED.reason: 3,
    quality.NOT_COUNTED.reason: 4,
    quality.RECORDINGS_ONLY.reason: 5,
    quality.BEHIND.reason: 6,
    quality.STOPPED.reason: 7,
    "camera unreachable": 10,
    "no frames": 11,
    "black picture": 12,
    "frozen picture": 13,
    "smeared picture": 14,
    "damaged data": 15,
    "ingest stopped": 16,
    "spool full": 17,
}


class Unit(NamedTuple):
    name: str
    snapshot: Snapshot
    heartbeat: int


class Register(NamedTuple):
    address: int
    words: int
    name: str
    meaning: str
    read: Callable[[Unit], int]


def _quality(part: str | None = None) -> Callable[[Unit], int]:
    return lambda unit: unit.snapshot.verdict(unit.name, part).quality


def _reason(unit: Unit) -> int:
    return REASONS.get(unit.snapshot.verdict(unit.name).reason, OTHER_REASON)


_STATUS = (
    Register(0, 1, "Heartbeat", "Rises by 1 each second while the bridge runs", lambda unit: unit.heartbeat),
    Register(1, 1, "Quality", "1 good, 2 uncertain, 3 bad", _quality()),
    Register(2, 1, "Reason", "Why it is not good, as a code", _reason),
    Register(3, 1, "TodayQuality", "The quality of today's values", _quality("today")),
    Register(4, 1, "LastHourQuality", "The quality of the last hour's values", _quality("last_hour")),
    Register(5, 1, "Simulated", "1 while the values are simulated", lambda unit: unit.snapshot.is_simulated),
    Register(6, 2, "WordOrderCheck", f"Always {WORD_ORDER_CHECK}", lambda _: WORD_ORDER_CHECK),
    Register(10, 2, "Epoch", "Changes when the ledger is restored", lambda unit: unit.snapshot.epoch),
)


def register_map(slots: Mapping[int, str]) -> Iterator[Register]:
    yield from _STATUS
    groups = [(0, "", POINTS)]
    groups += [(FIRST_SLOT + slot * SLOT_REGISTERS, f"{name}/", species_points(name)) for slot, name in slots.items()]
    for start, prefix, points in sorted(groups, key=lambda group: group[0]):
        for point in points:

            def read(unit: Unit, point_read: Callable[..., float] = point.read) -> int:
                totals = unit.snapshot.totals.get(unit.name)
                return round(point_read(totals)) if totals else 0

            meaning = point.meaning + (", in seconds from 1970 in UTC" if point.kind == Kind.TIME else "")
            yield Register(start + point.register, 2, prefix + point.name, meaning, read)


def encode(register: Register, unit: Unit, high_first: bool) -> list[int]:
    """A value that is too large rolls over."""
    value = register.read(unit)
    words = [(value >> (16 * place)) & 0xFFFF for place in range(register.words)]
    return words[::-1] if high_first else words


def as_markdown(slots: Mapping[int, str]) -> str:
    lines = ["| Address | Type | Name | Meaning |", "|---|---|---|---|"]
    for each in register_map(slots):
        name = each.name.replace("|", r"\|")
        lines.append(f"| {each.address} | uint{16 * each.words} | {name} | {each.meaning} |")
    lines += ["", "| Reason | Meaning |", "|---|---|"]
    lines += [f"| {code} | {reason or 'none'} |" for reason, code in (REASONS | {"another": OTHER_REASON}).items()]
    return "\n".join(lines)

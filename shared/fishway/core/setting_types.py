"""Settings' values, from text as people type it. Each error's message is its remedy."""

import re
from pathlib import Path
from typing import Annotated, Any
from zoneinfo import ZoneInfo, available_timezones

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, PlainValidator
from pydantic_settings import NoDecode

from fishway.core.addresses import Address
from fishway.core.file_kinds import typed_path

SMALLEST_REGION = 0.05


def _shares(value: Any) -> Any:
    """Numbers from 0 to 1, from a list or from text such as `0.5,0,0.5,1`."""
    parts = re.split(r"[,;\s]+", value.strip(" []()")) if isinstance(value, str) else value
    try:
        shares = [float(part) for part in parts]
    except (TypeError, ValueError):
        raise ValueError("give numbers separated by commas, such as 0.5,0,0.5,1") from None
    if not all(0 <= share <= 1 for share in shares):
        raise ValueError("give shares of the picture from 0 to 1, not pixels, such as 0.5,0,0.5,1")
    return shares


def _two_points(value: Any) -> Any:
    if len(shares := _shares(value)) != 4:
        raise ValueError("give four numbers, X1,Y1,X2,Y2, with a point as the decimal mark")
    return shares


def _rectangle(value: Any) -> Any:
    x1, y1, x2, y2 = _two_points(value)
    if min(abs(x2 - x1), abs(y2 - y1)) < SMALLEST_REGION:
        raise ValueError(f"give opposite corners at least {SMALLEST_REGION} of the picture apart each way")
    return min(x1, x2), min(y1, y2), max(x1, x2), max(y1, y2)


def _polygon(value: Any) -> Any:
    shares = _shares(value)
    if len(shares) < 4 or len(shares) % 2:
        raise ValueError("give a rectangle's opposite corners, X1,Y1,X2,Y2, or three or more corners as X,Y pairs")
    points = list(zip(shares[::2], shares[1::2], strict=True))
    if len(points) == 2:
        (x1, y1), (x2, y2) = points
        return [(x1, y1), (x2, y1), (x2, y2), (x1, y2)]
    return points


def _zone(value: Any) -> Any:
    names = {name.lower(): name for name in available_timezones()}
    if (name := names.get(str(value).strip().lower().replace(" ", "_"))) is None:
        raise ValueError("give a zone's name, such as Europe/Oslo, America/Vancouver, Asia/Shanghai or UTC")
    return name


def _replicas(value: Any) -> tuple[Address, ...]:
    addresses = tuple(Address.parse(str(part)) for part in (value.split(",") if isinstance(value, str) else value))
    if not addresses or (len(addresses) > 1 and {each.ip and each.ip.version for each in addresses} not in ({4}, {6})):
        raise ValueError("give one name that resolves to every replica, or list their IP addresses, all of one kind")
    return addresses


def _shard(value: Any) -> tuple[int, int]:
    parts = re.fullmatch(r"\s*(\d+)\s*/\s*(\d+)\s*", str(value))
    if not parts or int(parts[1]) >= int(parts[2]):
        raise ValueError("give INDEX/NUMBER with the index from 0, such as 0/4 for the first of four")
    return int(parts[1]), int(parts[2])


Word = BeforeValidator(lambda value: value.strip().lower() if isinstance(value, str) else value)
FourShares = tuple[float, float, float, float]
Polygon = tuple[tuple[float, float], ...]
Line = Annotated[Annotated[FourShares, BeforeValidator(_two_points)] | None, NoDecode]
Region = Annotated[FourShares, BeforeValidator(_rectangle), NoDecode]
Masks = tuple[Annotated[Polygon, BeforeValidator(_polygon)], ...]
Zone = Annotated[ZoneInfo, BeforeValidator(_zone)]
FilePath = Annotated[Path, AfterValidator(typed_path)]
HostAndPort = Annotated[Address, PlainValidator(lambda value: Address.parse(str(value))), NoDecode]
Shard = Annotated[tuple[int, int], PlainValidator(_shard), NoDecode]
Replicas = Annotated[tuple[Address, ...], PlainValidator(_replicas), NoDecode]


class Section(BaseModel):
    """A group of settings, in which a misspelt key is an error."""

    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True, defer_build=True)

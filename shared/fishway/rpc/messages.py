"""Between our dataclasses and the contracts' messages, whose fields have the same names."""

import math
from collections.abc import Sequence
from itertools import accumulate
from typing import Any, TypeVar

import msgspec
import numpy as np
from google.protobuf.message import Message

from fishway.core.detections import NO_DETECTIONS, Detections, Observation
from fishway.core.errors import UsageError
from fishway.v1 import common_pb2, tracker_pb2

Value = TypeVar("Value")
Wire = TypeVar("Wire", bound=Message)

DTYPES = ("uint8", "int32", "int64", "float16", "float32", "float64")
_TENSOR, _OBSERVATIONS = common_pb2.Tensor.DESCRIPTOR, tracker_pb2.Observations.DESCRIPTOR


def to_message(kind: type[Wire], value: object = None, /, **fields: object) -> Wire:
    """From a value's attributes, or from the fields that are given."""
    if value is not None:
        return kind(**_encoded_fields(kind.DESCRIPTOR, value))
    return kind(**{name: _encoded(kind.DESCRIPTOR.fields_by_name[name], each) for name, each in fields.items()})


def from_message(kind: type[Value], message: Message) -> Value:
    try:
        return msgspec.convert(plain(message), kind)
    except (msgspec.ValidationError, ValueError) as error:
        raise UsageError(f"The {message.DESCRIPTOR.name} is not valid: {error}.") from None


def plain(message: Any) -> Any:
    """A tensor as an array, and any other message as a dict."""
    if message.DESCRIPTOR is _TENSOR:
        return _array(message)
    if message.DESCRIPTOR is _OBSERVATIONS:
        return _observations(message)
    fields: dict[str, Any] = {}
    for field in message.DESCRIPTOR.fields:
        value = getattr(message, field.name)
        if field.has_presence and not message.HasField(field.name):
            fields[field.name] = () if field.message_type is _OBSERVATIONS else None
        elif field.enum_type:
            if value:  # an unspecified one takes our default
                known = field.enum_type.values_by_number.get(value)
                fields[field.name] = known.name.partition("_")[2].lower() if known else value
        elif field.is_repeated:
            fields[field.name] = list(map(plain, value) if field.message_type else value)
        else:
            fields[field.name] = plain(value) if field.message_type else value
    return fields


def _encoded_fields(descriptor: Any, value: Any) -> dict[str, Any]:
    if descriptor is _TENSOR:
        return {"dtype": value.dtype.name, "shape": value.shape, "data": value.tobytes()}
    if descriptor is _OBSERVATIONS:
        return _columns(value)
    return {field.name: _encoded(field, getattr(value, field.name)) for field in descriptor.fields}


def _encoded(field: Any, value: Any) -> Any:
    if value is None:
        return None
    if field.enum_type:
        return f"{field.enum_type.name}_{value}".upper()
    if not field.message_type:
        return value
    if field.is_repeated:
        return [_encoded_fields(field.message_type, each) for each in value]
    return _encoded_fields(field.message_type, value)


def _array(tensor: common_pb2.Tensor) -> np.ndarray:
    data = tensor.data
    if tensor.dtype not in DTYPES or len(data) != math.prod(tensor.shape) * np.dtype(tensor.dtype).itemsize:
        raise UsageError(f"A tensor's dtype must be one of {', '.join(DTYPES)}, and its data must fill its shape.")
    return np.frombuffer(data, tensor.dtype).reshape(tensor.shape)


def _columns(observations: Sequence[Observation]) -> dict[str, Any]:
    """A message for each observation would cost more than tracking it."""
    every = [seen.detections for seen in observations]
    columns: dict[str, Any] = {"times_s": [seen.time_s for seen in observations], "counts": list(map(len, every))}
    if found := list(filter(None, every)):
        size = max((each.vectors.shape[1] for each in found if each.vectors is not None), default=0)
        vectors = (np.zeros((len(each), size), np.float32) if each.vectors is None else each.vectors for each in found)
        classes = [each.classes for each in found if each.classes is not None]
        joined = Detections(
            np.concatenate([each.boxes for each in found]),
            np.concatenate([each.scores for each in found]),
            np.concatenate(classes) if classes else None,
            np.concatenate(list(vectors)) if size else None,
        )
        columns["detections"] = _encoded_fields(common_pb2.Detections.DESCRIPTOR, joined)
    return columns


def _observations(columns: tracker_pb2.Observations) -> list[Observation]:
    found = from_message(Detections, columns.detections) if columns.HasField("detections") else NO_DETECTIONS
    rows = {len(each) for each in (found.boxes, found.classes, found.vectors) if each is not None}
    if len(columns.times_s) != len(columns.counts) or rows != {sum(columns.counts)}:
        raise UsageError("Observations need a count for each time, and a row of detections for each fish counted.")
    if not all(np.isfinite(values).all() for values in (columns.times_s[:], found.boxes, found.scores)):
        raise UsageError("Observations' times, boxes and scores must be finite numbers.")
    return [
        Observation(time_s, found.select(slice(end - count, end)) if count else NO_DETECTIONS)
        for time_s, count, end in zip(columns.times_s, columns.counts, accumulate(columns.counts), strict=True)
    ]

"""Plain data, arrays included, as MessagePack. Reading it runs no code, and every number comes back exactly."""

from typing import Any, TypeVar

import msgspec
import numpy as np

Value = TypeVar("Value")


def pack(value: object) -> bytes:
    return msgspec.msgpack.encode(value, enc_hook=_plain)


def unpack(data: bytes, kind: type[Value]) -> Value:
    """Raises ValueError if the data is not of that kind."""
    return msgspec.msgpack.decode(data, type=kind, dec_hook=_array)


def _plain(value: np.ndarray | np.generic) -> object:
    return (value.dtype.str, value.shape, value.tobytes()) if isinstance(value, np.ndarray) else value.item()


def _array(_: type, plain: Any) -> np.ndarray:
    dtype, shape, data = plain
    return np.frombuffer(data, dtype).reshape(shape)

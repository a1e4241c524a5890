"""Page sizes, and tokens that hold where the last page ended."""

import base64
from collections.abc import Callable, Sequence
from typing import Any, Generic, TypeVar

from fishway.core.digests import digest
from fishway.core.errors import UsageError
from fishway.core.packing import pack, unpack

USUAL_SIZE, LARGEST_SIZE = 100, 1000

Item = TypeVar("Item")
Key = TypeVar("Key")


class Page(Generic[Key]):
    """`after` is the key of the last item that was given, or None on the first page."""

    def __init__(self, request: Any, kind: type[Key]) -> None:
        if request.page_size < 0:
            raise UsageError("page_size cannot be negative. Leave it out for the usual size.")
        self.size: int = min(request.page_size or USUAL_SIZE, LARGEST_SIZE)
        asked = [(field.name, str(value)) for field, value in request.ListFields() if not field.name.startswith("page")]
        self._asked = request.DESCRIPTOR.name, asked
        self.after: Key | None = None
        if request.page_token:
            try:
                packed = base64.urlsafe_b64decode(request.page_token.partition(".")[0])
                if request.page_token != self._token(packed):
                    raise ValueError
                self.after = unpack(packed, kind)
            except ValueError:
                raise UsageError("page_token is not from this request. Change nothing else between pages.") from None

    def cut(self, items: Sequence[Item], key: Callable[[Item], Key]) -> tuple[Sequence[Item], str]:
        """The page and the next token, given more items than fit if there are more."""
        return items[: self.size], self._token(pack(key(items[self.size - 1]))) if len(items) > self.size else ""

    def _token(self, packed: bytes) -> str:
        return f"{base64.urlsafe_b64encode(packed).decode()}.{digest(self._asked, packed, size=6)}"

"""Short names for content."""

import hashlib
from pathlib import Path


def digest(*facts: object, size: int = 16) -> str:
    """Each fact is bytes, or has a repr that is the same on every machine."""
    hashed = hashlib.blake2b(digest_size=size)
    for fact in facts:
        data = fact if isinstance(fact, bytes) else ascii(fact).encode()
        hashed.update(len(data).to_bytes(8) + data)
    return hashed.hexdigest()


def file_digest(path: Path) -> str:
    """The start of what sha256sum prints."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:16]

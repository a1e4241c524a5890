"""Knowing a file by its content."""

from pathlib import Path

from fishway.core.digests import digest
from fishway.core.errors import InputError
from fishway.core.records import Fingerprint

WHOLE_BYTES = 4_000_000  # of a larger video only samples are read, or resuming would read the season again
SAMPLE_BYTES, SAMPLES = 65_536, 5


def fingerprint_of(path: Path) -> Fingerprint:
    try:
        status = path.stat()
        with path.open("rb") as file:
            if status.st_size <= WHOLE_BYTES:
                samples = [file.read()]
            else:
                samples = []
                for index in range(SAMPLES):
                    file.seek((status.st_size - SAMPLE_BYTES) * index // (SAMPLES - 1))
                    samples.append(file.read(SAMPLE_BYTES))
    except OSError as error:
        raise InputError(f"The file cannot be read: {error.strerror}. Check its drive and permissions.") from None
    content = digest(status.st_size, *samples)
    return Fingerprint(content, content, digest(samples[0][:SAMPLE_BYTES]), status.st_size, status.st_mtime_ns)

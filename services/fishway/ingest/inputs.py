"""From what the user typed to the videos, MOT sequences and cameras that it means."""

import glob
import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from fishway.core.addresses import StreamAddress, is_url
from fishway.core.counts import Failure
from fishway.core.file_index import VIDEO_SUFFIX
from fishway.ingest.mot import is_sequence

SYSTEM_FOLDERS = frozenset(
    {"@eaDir", "#recycle", "$RECYCLE.BIN", "System Volume Information", "__MACOSX", "lost+found"}
)
# The clips and spools of a data folder that lies among the recordings hold fish that are counted already.
OWN_FOOTAGE = re.compile(r"(^|/)p[0-9a-f]{16}\.mp4$|-[0-9a-f]{8}/\d{13}(-after-[a-z-]+)?\.ts$")


@dataclass(slots=True)
class Inputs:
    videos: list[Path] = field(default_factory=list)
    sequences: list[Path] = field(default_factory=list)
    streams: list[StreamAddress] = field(default_factory=list)
    named: set[Path] = field(default_factory=set)  # given one by one, not found in a folder
    failures: list[Failure] = field(default_factory=list)


def find_inputs(arguments: Iterable[str]) -> Inputs:
    """Each file once, however many of the arguments lead to it."""
    inputs, seen = Inputs(), set[str]()
    for argument in arguments:
        if is_url(argument):
            try:
                inputs.streams.append(StreamAddress.parse(argument))
            except ValueError as remedy:
                shown = re.sub(r"(?<=://).*@", "", argument).partition("?")[0]  # without the password
                inputs.failures.append(Failure(shown, f"It is not a camera's address: {remedy}."))
            continue
        path = Path(os.path.expanduser(argument))  # noqa: PTH111 - this one leaves an unknown ~name as it is
        # Windows shells hand wildcards over as they were typed.
        is_wildcard = re.search(r"[*?]", argument) and not os.path.lexists(path)
        if not is_wildcard:
            inputs.named.add(path)
        found = list(_matching(path, inputs.failures) if is_wildcard else _within(path, inputs.failures))
        if not found:
            reason = "No video was found there. Check the path; a video with an unusual extension can be named itself."
            inputs.failures.append(Failure(argument, reason))
        for source in found:
            if (real := os.path.realpath(source)) not in seen:
                seen.add(real)
                (inputs.sequences if os.path.isdir(source) else inputs.videos).append(source)  # noqa: PTH112
    return inputs


def _matching(pattern: Path, failures: list[Failure]) -> Iterator[Path]:
    literal_brackets = str(pattern).replace("[", "[[]")  # recorders put brackets in their names
    for match in map(Path, sorted(glob.glob(literal_brackets, recursive=True))):  # noqa: PTH207
        if match.is_dir() or _looks_like_video(match):
            yield from _within(match, failures)


def _within(path: Path, failures: list[Failure]) -> Iterator[Path]:
    if not os.path.isdir(path):  # noqa: PTH112 - Path.is_dir raises on a name that is too long or forbidden
        yield path
        return

    def note(error: OSError) -> None:
        failures.append(Failure(error.filename, f"The folder cannot be read: {error.strerror}. Check its permissions."))

    walked = set()
    for name, subfolders, files in os.walk(path, onerror=note, followlinks=True):
        folder = Path(name)
        subfolders[:] = sorted(name for name in subfolders if name not in SYSTEM_FOLDERS and not name.startswith("."))
        if (real := folder.resolve()) in walked:  # a link back up the tree
            subfolders.clear()
        elif is_sequence(folder):
            subfolders.clear()
            yield folder
        else:
            yield from filter(_looks_like_video, (folder / name for name in sorted(files)))
        walked.add(real)


def _looks_like_video(path: Path) -> bool:
    is_hidden = path.name.startswith(".") or OWN_FOOTAGE.search(path.as_posix())
    return bool(VIDEO_SUFFIX.search(path.name)) and not is_hidden

"""From what the user typed to the videos, MOT sequences and cameras that it means."""

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from fishway.core.addresses import StreamAddress, is_url
from fishway.core.counts import Failure
from fishway.core.file_index import VIDEO_SUFFIX
from fishway.core.file_kinds import files_meant, is_wildcard, typed_path
from fishway.ingest.mot import is_sequence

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
        if not is_wildcard(path := typed_path(argument)):
            inputs.named.add(path)
        found = list(files_meant(path, _looks_like_video, inputs.failures, is_sequence))
        if not found:
            reason = "No video was found there. Check the path; a video with an unusual extension can be named itself."
            inputs.failures.append(Failure(argument, reason))
        for source in found:
            if (real := os.path.realpath(source)) not in seen:
                seen.add(real)
                (inputs.sequences if os.path.isdir(source) else inputs.videos).append(source)  # noqa: PTH112
    return inputs


def _looks_like_video(path: Path) -> bool:
    is_hidden = path.name.startswith(".") or OWN_FOOTAGE.search(path.as_posix())
    return bool(VIDEO_SUFFIX.search(path.name)) and not is_hidden

"""Finding the files of one kind, in folders and from what was typed."""

import glob
import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from fishway.core.counts import Failure

THUMBNAIL_FOLDERS = frozenset({"@eaDir", "__MACOSX"})


@dataclass(frozen=True, slots=True)
class FileKind:
    noun: str
    suffixes: frozenset[str]

    def under(self, folder: Path, failures: list[Failure]) -> Iterator[Path]:
        """In the order of their names. A folder that cannot be listed joins `failures`."""

        def note(error: OSError) -> None:
            reason = f"The folder cannot be read: {error.strerror}. Check its permissions."
            failures.append(Failure(error.filename, reason))

        walked = set()
        for name, subfolders, files in os.walk(folder, onerror=note, followlinks=True):
            subfolders[:] = sorted(each for each in subfolders if each not in THUMBNAIL_FOLDERS and each[0] != ".")
            if (real := os.path.realpath(name)) in walked:  # a link back up the tree
                subfolders.clear()
            else:
                yield from filter(self._fits, (Path(name, file) for file in sorted(files)))
            walked.add(real)

    def find(self, arguments: Iterable[str], failures: list[Failure]) -> list[Path]:
        """Each file once, from files, folders and the wildcards that Windows shells hand over as they were typed."""
        files: list[Path] = []
        for argument in arguments:
            typed = os.path.expanduser(argument)  # noqa: PTH111 - this one leaves an unknown ~name as it is
            is_wildcard = ("*" in typed or "?" in typed) and not os.path.lexists(typed)
            matches = sorted(glob.glob(typed.replace("[", "[[]"), recursive=True)) if is_wildcard else [typed]  # noqa: PTH207
            before = len(files)
            for match in map(Path, matches):
                if os.path.isdir(match):  # noqa: PTH112 - Path.is_dir raises on a name that is too long
                    files += self.under(match, failures)
                elif not is_wildcard or self._fits(match):
                    files.append(match)
            if len(files) == before:
                failures.append(Failure(argument, f"No {self.noun} was found there. Check the path."))
        return list(dict.fromkeys(files))

    def _fits(self, path: Path) -> bool:
        return path.suffix.lower() in self.suffixes and not path.name.startswith(".")

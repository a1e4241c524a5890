"""Finding files, in folders and from what was typed."""

import glob
import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from fishway.core.counts import Failure

SYSTEM_FOLDERS = frozenset(
    {"@eaDir", "#recycle", "$RECYCLE.BIN", "System Volume Information", "__MACOSX", "lost+found"}
)


def typed_path(text: str | Path) -> Path:
    return Path(os.path.expanduser(text))  # noqa: PTH111 - this one leaves an unknown ~name as it is


def is_wildcard(path: Path) -> bool:
    """Windows shells hand wildcards over as they were typed."""
    return ("*" in str(path) or "?" in str(path)) and not os.path.lexists(path)


def files_meant(
    path: Path,
    fits: Callable[[Path], bool],
    failures: list[Failure],
    is_whole: Callable[[Path], bool] = lambda _: False,
) -> Iterator[Path]:
    """A file itself, or those that fit under a folder or a wildcard, in the order of their names.

    A folder that `is_whole` is given in place of its files. One that cannot be listed joins `failures`.
    """
    has_wildcard = is_wildcard(path)
    pattern = str(path).replace("[", "[[]")  # recorders put brackets in their names
    for match in map(Path, sorted(glob.glob(pattern, recursive=True))) if has_wildcard else [path]:  # noqa: PTH207
        if os.path.isdir(match):  # noqa: PTH112 - Path.is_dir raises on a name that is too long or forbidden
            yield from _walk(match, fits, failures, is_whole)
        elif not has_wildcard or fits(match):
            yield match


def _walk(
    top: Path,
    fits: Callable[[Path], bool],
    failures: list[Failure],
    is_whole: Callable[[Path], bool] = lambda _: False,
) -> Iterator[Path]:
    def note(error: OSError) -> None:
        failures.append(Failure(error.filename, f"The folder cannot be read: {error.strerror}. Check its permissions."))

    walked = set()
    for name, subfolders, files in os.walk(top, onerror=note, followlinks=True):
        folder = Path(name)
        subfolders[:] = sorted(each for each in subfolders if each not in SYSTEM_FOLDERS and each[0] != ".")
        if (real := os.path.realpath(folder)) in walked:  # a link back up the tree
            subfolders.clear()
        elif is_whole(folder):
            subfolders.clear()
            yield folder
        else:
            yield from filter(fits, (folder / file for file in sorted(files)))
        walked.add(real)


@dataclass(frozen=True, slots=True)
class FileKind:
    noun: str
    suffixes: frozenset[str]

    def under(self, folder: Path, failures: list[Failure]) -> Iterator[Path]:
        """In the order of their names. A folder that cannot be listed joins `failures`."""
        return _walk(folder, self._fits, failures)

    def find(self, arguments: Iterable[str], failures: list[Failure]) -> list[Path]:
        """Each file once, from files, folders and wildcards."""
        files: list[Path] = []
        for argument in arguments:
            if not (found := list(files_meant(typed_path(argument), self._fits, failures))):
                failures.append(Failure(argument, f"No {self.noun} was found there. Check the path."))
            files += found
        return list(dict.fromkeys(files))

    def _fits(self, path: Path) -> bool:
        return path.suffix.lower() in self.suffixes and not path.name.startswith(".")

"""The files of a dataset's folder, and which belongs to which picture."""

import os
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from fishway.core.errors import UsageError
from fishway.core.file_kinds import SYSTEM_FOLDERS
from fishway.core.pictures import SUFFIXES

PICTURE_FOLDERS = {"images", "jpegimages", "imgs"}
LABEL_FOLDERS = {"labels", "annotations"}
BACKGROUND_FOLDER = "backgrounds"


class Folder:
    def __init__(self, root: Path) -> None:
        self.root = root
        self._words = {path: words_of(path.relative_to(root).as_posix()) for path in _files_under(root)}
        every = self.ending(*SUFFIXES)
        self.backgrounds = [path for path in every if self._is_background(path)]
        others = sorted(set(every).difference(self.backgrounds))
        # Masks, plots and previews lie outside a folder of images.
        self.pictures = [path for path in others if PICTURE_FOLDERS.intersection(self.folders(path))] or others
        self._namesakes, self._ending_in = defaultdict(list), defaultdict(list)
        for path in self.pictures:
            self._namesakes[self.stem(path)].append(path)
            for first in range(len(self.folders(path))):  # each recording's folder may have its own 000001.jpg
                self._ending_in[self._words[path][first:]].append(path)

    def ending(self, *suffixes: str) -> list[Path]:
        return [path for path in self._words if path.suffix.lower() in suffixes]

    def named(self, *names: str) -> list[Path]:
        """The nearest to the top first."""
        found = [path for path, words in self._words.items() if words[-1] in names]
        return sorted(found, key=lambda path: (len(path.parts), names.index(self._words[path][-1])))

    def folders(self, path: Path) -> tuple[str, ...]:
        return self._words[path][:-1]

    def stem(self, path: Path) -> str:
        return self._words[path][-1].rpartition(".")[0]

    def meant_by(self, name: str, near: Iterable[str] = ()) -> list[Path]:
        """The pictures that best fit a name, typed with any of its folders. They may be in those `near` too."""
        *folders, last = words_of(name) or ("",)
        stem = last.rpartition(".")[0] if Path(last).suffix in SUFFIXES else last
        found = self._ending_in.get((*folders, last)) or self._namesakes.get(stem, [])
        if len(found) < 2:
            return found
        wanted = {*folders, *near} - PICTURE_FOLDERS - LABEL_FOLDERS

        def fit(path: Path) -> tuple[int, bool, bool]:
            own, words = set(self.folders(path)), self._words[path]
            return len(own & wanted), words[-1] == last, words == (*folders, last)

        best = max(map(fit, found))
        return [path for path in found if fit(path) == best]

    def paired(self, companions: Iterable[Path]) -> dict[Path, Path]:
        """Each picture's file of the same name, beside it or in a folder that mirrors its own."""
        mirrored, by_stem = defaultdict(list), defaultdict(list)
        for path in companions:
            mirrored[self._place(path)].append(path)
            by_stem[self.stem(path)].append(path)
        pairs = {}
        for picture in self.pictures:
            stem = self.stem(picture)
            found = mirrored.get(self._place(picture)) or (by_stem[stem] if len(self._namesakes[stem]) == 1 else [])
            found = [path for path in found if path.stem == picture.stem] or found
            if len(found) > 1:
                raise UsageError(f"Both {found[0]} and {found[1]} seem to belong to {picture}. Keep one.")
            if found:
                pairs[picture] = found[0]
        return pairs

    def _is_background(self, path: Path) -> bool:
        """Among the images, such a folder holds pictures with no fish."""
        return BACKGROUND_FOLDER in self.folders(path) and PICTURE_FOLDERS.isdisjoint(self.folders(path))

    def _place(self, path: Path) -> tuple[str, ...]:
        kinds = {*PICTURE_FOLDERS, *LABEL_FOLDERS, BACKGROUND_FOLDER}
        return *(name for name in self.folders(path) if name not in kinds), self.stem(path)


def words_of(name: str) -> tuple[str, ...]:
    """A path's parts, however a system spells them."""
    parts = unicodedata.normalize("NFC", name.strip()).casefold().replace("\\", "/").split("/")
    return tuple(part for part in parts if part.strip("."))


def _files_under(root: Path) -> Iterator[Path]:
    def refuse(error: OSError) -> None:
        raise UsageError(f"The folder {error.filename} cannot be read: {error.strerror}. Check its permissions.")

    for name, subfolders, files in os.walk(root, onerror=refuse, followlinks=True):
        above = {folder.resolve() for folder in (Path(name), *Path(name).parents)}  # a link may lead back up
        shown = (each for each in subfolders if each[0] != "." and each not in SYSTEM_FOLDERS)
        subfolders[:] = sorted(each for each in shown if Path(name, each).resolve() not in above)
        yield from (Path(name, file) for file in sorted(files) if file[0] != ".")

"""Finding and reading still pictures, however they were saved."""

import glob
import os
import warnings
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from fishway.core.arrays import Pixels
from fishway.core.counts import Failure
from fishway.core.errors import InputError

# HEIC is listed so that a phone's pictures are reported as unreadable, and not passed over.
SUFFIXES = frozenset({".jpg", ".jpeg", ".jfif", ".png", ".bmp", ".tif", ".tiff", ".webp", ".gif", ".avif", ".heic"})
THUMBNAIL_FOLDERS = frozenset({"@eaDir", "__MACOSX"})
LONGEST_SIDE = 640  # well above any model's input
BEHIND_TRANSPARENCY = (128, 128, 128, 255)


def read_picture(path: Path) -> Pixels:
    """The picture the right way up, in 8-bit colour, and no larger than LONGEST_SIDE."""
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(path) as stored:  # about size and odd metadata
            stored.draft("RGB", (LONGEST_SIDE, LONGEST_SIDE))
            picture = ImageOps.exif_transpose(stored)
            if picture.mode.startswith(("I", "F")):  # Pillow would clip these at 255, and few cameras fill 16 bits
                levels = np.asarray(picture, np.float32)
                picture = Image.fromarray((levels * (255 / (levels.max() or 1))).clip(0, 255).astype(np.uint8))
            picture = picture.convert("RGBA" if picture.has_transparency_data else "RGB")
            picture.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
    except Image.DecompressionBombError:
        raise InputError("The picture has too many pixels to read safely. Save a smaller copy.") from None
    except UnidentifiedImageError:
        raise InputError("It is not a picture that fishway reads. Save it as JPEG or PNG, or remove it.") from None
    except (OSError, ValueError, SyntaxError, EOFError) as error:  # each of Pillow's decoders fails in its own way
        if cause := getattr(error, "strerror", None):
            raise InputError(f"The file cannot be read: {cause}. Check its path and permissions.") from None
        raise InputError(f"The picture is damaged ({error}). Copy it again, or remove it.") from None
    if picture.mode == "RGBA":
        picture = Image.alpha_composite(Image.new("RGBA", picture.size, BEHIND_TRANSPARENCY), picture).convert("RGB")
    return np.asarray(picture)


def pictures_under(folder: Path, failures: list[Failure]) -> Iterator[Path]:
    """In the order of their names. A folder that cannot be listed joins `failures`."""

    def note(error: OSError) -> None:
        failures.append(Failure(error.filename, f"The folder cannot be read: {error.strerror}. Check its permissions."))

    walked = set()
    for name, subfolders, files in os.walk(folder, onerror=note, followlinks=True):
        subfolders[:] = sorted(each for each in subfolders if each not in THUMBNAIL_FOLDERS and each[0] != ".")
        if (real := os.path.realpath(name)) in walked:  # a link back up the tree
            subfolders.clear()
        else:
            yield from filter(_looks_like_picture, (Path(name, file) for file in sorted(files)))
        walked.add(real)


def find_pictures(arguments: Iterable[str], failures: list[Failure]) -> list[Path]:
    """Each picture once, from files, folders and the wildcards that Windows shells hand over as they were typed."""
    pictures: list[Path] = []
    for argument in arguments:
        typed = os.path.expanduser(argument)  # noqa: PTH111 - this one leaves an unknown ~name as it is
        is_wildcard = ("*" in typed or "?" in typed) and not os.path.lexists(typed)
        matches = sorted(glob.glob(typed.replace("[", "[[]"), recursive=True)) if is_wildcard else [typed]  # noqa: PTH207
        before = len(pictures)
        for match in map(Path, matches):
            if os.path.isdir(match):  # noqa: PTH112 - Path.is_dir raises on a name that is too long
                pictures += pictures_under(match, failures)
            elif not is_wildcard or _looks_like_picture(match):
                pictures.append(match)
        if len(pictures) == before:
            failures.append(Failure(argument, "No picture was found there. Check the path."))
    return list(dict.fromkeys(pictures))


def _looks_like_picture(path: Path) -> bool:
    return path.suffix.lower() in SUFFIXES and not path.name.startswith(".")

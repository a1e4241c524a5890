"""Finding and reading still pictures, however they were saved."""

import warnings
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from fishway.core.arrays import Pixels
from fishway.core.errors import InputError
from fishway.core.file_kinds import FileKind

# HEIC is listed so that a phone's pictures are reported as unreadable, and not passed over.
SUFFIXES = frozenset({".jpg", ".jpeg", ".jfif", ".png", ".bmp", ".tif", ".tiff", ".webp", ".gif", ".avif", ".heic"})
PICTURES = FileKind("picture", SUFFIXES)
pictures_under, find_pictures = PICTURES.under, PICTURES.find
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

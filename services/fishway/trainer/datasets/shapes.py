"""A dataset's picture: its size and the way it is turned, from its header alone, and its pixels."""

import warnings
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from PIL import ExifTags, Image

from fishway.core.arrays import Pixels
from fishway.core.errors import InputError, UsageError
from fishway.core.pictures import LONGEST_SIDE, read_picture
from fishway.trainer.datasets.marks import Box


class Shape(NamedTuple):
    width: int  # when it is the right way up
    height: int
    orientation: int  # as EXIF numbers them; from 5 on the stored sides are swapped

    def shares(self, box: Box, stated_width: float, stated_height: float) -> Box:
        """From pixels of a picture of the stated size. Some tools state 0, and some pictures were scaled since."""
        width, height = (stated_width, stated_height) if min(stated_width, stated_height) > 0 else self[:2]
        left, top, right, bottom = box[0] / width, box[1] / height, box[2] / width, box[3] / height
        if self.orientation >= 5 and (width - height) * (self.width - self.height) < 0:  # the tool did not turn it
            left, top, right, bottom = top, left, bottom, right
            if self.orientation in (6, 7):
                left, right = 1 - right, 1 - left
            if self.orientation in (7, 8):
                top, bottom = 1 - bottom, 1 - top
        return left, top, right, bottom


def shape_of(picture: Path) -> Shape:
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(picture) as stored:
            # PNG's own method would decode every pixel, to look for EXIF behind them.
            orientation = Image.Image.getexif(stored).get(ExifTags.Base.Orientation)
            if orientation in (5, 6, 7, 8) and stored.format != "TIFF":  # whose size Pillow gives upright
                return Shape(stored.height, stored.width, int(orientation))
            return Shape(stored.width, stored.height, 1)
    except (OSError, ValueError, SyntaxError, EOFError, Image.DecompressionBombError):
        raise UsageError(f"{picture} is not a readable picture. Save it again as JPEG or PNG, or remove it.") from None


def pixels_of(picture: Path, size: tuple[int, int]) -> Pixels:
    try:
        pixels = read_picture(picture)
    except InputError as error:
        raise UsageError(f"{picture}: {error}") from None
    if max(size) > LONGEST_SIDE == max(pixels.shape):  # it was shrunk, and its detail is wanted
        whole = cv2.imdecode(np.fromfile(picture, np.uint8), cv2.IMREAD_COLOR_RGB)
        pixels = pixels if whole is None else np.asarray(whole, np.uint8)
    return resized(pixels, size)


def resized(pixels: Pixels, size: tuple[int, int]) -> Pixels:
    method = cv2.INTER_AREA if size[0] < pixels.shape[1] else cv2.INTER_LINEAR
    return np.asarray(cv2.resize(pixels, size, interpolation=method), np.uint8)

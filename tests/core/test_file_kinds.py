"""Finding files from what was typed."""

from pathlib import Path

import cv2
import numpy as np
import pytest

from fishway.core.pictures import find_pictures
from fishway.core.settings import Settings
from fishway.ingest.inputs import find_inputs
from fishway.scenery.fish import read_cutouts


@pytest.mark.parametrize("ending", ["", "/*"], ids=["folder", "wildcard"])
def test_videos_and_pictures_are_found_alike_and_never_in_a_recycle_bin(tmp_path, ending):
    card = tmp_path / "card [1]"
    for folder in ("day", "day/$RECYCLE.BIN", "day/@eaDir", "day/.hidden"):
        (card / folder).mkdir(parents=True)
        for name in ("a.MP4", "a.JPG", "._a.mp4", "._a.jpg"):
            (card / folder / name).touch()

    assert find_inputs([f"{card}{ending}"]).videos == [card / "day" / "a.MP4"]
    assert find_pictures([f"{card}{ending}"], []) == [card / "day" / "a.JPG"]


def test_a_tilde_that_names_no_user_is_part_of_the_name(tmp_path):
    (config := tmp_path / "settings.yaml").write_text("start_times: ~starts of May.xlsx")

    settings = Settings.load({"data": "~old season"}, config)

    assert (settings.data, settings.start_times) == (Path("~old season"), tmp_path / "~starts of May.xlsx")


def test_a_sixteen_bit_cutout_from_a_mac_reads_as_a_plain_one(tmp_path):
    cv2.imwrite(tmp_path / "trout.png", np.full((8, 20, 4), (0x1000, 0x4000, 0x8000, 0xFFFF), np.uint16))
    (tmp_path / "._trout.png").write_bytes(b"\0\5\26\7")

    (sprite,) = read_cutouts(tmp_path, held_out=False)

    assert (sprite == (0x80, 0x40, 0x10, 0xFF)).all()

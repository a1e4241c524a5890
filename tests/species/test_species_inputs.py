from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from species_kit import picture, save

from fishway.core.errors import InputError, UsageError
from fishway.core.pictures import LONGEST_SIDE, read_picture
from fishway.trainer.species_folder import Example, read_folder
from fishway.trainer.species_groups import group_numbers, grouped_by_name, thinned

GREY = np.tile(np.arange(0, 256, 5, np.uint8), (20, 1))


@pytest.mark.parametrize("stored", [GREY, GREY.astype(np.uint16) * 257, GREY.astype(np.uint16) * 16])
def test_grey_of_8_16_or_12_bits_is_read_alike(tmp_path, stored):
    assert np.abs(read_picture(save(tmp_path / "a.png", stored)).astype(int) - GREY[..., None]).max() <= 1


def test_a_picture_is_turned_as_its_exif_says(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6

    assert (read_picture(save(tmp_path / "a.png", np.rot90(GREY), exif=exif))[..., 0] == GREY).all()


def test_a_huge_picture_is_shrunk(tmp_path):
    assert max(read_picture(save(tmp_path / "a.jpg", np.zeros((4000, 6000), np.uint8))).shape) == LONGEST_SIDE


def test_half_a_jpeg_is_damaged(tmp_path):
    file = save(tmp_path / "a.jpg", picture((200, 0, 0), 0), quality=100)
    file.write_bytes(file.read_bytes()[:1500])

    with pytest.raises(InputError, match="damaged"):
        read_picture(file)


@pytest.fixture
def folder(tmp_path):
    for name in ("chub/1.jpg", "chub/._1.jpg", "nase/1.jpg", "unknown/2.jpg", "loose.jpg"):
        save(tmp_path / name, GREY)
    return tmp_path


@pytest.mark.parametrize(
    "table",
    [
        "\ufeffFile;Group\r\nchub\\1.jpg;a\r\nnase\\1.jpg;b\r\n",
        "fish id,Image\na,C:\\Users\\me\\crops\\CHUB\\1.JPG\nb,./nase/1.jpg\n",
        "file,species,group\n1.jpg,chub,a\n1.jpg,nase,b\ngone.jpg,nase,c\n",
    ],
)
def test_groups_are_read_as_people_save_them(folder, table):
    (folder / "groups.csv").write_text(table, encoding="utf-8")

    assert [each[1:] for each in read_folder(folder).examples] == [("chub", "a"), ("nase", "b")]


@pytest.mark.parametrize(
    ("rows", "remedy"), [("1.jpg,a", "its folder"), ("chub/1.jpg,a\nchub/1.jpg,b", "Keep one"), ("9.jpg,a", "none")]
)
def test_groups_that_cannot_be_trusted_are_refused(folder, rows, remedy):
    (folder / "groups.csv").write_text(f"file,group\n{rows}")

    with pytest.raises(UsageError, match=remedy):
        read_folder(folder)


def test_numbered_frames_are_one_fish_but_a_cameras_running_numbers_are_not():
    names = ["f1_frame1", "f1_frame2", "f2_frame1", "f3_frame1", "IMG_0001", "IMG_0002"]

    groups = [each.group for each in grouped_by_name([Example(Path(f"{name}.jpg"), "chub") for name in names])]

    assert groups == ["f1", "f1", "f2", "f3", None, None]


def test_near_duplicates_share_a_group_unless_theirs_were_given():
    examples, vectors = [Example(Path(name), "chub") for name in "abc"], np.array([[1, 0], [0.99, 0.14], [0, 1]])

    assert group_numbers(examples, [True] * 3, vectors).tolist() == [0, 0, 1]
    assert group_numbers(examples, [False] * 3, vectors).tolist() == [0, 1, 2]


def test_thinning_keeps_the_rare_species_and_every_fish():
    common = [Example(Path(f"c{number}"), "chub", str(number % 30)) for number in range(3000)]
    rare = [Example(Path(f"b{number}"), "burbot", "b") for number in range(5)]

    kept = thinned(common + rare, 40)

    assert (len(kept), kept[-5:], len({each.group for each in kept})) == (40, rare, 31)

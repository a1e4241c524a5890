"""Datasets are read as tools and people really leave them, and a broken label is named."""

import json

import numpy as np
import pytest
from boxed import BOX, ROW, boxes_of, coco, put, voc
from PIL import ExifTags, Image

from fishway.core.errors import UsageError
from fishway.core.pictures import read_picture
from fishway.trainer.datasets.reading import read_dataset

EEL = voc(("eel", (20, 20, 100, 60)))
ONE_EEL = {
    "LabelImg's YOLO": {"a.jpg": None, "a.txt": ROW, "classes.txt": "eel\n"},
    "with a plot beside it": {"images/a.png": None, "labels/a.txt": ROW, "data.yaml": "names: {0: eel}", "p.jpg": None},
    "darknet": {"obj_train_data/a.jpg": None, "obj_train_data/a.txt": ROW, "obj.names": "eel"},
    "an outline": {"a.jpg": None, "a.txt": "0 0.1 0.2 0.5 0.3 0.3 0.6", "classes.txt": "eel"},
    "key points": {"a.jpg": None, "a.txt": ROW.strip() + " 0.3 0.3 2", "x.yml": "names: [eel]\nkpt_shape: [1, 3]"},
    "a score and a repeated row": {"a.jpg": None, "a.txt": ROW.strip() + " 0.9\n" + ROW, "classes.txt": "eel"},
    "Windows and macOS": {
        "Images/鱼 1.JPG": None,
        "Labels/鱼 1.TXT": "\ufeff\r\n0\t0.3  0.4 0.4 0.4 \r\n\r\n",
        "Labels/._鱼 1.txt": b"\0\5\xff",
        "Classes.txt": "\ufeffeel\r\n\r\n",
    },
    "LabelImg's VOC": {"a.jpg": None, "a.xml": EEL},
    "VOC with masks": {"JPEGImages/a.jpg": None, "Annotations/a.xml": EEL, "SegmentationClass/a.png": None},
    "VOC that states no size": {"a.jpg": None, "xml/a.xml": voc(("eel", (20, 20, 100, 60)), size=(0, 0))},
    "VOC of a picture since halved": {"a.jpg": None, "a.xml": voc(("eel", (40, 40, 200.0, 120)), size=(400, 200))},
    "VOC in UTF-16": {"a.jpg": None, "a.xml": EEL.encode("utf-16")},
    "COCO": {"images/a.jpg": None, "annotations/x.json": coco(["C:\\old\\a.jpg"], {}), "other.json": {"a": 1}},
    "Roboflow's COCO": {
        "train/a.jpg": None,
        "train/_annotations.coco.json": coco(
            ["a.jpg"], {}, categories=[{"id": 0, "name": "weir"}, {"id": 7, "name": "eel", "supercategory": "weir"}]
        ),
    },
}


@pytest.mark.parametrize("files", ONE_EEL.values(), ids=ONE_EEL)
def test_every_layout_gives_the_same_box(tmp_path, files):
    dataset = read_dataset(put(tmp_path, files))

    [picture] = dataset.training
    assert (dataset.class_names, boxes_of(dataset, picture), dataset.notes) == (("eel",), [("eel", BOX)], ())


def labelled(*pictures):
    labels = (name.replace("images", "labels").replace(".jpg", ".txt") for name in pictures)
    return dict.fromkeys(pictures) | dict.fromkeys(labels, ROW)


SPLITS = {
    "Ultralytics": labelled("images/train/a.jpg", "images/val/b.jpg"),
    "Roboflow": labelled("train/images/a.jpg", "valid/images/b.jpg")
    | {"data.yaml": "train: ../train/images\nval: ../valid/images\nnames: [eel]"},
    "only a list to validate on": labelled("a.jpg", "b.jpg") | {"val.txt": "b.jpg"},
    "only a test part": labelled("train/a.jpg", "test/b.jpg"),
    "another machine's paths": labelled("images/may/a.jpg", "images/june/b.jpg")
    | {"data.yaml": "train: D:\\x\\images\\may\nval: [/home/x/images/june]\nnames: [eel]"},
    "darknet's lists": labelled("a.jpg", "b.jpg") | {"train.txt": "data/a.jpg\n", "valid.txt": "./b.jpg\n"},
    "VOC's lists": {"a.jpg": None, "b.jpg": None, "a.xml": EEL, "b.xml": EEL}
    | {"ImageSets/Main/train.txt": "a", "ImageSets/Main/val.txt": "b", "ImageSets/Main/trainval.txt": "a\nb"},
    "COCO's files": {"a.jpg": None, "b.jpg": None}
    | {"instances_train2017.json": coco(["a.jpg"], {}), "instances_val2017.json": coco(["b.jpg"], {})},
}


@pytest.mark.parametrize("files", SPLITS.values(), ids=SPLITS)
def test_a_stated_split_is_kept(tmp_path, files):
    dataset = read_dataset(put(tmp_path, files))

    assert [[each.path.name for each in part] for part in (dataset.training, dataset.validation)] == [
        ["a.jpg"],
        ["b.jpg"],
    ]


def test_a_folder_that_validates_on_its_training_pictures_states_no_split(tmp_path):
    files = labelled("images/a.jpg", "images/b.jpg") | {"data.yaml": "train: images\nval: images\nnames: [eel]"}

    assert read_dataset(put(tmp_path, files) / "data.yaml").validation == ()


def test_namesakes_keep_their_own_labels_and_each_folder_its_own_class_numbers(tmp_path):
    files = labelled("train/1.jpg", "val/1.jpg") | {"train/classes.txt": "eel\ncarp", "val/classes.txt": "carp\neel"}
    dataset = read_dataset(put(tmp_path, files))

    assert [boxes_of(dataset, each) for each in dataset.pictures] == [[("eel", BOX)], [("carp", BOX)]]


def test_classes_added_to_data_yaml_extend_the_list_beside_the_labels(tmp_path):
    files = {"images/a.jpg": None, "labels/a.txt": "1" + ROW[1:], "labels/classes.txt": "eel"}

    dataset = read_dataset(put(tmp_path, files | {"data.yaml": "names: [eel, no]"}))

    assert (dataset.class_names, boxes_of(dataset, dataset.training[0])) == (("eel", "no"), [("no", BOX)])


def test_a_stated_split_that_cuts_a_group_is_warned_of(tmp_path):
    files = labelled("train/1.jpg", "val/1.jpg") | {"groups.csv": "file,group\ntrain/1.jpg,weir\nval/1.jpg,weir"}

    [note] = read_dataset(put(tmp_path, files)).notes

    assert "both training and validation" in note


def test_what_is_passed_over_is_said(tmp_path):
    files = {"images/a.jpg": None, "images/b.jpg": None, "labels/a.txt": ROW + "0 0.5 0.5 0 0", "labels/c.txt": ROW}
    dataset = read_dataset(put(tmp_path, files))

    assert [len(each.boxes) for each in dataset.training] == [1, 0]
    assert all(name in " ".join(dataset.notes) for name in ("b.jpg", "a.txt, line 2", "c.txt"))


@pytest.mark.parametrize(
    "labels",
    [
        {"a.xml": voc(("eel", (20, 20, 100, 60), "<difficult>1</difficult>"))},
        {"all.json": coco(["a.jpg"], {"iscrowd": 1})},
    ],
)
def test_a_difficult_box_or_a_crowd_is_kept_apart(tmp_path, labels):
    [picture] = read_dataset(put(tmp_path, {"a.jpg": None} | labels)).training

    assert (len(picture.boxes), picture.ignored.tolist()) == (0, [BOX])


@pytest.mark.parametrize("orientation", [5, 6, 7, 8])
@pytest.mark.parametrize("tool_turned_it", [True, False])
def test_a_box_lies_on_its_fish_in_a_picture_that_exif_turns(tmp_path, orientation, tool_turned_it):
    pixels, exif = np.zeros((100, 200, 3), np.uint8), Image.Exif()
    pixels[20:60, 20:100], exif[ExifTags.Base.Orientation] = 255, orientation
    Image.fromarray(pixels).save(tmp_path / "a.jpg", exif=exif)
    rows, columns = np.nonzero(read_picture(tmp_path / "a.jpg")[..., 0] > 128)
    seen = columns.min(), rows.min(), columns.max() + 1, rows.max() + 1

    [picture] = read_dataset(
        put(tmp_path, {"a.xml": voc(("eel", seen), size=(100, 200)) if tool_turned_it else EEL})
    ).training

    assert picture.boxes[0] * (100, 200, 100, 200) == pytest.approx(seen)


def second_annotation(**changes):
    """Each annotation is on a line of its own, and the second on line 3."""
    content = coco(["a.jpg"], {}, changes)
    rows = ",\n".join(map(json.dumps, content.pop("annotations")))
    return f'{json.dumps(content)[:-1]}, "annotations": [\n{rows}]}}'


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", ROW + "0 0.5 0.5 0.1", "line 2: a row needs five"),
        ("a.txt", ROW + "\n0 0,5 0,5 0,1 0,1", "line 3: '0,5' is not a number"),
        ("a.txt", "0 60 40 80 40", "line 1: the numbers must be shares"),
        ("a.txt", "0 nan 0.5 0.1 0.1", "line 1: the numbers must be shares"),
        ("a.txt", "0 0.5 0.5 -0.1 0.1", "line 1: the box has a negative"),
        ("a.txt", "1 0.5 0.5 0.1 0.1", "line 1: class 1 has no name"),
        ("a.txt", "-1 0.5 0.5 0.1 0.1", "line 1: -1 is not the number of a class"),
        ("a.txt", ROW.encode("utf-16"), "is not UTF-8"),
        ("a.xml", voc(("eel", (1, 2, 3, 4)), ("eel", (1, "two", 3, 4))), "line 4: 'two' is not a number"),
        ("a.xml", voc(("eel", (1, 2, "", 4))), "line 3: the object has no <xmax>"),
        ("a.xml", voc(("", (1, 2, 3, 4))), "line 3: '' is not a name"),
        ("a.xml", voc(("eel", (300, 2, 400, 4))), "line 3: the box lies outside"),
        ("a.xml", EEL.replace("</name>", ""), "line 3: broken XML"),
        ("a.xml", '<!DOCTYPE a [\n<!ENTITY e "eel">]>' + EEL, "line 2: labels may not declare entities"),
        ("x.json", second_annotation(bbox=[1, 2, 3]), "line 3, annotation 2: Expected `array` of length 4"),
        ("x.json", second_annotation(category_id=9), "line 3, annotation 2: the category_id 9"),
        ("x.json", second_annotation(image_id=9), "line 3, annotation 2: the image_id 9"),
        ("x.json", second_annotation()[:-9], "line 3: "),
        ("x.json", second_annotation().replace("a.jpg", "b.jpg"), "line 1, image 1: the picture 'b.jpg' is not"),
        ("data.yaml", "nc: 1\nnames: [eel}", "line 2: this is not valid YAML"),
    ],
    ids=lambda value: str(value)[-24:],
)
def test_a_broken_label_is_named_with_its_file_and_line(tmp_path, name, content, message):
    with pytest.raises(UsageError) as refusal:
        read_dataset(put(tmp_path, {"a.jpg": None, "classes.txt": "eel", name: content}))

    assert str(refusal.value).startswith(str(tmp_path / name))
    assert message in str(refusal.value)


def test_groups_come_from_the_table_and_else_from_the_names(tmp_path):
    copies = [f"cam{camera}_{frame}_jpg.rf.{copy}.jpg" for camera in "abcde" for frame in (5, 10) for copy in "01"]
    table = {"groups.csv": "File;Group\nx.jpg;weir\nimages\\y.jpg;weir\n"}
    dataset = read_dataset(put(tmp_path, labelled(*(f"images/{name}" for name in [*copies, "x.jpg", "y.jpg"])) | table))

    groups = [each.group for each in dataset.training]
    assert [groups.count(group) for group in dict.fromkeys(groups)] == [4, 4, 4, 4, 4, 2]


def test_one_cameras_numbered_pictures_form_runs_of_neighbours(tmp_path):
    dataset = read_dataset(put(tmp_path, labelled(*(f"IMG_{number}.jpg" for number in range(20)))))

    group_of = {int(each.path.stem[4:]): each.group for each in dataset.training}
    assert len(set(group_of.values())) == 10
    assert all(group_of[number] == group_of[number + 1] for number in range(0, 20, 2))

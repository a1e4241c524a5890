"""Options that are one of a few words. The command line needs these before it loads anything heavy."""

from enum import StrEnum


class Layout(StrEnum):
    YOLO = "yolo"
    VOC = "voc"
    COCO = "coco"


class ScoredPart(StrEnum):
    TRAIN = "train"
    VAL = "val"
    TEST = "test"
    ALL = "all"

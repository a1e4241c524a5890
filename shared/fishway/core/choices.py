"""Settings that are one of a few words. The command line needs these before it loads anything heavy."""

from enum import StrEnum


class Upstream(StrEnum):
    """Which way upstream lies in the picture, as a player shows it."""

    RIGHT = "right"
    LEFT = "left"
    UP = "up"
    DOWN = "down"

    @property
    def vector(self) -> tuple[int, int]:
        return {"right": (1, 0), "left": (-1, 0), "up": (0, -1), "down": (0, 1)}[self.value]

    @property
    def centre_line(self) -> tuple[float, float, float, float]:
        return (0.5, 0.0, 0.5, 1.0) if self.vector[0] else (0.0, 0.5, 1.0, 0.5)


class Device(StrEnum):
    AUTO = "auto"
    CPU = "cpu"
    CUDA = "cuda"


class Preset(StrEnum):
    DEFAULT = "default"
    PAPER = "paper"


class Service(StrEnum):
    ENHANCER = "enhancer"
    DETECTOR = "detector"
    EMBEDDER = "embedder"
    TRACKER = "tracker"
    RESULTS = "results"
    INGEST = "ingest"
    SCADA = "scada"


STAGES = (Service.ENHANCER, Service.DETECTOR, Service.EMBEDDER, Service.TRACKER, Service.RESULTS)


class Enhancement(StrEnum):
    NONE = "none"
    MSRCR = "msrcr"
    MSRCP = "msrcp"

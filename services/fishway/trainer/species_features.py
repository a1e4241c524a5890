"""What the species head sees of a picture: which kinds of patch occur on the subject, and the picture's gist."""

from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from fishway.core.arrays import Floats
from fishway.core.errors import UsageError
from fishway.inference.backbone import Backbone
from fishway.inference.dinov2 import locate_weights, read_weights
from fishway.inference.graph import Graph
from fishway.inference.looks import grid_for
from fishway.inference.model import Model
from fishway.inference.viewing import Reading, view

PATCHES = 288  # a look; more named no more fish
SAMPLE_PICTURES = 64  # for the proportions of the input and the axes of the patches
AXES = 96
ROOT_STEPS = 12
MOMENT_SHARE = 0.75  # of the likeness of two pictures; the rest is their vectors'


class Features:
    """A backbone's graph, fitted to these pictures without their labels and extended to the value `features`.

    `files` are those that could be read. Row i of `values` (N, F) and of `vectors` (N, D) is of file i.
    """

    def __init__(self, files: Sequence[Path], backbone: str, reading: Reading) -> None:
        weights, sampling = read_weights(locate_weights(backbone)), Reading(reading.threads)
        shapes = dict(sampling.each(np.shape, files))
        if not shapes:
            first = sampling.failures[0]
            raise UsageError(f"None of the pictures can be read. {first.source}: {first.reason}")
        net = Backbone(weights, *grid_for(list(shapes.values()), PATCHES))
        self.graph, self.vector = net.graph, net.vector

        sample = list(shapes)[:: -(len(shapes) // -SAMPLE_PICTURES)]
        (patches,) = zip(*self._run([net.patches], sample, sampling).values(), strict=True)
        moments = _second_moments(net, np.reshape(patches, (-1, net.width)))
        outputs = self._run([moments, net.vector], files, reading)
        self.files = list(outputs)
        every_moment, self.vectors = (np.array(each) for each in zip(*outputs.values(), strict=True))
        parts = [
            self._centred(moments, every_moment, MOMENT_SHARE),
            self._centred(net.vector, self.vectors, 1 - MOMENT_SHARE),
        ]
        self.features = self.graph("Concat", *(name for name, _ in parts), axis=0)
        self.values = np.hstack([values for _, values in parts])

    def _run(self, outputs: Sequence[str], files: Sequence[Path], reading: Reading) -> dict[Path, list[Floats]]:
        with TemporaryDirectory() as folder:
            file = Path(folder, "features.onnx")
            file.write_bytes(self.graph.serialised({f"{value}.out": value for value in outputs}, {}))
            model = Model(file)
        return dict(reading.each(lambda picture: view(model, picture), files))

    def _centred(self, name: str, values: Floats, share: float) -> tuple[str, Floats]:
        """Less the mean and scaled to one length: in the graph, and on the values that it has already given."""
        mean, length = values.mean(axis=0), share**0.5
        offsets = values - mean
        offsets *= length / np.linalg.norm(offsets, axis=1, keepdims=True).clip(1e-12)
        return self.graph("Mul", self.graph.unit(self.graph("Sub", name, mean)), length), offsets


def _second_moments(net: Backbone, sample: Floats) -> str:
    """The root of the patches' covariance, weighted by attention. It keeps a fin or a stripe that a mean would lose."""
    add = net.graph
    variances, axes = (each[..., -AXES:] for each in np.linalg.eigh(np.cov(sample.T)))
    half_whitened = axes / variances.clip(variances[-1] * 1e-4 + 1e-12) ** 0.25
    patches = add.unit(add("MatMul", add("Sub", net.patches, sample.mean(axis=0)), half_whitened))
    weighted = add("Mul", patches, add("Unsqueeze", net.attention, [2]))
    covariances = add("MatMul", add("Transpose", weighted, perm=[0, 2, 1]), patches)
    return add("Reshape", add("ReduceMean", _matrix_roots(add, covariances, len(variances)), [0]), [-1])


def _matrix_roots(add: Graph, matrices: str, side: int) -> str:
    """By the Newton-Schulz iteration, since ONNX has no eigenvalues. It converges because each trace is 1."""
    identity = add("Identity", np.eye(side))
    root, inverse, three_halves = matrices, identity, add("Mul", identity, 1.5)
    for _ in range(ROOT_STEPS):
        step = add("Sub", three_halves, add("Mul", add("MatMul", inverse, root), 0.5))
        root, inverse = add("MatMul", root, step), add("MatMul", step, inverse)
    return root

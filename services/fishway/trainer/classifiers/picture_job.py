"""From labelled pictures to a convolutional species file: a frozen MobileNetV4 and a new head."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import timm
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import nn

from fishway.core.errors import UsageError
from fishway.core.passages import UNKNOWN_SPECIES
from fishway.inference.looks import grid_for
from fishway.inference.viewing import Reading
from fishway.trainer.classifiers.fitting import HeadSchool
from fishway.trainer.classifiers.medium import Report, within
from fishway.trainer.classifiers.pictures import KERNELS, STRIDE, Pictures
from fishway.trainer.classifiers.species_file import write_species_file
from fishway.trainer.networks import BACKBONE
from fishway.trainer.species_features import SAMPLE_PICTURES
from fishway.trainer.species_folder import Example
from fishway.trainer.species_job import Learned, summarise

CONVOLUTIONAL_BACKBONE = f"timm/{BACKBONE}"
CELLS = 32  # of a deep kernel's map


def learn_convolutional(
    examples: Sequence[Example], out: Path, weights: Path, reading: Reading, most_pictures: int, report: Report
) -> Learned:
    backbone = _backbone(weights)
    examples = [each for each in examples if each.label != UNKNOWN_SPECIES]
    some = [each.picture for each in examples[:: len(examples) // SAMPLE_PICTURES + 1]]
    shapes = [shape for _, shape in Reading(reading.threads).each(np.shape, some)]
    columns, rows = grid_for(shapes or [(1, 1)], CELLS)
    medium = Pictures(columns * STRIDE, rows * STRIDE, most_pictures)
    corpus = medium.read(examples, reading)
    corpus.check_teachable()
    network, heard = medium.network_on(backbone, len(corpus.names)), np.zeros(len(corpus.labels), bool)
    school = HeadSchool.of(medium, network, corpus, heard, 0, within(report, 0, 0.5))
    fitted = school.graduate(list(range(KERNELS)), within(report, 0.7, 1))
    return summarise(examples, *write_species_file(fitted, corpus, {}, out), most_pictures)


def _backbone(weights: Path) -> nn.Module:
    backbone = timm.create_model(BACKBONE)
    try:
        backbone.load_state_dict(load_file(weights))
    except (SafetensorError, RuntimeError) as error:
        raise UsageError(
            f"{weights} is not a backbone that --convolutional can run. Use {CONVOLUTIONAL_BACKBONE}, "
            "or weights in its layout."
        ) from error
    return backbone

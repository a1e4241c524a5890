"""From labelled pictures to one species file. The backbone stays frozen, so this needs no torch."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import msgspec
import numpy as np

from fishway.core.errors import UsageError
from fishway.core.passages import UNKNOWN_SPECIES
from fishway.core.safe_files import write_whole
from fishway.inference.dinov2 import DEFAULT_BACKBONE
from fishway.inference.inputs import KIND_KEY
from fishway.inference.verdict import RULE_KEY, SPECIES_KIND, Rule
from fishway.inference.viewing import Reading
from fishway.trainer.species_features import Features
from fishway.trainer.species_folder import Example
from fishway.trainer.species_groups import group_numbers, grouped_by_name, thinned
from fishway.trainer.species_head import Lessons
from fishway.trainer.species_validation import Validation, validate

MOST_PICTURES = 2000  # the time grows with their number, and the memory with its square


@dataclass(frozen=True, slots=True)
class Learned:
    fish_taught: dict[str, int]  # by label
    pictures_taught: int
    validation: Validation
    notes: list[str]  # sentences for the user


def learn_species(
    examples: Sequence[Example],
    out: Path,
    backbone: str = DEFAULT_BACKBONE,
    reading: Reading | None = None,
    most_pictures: int = MOST_PICTURES,
) -> Learned:
    """Write the species file. Pictures that cannot be read are left out, and join `reading.failures`."""
    examples = [each for each in examples if each.label != UNKNOWN_SPECIES]
    lessons, features = prepare(examples, backbone, reading or Reading(), most_pictures)
    rule, validation = validate(lessons, lessons.folds())
    write_whole(out, _model_file(lessons, features, rule))
    return summarise(examples, lessons, validation, most_pictures)


def summarise(examples: Sequence[Example], lessons: Lessons, validation: Validation, most_pictures: int) -> Learned:
    counts = Counter(label for _, label in set(zip(lessons.fish, lessons.labels, strict=True)))
    fish_taught = {name: counts[label] for label, name in enumerate(lessons.names)}
    notes = []
    if ungrouped := sum(each.group is None for each in examples):
        notes.append(
            f"No group says which fish is in {ungrouped} of the pictures, so it was guessed from names and likeness. "
            "A wrong guess makes the accuracy look better than it is; a groups.csv (file, group) settles it."
        )
    if len(examples) > most_pictures:
        notes.append(f"{most_pictures} of the {len(examples)} pictures were used, spread over species and fish.")
    if untested := [name for name in lessons.names if name not in validation.confusion]:
        notes.append(f"Taught but not validated, for want of a second fish: {', '.join(untested)}.")
    return Learned(fish_taught, len(lessons.labels), validation, notes)


def prepare(
    examples: Sequence[Example], backbone: str, reading: Reading, most_pictures: int = MOST_PICTURES
) -> tuple[Lessons, Features]:
    """All the slow work: one pass of the backbone over the pictures."""
    ungrouped = {each.picture for each in examples if each.group is None}
    chosen = {each.picture: each for each in thinned(grouped_by_name(examples), most_pictures)}
    _check_labels([each.label for each in chosen.values()], reading)
    features = Features(list(chosen), backbone, reading)
    read = [chosen[file] for file in features.files]
    _check_labels([each.label for each in read], reading)
    names, labels = np.unique([each.label for each in read], return_inverse=True)
    groups = group_numbers(read, [file in ungrouped for file in features.files], features.vectors)
    return Lessons(features.values, features.vectors, labels, groups, names.tolist()), features


def _check_labels(labels: Sequence[str], reading: Reading) -> None:
    if len(set(labels)) < 2:
        found = f"all are of {labels[0]}" if labels else "none was found"
        unread = "".join(f" {failure.source}: {failure.reason}" for failure in reading.failures[:1])
        raise UsageError(
            f"Learning needs readable pictures of two species or more, but {found}. "
            f"Give each species a folder of its own; `not a fish` counts as one.{unread}"
        )


def _model_file(lessons: Lessons, features: Features, rule: Rule) -> bytes:
    add, (weights, biases) = features.graph, lessons.fit(np.ones(len(lessons.labels), bool))
    outputs = {
        "vector": features.vector,
        "scores": add("Add", add("MatMul", features.features, weights), biases),
        "familiarity": add("ReduceMax", add("MatMul", lessons.vectors, features.vector)),
    }
    return add.serialised(outputs, {KIND_KEY: SPECIES_KIND, RULE_KEY: msgspec.json.encode(rule).decode()})

"""Which pictures show one fish, and which of too many to learn from."""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import chain, zip_longest
from typing import TypeVar

import numpy as np
from scipy.sparse.csgraph import connected_components

from fishway.core.arrays import Floats, Ints
from fishway.trainer.species_folder import Example

Item = TypeVar("Item")
FRAME_NUMBER = re.compile(r"[\W_]*(frame|view|crop|f)?[\W_]*\d+\)?$", re.IGNORECASE)
FEWEST_NAMED_GROUPS = 3  # fewer, and the shared name is that of a camera or an outing
NEAR_DUPLICATE = 0.9  # cosine


def grouped_by_name(examples: Sequence[Example]) -> list[Example]:
    """Where no group is given, files such as fish7_1.jpg and fish7_2.jpg are frames of one fish."""
    stems, by_label = {}, defaultdict(set)
    for picture, label, group in examples:
        stem = FRAME_NUMBER.sub("", picture.stem)
        if group is None and re.search(r"\d", picture.parent.name + stem):  # IMG_0412 has no number but its own
            stems[picture] = str(picture.parent / stem)
            by_label[label].add(stems[picture])
    return [
        each._replace(group=stems.get(each.picture, each.group))
        if len(by_label[each.label]) >= FEWEST_NAMED_GROUPS
        else each
        for each in examples
    ]


def group_numbers(examples: Sequence[Example], guessed: Sequence[bool], vectors: Floats) -> Ints:
    """(N,) from 0. A picture whose group was not given also joins its near-duplicates of the same species."""
    _, labels = np.unique([each.label for each in examples], return_inverse=True)
    _, groups = np.unique([each.group or str(each.picture) for each in examples], return_inverse=True)
    alike = (vectors @ vectors.T > NEAR_DUPLICATE) & (labels[:, None] == labels) & np.array(guessed)
    return np.asarray(connected_components(alike | (groups[:, None] == groups), directed=False)[1])


def dealt(labels: Ints, groups: Ints, count: int, seed: int = 0) -> Ints:
    """(N,): each one's fold. Whole groups are dealt out, one label after another."""
    _, firsts, groups = np.unique(groups, return_index=True, return_inverse=True)
    order = np.lexsort((np.random.default_rng(seed).permutation(len(firsts)), labels[firsts]))
    return np.asarray(order.argsort()[groups] % count)


def thinned(examples: Sequence[Example], most: int) -> list[Example]:
    """Species take turns, and within each its fish do, so what goes is the spare views of the common species."""
    fish_of: dict[str, dict[object, list[Example]]] = defaultdict(lambda: defaultdict(list))
    for index in np.random.default_rng(0).permutation(len(examples)):
        each = examples[index]
        fish_of[each.label][each.group or index].append(each)
    kept = set(_in_turn([_in_turn(list(fish.values())) for fish in fish_of.values()])[:most])
    return [each for each in examples if each in kept]


def _in_turn(queues: list[list[Item]]) -> list[Item]:
    return [item for item in chain.from_iterable(zip_longest(*queues)) if item is not None]

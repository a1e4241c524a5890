"""Species that even a backbone with random weights can tell apart: fish of one colour each."""

from dataclasses import replace

import numpy as np
from species_kit import save, write_backbone

from fishway.trainer.species_folder import read_folder
from fishway.trainer.species_job import learn_species
from footage import film, swimmer

RED, GREEN, BLUE = (200, 40, 40), (20, 110, 20), (40, 40, 200)


def painted(actor, colour):
    sprite = actor.sprite.copy()
    sprite[..., :3] = (0.25 * sprite[..., :3] + 0.75 * np.multiply(colour, sprite[..., 3:] / 255)).astype(np.uint8)
    return replace(actor, sprite=sprite)


def species_file(folder, colours):
    rows = ["file,group"]
    for label, colour in colours.items():
        for number in range(8):
            fish = painted(swimmer(1 + number / 50, y=0.5, seed=2 + number % 3), colour)
            picture = next(film([fish], 2).pictures([1 + number / 50]))[1]
            save(folder / "fish" / label / f"{number}.jpg", picture[72 - number : 108 + number, 104:216])
            rows.append(f"{label}/{number}.jpg,{label} {number}")
    (folder / "fish/groups.csv").write_text("\n".join(rows), encoding="utf-8")
    learn_species(read_folder(folder / "fish").examples, folder / "river.species", str(write_backbone(folder / "tiny")))
    return folder / "river.species"

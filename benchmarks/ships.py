"""Simulated ships: harmonic lines, heard through a site's background. The two parts can be mixed at will.

python benchmarks/ships.py FOLDER      writes FOLDER/train and FOLDER/test
"""

import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy import fft
from scipy.io import wavfile

from fishway.inference.audio import RATE

SECONDS = 10
HERTZ = fft.rfftfreq(SECONDS * RATE, 1 / RATE)
OCTAVES = np.log2(HERTZ.clip(4) / 128)
# The blade rate and the engine's firing rate in hertz, and which of the engine's harmonics are strong. Ranges overlap.
CLASSES = {
    "cargo": ((8, 13), (28, 42), 2),
    "passenger": ((13, 22), (45, 70), 3),
    "tanker": ((6, 10), (22, 34), 3),
    "tug": ((16, 26), (56, 85), 2),
}
STRONGEST_DB = 10, 30  # the range of a ship's strongest line, over the noise in 1 Hz
AT_HOME = 0.7  # in training, the share of a class's recordings that are made at its own site


@dataclass(frozen=True)
class Site:
    slope_db: float  # an octave
    humps_db: np.ndarray
    fringe_hz: float
    fringe_db: float

    @classmethod
    def draw(cls, rng):
        return cls(rng.uniform(-6, -1), rng.normal(0, 4, 12), 2 ** rng.uniform(6, 8.5), rng.uniform(0, 5))

    def background(self, rng):
        """One day there: the spectrum of its noise, and the gain at each frequency."""
        level_db = (self.slope_db + rng.normal(0, 0.7)) * OCTAVES
        level_db += np.interp(OCTAVES, np.linspace(-4, 4, 12), self.humps_db + rng.normal(0, 1.5, 12))
        fringes = HERTZ / self.fringe_hz / rng.uniform(0.85, 1.15) + rng.random()
        level_db += self.fringe_db * np.cos(2 * np.pi * fringes)
        noise = rng.standard_normal(2 * len(HERTZ)).view(complex) / 2**0.5
        return noise, 10 ** ((level_db + rng.uniform(-20, 20)) / 20)


def ship_lines(rng, label):
    """The spectrum of one vessel, against noise of unit power."""
    blade, firing, accent = CLASSES[label]
    orders = np.arange(1, 13)
    hertz = np.r_[rng.uniform(*blade) * orders[:8], rng.uniform(*firing) * orders]
    level_db = np.r_[-1.0 * orders[:8], -0.5 * orders - 6 * (orders % accent > 0)] + rng.normal(0, 3, len(hertz))
    level_db += rng.uniform(*STRONGEST_DB) - level_db.max()
    spectrum = np.zeros(len(HERTZ), complex)
    for offset, share in ((-1, 0.1), (0, 0.8), (1, 0.1)):  # side bands make a line swell and fade
        amplitudes = np.sqrt(share * SECONDS * 10 ** (level_db / 10)) * np.exp(2j * np.pi * rng.random(len(hertz)))
        np.add.at(spectrum, (hertz * SECONDS).round().astype(int) + offset, amplitudes)
    return spectrum


def heard(lines, background):
    noise, gains = background
    return fft.irfft((lines + noise) * gains)


def fleet(seed, taught, tested):
    """(part, label, lines, background) for so many vessels a class in `train` and in `test`.

    In training the site hints at the class. In the test it does not, and half the sites are new.
    """
    rng = np.random.default_rng(seed)
    sites = [Site.draw(rng) for _ in range(2 * len(CLASSES))]
    for home, label in enumerate(CLASSES):
        for _ in range(taught):
            site = sites[home if rng.random() < AT_HOME else rng.integers(len(CLASSES))]
            yield "train", label, ship_lines(rng, label), site.background(rng)
        for _ in range(tested):
            yield "test", label, ship_lines(rng, label), sites[rng.integers(len(sites))].background(rng)


def write_fleet(folder, seed=0, taught=20, tested=50):
    for number, (part, label, lines, background) in enumerate(fleet(seed, taught, tested)):
        (folder / part / label).mkdir(parents=True, exist_ok=True)
        wavfile.write(folder / part / label / f"{number}.wav", RATE, heard(lines, background).astype(np.float32))


if __name__ == "__main__":
    write_fleet(Path(sys.argv[1]))

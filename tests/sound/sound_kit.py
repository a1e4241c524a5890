"""Short recordings of hums, which even a few steps of training can tell apart."""

import av
import numpy as np

PITCHES = {"=cargo": 40, "拖船": 310}


def hum(pitch_hz, seconds=6, rate=8000, seed=0):
    times, rng = np.arange(round(seconds * rate)) / rate, np.random.default_rng(seed)
    lines = sum(np.sin(2 * np.pi * pitch_hz * order * times + rng.uniform(0, 6)) for order in (1, 2, 3))
    return 0.03 * (lines + rng.normal(0, 2, len(times)))


def save_sound(path, wave, rate=8000, codec=None):
    """`wave` is (samples,) or (samples, channels), from -1 to 1."""
    path.parent.mkdir(parents=True, exist_ok=True)
    layout = f"{wave.size // len(wave)}c"
    frame = av.AudioFrame.from_ndarray(wave.reshape(1, -1).astype(np.float64), "dbl", layout)
    frame.sample_rate = rate
    is_flac = path.suffix.lower() == ".flac"
    with av.open(str(path), "w", "flac" if is_flac else "wav") as container:
        stream = container.add_stream(codec or ("flac" if is_flac else "pcm_s16le"), rate, layout=layout)
        container.mux([*stream.encode(frame), *stream.encode(None)])
    return path


def write_hums(folder, vessels=3, passes=2):
    rows = ["file;group"]
    for label, pitch_hz in PITCHES.items():
        for number in range(vessels * passes):
            name = f"{label}/{number}.{'wav' if number % 2 else 'FLAC'}"
            save_sound(folder / name, hum(pitch_hz * (1 + number // passes / 50), seed=len(rows)))
            rows.append(f"{name};{label} {number // passes}")
    (folder / "groups.csv").write_text("\r\n".join(rows), encoding="utf-8-sig")
    return folder

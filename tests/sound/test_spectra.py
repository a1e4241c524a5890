import tracemalloc

import numpy as np
import pytest
from sound_kit import hum, save_sound

from fishway.core.errors import InputError
from fishway.inference.audio import RATE, read_audio
from fishway.inference.spectra import FREQUENCIES, Spectra


def samples_of(blocks):
    return np.concatenate([np.empty((0, 8, 512)), *(samples for _, samples in Spectra(blocks).samples())])


@pytest.mark.parametrize("octave", range(1, 8))
def test_a_tone_lands_in_its_bin_at_64_bins_an_octave(octave):
    tone = np.sin(2 * np.pi * 8 * 2**octave * np.arange(6 * RATE) / RATE)
    samples = samples_of([(tone + np.random.default_rng(0).normal(0, 2, len(tone)))[None]])

    assert samples.shape == (2, 8, 512)  # 5.5 s each, and 0.5 s apart
    assert abs(samples.mean((0, 1)).argmax() - 64 * octave) <= 1


def test_the_size_of_the_blocks_changes_nothing():
    wave, rng = hum(50, 21)[None], np.random.default_rng(0)
    for _ in range(3):
        blocks = np.split(wave, np.sort(rng.integers(wave.shape[1], size=9)), axis=1)
        np.testing.assert_allclose(samples_of(blocks), samples_of([wave]), atol=1e-5)


@pytest.mark.parametrize(
    ("name", "rate", "codec", "change"),
    [
        ("a.flac", 44_100, None, lambda wave: wave),
        ("a.wav", 96_000, "pcm_s24le", lambda wave: wave / 1000 + 0.4),
        ("a.wav", 22_050, "pcm_s32le", lambda wave: wave / 1000 - 0.4),
        ("a.wav", 5000, "pcm_u8", lambda wave: wave * 2),
        ("a.wav", 8000, "pcm_f32le", lambda wave: wave * 1e30),
        ("a.wav", 8000, "pcm_f64le", lambda wave: wave * 1e-30),
        ("a.wav", 8000, "pcm_f32le", lambda wave: np.r_[np.nan, np.inf, wave[2:]]),
        ("a:b.wav", 16_000, None, lambda wave: np.c_[wave, -wave]),
        ("a.wav", 8000, None, lambda wave: np.outer(wave, np.arange(8) == 3)),
    ],
)
def test_rate_depth_gain_offset_and_channels_leave_the_spectrum_as_it_was(tmp_path, name, rate, codec, change):
    wave = hum(64)
    stored = np.fft.irfft(np.fft.rfft(wave), 6 * rate) * rate / RATE
    read = samples_of(read_audio(save_sound(tmp_path / name, change(stored), rate, codec)))

    assert abs(read - samples_of([wave[None]])).mean((0, 1)).max() < 0.02  # 2 dB


@pytest.mark.parametrize("seconds", [0.6, 2, 4])
def test_a_short_recording_gives_one_sample(seconds):
    (sample,) = samples_of([hum(256, seconds)[None]])

    assert FREQUENCIES[sample.mean(axis=0).argmax()] == pytest.approx(256, rel=0.02)


@pytest.mark.parametrize(("rate", "offset"), [(8000, 0), (44_100, 0.03), (48_000, -0.5)])
def test_silence_gives_no_sample(tmp_path, rate, offset):
    assert len(samples_of(read_audio(save_sound(tmp_path / "a.wav", np.full(6 * rate, offset), rate)))) == 0


@pytest.mark.parametrize("name", ["a.wav", "a.flac"])
def test_a_recording_that_was_cut_off_is_read_as_far_as_it_goes(tmp_path, name):
    file = save_sound(tmp_path / name, hum(64, 20))
    file.write_bytes(file.read_bytes()[: file.stat().st_size // 2])

    assert sum(block.shape[1] for block in read_audio(file)) / RATE == pytest.approx(10, abs=0.7)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"RIFF and no more", "not a recording"),
        (b"ffconcat version 1.0\nfile b.wav", "not a recording"),
    ],
)
def test_a_file_that_is_no_recording_is_refused_with_its_cause(tmp_path, content, cause):
    save_sound(tmp_path / "b.wav", hum(64))
    (tmp_path / "a.wav").write_bytes(content)

    with pytest.raises(InputError, match=cause):
        list(read_audio(tmp_path / "a.wav"))


def test_memory_does_not_grow_with_the_length():
    block, peaks = hum(64, 16)[None], []
    for count in (3, 15):
        tracemalloc.start()
        assert sum(len(times) for times, _ in Spectra([block] * count).samples()) == 32 * count - 10
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()

    assert peaks[1] < 1.1 * peaks[0]

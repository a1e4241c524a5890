"""Spectra, pictures and gradients as HTML that needs no other file. One plane is a spectrum, and three a picture."""

import io
from base64 import b64encode
from html import escape

import numpy as np
from matplotlib import colormaps
from PIL import Image

from fishway.core.arrays import Floats, Pixels
from fishway.inference.spectra import BINS_AN_OCTAVE, FREQUENCIES

FAINTEST_RANGE = 0.2  # of a spectrum's scale: less would show noise as if it were lines


def input_image(planes: Floats, caption: str) -> str:
    levels = planes.astype(np.float32)
    if len(planes) > 1:
        return _image(levels.transpose(1, 2, 0).clip(0, 255).astype(np.uint8), caption)
    low = np.percentile(levels, 5)
    return _image(colormaps["magma"]((levels[0] - low) / max(levels.max() - low, FAINTEST_RANGE), bytes=True), caption)


def gradient_image(planes: Floats, caption: str) -> str:
    """Zero is white in a spectrum, where red raises the response and blue lowers it. In a picture it is grey."""
    shares = (planes / (np.percentile(abs(planes), 99.7) or 1) / 2 + 0.5).clip(0, 1)
    if len(planes) > 1:
        return _image((shares * 255).transpose(1, 2, 0).astype(np.uint8), caption)
    return _image(colormaps["RdBu_r"](shares[0], bytes=True), caption)


def boxed(image: str, shape: tuple[int, ...], corner: tuple[int, int], size: tuple[int, int]) -> str:
    top, left, height, width = (f"{value:.1%}" for value in np.r_[corner, size] / np.tile(shape[1:], 2))
    return f'<div class="boxed">{image}<i style="top:{top};left:{left};height:{height};width:{width}"></i></div>'


def profile(guide: Floats) -> str:
    """A spectrum's gradient by frequency. Lines give peaks that fall back to zero; a continuum does not."""
    if len(guide) > 1:
        return ""
    levels = guide[0].mean(axis=0)
    points = " ".join(f"{x},{y:.0f}" for x, y in enumerate(-levels / (abs(levels).max() or 1) * 28))
    return (
        f'<svg viewBox="0 -30 {len(levels)} 60" preserveAspectRatio="none" role="img" aria-label="By frequency">'
        f'<path d="M0 0H{len(levels)}" stroke="#c33"/><polyline points="{points}" stroke="#123" fill="none"/></svg>'
    )


def frequency_axis(planes: Floats) -> str:
    if len(planes) > 1:
        return ""
    return '<div class="axis">' + "".join(f"<b>{hz:.0f} Hz</b>" for hz in FREQUENCIES[::BINS_AN_OCTAVE]) + "</div>"


def _image(pixels: Pixels, caption: str) -> str:
    file = io.BytesIO()
    Image.fromarray(np.ascontiguousarray(pixels[..., :3])).save(file, "WEBP", quality=85, method=0)
    return f'<img alt="{escape(caption)}" src="data:image/webp;base64,{b64encode(file.getvalue()).decode()}">'

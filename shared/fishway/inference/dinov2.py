"""The published weights of DINOv2 (Oquab and others, 2023; Apache-2.0), from Hugging Face or from a folder."""

import logging
import re
from pathlib import Path

import numpy as np

from fishway.core.arrays import Floats
from fishway.core.errors import UsageError
from fishway.core.file_kinds import typed_path

DEFAULT_BACKBONE = "facebook/dinov2-small"
WEIGHTS_FILE = "model.safetensors"
TELLING_WEIGHTS = {"embeddings.mask_token", "encoder.layer.0.layer_scale1.lambda1", "encoder.layer.0.mlp.fc2.weight"}


def locate_weights(backbone: str) -> Path:
    """The weights file of a folder, or of a name on Hugging Face, which is fetched only the first time."""
    local = typed_path(backbone)
    if local.exists():
        file = local / WEIGHTS_FILE if local.is_dir() else local
        if not file.is_file():
            raise UsageError(f"{local} holds no {WEIGHTS_FILE}. Put the one from {DEFAULT_BACKBONE} there.")
        return file
    if not re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", backbone):
        raise UsageError(f"The backbone {backbone} does not exist. Give a folder, or a name like {DEFAULT_BACKBONE}.")
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)  # it logs each retry, and advice about accounts
    try:
        cached = try_to_load_from_cache(backbone, WEIGHTS_FILE)
        return Path(cached if isinstance(cached, str) else hf_hub_download(backbone, WEIGHTS_FILE))
    except Exception as error:  # the hub's and the HTTP client's errors share no base class
        raise UsageError(
            f"The backbone {backbone} is not a folder, and cannot be fetched from Hugging Face "
            f"({type(error).__name__}). Check the name and the connection, or copy its {WEIGHTS_FILE} "
            "into a folder and give that as --backbone."
        ) from error


def read_weights(file: Path) -> dict[str, Floats]:
    from safetensors import SafetensorError
    from safetensors.numpy import load_file

    try:
        stored = load_file(file)
    except (SafetensorError, TypeError) as error:
        raise UsageError(f"{file} cannot be read as weights ({error}). Fetch it again.") from error
    if TELLING_WEIGHTS - stored.keys() or "embeddings.register_tokens" in stored:
        raise UsageError(
            f"{file} is not a backbone that fishway can run. Use facebook/dinov2-small, -base or -large, "
            "or weights in their layout."
        )
    return {name: values.astype(np.float32, copy=False) for name, values in stored.items()}

"""Opening a file that one of fishway's own commands should have written."""

from pathlib import Path

from fishway.core.choices import Device
from fishway.core.errors import UsageError
from fishway.inference.inputs import KIND_KEY
from fishway.inference.model import Model


def open_own_model(path: Path, kind: str, command: str, device: Device) -> Model:
    remedy = f"Give a file that `{command}` wrote."
    try:
        model = Model(path, device)
    except UsageError as error:
        if not path.is_file():
            raise UsageError(f"The {kind} file {path} does not exist. {remedy}") from None
        if error.__cause__:
            raise UsageError(f"{path} is damaged, or is not a {kind} file. {remedy}") from error
        raise
    if model.metadata.get(KIND_KEY) != kind:
        raise UsageError(f"{path} is a model of another kind. {remedy}")
    return model

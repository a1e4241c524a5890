"""What a person has drawn on a camera's picture."""

from dataclasses import dataclass

from fishway.core.choices import Upstream

Shares = tuple[float, float, float, float]


@dataclass(frozen=True, slots=True)
class Setup:
    """It outranks the settings file, and a flag outranks it."""

    upstream: Upstream
    line: Shares
    region: Shares
    scale_line: Shares | None = None
    scale_cm: float | None = None  # that line's real length
    width_cm: float | None = None  # and so the picture's width

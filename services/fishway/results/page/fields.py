"""The values that requests carry, with their bounds."""

from datetime import date
from typing import Annotated

from pydantic import AfterValidator, Field

LATEST_S = 32_000_000_000  # about the year 3000, which every calendar still holds


def _one_line(text: str) -> str:
    if not text.isprintable():
        raise ValueError("give a name without control characters")
    return text.strip()


Words = Annotated[str, Field(max_length=1000), AfterValidator(_one_line)]
Key = Annotated[str, Field(pattern=r"^[\w-]{1,100}$")]
Day = Annotated[date, Field(gt=date(1900, 1, 1), lt=date(3000, 1, 1))]
Number = Annotated[int, Field(ge=0, lt=2**31)]
Seconds = Annotated[float, Field(ge=0, le=LATEST_S, allow_inf_nan=False)]

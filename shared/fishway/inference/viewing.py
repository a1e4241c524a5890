"""Running a model that takes two looks, on one picture or on many files."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

from fishway.core.arrays import Floats, Pixels
from fishway.core.counts import Failure
from fishway.core.errors import InputError
from fishway.core.pictures import read_picture
from fishway.inference.looks import looks_at
from fishway.inference.model import Model

Result = TypeVar("Result")


def view(model: Model, picture: Pixels) -> list[Floats]:
    _, height, width, _ = model.input_shape
    return model.run(looks_at(picture, width or 0, height or 0))


@dataclass(slots=True)
class Reading:
    """Work on picture files, shared among threads. Each run of a model keeps to one, so their number changes nothing.

    Another thread may watch `share_done`.
    """

    threads: int = 1
    failures: list[Failure] = field(default_factory=list)
    share_done: float = 0

    def each(self, work: Callable[[Pixels], Result], files: Sequence[Path]) -> Iterator[tuple[Path, Result]]:
        """The result for each file that can be read, in order. The others join `failures`, once each."""

        def attempt(file: Path) -> Result | Failure:
            try:
                return work(read_picture(file))
            except InputError as error:
                return Failure(str(file), str(error))

        pool, reported = ThreadPoolExecutor(self.threads), set(self.failures)
        try:
            for done, (file, result) in enumerate(zip(files, pool.map(attempt, files), strict=True), 1):
                self.share_done = done / len(files)
                if not isinstance(result, Failure):
                    yield file, result
                elif result not in reported:
                    self.failures.append(result)
        finally:
            pool.shutdown(cancel_futures=True)  # or Ctrl+C would wait for every file

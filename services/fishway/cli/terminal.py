"""What a person reads. Names and paths are printed as they are, never read as markup."""

import logging
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from functools import partial

from rich import box
from rich.console import Console, RenderableType
from rich.table import Column, Table

REFRESH_S = 0.25


def _console(stderr: bool = True) -> Console:
    return Console(stderr=stderr, markup=False, highlight=False, emoji=False)


def say(text: str, stderr: bool = True) -> None:
    _console(stderr).print(text, soft_wrap=True)


def waiting(activity: str) -> AbstractContextManager[object]:
    return _console().status(activity)


@contextmanager
def progress_bar(activity: str, total: float, done: Callable[[], float]) -> Iterator[None]:
    if not (console := _console()).is_terminal:
        yield
        return
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

    columns = TextColumn(activity), BarColumn(), TaskProgressColumn(), TimeRemainingColumn(), TextColumn("left")
    finished = threading.Event()
    with Progress(*columns, console=console, auto_refresh=False, transient=True) as bar:
        task = bar.add_task(activity, total=total)

        def follow() -> None:
            while not finished.wait(REFRESH_S):
                bar.update(task, completed=done(), refresh=True)

        follower = threading.Thread(target=follow, daemon=True)
        follower.start()
        try:
            yield
        finally:
            finished.set()
            follower.join()


@contextmanager
def updating(shown: RenderableType) -> Iterator[Callable[[RenderableType], None]]:
    from rich.live import Live

    with Live(shown, console=_console(stderr=False), auto_refresh=False) as live:
        yield partial(live.update, refresh=True)


def show(shown: RenderableType) -> None:
    _console(stderr=False).print(shown)


def table(words: Sequence[str], rows: Iterable[Sequence[object]], numbers: Sequence[str] = ()) -> Table:
    """`words` and then `numbers` are the headings."""
    columns = [Column(name, overflow="fold") for name in words]
    made = Table(*columns, *(Column(name, justify="right", no_wrap=True) for name in numbers), box=box.SIMPLE_HEAD)
    for row in rows:
        made.add_row(*map(str, row))
    return made


@contextmanager
def showing_logs() -> Iterator[None]:
    """What a service would log, as sentences."""
    logger, handler = logging.getLogger("fishway"), _Sentences()
    logger.setLevel(logging.INFO)
    logger.addHandler(handler)
    try:
        yield
    finally:
        logger.removeHandler(handler)


class _Sentences(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        camera, detail = getattr(record, "camera", None), getattr(record, "cause", getattr(record, "direction", None))
        say(": ".join(filter(None, [camera and camera.name, record.getMessage(), detail])))


def duration(seconds: float) -> str:
    minutes, whole_seconds = divmod(round(seconds), 60)
    if minutes >= 60:
        return f"{minutes // 60} h {minutes % 60} min"
    return f"{minutes} min {whole_seconds} s" if minutes else f"{seconds:.1f} s"

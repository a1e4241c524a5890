"""Finding out before the work starts that its results can be kept."""

import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path

from fishway.core.errors import UsageError


def check_outputs(outputs: Iterable[Path], inputs: Iterable[Path]) -> None:
    """Refuse an output that is an input, is named twice or cannot be written. Makes its folder; changes no file."""
    taken = {_identity(path): f"the input {path}" for path in inputs}
    for output in outputs:
        try:
            if clash := taken.get(_identity(output)):
                raise UsageError(f"Writing {output} would overwrite {clash}. Choose another name.")
            if output.exists():
                output.open("ab").close()
            else:
                output.parent.mkdir(parents=True, exist_ok=True)
                tempfile.TemporaryFile(dir=output.parent).close()
        except OSError as error:
            raise UsageError(
                f"Cannot write {output}: {error.strerror}. Check its folder, and close it if a program has it open."
            ) from error
        taken[_identity(output)] = f"the other output {output}"


def check_own_table(path: Path, *endings: str) -> None:
    """Refuse to replace a table whose header does not end as the command's own does. It may be a person's tally."""
    if path.is_file():
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            header = file.readline(1000)
        if header and not header.rstrip().endswith(endings):
            raise UsageError(f"{path} exists, and this command did not write it. Choose another name, or delete it.")


def check_suffix(flag: str, path: Path, suffixes: Sequence[str]) -> None:
    if path.suffix.lower() not in suffixes:
        raise UsageError(f"{flag} cannot write {path}. End the name with {suffixes[0]}.")


def _identity(path: Path) -> object:
    """The same for every name of one file, links included."""
    if path.exists() and (status := path.stat()).st_ino:
        return status.st_dev, status.st_ino
    return path.resolve()

"""The `fishway` command. Each subcommand imports its work when it runs, so that the others start fast."""

import atexit
import gc
import io
import logging
import os
import sys
from typing import Annotated

import typer

from fishway.cli import (
    adapt,
    audit,
    backup,
    certs,
    count,
    dataset,
    demo,
    doctor,
    evaluate,
    explain,
    quantise,
    report,
    review,
    scada,
    search,
    serve,
    sound,
    species,
    status,
    train,
)
from fishway.core.errors import FishwayError, UsageError

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
for command in (
    *(count.count, demo.demo, review.review, report.report, search.search),
    *(serve.serve, serve.run, status.status, doctor.doctor, certs.certs, backup.backup, backup.restore),
    *(dataset.dataset, adapt.adapt, quantise.quantise, explain.explain, explain.prune),
):
    app.command()(command)
app.add_typer(audit.app, name="audit")
app.add_typer(review.users, name="users")
app.add_typer(scada.app, name="scada")
app.add_typer(species.app, name="species")
app.add_typer(evaluate.app, name="evaluate")
app.add_typer(train.app, name="train")
app.add_typer(sound.app, name="sound")


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"fishway {version('fishway')}")
        raise typer.Exit


@app.callback()
def fishway(
    _: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Count the fish that pass a fishway, from video. Start with `fishway demo`."""


def main() -> None:
    # Collecting while the libraries load, and again at the exit, would take a fifth of a short command's time.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # a Windows code page lacks most letters of a path
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # workers are the unit of parallel work
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")  # torch's spinning threads crawl on a busy machine
    logging.getLogger("fishway").addHandler(logging.NullHandler())  # a command says whether it shows the log
    os.environ.setdefault("GRPC_VERBOSITY", "NONE")  # its faults arrive as statuses, and its lines are not JSON
    try:
        # Our own expansion passes over files that are not videos, and leaves --name-pattern alone.
        app(windows_expand_args=False)
    except FishwayError as error:
        _fail(str(error), 2 if isinstance(error, UsageError) else 1)
    except OSError as error:
        _fail(f"{error}. Check the file's drive, its permissions and the free space.", 1)
    except Exception as error:
        if os.environ.get("FISHWAY_DEBUG"):
            raise
        _fail(f"fishway has a fault: {error!r}. Please report it, with the output that FISHWAY_DEBUG=1 gives.", 1)


def _fail(message: str, status: int) -> None:
    print(f"Error: {message}", file=sys.stderr)
    sys.exit(status)

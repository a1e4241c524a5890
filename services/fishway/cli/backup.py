"""`fishway backup` and `fishway restore`."""

from pathlib import Path
from typing import Annotated

import typer

from fishway.cli.options import Config, Data
from fishway.core.errors import UsageError


def backup(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A new folder for it.")],
    config: Config = None,
    data: Data = None,
    clips: Annotated[bool, typer.Option(help="Also copy each passage's picture and clip.")] = True,
) -> None:
    """Copy the ledger and its clips. Services may go on running."""
    from fishway.cli import terminal
    from fishway.results.ledger.backups import back_up

    position = back_up(*_stores(config, data), folder, clips)
    terminal.say(f"{folder} holds the ledger up to fish {position.sequence} of epoch {position.epoch}.", stderr=False)


def restore(
    folder: Annotated[Path | None, typer.Argument(metavar="DIR", help="What `fishway backup` made.")] = None,
    config: Config = None,
    data: Data = None,
    replace: Annotated[bool, typer.Option("--replace", help="Replace a ledger, and keep a copy of it.")] = False,
    epoch_only: Annotated[
        bool, typer.Option("--epoch-only", help="Only change the epoch, after a restore by other means.")
    ] = False,
) -> None:
    """Put a backup back, and change the ledger's epoch so that its readers know."""
    from fishway.cli import terminal
    from fishway.results.ledger import backups

    if (folder is None) != epoch_only:
        raise UsageError("Give either the backup's folder or --epoch-only.")
    stores = _stores(config, data)
    position, kept = backups.restore(folder, *stores, replace) if folder else (backups.change_epoch(*stores), None)
    terminal.say(f"The ledger is at fish {position.sequence}, and its epoch is now {position.epoch}.", stderr=False)
    if kept:
        terminal.say(f"The ledger that it replaced is in {kept}.", stderr=False)


def _stores(config: Path | None, data: Path | None) -> tuple[Path, str | None]:
    from fishway.core.settings import Settings

    settings = Settings.load({"data": data}, config)
    return settings.data, settings.database_url.get_secret_value() if settings.database_url else None

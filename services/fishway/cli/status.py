"""`fishway status`: how each service and each camera stands."""

import json
from typing import Annotated

import typer

from fishway.cli.options import AsJson, Certs, Config, Data


def status(
    config: Config = None,
    data: Data = None,
    listen: Annotated[str | None, typer.Option(metavar="HOST:PORT", help="Where `fishway serve` listens.")] = None,
    certs: Certs = None,
    as_json: AsJson = False,
) -> None:
    """Show each service and camera. The exit status is 1 if any is not well."""
    from fishway.cli import standing, terminal
    from fishway.core.settings import Settings

    report = standing.gather(Settings.load({"data": data, "listen": listen, "certs": certs}, config))
    if as_json:
        print(json.dumps(report, indent=2))
    else:
        terminal.show(standing.tables(report))
    raise typer.Exit(0 if report["well"] else 1)

"""`fishway sound`."""

import typer

app = typer.Typer(no_args_is_help=True, help="Name vessels from hydrophone recordings.")

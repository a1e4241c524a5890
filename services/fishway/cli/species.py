"""`fishway species`."""

import typer

app = typer.Typer(no_args_is_help=True, help="Learn species from pictures, and name fish.")

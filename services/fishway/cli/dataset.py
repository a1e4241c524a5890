"""`fishway dataset`."""

import typer

app = typer.Typer(no_args_is_help=True, help="Make or convert a dataset of boxed pictures.")

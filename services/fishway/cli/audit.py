"""`fishway audit`."""

import typer

app = typer.Typer(help="Check a sample, and give totals with intervals.")

"""`fishway review` and `fishway users`."""

import typer

users = typer.Typer(no_args_is_help=True, help="Who may sign in to the page.")


def review() -> None:
    """Serve the review page."""

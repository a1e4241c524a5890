"""`fishway explain` and `fishway prune`."""


def explain() -> None:
    """Show what a classifier responds to."""


def prune() -> None:
    """Keep the kernels that respond to the subject."""

"""`fishway search`."""


def search() -> None:
    """Find the pictures most like these."""

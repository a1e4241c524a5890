"""`fishway backup` and `fishway restore`."""


def backup() -> None:
    """Copy the ledger and its clips."""


def restore() -> None:
    """Put a backup back."""

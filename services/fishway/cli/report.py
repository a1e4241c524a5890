"""`fishway report`."""


def report() -> None:
    """Write the counts by hour, day or season."""

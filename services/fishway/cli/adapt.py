"""`fishway adapt`."""


def adapt() -> None:
    """Tune the detector to a site, with no labels."""

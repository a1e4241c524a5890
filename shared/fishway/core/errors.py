"""Errors that reach users. Each message names the cause and the remedy."""


class FishwayError(Exception):
    """A fault that the user can put right."""


class UsageError(FishwayError):
    """Wrong usage or settings: nothing is counted, and the exit status is 2."""


class InputError(FishwayError):
    """One input cannot be read: the others are still counted, and the exit status is 1."""


class ServiceError(FishwayError):
    """A service or a store refuses the work, and asking again would not help."""


class Unavailable(ServiceError):
    """A service or a store cannot be used just now. The same request may safely be made again."""


class Fenced(Unavailable):
    """Another writer has taken the timeline over, or its state is lost. It must be claimed afresh."""

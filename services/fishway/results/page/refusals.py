"""Errors as the page shows them: an HTTP status, and JSON whose `error` names the cause and the remedy."""

from fastapi import Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse

from fishway.core.errors import FishwayError, InputError, UsageError
from fishway.results.ledger.corrections import Stale

_STATUSES = ((Stale, 409), (UsageError, 400), (InputError, 404))


class Refusal(FishwayError):
    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


def as_response(error: Exception) -> JSONResponse:
    if isinstance(error, RequestValidationError):
        fault = error.errors()[0]
        place = ".".join(key for key in fault["loc"][1:] if isinstance(key, str)) or "The request"
        error = UsageError(f"{place} is not right: {fault['msg'].removeprefix('Value error, ')}.")
    usual = next((status for kind, status in _STATUSES if isinstance(error, kind)), 503)
    message = str(error).encode(errors="replace").decode()
    return JSONResponse({"error": message}, error.status if isinstance(error, Refusal) else usual)


async def handle(_: Request, error: Exception) -> JSONResponse:
    return as_response(error)

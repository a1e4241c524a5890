"""The page's routes, behind its guard."""

import mimetypes
from pathlib import Path

from fastapi import Depends, FastAPI
from fastapi.exceptions import RequestValidationError
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp

from fishway.core.errors import FishwayError
from fishway.results.page import (
    audits,
    decisions,
    downloads,
    footage,
    overview,
    passages,
    pictures,
    refusals,
    setups,
    signing_in,
)
from fishway.results.page.desk import Desk
from fishway.results.page.guard import Guard

STATIC = Path(__file__).with_name("static")
GUARDED = overview, passages, decisions, pictures, footage, setups, audits, downloads  # by sign-in


def make_app(desk: Desk) -> ASGIApp:
    # On Windows the registry may call these plain text, which a browser then refuses.
    for suffix, kind in ((".js", "text/javascript"), (".css", "text/css"), (".svg", "image/svg+xml")):
        mimetypes.add_type(kind, suffix)
    app = FastAPI(openapi_url=None)
    app.state.desk = desk
    for error in (FishwayError, RequestValidationError):
        app.add_exception_handler(error, refusals.handle)
    app.include_router(signing_in.router, prefix="/api")
    for part in GUARDED:
        app.include_router(part.router, prefix="/api", dependencies=[Depends(signing_in.signed_in)])
    app.mount("/", StaticFiles(directory=STATIC, html=True))
    return Guard(app, desk.access)

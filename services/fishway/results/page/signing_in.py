"""Signing in and out, and whose name a decision bears."""

from typing import Annotated, Any
from urllib.parse import unquote

from fastapi import APIRouter, Depends, Header, Request, Response
from pydantic import BaseModel, Field

from fishway.results.page.desk import OwnDesk
from fishway.results.page.refusals import Refusal
from fishway.results.page.sessions import COOKIE
from fishway.results.page.users import LONGEST_PASSWORD, person_name

router = APIRouter(prefix="/session")


class Credentials(BaseModel):
    name: str
    password: str = Field(max_length=LONGEST_PASSWORD)


def signed_in(desk: OwnDesk, request: Request) -> str | None:
    """None where the page needs no sign-in."""
    if not desk.access.needs_sign_in:
        return None
    if not (name := desk.sessions.name_of(request.cookies.get(COOKIE, ""))):
        raise Refusal(401, "Sign in first.")
    return name


def _author(name: Annotated[str | None, Depends(signed_in)], fishway_author: Annotated[str, Header()] = "") -> str:
    """Without sign-in, it is the name that the reviewer gave, percent-encoded."""
    return name or person_name(unquote(fishway_author))


Author = Annotated[str, Depends(_author)]


@router.get("")
def read_session(name: Annotated[str | None, Depends(signed_in)]) -> dict[str, Any]:
    return {"name": name}


@router.post("")
def sign_in(desk: OwnDesk, given: Credentials, request: Request, response: Response) -> dict[str, Any]:
    name, access = person_name(given.name), desk.access
    token = desk.sessions.begin(name, given.password, request.client.host if request.client else "")
    response.set_cookie(COOKIE, token, secure=bool(access.certs) or access.is_exposed, httponly=True, samesite="strict")
    return {"name": name}


@router.delete("", status_code=204)
def sign_out(desk: OwnDesk, request: Request, response: Response) -> None:
    desk.sessions.end(request.cookies.get(COOKIE, ""))
    response.delete_cookie(COOKIE)

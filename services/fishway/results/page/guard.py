"""What every request passes first. Other sites' pages can reach loopback too, by a form or by rebinding a name."""

import re

from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from fishway.results.page.access import Access
from fishway.results.page.refusals import Refusal, as_response

LARGEST_BODY_BYTES = 5_000_000
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; media-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
)
_HEADERS = {
    "content-security-policy": _POLICY,
    "cross-origin-opener-policy": "same-origin",
    "cross-origin-resource-policy": "same-origin",
    "referrer-policy": "same-origin",
    "x-content-type-options": "nosniff",
    "cache-control": "private, no-cache",
}


class Guard:
    def __init__(self, app: ASGIApp, access: Access) -> None:
        self._app, self._access = app, access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        refusal = self._refusal(scope["method"], scope["path"], Headers(scope=scope))
        await (as_response(refusal) if refusal else self._app)(scope, receive, send_with_headers)

    def _refusal(self, method: str, path: str, headers: Headers) -> Refusal | None:
        host = headers.get("host", "").lower()
        if not self._access.answers_to(re.sub(r":\d+$", "", host)):
            return Refusal(421, "The page is not served under that name. If the name is yours, add it to page.hosts.")
        origin = headers.get("origin")
        is_foreign = headers.get("sec-fetch-site", "none") not in ("same-origin", "none")
        is_link_to_page = (method, path, headers.get("sec-fetch-dest")) == ("GET", "/", "document")
        if (is_foreign and not is_link_to_page) or origin not in (None, f"http://{host}", f"https://{host}"):
            return Refusal(403, "The request came from another site. Open the page at its own address.")
        if method in ("GET", "HEAD"):
            return None
        # No form can send JSON, and a script on another site may not without asking first.
        if headers.get("content-type", "").partition(";")[0].strip().lower() != "application/json":
            return Refusal(415, "Send the request as application/json.")
        if "transfer-encoding" in headers or int(headers.get("content-length", 0)) > LARGEST_BODY_BYTES:
            return Refusal(413, f"Send up to {LARGEST_BODY_BYTES // 10**6} MB, with its Content-Length.")
        return None

"""Who may ask what. Every request passes through here first."""

import re
from collections.abc import Sequence
from hmac import compare_digest

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from stream.credentials import Token

MAX_BODY_BYTES = 64 << 10
_LOOPBACK_HOST = re.compile(r"(localhost|127(\.\d{1,3}){3}|\[::1\])(:\d+)?", re.IGNORECASE)
_PROXY_HEADERS = ("forwarded", "x-forwarded-for", "x-forwarded-host", "x-real-ip")
_RESPONSE_HEADERS = {
    # With trusted types required and no policy allowed, the browser refuses to parse any string as markup.
    "content-security-policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'; trusted-types 'none'",
    "cross-origin-resource-policy": "same-origin",
    "x-content-type-options": "nosniff",
    "referrer-policy": "no-referrer",
    # A browser's cache is a copy that no delete could reach.
    "cache-control": "no-store",
}

Refusal = tuple[int, str] | None


class Access:
    """Tokens travel only in a header, never in a cookie, so no other page can borrow them."""

    def __init__(self, app: ASGIApp, tokens: Sequence[Token]) -> None:
        self._app, self._tokens = app, tokens

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_RESPONSE_HEADERS)
            await send(message)

        app = self._app
        if scope["type"] == "http" and (refusal := self._refusal(scope)):
            challenge = {"www-authenticate": "Bearer"} if refusal[0] == 401 else None
            app = JSONResponse({"detail": refusal[1]}, refusal[0], challenge)
        await app(scope, receive, send_with_headers)

    def _refusal(self, scope: Scope) -> Refusal:
        headers, reading = Headers(scope=scope), scope["method"] in ("GET", "HEAD")
        token = scope.setdefault("state", {})["token"] = self._token(headers)
        if not self._tokens and (refusal := _foreign(headers, to_api=scope["path"].startswith("/api/"))):
            return refusal
        if self._tokens and token is None and (scope["path"].startswith("/api/") or not reading):
            return 401, "give a token, as Authorization: Bearer TOKEN"
        if reading:
            return None
        if token and token.role != "review":
            return 403, "this token may read, but not review"
        return _unfit_body(headers)

    def _token(self, headers: Headers) -> Token | None:
        scheme, _, given = headers.get("authorization", "").partition(" ")
        offered = given.strip().encode() if scheme.lower() == "bearer" else b""
        return next(
            (own for own in self._tokens if compare_digest(own.secret.get_secret_value().encode(), offered)), None
        )


def _foreign(headers: Headers, *, to_api: bool) -> Refusal:
    """Without tokens, the only guard is that the request comes from this machine, and from no other site's page."""
    host = headers.get("host", "")
    # Another name for this address may be a hostile site's, whose pages the browser would then trust.
    if not _LOOPBACK_HOST.fullmatch(host) or any(name in headers for name in _PROXY_HEADERS):
        return 403, "without `tokens` in the settings, this server answers only as localhost, and through no proxy"
    own_page = headers.get("sec-fetch-site", "none") in ("same-origin", "none")
    if to_api and not (own_page and headers.get("origin") in (None, f"http://{host}")):
        return 403, "other web pages may not use this API"
    return None


def _unfit_body(headers: Headers) -> Refusal:
    if headers.get("content-type", "").partition(";")[0].strip().lower() != "application/json":
        return 415, "send JSON, with Content-Type: application/json"
    if "transfer-encoding" in headers or "content-length" not in headers:
        return 411, "give a Content-Length"
    if int(headers["content-length"]) > MAX_BODY_BYTES:
        return 413, f"a request may have at most {MAX_BODY_BYTES} bytes"
    return None

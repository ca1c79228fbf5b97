"""Accepts a request only if it has the token, and comes from this machine and from no other site's page."""

import hashlib
import secrets

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

HOST = "127.0.0.1"
HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; style-src-attr 'unsafe-inline'; img-src 'self'; "
        "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
COOKIE_SECONDS = 365 * 24 * 3600  # so that it outlasts the browser. It is useless once the explorer stops
NO_TOKEN = "This needs a token. Open the address that dsmstore ui printed when it started."


class Guard:
    """A browser sends its cookies to every port of a host, so ours opens only the empty pages and their files.

    Whatever comes from the store is under /api/, and needs the token itself, which the pages keep and send.
    """

    def __init__(self, app: ASGIApp, port: int, token: str) -> None:
        self._app, self._token = app, token
        self._hosts = {f"{name}:{port}".removesuffix(":80") for name in (HOST, "localhost")}
        self._cookie, self._pass = f"dsmstore-{port}", hashlib.sha256(token.encode()).hexdigest()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = HTTPConnection(scope)
        path, host = scope["path"], request.headers.get("host")
        given = request.query_params.get("token") or request.headers.get("authorization", "").removeprefix("Bearer ")
        has_token = _equal(given, self._token)
        has_pass = not path.startswith("/api/") and _equal(request.cookies.get(self._cookie, ""), self._pass)
        app = self._app
        if host not in self._hosts or request.headers.get("origin", f"http://{host}") != f"http://{host}":
            app, has_token = PlainTextResponse("Only the explorer's own pages may ask this.", 403), False
        elif not has_token and not has_pass:
            app = PlainTextResponse(NO_TOKEN, 403)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(HEADERS | {"Cache-Control": "no-cache" if path.startswith("/static/") else "no-store"})
                if has_token and "token" in request.query_params:
                    settings = f"Path=/; Max-Age={COOKIE_SECONDS}; HttpOnly; SameSite=Strict"
                    headers["Set-Cookie"] = f"{self._cookie}={self._pass}; {settings}"
            await send(message)

        await app(scope, receive, send_with_headers)


def _equal(given: str, secret: str) -> bool:
    return secrets.compare_digest(given.encode(), secret.encode())

"""Checks the Host, the Origin, the token and the size of every request."""

import secrets

from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from dwellsim.core import limits
from dwellsim.live.same_origin import refusal_of
from dwellsim.server.refusals import refusal

_HEADERS = {
    "content-security-policy": "default-src 'self'; img-src 'self' data: blob:; "
    "style-src 'self' 'unsafe-inline'; frame-ancestors 'none'; base-uri 'none'",
    "x-content-type-options": "nosniff",
    "referrer-policy": "same-origin",
    "cache-control": "no-cache",
}
_TOO_LARGE = f"This is larger than the limit of {limits.UPLOAD_BYTES // 1_000_000} MB."


class RequestGuards:
    """Middleware that refuses foreign, unauthorised and oversized requests.

    With a token, any Host is accepted, because a page that has rebound its DNS name lacks the
    token.
    """

    def __init__(self, app: ASGIApp, token: str | None) -> None:
        self.app, self.token = app, token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self.app(scope, receive, send)
            return
        received = 0

        async def counting() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > limits.UPLOAD_BYTES:
                raise HTTPException(413, _TOO_LARGE)
            return message

        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                for name, value in _HEADERS.items():
                    MutableHeaders(scope=message).setdefault(name, value)
            await send(message)

        await (self._early_response(Request(scope)) or self.app)(scope, counting, with_headers)

    def _early_response(self, request: Request) -> Response | None:
        if cause := refusal_of(request, any_host=bool(self.token)):
            return refusal(403, cause)
        if int(request.headers.get("content-length", 0)) > limits.UPLOAD_BYTES:
            return refusal(413, _TOO_LARGE)
        return self._without_token(request, self.token) if self.token else None

    def _without_token(self, request: Request, token: str) -> Response | None:
        def right(given: str) -> bool:
            return secrets.compare_digest(given.encode(), token.encode())

        cookie = f"dwellsim-{request.scope['server'][1]}"  # browsers share cookies between ports
        if right(request.query_params.get("token", "")) and request.scope["path"] == "/":
            answer = RedirectResponse("./", 303)
            answer.set_cookie(cookie, token, httponly=True, samesite="lax")
            return answer
        bearer = request.headers.get("authorization", "").removeprefix("Bearer ")
        if right(bearer) or right(request.cookies.get(cookie, "")):
            return None
        return refusal(401, "Open /?token=TOKEN, or send the header Authorization: Bearer TOKEN.")

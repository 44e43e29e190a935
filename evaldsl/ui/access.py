"""Refuses every request that does not come from the page whose address the command printed."""

import secrets

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

HOSTS = ("127.0.0.1", "localhost")
RESPONSE_HEADERS = {
    # NiceGUI needs inline scripts and `eval`. Nothing may come from another address or be sent to one.
    "Content-Security-Policy": (
        "default-src 'self' data: blob: 'unsafe-inline'; script-src 'self' 'unsafe-inline' 'unsafe-eval';"
        " base-uri 'none'; form-action 'self'; frame-ancestors 'self'"
    ),
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}
"""A response that sets one of these itself keeps its own."""


class AccessGuard:
    """ASGI middleware that checks the host, the origin and the token of requests and web sockets.

    The token is the first part of every path. A cookie would also be sent to other servers on this computer.
    """

    def __init__(self, app: ASGIApp, token: str, port: int, refusal: str) -> None:
        self.app = app
        self._token, self._refusal = token.encode(), refusal
        self._hosts = {f"{host}:{port}" for host in HOSTS} | set(HOSTS if port == 80 else ())

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in RESPONSE_HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        if scope["type"] == "lifespan" or self._is_allowed(scope):
            await self.app(scope, receive, send_with_headers)
        elif scope["type"] == "websocket":
            await WebSocketClose()(scope, receive, send)
        else:
            await PlainTextResponse(self._refusal, status_code=403)(scope, receive, send_with_headers)

    def _is_allowed(self, scope: Scope) -> bool:
        headers = Headers(scope=scope)
        host = headers.get("host")
        token = scope["path"].removeprefix("/").partition("/")[0]
        return (
            host in self._hosts
            and headers.get("origin") in (None, f"http://{host}")
            and secrets.compare_digest(token.encode(errors="replace"), self._token)
        )

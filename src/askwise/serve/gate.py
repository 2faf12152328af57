"""Every request passes here first: who may make it, how large it may be, and how often."""

import logging
import os
import secrets
import traceback
from pathlib import Path

from filelock import FileLock
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from askwise.errors import AskwiseError
from askwise.serve.options import Options, is_loopback
from askwise.serve.rates import WINDOW_SECONDS, Rates

TOKEN_VARIABLE, SHORTEST_TOKEN = "ASKWISE_TOKEN", 16
MAX_BYTES, MAX_AUDIO_BYTES = 256_000, 12_000_000
PUBLIC_RATE, TRUSTED_RATE = 50, 2000  # requests a second from one address
AUDIO_COST = 25  # in requests
_HEADERS = [
    (b"cache-control", b"no-store"),
    (b"content-security-policy", b"default-src 'self'; media-src blob:; base-uri 'none'; frame-ancestors 'none'"),
    (b"referrer-policy", b"same-origin"),
    (b"x-content-type-options", b"nosniff"),
]
# By the start of the path. `signed` routes check a signature or an id of ours, and `page` ones hold no data.
_AREAS = {
    "/api/operator": "operator",
    "/api/slots": "confirmer",
    "/api": "api",
    "/webhooks": "rasa",
    "/twilio/": "signed",
    "/voicexml/": "signed",
    "/voicexml": "voicexml",
    "": "page",
}
log = logging.getLogger("askwise")


def token_file(store: Path) -> Path:
    return store.with_suffix(".token")


def read_token(store: Path) -> str:
    """From the environment, or else from a file beside the store, which is made once."""
    place, token = TOKEN_VARIABLE, os.environ.get(TOKEN_VARIABLE)
    if not token:
        with FileLock(store.with_name(f".{store.name}.lock")):
            if not (path := token_file(store)).exists():
                with open(os.open(path, os.O_CREAT | os.O_WRONLY, 0o600), "w", encoding="ascii") as file:
                    file.write(f"{secrets.token_hex(24)}\n")
        place, token = str(path), path.read_text(encoding="utf-8", errors="replace")
    if len(token := token.strip()) < SHORTEST_TOKEN or not (token.isascii() and token.isprintable()):
        raise AskwiseError(f"{place}: a token needs {SHORTEST_TOKEN} or more ASCII characters. Give a longer one.")
    return token


def refusal(status: int, message: str, headers: dict[str, str] | None = None) -> Response:
    return JSONResponse({"detail": message.encode(errors="replace").decode()}, status, headers)


class Gate:
    def __init__(self, app: ASGIApp, options: Options, token: str) -> None:
        self._app, self._options, self._token, self._rates = app, options, token.encode(), Rates()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        request, path, status = Request(scope), scope["path"], 0
        area = next(area for start, area in _AREAS.items() if path.startswith(start))
        address = request.client.host if request.client else ""
        limit = MAX_AUDIO_BYTES if path.endswith("/audio") and area == "api" else MAX_BYTES

        async def answer(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status, own = message["status"], dict(message["headers"])
                message["headers"] = [*message["headers"], *(each for each in _HEADERS if each[0] not in own)]
            await send(message)

        try:
            app = self._refuse(request, area, address, limit) or RequestBodyLimitMiddleware(self._app, limit)
            await app(scope, receive, answer)
        except ClientDisconnect:
            return None
        except Exception as error:  # its message could hold what a caller said, so only its place is logged
            log.error("%s\n%s", type(error).__name__, "".join(traceback.format_tb(error.__traceback__)))
            if not status:
                await refusal(500, "Something went wrong in the server. Its log says where.")(scope, receive, answer)
        if area == "signed" and status >= 400:  # one address carries all calls, so only refused requests count
            self._rates.add(address)
        return None

    def _refuse(self, request: Request, area: str, address: str, limit: int) -> Response | None:
        request.state.has_token = self._has_token(request, area)
        trusted = request.state.has_token or (area != "operator" and self._is_local(request))
        cost = 0 if area == "signed" else AUDIO_COST if request.scope["path"].endswith(("/audio", "/speech")) else 1
        rate = self._options.rate or (TRUSTED_RATE if trusted else PUBLIC_RATE)
        if self._rates.add(f"trusted {address}" if trusted and cost else address, cost) > rate:
            problem = f"This address is over the limit of {rate} requests a second. Wait, and try again."
            return refusal(429, problem, {"Retry-After": str(WINDOW_SECONDS)})
        if not trusted and area not in ("page", "signed", *self._options.open):
            how = "Send the header `Authorization: Bearer TOKEN`"
            other = "" if area == "operator" else f", or start the server with --open {area}"
            return refusal(401, f"This needs the server's token. {how}{other}.", {"WWW-Authenticate": "Bearer"})
        if (length := request.headers.get("content-length", "")).isdecimal() and int(length) > limit:
            return refusal(413, f"The request is over the limit of {limit:,} bytes. Send less.")
        return None

    def _has_token(self, request: Request, area: str) -> bool:
        """Chat widgets and voice platforms cannot set a header, so they may put the token in the address."""
        scheme, _, given = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() != "bearer":
            given = request.query_params.get("token", "") if area in ("rasa", "voicexml") else ""
        return secrets.compare_digest(given.strip().encode(errors="replace"), self._token)

    def _is_local(self, request: Request) -> bool:
        """Not through a proxy, not under another site's name, and not from another site's page in a browser."""
        headers = request.headers
        host, origin = headers.get("host", ""), headers.get("origin")
        name = host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]
        proxied = any(each in headers for each in ("forwarded", "x-forwarded-for", "x-forwarded-host", "x-real-ip"))
        own_page = origin in (None, f"http://{host}", *self._options.origin)
        return self._options.is_private and is_loopback(name) and own_page and not proxied

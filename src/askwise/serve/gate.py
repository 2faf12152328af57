"""Every request passes here first: who may make it, how large it may be, and how often."""

import os
import re
import secrets
from ipaddress import ip_address, ip_network
from pathlib import Path
from typing import NamedTuple

from anyio import to_thread
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from askwise.serve.faults import log_fault
from askwise.serve.options import Options, is_loopback
from askwise.serve.rates import WINDOW_SECONDS, Rates
from askwise.store.connections import write_deadline
from askwise.store.index import HOME
from askwise.store.postgresql import is_url
from askwise.store.sqlite import locked
from askwise.util.errors import AskwiseError

_TOKENS = {
    "operator": ("ASKWISE_TOKEN", ".token"),
    "chat": ("ASKWISE_CHAT_TOKEN", ".chat-token"),
    "calendar": ("ASKWISE_CALENDAR_TOKEN", ".calendar-token"),
}
SHORTEST_TOKEN = 16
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
    "/metrics": "operator",
    "/calendar.ics": "calendar",
    "/api/slots": "confirmer",
    "/api": "api",
    "/webhooks": "rasa",
    "/twilio/": "signed",
    "/voicexml/": "signed",
    "/voicexml": "voicexml",
    "": "page",
}
_WHOSE = {"operator": ("operator's", ""), "calendar": ("calendar's", ", or add ?token=TOKEN")}
_NETWORKS = [*map(ip_network, ("127.0.0.0/8", "10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "::1", "fc00::/7"))]
_OF_PROXIES = re.compile(
    r"via|.*(forward|proxy|real-|client-ip|connecting-ip|original-|scheme).*|(x-)?(cf|cdn|envoy)-.*"
)


class Token(NamedTuple):
    secret: str
    place: str


def read_tokens(place: str, folder: Path) -> dict[str, Token]:
    """Each comes from the environment, or else from a file that is made once.

    That is beside the store's file or, for a database, under `.askwise` beside the first folder.
    """
    tokens, store = {}, folder.resolve().parent / HOME / "conversations" if is_url(place) else Path(place)
    for kind, (variable, suffix) in _TOKENS.items():
        place, secret = variable, os.environ.get(variable)
        if not secret:
            store.parent.mkdir(0o700, exist_ok=True)
            with locked(store, write_deadline()):
                if not (path := store.with_suffix(suffix)).exists():
                    with open(os.open(path, os.O_CREAT | os.O_WRONLY, 0o600), "w", encoding="ascii") as file:
                        file.write(f"{secrets.token_hex(24)}\n")
            place, secret = str(path), path.read_text(encoding="utf-8", errors="replace")
        if len(secret := secret.strip()) < SHORTEST_TOKEN or not (secret.isascii() and secret.isprintable()):
            raise AskwiseError(f"{place}: a token needs {SHORTEST_TOKEN} or more ASCII characters. Give a longer one.")
        tokens[kind] = Token(secret, place)
    return tokens


def _own_address(address: str) -> str | None:
    """None for one of a private network, which is likely to be a proxy's. Of IPv6, a subscriber has a whole /64."""
    try:
        own = ip_address(address)
    except ValueError:
        return None
    own = getattr(own, "ipv4_mapped", None) or own
    if any(own in network for network in _NETWORKS):
        return None
    return str(own if own.version == 4 else ip_network((own, 64), strict=False))


def refusal(status: int, message: str, headers: dict[str, str] | None = None) -> Response:
    return JSONResponse({"detail": message.encode(errors="replace").decode()}, status, headers)


class Gate:
    def __init__(self, app: ASGIApp, options: Options, tokens: dict[str, Token], rates: Rates) -> None:
        self._app, self._options, self._tokens, self._rates = app, options, tokens, rates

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
            app = await self._refuse(request, area, address, limit) or RequestBodyLimitMiddleware(self._app, limit)
            await app(scope, receive, answer)
        except ClientDisconnect:
            return None
        except Exception as error:
            log_fault(error)
            if not status:
                await refusal(500, "Something went wrong in the server. Its log says where.")(scope, receive, answer)
        return None

    async def _refuse(self, request: Request, area: str, address: str, limit: int) -> Response | None:
        kind = self._token_kind(request)
        request.state.is_operator = kind == "operator"
        is_chat = area not in ("operator", "calendar") and (kind == "chat" or self._is_local(request))
        trusted = kind == "operator" or is_chat or kind == area == "calendar"
        request.state.source = None if trusted else _own_address(address)
        cost = AUDIO_COST if request.scope["path"].endswith(("/audio", "/speech")) else 1
        rate = self._options.rate or (TRUSTED_RATE if trusted else PUBLIC_RATE)
        is_counted = area != "signed"  # one address carries all calls, and whatever else comes through its proxy
        count = self._rates.add(f"trusted {address}" if trusted else address, rate, cost * is_counted)
        if is_counted and self._rates.is_to_share(count):
            await to_thread.run_sync(self._rates.share, count)
        if is_counted and count.is_over:
            problem = f"This address is over the limit of {rate} requests a second. Wait, and try again."
            return refusal(429, problem, {"Retry-After": str(WINDOW_SECONDS)})
        if not trusted and area not in ("page", "signed", *self._options.open):
            whose, other = _WHOSE.get(area, ("chat", f", or serve with --open {area}"))
            problem = f"This needs the {whose} token. Send the header `Authorization: Bearer TOKEN`{other}."
            return refusal(401, problem, {"WWW-Authenticate": "Bearer"})
        if (length := request.headers.get("content-length", "")).isdecimal() and int(length) > limit:
            return refusal(413, f"The request is over the limit of {limit:,} bytes. Send less.")
        return None

    def _token_kind(self, request: Request) -> str | None:
        """Chat widgets, voice platforms and calendars cannot set a header, so their tokens may be in the address."""
        scheme, _, bearer = request.headers.get("authorization", "").partition(" ")
        bearer = bearer.strip() if scheme.lower() == "bearer" else ""
        anywhere = bearer or request.query_params.get("token", "")
        for kind, given in ("operator", bearer), ("chat", anywhere), ("calendar", anywhere):
            if secrets.compare_digest(given.encode(errors="replace"), self._tokens[kind].secret.encode()):
                return kind
        return None

    def _is_local(self, request: Request) -> bool:
        """Not through a proxy, not under another site's name, and not from another site's page in a browser."""
        headers = request.headers
        host, origin = headers.get("host", ""), headers.get("origin")
        name = host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]
        # As it is installed, nginx adds no header, but it speaks HTTP/1.0.
        proxied = any(map(_OF_PROXIES.fullmatch, headers)) or request.scope["http_version"] == "1.0"
        from_afar = headers.get("sec-fetch-site") in ("cross-site", "same-site")  # also sent for an image or a frame
        own_page = origin in self._options.origin or (origin in (None, f"http://{host}") and not from_afar)
        return self._options.is_private and is_loopback(name) and own_page and not proxied

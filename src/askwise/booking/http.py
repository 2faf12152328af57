"""A backend at an address: four routes, which take and give JSON. docs/bookings.md describes them."""

import base64
import binascii
import hmac
import json
import os
import secrets
import time
from functools import lru_cache
from typing import Any

import urllib3

from askwise.booking.backend import Backend, Conflict, ErrorStatus, Unanswered, Unreachable
from askwise.util.errors import AskwiseError

SECRET_VARIABLE = "ASKWISE_BACKEND_SECRET"
MAX_BYTES, MAX_SECONDS = 4_000_000, 10  # of an answer
CONNECTIONS = 64  # that are kept open


class HttpBackend:
    def __init__(self, url: str, secret: bytes) -> None:
        try:
            parts = urllib3.util.parse_url(url)
        except urllib3.exceptions.LocationParseError:
            parts = urllib3.util.Url()
        if parts.scheme not in ("http", "https") or not parts.host or parts.query or parts.fragment or parts.auth:
            raise AskwiseError("The backend is not a web address. Write it like https://example.com/bookings.")
        self._url, self._secret = url.rstrip("/"), secret
        self._pool = urllib3.PoolManager(maxsize=CONNECTIONS, retries=False, timeout=MAX_SECONDS)

    def search(self, task: str, wishes: Any, limit: int) -> Any:
        return self._post("search", {"task": task, "wishes": wishes, "limit": limit})

    def book(
        self,
        task: str,
        row: Any,
        values: Any,
        key: str,
        replaces: str | None = None,
        notes: Any = None,
        has_bare_key: bool = False,
    ) -> Any:
        extras = {name: each for name, each in (("replaces", replaces), ("notes", notes)) if each}
        answer = self._post("book", {"task": task, "row": row, "values": values} | extras, key, has_bare_key)
        if not isinstance(answer, dict) or not answer.get("reference"):  # it may be a proxy's page, or a 202
            raise Unanswered("/book gave no reference")
        return answer

    def find(self, reference: str, values: Any) -> Any:
        return self._post("find", {"reference": reference, "values": values})

    def cancel(self, reference: str, key: str, has_bare_key: bool = False) -> None:
        self._post("cancel", {"reference": reference}, key, has_bare_key)

    def _post(self, route: str, data: Any, key: str | None = None, has_bare_key: bool = False) -> Any:
        body, headers = json.dumps(data).encode(), {"Content-Type": "application/json"}
        if key:
            headers["Idempotency-Key"] = key if has_bare_key else f'"{key}"'
        if self._secret:
            headers |= signed(self._secret, key or secrets.token_hex(16), int(time.time()), body)
        try:
            response, content = self._exchange(route, body, headers)
        except urllib3.exceptions.HTTPError as error:
            was_not_sent = isinstance(error, urllib3.exceptions.ConnectTimeoutError)  # a refused connection too
            raise (Unreachable if was_not_sent else Unanswered)(f"/{route} gave {type(error).__name__}") from None
        try:
            answer = json.loads(content)
        except (ValueError, RecursionError):
            answer = None
        if 200 <= response.status < 300:
            return answer
        if response.status == 404 and route != "book":
            raise NotImplementedError
        if response.status == 409 and "Retry-After" not in response.headers:
            message = answer.get("message") if isinstance(answer, dict) else None
            raise Conflict(message if isinstance(message, str) else "", is_plain=message is not None or not answer)
        raise ErrorStatus(route, response.status, _retry_after(response))

    def _exchange(self, route: str, body: bytes, headers: dict[str, str]) -> tuple[urllib3.BaseHTTPResponse, bytes]:
        deadline, content = time.monotonic() + MAX_SECONDS, bytearray()
        url = f"{self._url}/{route}"
        response = self._pool.request("POST", url, body, headers=headers, redirect=False, preload_content=False)
        while chunk := response.read1(65536):
            content += chunk
            if len(content) > MAX_BYTES or time.monotonic() > deadline:
                response.close()
                raise Unanswered(f"/{route} gave over {MAX_BYTES:,} bytes, or took over {MAX_SECONDS} seconds")
        response.release_conn()
        return response, bytes(content)


def _retry_after(response: urllib3.BaseHTTPResponse) -> float:
    """In seconds, whether the header has those or a date."""
    try:
        return urllib3.Retry().get_retry_after(response) or 0
    except (urllib3.exceptions.InvalidHeader, ValueError, OverflowError):
        return 0


@lru_cache(16)
def _backend_at(url: str, secret: bytes) -> Backend:
    return Backend(HttpBackend(url, secret))


def backend_at(url: str) -> Backend:
    """Chats share its connections."""
    return _backend_at(url, _secret())


def signed(secret: bytes, id: str, timestamp: int, body: bytes) -> dict[str, str]:
    """The headers of Standard Webhooks."""
    signature = base64.b64encode(hmac.digest(secret, f"{id}.{timestamp}.".encode() + body, "sha256")).decode()
    return {"webhook-id": id, "webhook-timestamp": str(timestamp), "webhook-signature": f"v1,{signature}"}


def _secret() -> bytes:
    try:
        return base64.b64decode(os.environ.get(SECRET_VARIABLE, "").strip().removeprefix("whsec_"), validate=True)
    except (binascii.Error, ValueError):
        raise AskwiseError(
            f"{SECRET_VARIABLE} is not whsec_ and then base64. Make one with: openssl rand -base64 32"
        ) from None

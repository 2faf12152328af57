"""Asks a language model for JSON, with a bound on the time, on the size, and on how many callers wait."""

import asyncio
import ipaddress
import json
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from typing import TYPE_CHECKING, Any, TypeVar

from pydantic import BaseModel, Field, ValidationError

from askwise.util.endpoint import EFFORT, KEY, MODEL, SECONDS, URL, Endpoint
from askwise.util.errors import AskwiseError

if TYPE_CHECKING:
    from httpx2 import Request, Response

M = TypeVar("M", bound=BaseModel)
MAX_BYTES = 100_000
THINKING_TOKENS = 4000  # beside those of the answer, since one limit counts both
MAX_WAITING = 16  # in a process. The server has 40 threads, so the others stay free for turns that do not wait.
# By the last of these the client knows to leave the body unread.
_HEADERS = "host", "accept", "content-type", "content-length", "user-agent", "x-stainless-raw-response"
_FIXES = {401: f"Check {KEY}.", 403: f"Check {KEY}.", 404: f"Check {URL} and {MODEL}."}
_waiting = threading.BoundedSemaphore(MAX_WAITING)
_deadline = ContextVar("deadline", default=float("inf"))


class NoAnswer(Exception):
    """Its message is fit for a log: it holds nothing that was sent or received."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


class NoTime(NoAnswer):
    """Nothing was sent."""


@contextmanager
def asking_within(seconds: float) -> Iterator[None]:
    """One deadline for all the requests that are made inside, whatever each would be allowed."""
    token = _deadline.set(time.monotonic() + seconds)
    try:
        yield
    finally:
        _deadline.reset(token)


class _Message(BaseModel):
    content: str | None = None
    refusal: str | None = None


class _Choice(BaseModel):
    message: _Message
    finish_reason: str | None = None

    def text(self) -> str:
        if self.message.refusal or self.finish_reason == "content_filter":
            raise NoAnswer("It refused to answer.")
        if self.finish_reason == "length":
            raise NoAnswer(f"Its answer was cut off at the limit of tokens. If it reasons, lower {EFFORT}.")
        return self.message.content or ""


class _Completion(BaseModel):
    choices: list[_Choice] = Field(min_length=1)


class Completions:
    """The client is the asynchronous one, since only that can be stopped while an answer trickles in."""

    def __init__(self, endpoint: Endpoint) -> None:
        import httpx2
        import openai

        self._endpoint, self._takes_usual_request = endpoint, True
        try:
            http = openai.DefaultAsyncHttpxClient(
                follow_redirects=False,
                # With a transport of its own it takes no proxy from the environment.
                transport=httpx2.AsyncHTTPTransport() if _is_local(endpoint.host) else None,
                event_hooks={"request": [self._set_headers], "response": [_check_response]},
            )
            client = openai.AsyncOpenAI(base_url=endpoint.url, api_key="unused", max_retries=0, http_client=http)
        except (httpx2.InvalidURL, ImportError, OSError, ValueError) as error:
            problem = f"no client can be made for it ({type(error).__name__})"
            raise AskwiseError(f"{URL}: {problem}. Check it, and any proxy or certificates that are set.") from None
        self._create, self._loop = client.chat.completions.with_streaming_response.create, _loop()

    def ask(self, task: str, given: object, schema: dict[str, Any], shape: type[M], tokens: int, seconds: float) -> M:
        """The model's answer to a `task` about what is `given`. Not every endpoint keeps to the `schema`."""
        if (seconds := min(seconds, _deadline.get() - time.monotonic())) <= 0:
            raise NoTime("There was no time left to ask it.")
        request = {
            "model": self._endpoint.model,
            "messages": [{"role": "system", "content": task}, {"role": "user", "content": _as_json(given)}],
            "response_format": {
                "type": "json_schema",
                "json_schema": {"name": "answer", "strict": True, "schema": schema},
            },
        } | ({"reasoning_effort": self._endpoint.effort} if self._endpoint.effort else {})
        if not _waiting.acquire(blocking=False):
            raise NoAnswer(f"{MAX_WAITING} turns are waiting for it already.")
        try:
            content = self._wait_for(request, tokens + THINKING_TOKENS, seconds)
        finally:
            _waiting.release()
        try:
            text = _Completion.model_validate_json(content).choices[0].text()
            return shape.model_validate_json(text.strip().removeprefix("```json").strip("`"))
        except ValidationError:
            raise NoAnswer("Its answer was not the JSON that was asked for.") from None

    def _wait_for(self, request: dict[str, Any], tokens: int, seconds: float) -> bytes:
        answer = asyncio.run_coroutine_threadsafe(self._fetch(request, tokens), self._loop)
        try:
            return answer.result(seconds)
        except TimeoutError:
            raise NoAnswer(f"It took too long. Use a quicker model, or raise {SECONDS}.") from None
        except NoAnswer:
            raise
        except Exception as error:  # the client's messages can quote what was sent
            raise NoAnswer(f"It could not be reached ({type(error).__name__}). Check {URL}.") from None
        finally:
            answer.cancel()

    async def _fetch(self, request: dict[str, Any], tokens: int) -> bytes:
        """Ollama knows only `max_tokens`. Some reasoning models refuse that, and any temperature but their own."""
        if self._takes_usual_request:
            try:
                return await self._read(request | {"temperature": 0, "max_tokens": tokens})
            except NoAnswer as refusal:
                if refusal.status != 400:
                    raise
        content = await self._read(request | {"max_completion_tokens": tokens})
        self._takes_usual_request = False
        return content

    async def _read(self, request: dict[str, Any]) -> bytes:
        content = bytearray()
        async with self._create(**request) as response:
            async for chunk in response.iter_bytes():
                content += chunk
                if len(content) > MAX_BYTES:
                    raise NoAnswer(f"Its answer was over {MAX_BYTES:,} bytes.")
        return bytes(content)

    async def _set_headers(self, request: "Request") -> None:
        """The client adds what OpenAI's variables hold, which is not meant for this endpoint."""
        for name in [name for name in request.headers if name not in _HEADERS]:
            del request.headers[name]
        request.headers["accept-encoding"] = "identity"
        if self._endpoint.key:
            request.headers["authorization"] = f"Bearer {self._endpoint.key}"


def closed_object(**properties: Any) -> dict[str, Any]:
    """The schema of an object, as strict endpoints want it."""
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}


async def _check_response(response: "Response") -> None:
    """Before the body is read: the client would take in all of an error's, and unpack one of any size."""
    if (status := response.status_code) != 200:
        fix = f"Redirects are not followed. Check {URL}." if 300 <= status < 400 else _FIXES.get(status, "")
        raise NoAnswer(f"It answered with status {status}. {fix}".strip(), status)
    if response.headers.get("content-encoding", "identity") != "identity":
        raise NoAnswer("Its answer was compressed, which was not asked for.")


@cache
def _loop() -> asyncio.AbstractEventLoop:
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="language model", daemon=True).start()
    return loop


def _as_json(given: object) -> str:
    return json.dumps(given, ensure_ascii=False).encode(errors="replace").decode()


def _is_local(host: str) -> bool:
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host == "localhost"
    return address.is_loopback or address.is_unspecified

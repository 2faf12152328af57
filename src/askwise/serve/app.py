"""Puts the server together."""

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any

import anyio
from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.middleware.cors import CORSMiddleware
from fastapi.responses import FileResponse, Response
from fastapi.staticfiles import StaticFiles
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4

from askwise.serve import api, audio, desk, erasure, operator, rasa, slots, twilio_voice, voicexml
from askwise.serve.admission import Admission
from askwise.serve.conversations import Conversations
from askwise.serve.faults import log_fault
from askwise.serve.gate import Gate, read_tokens, refusal
from askwise.serve.messages import Refused
from askwise.serve.options import Options
from askwise.store.connections import NotErased, StoreError, writing_within
from askwise.store.homes import Placement
from askwise.util.errors import AskwiseError

PAGES = Path(__file__).with_name("page")
HEALTH_SECONDS = 2
THREADS = 500  # with a backend, so that turns which wait for it leave threads for the others
_REFUSALS: dict[int | str, dict[str, Any]] = {
    status: {"model": Refused, "description": meaning}
    for status, meaning in {
        400: "The body cannot be read.",
        401: "The token is needed.",
        403: "Twilio's signature is wrong.",
        404: "There is no such thing.",
        409: "The booking has changed since it was listed.",
        410: "The conversation has ended or expired.",
        413: "The request is too large.",
        422: "The request is faulty, and has changed nothing.",
        429: "Requests come too often.",
        503: "The store cannot be written just now. Send the turn again.",
    }.items()
}


def create_app(options: Options, placement: Placement) -> FastAPI:
    conversations = Conversations(options, placement)
    store = conversations.store

    async def every_second(chore: Callable[[], object]) -> None:
        while True:
            await anyio.sleep(1)
            with suppress(StoreError):
                await anyio.to_thread.run_sync(chore)

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        with store:
            async with anyio.create_task_group() as tasks:
                tasks.start_soon(every_second, store.connections.erase)  # text that another program was reading
                if options.table or options.hours:
                    tasks.start_soon(every_second, conversations.agents_in_use)
                if conversations.outbox:
                    anyio.to_thread.current_default_thread_limiter().total_tokens = THREADS
                    tasks.start_soon(every_second, conversations.outbox.retry)
                yield
                tasks.cancel_scope.cancel()

    # FastAPI's own pages for the API load scripts from other sites, so they are off.
    app = FastAPI(title="askwise", version=version("askwise"), docs_url=None, redoc_url=None, lifespan=lifespan)
    for channel in api, audio, slots, rasa, twilio_voice, voicexml, operator, desk, erasure:
        app.include_router(channel.routes(conversations), responses=_REFUSALS)

    @app.get("/health", responses={503: _REFUSALS[503]})
    def health() -> dict[str, str]:
        with writing_within(HEALTH_SECONDS):
            store.check()
        return {"status": "ok"}

    @app.get("/metrics", include_in_schema=False)
    def metrics() -> Response:
        return Response(conversations.metrics.text(), media_type=CONTENT_TYPE_PLAIN_0_0_4)

    @app.get("/", include_in_schema=False)
    @app.get("/study", include_in_schema=False)
    async def chat_page() -> Response:
        return FileResponse(PAGES / "chat.html")

    @app.get("/operator", include_in_schema=False)
    async def operator_page() -> Response:
        return FileResponse(PAGES / "operator.html")

    app.mount("/page", StaticFiles(directory=PAGES))
    for kind in AskwiseError, RequestValidationError:
        app.add_exception_handler(kind, _explain)
    asks_a_model = any(each.settings.get("understanding") == "llm" for each in conversations.agents_in_use())
    app.add_middleware(Admission, bool(not store.path or options.backend or options.understander or asks_a_model))
    app.add_middleware(
        Gate, options=options, tokens=read_tokens(placement.store, options.folders[0]), rates=conversations.rates
    )
    if options.origin:
        methods, headers = ["GET", "POST"], ["Authorization", "Content-Type"]
        app.add_middleware(CORSMiddleware, allow_origins=options.origin, allow_methods=methods, allow_headers=headers)
    described = app.openapi()  # only the gate checks tokens, so the routes do not describe them
    described["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
    described["security"] = [{"token": []}, {}]
    app.openapi = lambda: described  # type: ignore[method-assign]
    return app


async def _explain(request: Request, error: Exception) -> Response:
    if isinstance(error, NotErased):
        return refusal(503, str(error))
    if isinstance(error, StoreError):
        log_fault(error)
        return refusal(503, "The store cannot be used just now, so try again. A turn with its turn_id counts once.")
    if isinstance(error, RequestValidationError):
        first = error.errors()[0]
        if first["type"] == "json_invalid" or isinstance(first.get("input"), bytes):
            return refusal(422, "The body is not JSON. Send JSON, with the header `Content-Type: application/json`.")
        problem = first["msg"].removeprefix("Value error, ").removesuffix(".")
        return refusal(422, f"{'.'.join(map(str, first['loc']))[:200]}: {problem}. See /openapi.json.")
    return refusal(422, str(error))

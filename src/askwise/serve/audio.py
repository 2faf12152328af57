"""The page's microphone and its spoken replies."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import TYPE_CHECKING, Annotated

from anyio import CapacityLimiter, to_thread
from fastapi import APIRouter, HTTPException, Path, Query, Request
from fastapi.responses import Response

from askwise.confirm import Hypotheses
from askwise.serve.conversations import Conversations
from askwise.serve.faults import log
from askwise.serve.messages import Answer, PromptId, answer
from askwise.serve.options import Options
from askwise.speech import require_speech
from askwise.store.records import Conversation
from askwise.util.errors import AskwiseError

if TYPE_CHECKING:
    from askwise.speech.turns import TurnRecogniser

MAX_WAITING = 20  # recordings and replies, beyond which a caller would wait too long to be served
MAX_SPOKEN = 1000  # characters
_BYTES = {"schema": {"type": "string", "format": "binary"}}


def routes(conversations: Conversations) -> APIRouter:
    router, options = APIRouter(prefix="/api/conversations", tags=["Speech"]), conversations.options
    lane = CapacityLimiter(2)  # threads of their own, so that typed turns do not wait behind audio
    loading = threading.Lock()

    @lru_cache(len(options.folders) + 1)
    def recogniser(version: str) -> "TurnRecogniser":
        from askwise.speech.moonshine import load_recogniser
        from askwise.speech.turns import TurnRecogniser

        with loading, _for_the_operator():  # the model is loaded, or even downloaded, when somebody first speaks
            model = load_recogniser(options.recogniser)
        agent = conversations.registry.served(version).agent
        return TurnRecogniser(agent.domain, model, agent.listener)

    _check_names(options)

    def admit() -> None:
        if options.recogniser == "none":
            raise AskwiseError("This server takes no audio. Send text, or start it without --recogniser none.")
        require_speech()
        if lane.statistics().tasks_waiting >= MAX_WAITING:
            raise HTTPException(429, "Too many people are speaking at once. Try again.", {"Retry-After": "5"})

    @router.post("/{id}/audio", openapi_extra={"requestBody": {"content": {"application/octet-stream": _BYTES}}})
    async def say_aloud(
        id: str,
        request: Request,
        turn_id: Annotated[str | None, Query(min_length=1, max_length=200)] = None,
        prompt_id: PromptId = None,
    ) -> Answer:
        """Send a recording of up to 30 seconds as the user's turn. It is not stored."""

        def hear(content: bytes) -> tuple[Conversation, Hypotheses]:
            from askwise.speech.audio import read_audio

            found = conversations.find("api", id)
            samples = read_audio(content, "The recording")
            state = conversations.chat(found).state
            return found, recogniser(found.version).hear(samples, state, state.misses > 0)

        def reply(found: Conversation, heard: Hypotheses) -> Answer:
            found, entry = conversations.reply(found, heard, turn_id, prompt_id)
            return answer(conversations, found, entry, request)

        admit()
        found, heard = await to_thread.run_sync(hear, await request.body(), limiter=lane)
        return await to_thread.run_sync(reply, found, heard)  # outside the lane, as it may wait for a language model

    @router.get(
        "/{id}/turns/{number}/speech", response_class=Response, responses={200: {"content": {"audio/wav": _BYTES}}}
    )
    async def read_aloud(id: str, number: Annotated[int, Path(ge=0)]) -> Response:
        """The agent's answer to a turn as a WAV file. Number 0 is the greeting."""

        def speak() -> Response:
            from askwise.speech.audio import wave_file
            from askwise.speech.voices import DEFAULT_VOICE, load_voice

            found = conversations.find("api", id)
            texts = [
                conversations.chat(found).greeting,
                *(each.turn.text for each in conversations.store.entries(found) if each.turn),
            ]
            if number >= len(texts):
                raise HTTPException(404, f"There are only {found.turns} turns so far.")
            with _for_the_operator():
                samples = load_voice(options.voice or DEFAULT_VOICE).speak(texts[number][:MAX_SPOKEN])
            return Response(wave_file(samples), media_type="audio/wav")

        admit()
        return await to_thread.run_sync(speak, limiter=lane)

    return router


@contextmanager
def _for_the_operator() -> Iterator[None]:
    """A model or a voice that cannot be had is nothing that a visitor can mend, or should hear the details of."""
    try:
        yield
    except AskwiseError as error:
        log.error("%s", error)
        raise HTTPException(503, "Speech is not available just now. Please type instead.") from None


def _check_names(options: Options) -> None:
    """So that a mistyped voice or model is told at the start, and not to a caller."""
    if options.recogniser != "none" and (options.voice or options.recogniser):
        require_speech()
        from askwise.speech.moonshine import load_recogniser
        from askwise.speech.voices import load_voice

        if options.voice:
            load_voice(options.voice)
        if options.recogniser:
            load_recogniser(options.recogniser)

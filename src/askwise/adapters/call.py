"""The turns of a call, whichever framework carries its sound."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal, NamedTuple, Protocol

from askwise.confirm.hypotheses import Heard, joined
from askwise.confirmer.slot import Slot
from askwise.dialogue.acts import HAND_OFF
from askwise.dialogue.turn import Result
from askwise.domain.symbols import NO, plain_words
from askwise.english.answers import answer_in
from askwise.english.calls import MAX_SILENCES
from askwise.english.keypad import as_words
from askwise.english.speaking.sentences import PLAIN, Sentences

if TYPE_CHECKING:
    from askwise.agent.chat import Chat

log = logging.getLogger("askwise.adapters")
Ending = Literal["closed", "handed off", "submitted", "gave up", "silent", "hung up", "failed"]
MAX_HINTS = 50
TRANSCRIPT_SECONDS = 6  # a sound that has led to no words by then, and is followed by another, was only a noise
NOT_HEARD = -1  # no prompt has this id


@dataclass(frozen=True)
class Outcome:
    """How a chat or a capture ended. Its repr shows nothing that the caller said."""

    ending: Ending
    result: Result | None = field(default=None, repr=False)  # of a chat, however it ended
    value: str | None = field(default=None, repr=False)  # of a capture, only if it was submitted
    error: Exception | None = field(default=None, repr=False)


@dataclass(frozen=True)
class Options:
    silence: float | None = 8  # seconds after which the caller is asked again; None waits for ever
    key_pause: float = 3  # seconds that end a run of keys, as # does
    hints: bool = True


OnEnd = Callable[[Outcome], Awaitable[None]]


class VoiceError(Exception):
    """The voice has failed, or has stalled before the end of a prompt."""


class Line(Protocol):
    async def play(self, text: str, is_last: bool) -> bool:
        """Speak, in place of any earlier prompt. True once it has been played to its end, False if it is cut off.

        Raises VoiceError if it was not the caller who cut it off.
        """

    async def favour(self, words: list[str]) -> None:
        """Give the recogniser these hints in place of the earlier ones."""


class _Prompt(NamedTuple):
    text: str
    is_check: bool = False
    ending: Ending | None = None


class _Input(NamedTuple):
    said: Heard | str  # hypotheses, or keys
    after: int  # the number of the last prompt that had been played to its end when this began


class Call:
    """Leads a chat or a slot to its end. An adapter tells it what the caller does, from the event loop."""

    def __init__(self, talk: "Chat | Slot", line: Line, options: Options | None = None) -> None:
        self._talk, self._line, self._options = talk, line, options or Options()
        self.outcome: Outcome | None = None
        self._inputs: asyncio.Queue[_Input] = asyncio.Queue()
        self._segments: list[tuple[Heard, int]] = []
        self._prompts = self._played = self._keys_after = 0
        self._onset: int | None = None  # `_played` when the speech began that has no transcript yet
        self._is_speaking, self._active_at = False, time.monotonic()
        self._sound_at = self._active_at  # of the caller, while `_active_at` is also the end of a prompt
        self._keys, self._takes_one_key = "", False
        self._key_timer: asyncio.TimerHandle | None = None
        self._error: Exception | None = None
        self._voice_error: VoiceError | None = None  # in the latest prompt

    @property
    def _began_after(self) -> int:
        return self._played if self._onset is None else self._onset

    def speaking(self, is_speaking: bool) -> None:
        """The caller has begun or ceased to make a sound."""
        if is_speaking:
            if not self._is_speaking and time.monotonic() - self._sound_at > TRANSCRIPT_SECONDS:
                self._onset = None
            self.interim()
        self._is_speaking, self._active_at = is_speaking, time.monotonic()
        self._sound_at = self._active_at

    def interim(self) -> None:
        """Words are on their way."""
        self._onset, self._active_at = self._began_after, time.monotonic()
        self._sound_at = self._active_at

    def final(self, heard: Heard) -> None:
        """One segment of a turn."""
        if heard:
            self._segments.append((heard, self._began_after))
            self._onset, self._active_at = self._onset if self._is_speaking else None, time.monotonic()

    def end_turn(self, transcript: Heard | None = None) -> None:
        """Give `transcript` if the framework decides what belongs to the turn: it may have dropped a murmur."""
        segments, self._segments = self._segments, []
        if transcript and (span := _span_of(transcript[0][0], [heard[0][0] for heard, _ in segments])):
            segments, self._segments = segments[span], segments[span.stop :]
        elif transcript:
            segments = [(transcript, segments[0][1] if segments else self._began_after)]
        if segments:
            self._onset = self._onset if self._is_speaking else None
            self._inputs.put_nowait(_Input(joined([heard for heard, _ in segments]), segments[0][1]))

    def press(self, key: str) -> None:
        if not self._keys:
            if key == "#":  # after an answer that was already whole
                return
            self._keys_after = self._played
        self._keys, self._active_at = self._keys + key, time.monotonic()
        if self._key_timer:
            self._key_timer.cancel()
        if key == "#" or self._takes_one_key:
            self._end_keys()
        else:
            self._key_timer = asyncio.get_running_loop().call_later(self._options.key_pause, self._end_keys)

    def _end_keys(self) -> None:
        self._inputs.put_nowait(_Input(self._keys, self._keys_after))
        self._keys, self._takes_one_key = "", False

    async def run(self) -> Outcome:
        """Cancel it when the caller hangs up. `outcome` is set in either case."""
        talk, ending = self._talk, None
        try:
            last = await self._converse()
            ending = last.ending
            if last.text:
                await self._line.play(last.text, True)
        except Exception as error:
            ending = ending or self._failure(error).ending
        finally:
            if self._key_timer:
                self._key_timer.cancel()
            result = None if isinstance(talk, Slot) else talk.result
            value = talk.decide().value if isinstance(talk, Slot) and ending == "submitted" else None
            self.outcome = Outcome(ending or "hung up", result, value, self._error)
        return self.outcome

    async def _converse(self) -> _Prompt:
        talk, silences, preface = self._talk, 0, ""
        hints: list[str] = []
        prompt = _slot_prompt(talk) if isinstance(talk, Slot) else _Prompt(talk.greeting)
        while not prompt.ending:
            wanted = (await asyncio.to_thread(talk.hints))[:MAX_HINTS] if self._options.hints else []
            if wanted != hints:
                await self._line.favour(hints := wanted)
            said, after = await self._ask(preface + prompt.text)
            silences, preface = 0 if said else silences + 1, ""
            if silences == MAX_SILENCES and self._voice_error:
                return self._failure(self._voice_error)
            if silences == MAX_SILENCES:
                return _Prompt("" if isinstance(talk, Slot) else self._say("silent"), ending="silent")
            if after < self._prompts and not said:  # a noise cut the prompt off
                continue
            is_early = after < self._prompts and prompt.is_check
            if is_early and isinstance(talk, Slot) and not (said := _refusal(said)):
                preface = self._say("too_early") + " "
                continue
            answer = asyncio.ensure_future(asyncio.to_thread(self._answer, said, NOT_HEARD if is_early else None))
            try:
                prompt = await asyncio.shield(answer)
            finally:
                await answer  # a booking that is under way when the caller hangs up belongs in the outcome
        return prompt

    async def _ask(self, text: str) -> _Input:
        self._prompts += 1
        self._takes_one_key = self._talk.keys == 1
        playing = asyncio.create_task(self._play(text, self._prompts))
        patience = wait = self._options.silence
        try:
            while True:
                with suppress(TimeoutError):
                    async with asyncio.timeout(wait):
                        return await self._inputs.get()
                wait = patience
                if playing.done() and patience is not None and not (self._is_speaking or self._keys):
                    playing.result()
                    if (wait := self._active_at + patience - time.monotonic()) <= 0:
                        self._onset = None
                        return _Input([], self._played)
        finally:
            self._takes_one_key = False
            playing.cancel()

    async def _play(self, text: str, number: int) -> None:
        self._voice_error = None
        try:
            if await self._line.play(text, False):
                self._played = number
        except VoiceError as error:
            self._voice_error = error
        self._active_at = time.monotonic()

    def _answer(self, said: Heard | str, prompt_id: int | None) -> _Prompt:
        talk = self._talk
        try:
            if isinstance(talk, Slot):
                scale = talk.confidence_scale  # of the logs that it was fitted to, while frameworks give 0 to 1
                talk.press(said) if isinstance(said, str) else talk.hear([(text, c and c * scale) for text, c in said])
                return _slot_prompt(talk)
            turn = talk.press(said, prompt_id) if isinstance(said, str) else talk.reply(said, prompt_id)
        except Exception as error:
            return self._failure(error)
        ending: Ending = "handed off" if turn.acts[-1].type == HAND_OFF.type else "closed"
        return _Prompt(turn.text, turn.expects in ("check", "consent"), ending if turn.done else None)

    def _say(self, key: str) -> str:
        return (PLAIN if isinstance(self._talk, Slot) else Sentences(self._talk.agent.domain.spec.wording))(key)

    def _failure(self, error: Exception) -> _Prompt:
        # The error's text may quote the caller.
        log.error("A call failed with %s. The error is in its outcome.", type(error).__name__)
        self._error = error
        return _Prompt(self._say("fault"), ending="failed")


def is_transferred(chat: "Chat", outcome: Outcome) -> bool:
    return outcome.ending == "handed off" and chat.state.can_hand_off


async def finish_chat(
    chat: "Chat", outcome: Outcome, on_end: OnEnd | None, hang_up: Callable[[], Awaitable[None]]
) -> None:
    """A call that `on_end` has passed to a person is no longer ours to end."""
    is_over = outcome.ending == "hung up"
    try:
        if on_end:
            await on_end(outcome)
            is_over |= is_transferred(chat, outcome)
    finally:
        if not is_over:
            await hang_up()


def _refusal(said: Heard | str) -> Heard | str:
    """What counts of an answer to a slot's check that the caller had not heard out: a no, and nothing else."""
    if isinstance(said, str):
        return said if answer_in(as_words(said, wants_yes_or_no=True)) == NO else ""
    return [each for each in said if answer_in(each[0]) == NO] if answer_in(said[0][0]) == NO else []


def _slot_prompt(slot: Slot) -> _Prompt:
    decision = slot.decide()
    if decision.action in ("ask", "verify"):
        return _Prompt(decision.prompt, decision.action == "verify")
    return _Prompt("", ending="submitted" if decision.action == "submit" else "gave up")


def _span_of(transcript: str, segments: list[str]) -> slice | None:
    """The latest run of segments that has the transcript's words."""
    spans = (slice(start, end) for end in range(len(segments), 0, -1) for start in range(end))
    return next((span for span in spans if plain_words(" ".join(segments[span])) == plain_words(transcript)), None)

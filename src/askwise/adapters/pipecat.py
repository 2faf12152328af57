"""askwise in Pipecat: `ChatProcessor` is a whole conversation, and `CaptureProcessor` gets one value at a time.

Each goes straight after the recogniser.
"""

import asyncio
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from askwise.adapters.call import Call, OnEnd, Options, Outcome, VoiceError, finish_chat, is_transferred
from askwise.confirm.hypotheses import Heard, cleaned, read_result
from askwise.confirmer.slot import Slot

try:
    from pipecat.frames import frames
    from pipecat.processors.frame_processor import FrameDirection, FrameProcessor
    from pipecat.services.settings import STTSettings
except ImportError as error:
    raise ImportError('This adapter needs Pipecat. In askwise\'s folder, run: pip install ".[pipecat]"') from error

if TYPE_CHECKING:
    from askwise.agent.chat import Chat

__all__ = ["CaptureProcessor", "ChatProcessor", "Options", "Outcome"]

FINAL_SECONDS = 2  # that the end of a turn waits for its transcript
STALL_SECONDS = 2  # without sound. After 3, Pipecat ends a prompt as if it were whole.
CHARACTERS_A_SECOND = 20  # which is faster than voices speak


@dataclass
class _PlayedFrame(frames.DataFrame):
    """Follows a prompt. The output holds it back until the sound has been sent, and an interruption drops it."""


@dataclass
class _Playing:
    text: str
    mark: _PlayedFrame
    is_whole: asyncio.Future[bool] = field(default_factory=lambda: asyncio.get_running_loop().create_future())
    seconds: float = 0  # of sound so far
    sound_at: float = 0

    @property
    def has_fallen_silent(self) -> bool:
        return time.monotonic() - self.sound_at > STALL_SECONDS

    @property
    def is_short(self) -> bool:
        return self.seconds < len(self.text) / CHARACTERS_A_SECOND


class _Listener(FrameProcessor):
    def __init__(
        self,
        *,
        options: Options | None = None,
        pause: float = 0.6,
        hints: Callable[[list[str]], STTSettings] | None = None,
        read: Callable[[str, Any], Heard] = read_result,
    ) -> None:
        super().__init__()
        self._options, self._pause, self._hints, self._read = options, pause, hints, read
        self._call: Call | None = None
        self._running: asyncio.Task[Any] | None = None
        self._ending_turn: asyncio.Task[Any] | None = None
        self._playing: _Playing | None = None
        self._latest: deque[frames.TranscriptionFrame] = deque(maxlen=8)
        self._has_voice = self._awaits_final = self._has_hinted = self._says_when_done = False
        self._between_turns = asyncio.Event()
        self._between_turns.set()

    async def process_frame(self, frame: frames.Frame, direction: FrameDirection) -> None:
        await super().process_frame(frame, direction)
        if isinstance(frame, frames.StartFrame):
            self.pipeline_worker.add_reached_downstream_filter((_PlayedFrame, frames.TTSAudioRawFrame))
            self.pipeline_worker.add_event_handler("on_frame_reached_downstream", self._on_played)
        elif isinstance(frame, frames.EndFrame | frames.CancelFrame):
            self._stop()
        elif isinstance(frame, frames.InterruptionFrame | frames.ErrorFrame):
            if self._playing and self._playing.mark.interruptible:
                self._end_playing(False, has_failed=isinstance(frame, frames.ErrorFrame))
        elif isinstance(frame, frames.UserStartedSpeakingFrame):
            self._between_turns.clear()
        elif isinstance(frame, frames.UserStoppedSpeakingFrame):
            self._between_turns.set()
        if onward := self._hear(frame, self._call) if self._call else frame:
            await self.push_frame(onward, direction)

    def _hear(self, frame: frames.Frame, call: Call) -> frames.Frame | None:
        """Returns what to pass on. Words become a blank, which Pipecat's turn-taking needs and its context ignores."""
        onward: frames.Frame | None = frame
        match frame:
            case frames.InputDTMFFrame():
                call.press(frame.button.value)
                return None
            case frames.EagerTranscriptionFrame():
                return None
            case frames.VADUserStartedSpeakingFrame() | frames.ProposedUserStartedSpeakingFrame():
                call.speaking(True)
                self._has_voice = self._awaits_final = True
            case frames.VADUserStoppedSpeakingFrame() | frames.ProposedUserStoppedSpeakingFrame():
                call.speaking(False)
                self._has_voice = False
            case frames.InterimTranscriptionFrame() if frame.text.strip():
                call.interim()
                self._awaits_final = True
                onward = frames.InterimTranscriptionFrame(" ", frame.user_id, frame.timestamp)
            case frames.TranscriptionFrame():
                if any(_is_repeat(frame, earlier) for earlier in self._latest):
                    return None
                self._latest.append(frame)
                call.final(cleaned(self._read(frame.text, frame.result)))
                self._awaits_final = False
                onward = frames.TranscriptionFrame(" ", frame.user_id, frame.timestamp, finalized=frame.finalized)
            case _:
                return frame
        if self._ending_turn:
            self._ending_turn.cancel()
        self._ending_turn = None if self._has_voice else asyncio.create_task(self._end_turn(call))
        return onward

    async def _end_turn(self, call: Call) -> None:
        await asyncio.sleep(max(self._pause, FINAL_SECONDS) if self._awaits_final else self._pause)
        await self._between_turns.wait()
        call.end_turn()

    async def play(self, text: str, is_last: bool) -> bool:
        if self._playing:
            await self.broadcast_interruption()
        speech, mark = frames.TTSSpeakFrame(text, append_to_context=False), _PlayedFrame()
        speech.interruptible = mark.interruptible = not is_last
        self._playing = playing = _Playing(text, mark)
        await self.push_frame(speech)
        await self.push_frame(mark)
        return await playing.is_whole

    async def favour(self, words: list[str]) -> None:
        if self._hints and (words or self._has_hinted):
            self._has_hinted = bool(words)
            await self.push_frame(frames.STTUpdateSettingsFrame(delta=self._hints(words)), FrameDirection.UPSTREAM)

    async def _on_played(self, _: object, frame: frames.Frame) -> None:
        if self._playing and frame is self._playing.mark:
            # Some voices never say that they are done, and of those only a sound that is too short shows a stall.
            is_silent = self._playing.has_fallen_silent
            self._says_when_done |= not is_silent
            self._end_playing(True, has_failed=is_silent and (self._says_when_done or self._playing.is_short))
        elif self._playing and isinstance(frame, frames.TTSAudioRawFrame):
            self._playing.seconds += frame.num_frames / frame.sample_rate
            self._playing.sound_at = time.monotonic()

    def _end_playing(self, is_whole: bool, has_failed: bool) -> None:
        playing, self._playing = self._playing, None
        if not playing or playing.is_whole.done():
            return
        if has_failed:
            playing.is_whole.set_exception(VoiceError("The voice has failed or stalled. Pipecat's log may say why."))
        else:
            playing.is_whole.set_result(is_whole)

    async def _lead(self, talk: "Chat | Slot") -> Outcome:
        self._call = call = Call(talk, self, self._options)
        self._has_voice = self._awaits_final = False
        self._running = running = asyncio.create_task(call.run())
        try:
            await asyncio.wait([running])
        finally:
            self._stop()
            self._call = self._playing = None
            await self.favour([])
        return call.outcome or Outcome("hung up")

    def _stop(self) -> None:
        for task in self._running, self._ending_turn:
            if task and not task.cancelling():
                task.cancel()


def _is_repeat(frame: frames.TranscriptionFrame, earlier: frames.TranscriptionFrame) -> bool:
    has_same_result = frame.result is not None and frame.result is earlier.result
    return frame.id == earlier.id or (has_same_result and frame.text == earlier.text)


class ChatProcessor(_Listener):
    """Leads the whole call. When it is over, `on_end` is awaited, and then the pipeline is ended if `hang_up`."""

    def __init__(self, chat: "Chat", *, on_end: OnEnd | None = None, hang_up: bool = True, **listening: Any) -> None:
        super().__init__(**listening)
        self._chat, self._on_end, self._hangs_up = chat, on_end, hang_up
        self._leading: asyncio.Task[None] | None = None
        self.outcome: Outcome | None = None

    def start(self) -> None:
        """Greet the caller. Call it once they are connected."""
        self._leading = self._leading or asyncio.create_task(self._run())

    async def _run(self) -> None:
        self.outcome = await self._lead(self._chat)
        if self._on_end and is_transferred(self._chat, self.outcome):
            self._keep_the_line()
        await finish_chat(self._chat, self.outcome, self._on_end, self._hang_up)

    def _keep_the_line(self) -> None:
        """A transfer closes the stream, at which Pipecat's phone serializers would end the call.

        Pipecat has no public way to a transport's serializer, or to its settings.
        """
        processor = self.next
        while processor:
            serializer = getattr(getattr(processor, "_params", None), "serializer", None)
            if hasattr(settings := getattr(serializer, "_params", None), "auto_hang_up") and settings:
                settings.auto_hang_up = False
            processor = processor.next

    async def _hang_up(self) -> None:
        if self._hangs_up:
            await self.push_frame(frames.EndWorkerFrame())

    async def cleanup(self) -> None:
        self._stop()
        if self._leading:
            await asyncio.wait([self._leading])
        await super().cleanup()


class CaptureProcessor(_Listener):
    """Lets everything through, except while it captures."""

    def __init__(self, **listening: Any) -> None:
        super().__init__(**listening)
        self._one_at_a_time = asyncio.Lock()

    async def capture(self, slot: Slot) -> Outcome:
        """Await it in a function's handler that has `cancel_on_interruption=False`."""
        async with self._one_at_a_time:
            return await self._lead(slot)

"""askwise in LiveKit Agents: `ChatAgent` is a whole conversation, and `CaptureTask` gets one value."""

import asyncio
from collections.abc import AsyncIterable, AsyncIterator, Iterable
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from askwise.adapters.call import Call, OnEnd, Options, Outcome, VoiceError, finish_chat
from askwise.confirm.hypotheses import Heard, cleaned
from askwise.confirmer.slot import Slot

try:
    from livekit import rtc
    from livekit.agents import Agent, AgentTask, ModelSettings, StopResponse, UserStateChangedEvent, llm, stt
    from livekit.agents.voice import SpeechHandle
except ImportError as error:
    raise ImportError(
        'This adapter needs LiveKit Agents. In askwise\'s folder, run: pip install ".[livekit]"'
    ) from error

if TYPE_CHECKING:
    from askwise.agent.chat import Chat

__all__ = ["CaptureTask", "ChatAgent", "Options", "Outcome"]


def _heard(alternatives: Iterable[tuple[str | None, float | None]]) -> Heard:
    """LiveKit Inference and the Azure plugin give exactly 1 where they have no confidence."""
    return cleaned((text, None if confidence == 1 else confidence) for text, confidence in alternatives)


class _Listener(Agent):
    """It has no language model, so LiveKit generates nothing, pre-emptively or otherwise."""

    def __init__(self, talk: "Chat | Slot", options: Options | None, **agent_options: Any) -> None:
        super().__init__(instructions="", llm=None, **agent_options)
        self._call = Call(talk, self, options)
        self._keeps_history = not isinstance(talk, Slot)
        self._speech: SpeechHandle | None = None
        self._room: rtc.Room | None = None
        self._has_voice_failed = False

    def press(self, key: str) -> None:
        """Take a key that does not come as the room's SIP DTMF."""
        self._call.press(key)

    async def on_enter(self) -> None:
        self._own_keyterms = self.session.keyterms
        self.session.on("user_state_changed", self._on_user_state)
        with suppress(RuntimeError):  # a session in the console has no room
            self._room = self.session.room_io.room
            self._room.on("sip_dtmf_received", self._on_key)
        self._running = asyncio.create_task(self._run())

    async def on_exit(self) -> None:
        self.session.off("user_state_changed", self._on_user_state)
        if self._room:
            self._room.off("sip_dtmf_received", self._on_key)
        if not self._call.outcome:
            self._running.cancel()
            await asyncio.wait([self._running])
        await self.favour([])

    async def stt_node(
        self, audio: AsyncIterable[rtc.AudioFrame], model_settings: ModelSettings
    ) -> AsyncIterator[stt.SpeechEvent]:
        async for event in Agent.default.stt_node(self, audio, model_settings):
            if event.type == stt.SpeechEventType.FINAL_TRANSCRIPT:
                self._call.final(_heard((each.text, each.confidence) for each in event.alternatives))
            elif event.type == stt.SpeechEventType.START_OF_SPEECH or any(each.text for each in event.alternatives):
                self._call.interim()
            yield event

    async def tts_node(self, text: AsyncIterable[str], model_settings: ModelSettings) -> AsyncIterator[rtc.AudioFrame]:
        try:
            async for frame in Agent.default.tts_node(self, text, model_settings):
                yield frame
        except Exception:
            self._has_voice_failed = True  # LiveKit would report the speech as played
            raise

    async def on_user_turn_completed(self, turn_ctx: llm.ChatContext, new_message: llm.ChatMessage) -> None:
        self._call.end_turn(_heard([(new_message.text_content, new_message.transcript_confidence)]))
        raise StopResponse

    async def play(self, text: str, is_last: bool) -> bool:
        if self._speech:
            self._speech.interrupt(force=True)
        self._has_voice_failed = False
        self._speech = speech = self.session.say(
            text,
            allow_interruptions=self.allow_interruptions if not is_last else False,
            add_to_chat_ctx=self._keeps_history,
        )
        await speech.wait_for_playout()
        if self._has_voice_failed:
            raise VoiceError("The voice has failed. LiveKit's log says why.")
        return not speech.interrupted

    async def favour(self, words: list[str]) -> None:
        recogniser = self.stt or self.session.stt
        if recogniser and recogniser.capabilities.keyterms:
            self.session.update_options(keyterms=[*self._own_keyterms, *words])

    def _on_user_state(self, event: UserStateChangedEvent) -> None:
        if "speaking" in (event.old_state, event.new_state):
            self._call.speaking(event.new_state == "speaking")

    def _on_key(self, event: rtc.SipDTMF) -> None:
        caller = self.session.room_io.linked_participant
        if not (caller and event.participant) or event.participant.identity == caller.identity:
            self.press(event.digit)

    async def _run(self) -> None:
        with suppress(asyncio.CancelledError):
            await self._call.run()
        assert self._call.outcome
        await self._finish(self._call.outcome)

    async def _finish(self, outcome: Outcome) -> None:
        raise NotImplementedError


class ChatAgent(_Listener):
    """Leads the whole call. When it is over, `on_end` is awaited, and then the session is closed if `hang_up`."""

    def __init__(
        self,
        chat: "Chat",
        *,
        on_end: OnEnd | None = None,
        hang_up: bool = True,
        options: Options | None = None,
        **agent_options: Any,
    ) -> None:
        super().__init__(chat, options, **agent_options)
        self._chat, self._on_end, self._hangs_up = chat, on_end, hang_up

    @property
    def outcome(self) -> Outcome | None:
        return self._call.outcome

    async def _finish(self, outcome: Outcome) -> None:
        session = self.session  # which `on_end` may hand to another agent

        async def hang_up() -> None:
            if self._hangs_up:
                session.shutdown()

        await finish_chat(self._chat, outcome, self._on_end, hang_up)


class CaptureTask(_Listener, AgentTask[Outcome]):
    """Await it in a function tool. The language model hears nothing of the turns that it takes."""

    def __init__(self, slot: Slot, *, options: Options | None = None, **agent_options: Any) -> None:
        super().__init__(slot, options, **agent_options)

    async def _finish(self, outcome: Outcome) -> None:
        if self._speech:
            self._speech.interrupt(force=True)
        if not self.done():
            self.complete(outcome)

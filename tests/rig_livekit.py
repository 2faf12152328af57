"""A real LiveKit session. The recogniser, voice, language model, sound output and room are stand-ins."""

import ast
import asyncio
from types import SimpleNamespace

from livekit import rtc
from livekit.agents import DEFAULT_API_CONNECT_OPTIONS, AgentSession, llm, stt, tts
from livekit.agents.voice import io
from rig import Rig, as_alternatives, example, until

from askwise.adapters.livekit import ChatAgent

EXAMPLE = example("livekit_agent.py")
Event = stt.SpeechEventType


class Recogniser(stt.STT):
    def __init__(self, rig):
        super().__init__(capabilities=stt.STTCapabilities(streaming=True, interim_results=True, keyterms=True))
        self.rig, self.events = rig, asyncio.Queue()

    async def _recognize_impl(self, *arguments, **options):
        raise NotImplementedError

    def _update_session_keyterms(self, keyterms):
        self.rig.hints.append(keyterms)

    def stream(self, *, conn_options=DEFAULT_API_CONNECT_OPTIONS, **_):
        return Recognition(stt=self, conn_options=conn_options)


class Recognition(stt.RecognizeStream):
    async def _run(self):
        while True:
            self._event_ch.send_nowait(await self._stt.events.get())


class Voice(tts.TTS):
    def __init__(self, rig):
        self.rig = rig
        super().__init__(capabilities=tts.TTSCapabilities(streaming=False), sample_rate=16000, num_channels=1)

    def synthesize(self, text, *, conn_options=DEFAULT_API_CONNECT_OPTIONS):
        return Synthesis(tts=self, input_text=text, conn_options=conn_options)


class Synthesis(tts.ChunkedStream):
    async def _run(self, output_emitter):
        if self._tts.rig.is_mute:
            raise RuntimeError("The voice is down.")
        output_emitter.initialize(request_id="1", sample_rate=16000, num_channels=1, mime_type="audio/pcm")
        output_emitter.push(bytes(640))


class Model(llm.LLM):
    def __init__(self, rig):
        super().__init__()
        self.rig = rig

    def chat(self, *, chat_ctx, tools=None, conn_options=DEFAULT_API_CONNECT_OPTIONS, **_):
        return Completion(self, chat_ctx=chat_ctx, tools=tools or [], conn_options=conn_options)


class Completion(llm.LLMStream):
    async def _run(self):
        items, rig = self.chat_ctx.items, self._llm.rig
        heard = [each.text_content for each in items if each.type == "message" and each.role == "user"]
        results = [ast.literal_eval(each.output) for each in items if each.type == "function_call_output"]
        if text := rig.model_reply(heard, results[-1] if results else None):
            rig.spoken.append(text)
        calls = [] if text else [llm.FunctionToolCall(name="get_phone_number", arguments="{}", call_id="1")]
        self._event_ch.send_nowait(llm.ChatChunk(id="1", delta=llm.ChoiceDelta(content=text, tool_calls=calls)))


class Speaker(io.AudioOutput):
    def __init__(self, rig):
        super().__init__(label="stand-in", capabilities=io.AudioOutputCapabilities(pause=False))
        self.rig, self.is_playing, self.reached = rig, False, 0

    async def capture_frame(self, frame):
        await super().capture_frame(frame)
        if not self.is_playing:
            self.is_playing = True
            self.on_playback_started(created_at=0)

    def flush(self):
        super().flush()
        if self.is_playing:
            self.reached = len(self.rig.spoken)
            if not self.rig.is_held:
                self.end(interrupted=False)

    def clear_buffer(self):
        self.end(interrupted=True)

    def end(self, interrupted):
        if self.is_playing:
            self.is_playing = False
            self.on_playback_finished(playback_position=0.02, interrupted=interrupted)


class Session(AgentSession):
    room_io = None  # a real one needs a server

    def say(self, text, **options):
        self.userdata.spoken.append(text)
        return super().say(text, **options)


class FrameworkRig(Rig):
    async def open(self, agent, interruptions=True):
        self.recogniser, self.speaker, self.room = Recogniser(self), Speaker(self), rtc.EventEmitter()
        turns = {
            "turn_detection": "stt",
            "endpointing": {"min_delay": 0.01},
            "interruption": {
                "mode": "vad",
                "min_words": 0 if interruptions else 99,
                "resume_false_interruption": False,
            },
            "preemptive_generation": {"enabled": True},
        }
        services = {"stt": self.recogniser, "tts": Voice(self), "llm": Model(self), "vad": None}
        self.session = Session(**services, turn_handling=turns, aec_warmup_duration=None, userdata=self)
        self.session.room_io = SimpleNamespace(room=self.room, linked_participant=SimpleNamespace(identity="caller"))
        self.session.output.audio = self.speaker
        self.session.on("close", lambda _: setattr(self, "is_closed", True))
        await self.session.start(agent)

    async def open_chat(self, chat, interruptions=True, **options):
        await self.open(ChatAgent(chat, **options), interruptions)

    async def open_example(self, trained=None, interruptions=True):
        await self.open(EXAMPLE["make_agent"](trained), interruptions)

    def has_played(self):
        return self.speaker.reached == len(self.spoken) and (self.is_held or not self.session.current_speech)

    async def release(self):
        self.holds = None
        self.speaker.end(interrupted=False)
        await until(self.has_played)

    def send(self, kind, alternatives=()):
        listed = [stt.SpeechData("en", text, confidence=confidence) for text, confidence in alternatives]
        self.recogniser.events.put_nowait(stt.SpeechEvent(kind, alternatives=listed))

    async def begin(self):
        self.send(Event.START_OF_SPEECH)
        await until(lambda: self.session.user_state == "speaking")

    async def finish(self, *segments):
        for segment in map(as_alternatives, segments):
            for kind in Event.INTERIM_TRANSCRIPT, Event.PREFLIGHT_TRANSCRIPT, Event.FINAL_TRANSCRIPT:
                self.send(kind, segment)
        await self.cease()

    async def cease(self):
        self.send(Event.END_OF_SPEECH)
        await until(lambda: self.session.user_state != "speaking")

    async def press(self, key, who="caller"):
        self.room.emit("sip_dtmf_received", rtc.SipDTMF(0, key, SimpleNamespace(identity=who)))

    async def hang_up(self):
        await self.session.aclose()

"""A real Pipecat pipeline. The recogniser, voice detector, voice, language model and sound output are stand-ins."""

import asyncio
import json
from types import SimpleNamespace

from pipecat.audio.dtmf.types import KeypadEntry
from pipecat.frames import frames
from pipecat.pipeline.pipeline import Pipeline
from pipecat.pipeline.worker import PipelineWorker
from pipecat.serializers.twilio import TwilioFrameSerializer
from pipecat.services.llm_service import LLMService
from pipecat.services.settings import STTSettings, TTSSettings
from pipecat.services.stt_service import STTService
from pipecat.services.tts_service import TTSService
from pipecat.transports.base_output import BaseOutputTransport
from pipecat.transports.websocket.fastapi import FastAPIWebsocketParams
from pipecat.turns.user_start import TranscriptionUserTurnStartStrategy, VADUserTurnStartStrategy
from pipecat.turns.user_stop import SpeechTimeoutUserTurnStopStrategy
from pipecat.turns.user_turn_processor import UserTurnProcessor
from pipecat.turns.user_turn_strategies import UserTurnStrategies
from pipecat.workers.runner import WorkerRunner
from rig import Rig, as_alternatives, example, until

from askwise.adapters.pipecat import ChatProcessor

EXAMPLE = example("pipecat_bot.py")


def hints(words):
    return STTSettings(extra={"words": words})


def turns(interruptions):
    kinds = VADUserTurnStartStrategy, TranscriptionUserTurnStartStrategy
    start = [kind(enable_interruptions=interruptions) for kind in kinds]
    return UserTurnStrategies(start=start, stop=[SpeechTimeoutUserTurnStopStrategy(user_speech_timeout=0.01)])


class Recogniser(STTService):
    def __init__(self, rig):
        super().__init__(settings=STTSettings(model=None, language=None), ttfs_p99_latency=0.01)
        self.rig = rig

    async def run_stt(self, audio):
        yield None

    async def _update_settings(self, delta):
        self.rig.hints.append(delta.extra["words"])
        return {}


class Voice(TTSService):
    def __init__(self, rig):
        settings = TTSSettings(model=None, voice=None, language=None)
        super().__init__(push_start_frame=True, push_stop_frames=True, settings=settings)
        self.rig = rig

    async def run_tts(self, text, context_id):
        self.rig.spoken.append(text)
        if self.rig.is_mute:
            raise RuntimeError("The voice is down.")
        yield frames.TTSAudioRawFrame(b"\1" * 9600, self.sample_rate, 1, context_id=context_id)
        if self.rig.stalls:
            await asyncio.sleep(3.5)


class Model(LLMService):
    def __init__(self, rig):
        super().__init__()
        self.rig = rig

    async def process_frame(self, frame, direction):
        await super().process_frame(frame, direction)
        if not isinstance(frame, frames.LLMContextFrame):
            await self.push_frame(frame, direction)
            return
        messages = frame.context.get_messages()
        heard = [each["content"] for each in messages if each["role"] == "user"]
        results = [json.loads(each["content"]) for each in messages if "ending" in str(each.get("content"))]
        await self.push_frame(frames.LLMFullResponseStartFrame())
        if text := self.rig.model_reply(heard, results[-1] if results else None):
            await self.push_frame(frames.LLMTextFrame(text))
        else:
            await self.run_function_calls([frames.FunctionCallFromLLM("get_phone_number", "1", {}, frame.context)])
        await self.push_frame(frames.LLMFullResponseEndFrame())


class Line(TwilioFrameSerializer):
    is_hung_up = False

    async def _hang_up_call(self):
        self.is_hung_up = True

    async def close_stream(self):
        await self.serialize(frames.CancelFrame())


class Speaker(BaseOutputTransport):
    def __init__(self, rig):
        self.line = Line("stream", "call", "account", "token")
        super().__init__(
            FastAPIWebsocketParams(audio_out_enabled=True, audio_out_end_silence_secs=0, serializer=self.line)
        )
        self.rig, self.reached, self.interruptions = rig, 0, 0

    async def start(self, frame):
        await super().start(frame)
        await self.set_transport_ready(frame)

    async def process_frame(self, frame, direction):
        await super().process_frame(frame, direction)
        self.interruptions += isinstance(frame, frames.InterruptionFrame)

    async def write_audio_frame(self, frame):
        self.reached, before = len(self.rig.spoken), self.interruptions
        await until(lambda: not self.rig.is_held or self.interruptions > before)
        return True


class FrameworkRig(Rig):
    finals = 2  # of each result

    async def open(self, middle, last=()):
        self.recogniser, self.speaker, self.seen, self.stopped = Recogniser(self), Speaker(self), [], 0
        pipeline = Pipeline([self.recogniser, *middle, Voice(self), self.speaker, *last])
        self.worker = PipelineWorker(pipeline, enable_rtvi=False, cancel_on_idle_timeout=False)
        self.worker.add_reached_downstream_filter((frames.Frame,))
        self.worker.add_event_handler("on_frame_reached_downstream", self.see)
        runner = WorkerRunner(handle_sigint=False)
        await runner.add_workers(self.worker)
        self.running = asyncio.create_task(runner.run())
        self.running.add_done_callback(lambda _: setattr(self, "is_closed", True))
        await until(lambda: self.count(frames.StartFrame))

    async def see(self, _, frame):
        self.seen.append(frame)
        if isinstance(frame, frames.BotStoppedSpeakingFrame):
            self.stopped = self.speaker.reached

    def count(self, kind):
        return sum(isinstance(frame, kind) for frame in self.seen)

    async def open_chat(self, chat, interruptions=True, **options):
        await self.lead(ChatProcessor(chat, hints=hints, pause=0.05, **options), interruptions)

    async def lead(self, processor, interruptions):
        await self.open([processor, UserTurnProcessor(user_turn_strategies=turns(interruptions))])
        processor.start()

    async def open_example(self, trained=None, interruptions=True):
        if trained:
            await self.lead(EXAMPLE["make_chat"](trained, hints), interruptions)
        else:
            self.finals = 1
            await self.open(*EXAMPLE["receptionist"](Model(self), hints, turns(interruptions)))

    def has_played(self):
        return self.is_closed or (self.speaker.reached if self.is_held else self.stopped) == len(self.spoken)

    async def release(self):
        self.holds = None
        await until(self.has_played)
        await self.settle()

    async def settle(self):
        for _ in range(200):
            await asyncio.sleep(0)

    async def begin(self):
        before = self.count(frames.VADUserStartedSpeakingFrame)
        await self.worker.queue_frame(frames.VADUserStartedSpeakingFrame())
        await until(lambda: self.count(frames.VADUserStartedSpeakingFrame) > before)
        await self.settle()

    async def finish(self, *segments):
        """Results are shaped as Deepgram's, and each comes as an interim frame first."""
        for segment in map(as_alternatives, segments):
            listed = [SimpleNamespace(transcript=text, confidence=confidence) for text, confidence in segment]
            fields = {"result": SimpleNamespace(channel=SimpleNamespace(alternatives=listed)), "timestamp": ""}
            for kind in frames.InterimTranscriptionFrame, *[frames.TranscriptionFrame] * self.finals:
                await self.recogniser.push_frame(kind(segment[0][0], "caller", **fields))
        await self.settle()
        await self.cease()

    async def cease(self):
        await self.worker.queue_frame(frames.VADUserStoppedSpeakingFrame(stop_secs=0.2))

    async def press(self, key):
        await self.worker.queue_frame(frames.InputDTMFFrame(KeypadEntry(key)))

    async def hang_up(self):
        if not self.is_closed:
            await self.worker.cancel()
        await self.running

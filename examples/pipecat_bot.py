"""Two voice agents for Pipecat. Install "pipecat-ai[deepgram,runner,webrtc]", set DEEPGRAM_API_KEY, and run one of:

    python examples/pipecat_bot.py                # a language model leads, and askwise gets a phone number
    AGENT=folder python examples/pipecat_bot.py   # an agent from `askwise train` leads the whole call

Then open the address that it prints. The first also needs OPENAI_API_KEY.
"""

import os

from pipecat.adapters.llm.schemas.direct_function import tool_options
from pipecat.audio.vad.silero import SileroVADAnalyzer
from pipecat.pipeline.pipeline import Pipeline
from pipecat.pipeline.worker import PipelineWorker
from pipecat.processors.aggregators.llm_context import LLMContext
from pipecat.processors.aggregators.llm_response_universal import LLMContextAggregatorPair, LLMUserAggregatorParams
from pipecat.processors.audio.vad_processor import VADProcessor
from pipecat.services.llm_service import FunctionCallParams
from pipecat.transports.base_transport import TransportParams
from pipecat.turns.user_turn_processor import UserTurnProcessor
from pipecat.workers.runner import WorkerRunner

import askwise
from askwise.adapters.pipecat import CaptureProcessor, ChatProcessor, Outcome

CONFIRMER = askwise.Confirmer.default()
TRAINED = askwise.Agent.load(os.environ["AGENT"]) if "AGENT" in os.environ else None
INSTRUCTIONS = "You take requests for a call back. Use get_phone_number for the number."


def receptionist(llm, hints, turns=None):
    """What goes between the recogniser and the voice, and what goes after the output."""
    capturer = CaptureProcessor(hints=hints)

    @tool_options(cancel_on_interruption=False)
    async def get_phone_number(params: FunctionCallParams):
        """Asks the caller for their phone number, and confirms it. Do not ask for it yourself."""
        outcome = await capturer.capture(CONFIRMER.start("phone", type="phone", region="US"))
        await params.result_callback({"ending": outcome.ending, "phone": outcome.value})

    context = LLMContext([{"role": "developer", "content": INSTRUCTIONS}], tools=[get_phone_number])
    pair = LLMContextAggregatorPair(context, user_params=LLMUserAggregatorParams(user_turn_strategies=turns))
    return [capturer, pair.user(), llm], [pair.assistant()]


def book(result):
    """Your booking system goes here. It runs in a thread, so it may be slow."""
    return "Your code is A17."


async def on_end(outcome: Outcome):
    """To offer a person, start the chat with `hand_off=True`, and transfer here if the ending is "handed off".

    A phone serializer then needs `auto_hang_up=False`, or it ends the call when its stream closes.
    """
    print(f"The call ended as {outcome.ending}, {'with' if outcome.result else 'without'} a result.")


def make_chat(trained, hints):
    return ChatProcessor(trained.start(book=book), on_end=on_end, hints=hints)


async def bot(arguments):
    from pipecat.runner.utils import create_transport
    from pipecat.services.deepgram.stt import DeepgramSTTService
    from pipecat.services.deepgram.tts import DeepgramTTSService
    from pipecat.services.openai.llm import OpenAILLMService

    def hints(words):
        return DeepgramSTTService.Settings(keyterm=words)

    sound = TransportParams(audio_in_enabled=True, audio_out_enabled=True)
    transport = await create_transport(arguments, {"webrtc": lambda: sound})
    key = os.environ["DEEPGRAM_API_KEY"]
    if TRAINED:
        chat = make_chat(TRAINED, hints)
        middle, last = [chat, UserTurnProcessor()], []
    else:
        middle, last = receptionist(OpenAILLMService(api_key=os.environ["OPENAI_API_KEY"]), hints)
    hearing = [transport.input(), VADProcessor(vad_analyzer=SileroVADAnalyzer()), DeepgramSTTService(api_key=key)]
    worker = PipelineWorker(Pipeline([*hearing, *middle, DeepgramTTSService(api_key=key), transport.output(), *last]))

    @transport.event_handler("on_client_connected")
    async def connected(*_):
        if TRAINED:
            chat.start()

    @transport.event_handler("on_client_disconnected")
    async def disconnected(*_):
        await worker.cancel()

    runner = WorkerRunner(handle_sigint=arguments.handle_sigint)
    await runner.add_workers(worker)
    await runner.run()


if __name__ == "__main__":
    from pipecat.runner.run import main

    main()

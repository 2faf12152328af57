"""Two voice agents for LiveKit. Set LIVEKIT_URL, LIVEKIT_API_KEY and LIVEKIT_API_SECRET, and run one of:

    python examples/livekit_agent.py console                # a language model leads, and askwise gets a phone number
    AGENT=folder python examples/livekit_agent.py console   # an agent from `askwise train` leads the whole call

With `dev` in place of `console` it serves rooms. The recogniser, voice and model are those of LiveKit Inference.
"""

import os

from livekit.agents import Agent, AgentServer, AgentSession, JobContext, cli, function_tool, room_io

import askwise
from askwise.adapters.livekit import CaptureTask, ChatAgent, Outcome

CONFIRMER = askwise.Confirmer.default()
TRAINED = askwise.Agent.load(os.environ["AGENT"]) if "AGENT" in os.environ else None
server = AgentServer()


class Receptionist(Agent):
    def __init__(self):
        super().__init__(instructions="You take requests for a call back. Use get_phone_number for the number.")

    @function_tool
    async def get_phone_number(self) -> dict:
        """Asks the caller for their phone number, and confirms it. Do not ask for it yourself."""
        outcome = await CaptureTask(CONFIRMER.start("phone", type="phone", region="US"))
        return {"ending": outcome.ending, "phone": outcome.value}


def book(result):
    """Your booking system goes here. It runs in a thread, so it may be slow."""
    return "Your code is A17."


async def on_end(outcome: Outcome):
    """To offer a person, start the chat with `hand_off=True`, and transfer here if the ending is "handed off"."""
    print(f"The call ended as {outcome.ending}, {'with' if outcome.result else 'without'} a result.")


def make_agent(trained):
    return ChatAgent(trained.start(book=book), on_end=on_end) if trained else Receptionist()


@server.rtc_session()
async def answer(context: JobContext):
    session = AgentSession(stt="deepgram/nova-3", llm="openai/gpt-4.1-mini", tts="cartesia/sonic-3")
    options = room_io.RoomOptions(delete_room_on_close=True, text_input=False)  # deleting the room hangs up a phone
    await session.start(make_agent(TRAINED), room=context.room, room_options=options)


if __name__ == "__main__":
    cli.run_app(server)

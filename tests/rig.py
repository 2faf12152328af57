"""What the tests of the adapters need of a call, in either framework."""

import asyncio
import runpy
from pathlib import Path

from deadlines import Deadline


def example(name):
    return runpy.run_path(str(Path(__file__).parent.parent / "examples" / name))


async def until(condition):
    deadline = Deadline()
    while not condition():
        deadline.check()
        await asyncio.sleep(0.005)


def as_alternatives(segment):
    return [(segment, 0.95)] if isinstance(segment, str) else segment


class Rig:
    """A subclass puts stand-ins for a recogniser, a voice, a language model and a line around a real framework."""

    def __init__(self):
        self.spoken = []  # each text that the voice was given
        self.hints = []  # each list that the recogniser was given
        self.model_heard = []  # the caller's words, as the language model last saw them
        self.holds = None  # a prompt with this in it is played until it is interrupted or released
        self.is_closed = self.is_mute = self.stalls = False
        self._taken = 0

    def model_reply(self, heard, result):
        """The stand-in language model. None is a call of its tool."""
        self.model_heard = heard
        if result is None:
            return None
        return "You are welcome." if "thanks" in heard[-1] else f"Noted {result['ending']} {result['phone']}."

    @property
    def is_held(self):
        return bool(self.holds and self.holds in self.spoken[-1])

    async def prompt(self):
        """The next thing that is said, once it has been played or is being held."""
        await until(lambda: len(self.spoken) > self._taken)
        self._taken += 1
        await until(self.has_played)
        for _ in range(20):  # for the news to reach the adapter
            await asyncio.sleep(0)
        return self.spoken[self._taken - 1]

    async def skip_prompt(self):
        await until(lambda: len(self.spoken) > self._taken)
        self._taken += 1
        await asyncio.sleep(0.2)  # for it to fail. A caller who is sooner only interrupts it.

    async def say(self, *segments):
        await self.begin()
        await self.finish(*segments)

    async def ask(self, *segments):
        await self.say(*segments)
        return await self.prompt()

    async def dial(self, keys):
        for key in keys:
            await self.press(key)
        return await self.prompt()

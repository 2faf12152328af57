"""How a researcher's own manager meets real users in a comparison, so that every dialogue is counted."""

from random import Random
from typing import Any

import gymnasium

from askwise.agent import Agent
from askwise.dialogue.transcript import Transcript
from askwise.domain.domain import Domain
from askwise.gym import DialogueEnv
from askwise.learn.parts import Parts
from askwise.learn.training import train
from askwise.managers import Manager
from askwise.simulate.loop import Simulator
from askwise.util.errors import AskwiseError
from askwise.util.streams import dialogue_streams


class Practice:
    def __init__(self, domain: Domain, real_dialogues: int, seed: int) -> None:
        self.domain, self.seed, self.used, self._budget = domain, seed, 0, real_dialogues
        self._user, self._seeds = Simulator(domain), Random(seed)

    @property
    def left(self) -> int:
        return self._budget - self.used

    def play(self, manager: Manager, dialogues: int = 1) -> list[Transcript]:
        self._spend(dialogues)
        return list(self._user.play(manager, dialogue_streams(dialogues, "practice", self.seed, self.used)))

    def env(self) -> "gymnasium.Env[Any, Any]":
        """Returns the Gymnasium environment. A dialogue counts from its first step."""
        return _CountingEnv(DialogueEnv(self.domain), self)

    def train(self, parts: Parts | None = None, **settings: Any) -> Agent:
        """Trains one of askwise's own managers, on all the real dialogues that are left."""
        if parts and parts.user:
            raise AskwiseError("All entries of a comparison meet the same user. Leave that part out.")
        settings = {"evaluate_every": 0} | settings if parts else settings
        agent = train(
            self.domain, seed=self.seed, real_dialogues=self.left, settings=settings, store=False, parts=parts
        )
        self._spend(agent.real_dialogues)
        return agent

    def _spend(self, dialogues: int) -> None:
        if not 0 <= dialogues <= self.left:
            raise AskwiseError(f"{dialogues} more dialogue(s) do not fit the budget of {self._budget}. Watch `left`.")
        self.used += dialogues


class _CountingEnv(gymnasium.Wrapper[Any, Any, Any, Any]):
    def __init__(self, env: DialogueEnv, practice: Practice) -> None:
        super().__init__(env)
        self._dialogues, self._practice = env, practice
        env.reset(seed=practice._seeds.getrandbits(32))

    def step(self, action: Any) -> Any:
        if not self._dialogues.transcript.exchanges:
            self._practice._spend(1)
        return super().step(action)

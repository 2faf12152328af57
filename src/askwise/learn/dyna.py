"""Deep Dyna-Q: Algorithm 1 of Zhou and Li. With k = 1 nothing is planned, and it is plain DQN.

The loop is the same for the paper's parts and for the default ones. The paper learns a little after every real
dialogue. The default learns in rounds, with much more planning, and ever more seldom.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from random import Random
from typing import Any, Protocol

import numpy as np

from askwise.dialogue.transcript import Transcript
from askwise.learn.parts import Parts
from askwise.learn.settings import DynaSettings
from askwise.managers import Manager
from askwise.simulate.loop import Simulator
from askwise.util.files import Arrays
from askwise.util.streams import array_stream, dialogue_streams

Rng = np.random.Generator


class Resumable(Protocol):
    """Holds all that changes in training. Random streams are named by seed and epoch, so they need no saving."""

    def snapshot(self) -> Arrays: ...
    def restore(self, saved: Arrays) -> None: ...


class Policy(Resumable, Protocol):
    def actor(self, epoch: int, planning: bool, rng: Rng) -> Manager: ...
    def remember(self, transcripts: list[Transcript], rng: Rng) -> None: ...
    def remember_planned(self, transcripts: Iterable[Transcript], actor: Any, rng: Rng) -> None: ...
    def fit(self, epoch: int, rng: Rng) -> None: ...
    def manager(self) -> Manager: ...


class WorldModel(Resumable, Protocol):
    def remember(self, transcripts: Iterable[Transcript]) -> None: ...
    def fit(self, rng: Rng) -> None: ...
    def play(self, manager: Manager, streams: Iterable[Random]) -> Iterator[Transcript]: ...


class DynaQ:
    """Each step returns the real dialogues that it used, so that every one is counted and kept."""

    def __init__(self, settings: DynaSettings, user: Simulator, q: Policy, world_model: WorldModel) -> None:
        self.settings, self.user, self.q, self.world_model = settings, user, q, world_model
        self.people: Sequence[Transcript] = ()  # one for each epoch, in place of a dialogue with the scripted user
        self.parts, self._real = Parts(), list[Transcript]()  # the real dialogues are kept only for a filter
        self.has_converged: Callable[[Manager], bool] | None = None  # since the policy from before a sweep
        self._plans_with_model = settings.k > 1 and settings.plan_with == "world_model"

    def sweeps_at(self, epoch: int) -> int:
        usual = self.settings.sweeps_at(epoch)
        return self.parts.schedule(epoch, usual) if self.parts.schedule else usual

    def warm_start(self, real: list[Transcript]) -> list[Transcript]:
        """Lines 1-3: spike the replay buffer with a teacher's dialogues, and pre-train both networks on them."""
        settings, rng = self.settings, array_stream("warm start", self.settings.seed)
        self.q.remember(real, rng)
        self.world_model.remember(real)
        for _ in range(settings.pretrain_passes):
            self.q.fit(0, rng)
        for _ in range(settings.pretrain_passes if self._plans_with_model and settings.pretrain_world_model else 0):
            self.world_model.fit(rng)
        return real + self._plan(0, real, rng)

    def epoch(self, n: int) -> list[Transcript]:
        """Lines 5-30, for n from 1."""
        settings, rng = self.settings, array_stream("epoch", self.settings.seed, n)

        # Direct reinforcement learning
        streams = dialogue_streams(1, "real", settings.seed, n)
        real = list(self.people[n - 1 : n] or self.user.play(self.q.actor(n, False, rng), streams))
        self.q.remember(real, rng)

        # World-model learning
        if self._plans_with_model and not settings.freeze_world_model:
            self.world_model.remember(real)
            if self.sweeps_at(n):
                self.world_model.fit(rng)

        return real + self._plan(n, real, rng)

    def _plan(self, n: int, latest: list[Transcript], rng: Rng) -> list[Transcript]:
        """Planning. Lines 14 and 28 are one fit to real and planned dialogues, as in MiuLab's Deep Dyna-Q."""
        settings, real = self.settings, list[Transcript]()
        self._real += latest if self.parts.filter else []
        streams = dialogue_streams(self.sweeps_at(n) * settings.planned, "planned", settings.seed, n)
        for _ in range(self.sweeps_at(n)):
            actor, some = self.q.actor(n, True, rng), [next(streams) for _ in range(settings.planned)]
            if self._plans_with_model:
                planned: Iterable[Transcript] = self.world_model.play(actor, some)
                if self.parts.filter and self._real and (planned := list(planned)):
                    planned = self.parts.filter(planned, self._real)
                self.q.remember_planned(planned, actor, rng)
            else:
                real += (played := list(self.user.play(actor, some)))
                self.q.remember_planned(played, actor, rng)
            earlier = self.q.manager() if self.has_converged else None
            self.q.fit(n, rng)
            if earlier and self.has_converged and self.has_converged(earlier):
                break
        return real

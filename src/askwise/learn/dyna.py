"""Deep Dyna-Q: Algorithm 1 of Zhou and Li. With k = 1 nothing is planned, and it is plain DQN."""

from typing import Protocol

from askwise.dialogue.transcript import Transcript
from askwise.domain.domain import Domain
from askwise.files import Arrays
from askwise.learn.experience import transitions
from askwise.learn.q_network import QNetwork
from askwise.learn.replay import Replay
from askwise.learn.settings import DynaSettings
from askwise.learn.world_model import WorldModel
from askwise.managers.learned import LearnedManager
from askwise.managers.script import ScriptManager
from askwise.managers.view import FlatView
from askwise.simulate.loop import Simulator
from askwise.streams import array_stream, dialogue_streams


class Part(Protocol):
    def snapshot(self) -> Arrays: ...
    def restore(self, saved: Arrays) -> None: ...


class DynaQ:
    """Each step returns the real dialogues that it used, so that every one is counted and kept."""

    def __init__(self, domain: Domain, settings: DynaSettings, user: Simulator) -> None:
        self.settings, self.view, self.user = settings, FlatView(domain), user
        self.q = QNetwork(self.view, settings, array_stream("q", settings.seed))
        self.world_model = WorldModel(domain, self.view, settings, array_stream("world model", settings.seed))
        self.real, self.planned = Replay(settings.buffer_size), Replay(settings.buffer_size)
        self.needs_world_model = settings.k > 1 and settings.plan_with == "world_model"

    def warm_start(self) -> list[Transcript]:
        """Lines 1-3: spike the replay buffer with the script's dialogues, and pre-train both networks on them."""
        settings, rng = self.settings, array_stream("warm start", self.settings.seed)
        script = ScriptManager(self.user.domain)
        real = list(self.user.play(script, dialogue_streams(settings.warm_start, "warm start", settings.seed)))
        self._store(real, self.real)
        self.world_model.remember(real)
        for _ in range(settings.pretrain_passes):
            self.q.fit([self.real], rng)
            self.q.update_target()
        for _ in range(settings.pretrain_passes if self.needs_world_model and settings.pretrain_world_model else 0):
            self.world_model.fit(rng)
        return real

    def epoch(self, n: int) -> list[Transcript]:
        """Lines 5-30, for n from 1."""
        settings, rng = self.settings, array_stream("epoch", self.settings.seed, n)
        epsilon = settings.epsilon if n <= settings.explore_epochs else 0
        actor = LearnedManager(self.view, self.q.descent.weights, settings.masks, epsilon, rng)

        # Direct reinforcement learning
        real = list(self.user.play(actor, dialogue_streams(1, "real", settings.seed, n)))
        self._store(real, self.real)

        # World-model learning
        if self.needs_world_model and not settings.freeze_world_model:
            self.world_model.remember(real)
            self.world_model.fit(rng)

        # Planning
        partner = self.world_model if self.needs_world_model else self.user
        planned = list(partner.play(actor, dialogue_streams(settings.k - 1, "planned", settings.seed, n)))
        self._store(planned, self.planned)

        # Lines 14 and 28 are one pass over both buffers, as in MiuLab's Deep Dyna-Q.
        self.q.fit([self.real, self.planned], rng)
        if n % settings.target_every == 0:
            self.q.update_target()
        return real + planned if partner is self.user else real

    def manager(self) -> LearnedManager:
        """The greedy policy as it stands."""
        return LearnedManager(self.view, self.q.descent.weights, self.settings.masks)

    def parts(self) -> dict[str, Part]:
        """All that changes in training. Random streams are named by seed and epoch, so they need no saving."""
        model = self.world_model
        return {"q": self.q, "real": self.real, "planned": self.planned, "model": model.descent, "seen": model.replay}

    def _store(self, transcripts: list[Transcript], buffer: Replay) -> None:
        buffer.add(transitions(transcripts, self.user.tracker, self.view, self.settings.masks))

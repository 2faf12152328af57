"""A learner's run: its epochs, its learning curve, and its files."""

from collections.abc import Mapping, Sequence
from functools import partial
from itertools import islice
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from askwise.agent import Agent
from askwise.agent.parts import part, simulation_step
from askwise.dialogue.transcript import Transcript
from askwise.domain.domain import Domain
from askwise.learn.checkpoint import Checkpoint, RunRecord
from askwise.learn.collection import earlier_collection, fit_agent
from askwise.learn.curve import Point, curve_csv, curve_png
from askwise.learn.default.inheritance import inherit
from askwise.learn.default.user_model import UserModel
from askwise.learn.dyna import DynaQ
from askwise.learn.folder import CHECKPOINT, CURVE_CSV, CURVE_PNG, TRANSCRIPTS
from askwise.learn.parts import Parts
from askwise.learn.settings import DynaSettings, HybridSettings, RoundSettings
from askwise.managers import Manager
from askwise.managers.task_policy import TaskPolicy
from askwise.nlg.writer import Writer
from askwise.nlu import Understander
from askwise.simulate.metrics import score
from askwise.simulate.outside import Environment, OutsideSimulator, simulator
from askwise.simulate.text import wording
from askwise.util.files import replacing, write_bytes
from askwise.util.streams import array_stream, dialogue_streams


class Run:
    def __init__(
        self,
        domain: Domain,
        settings: DynaSettings,
        understander: Understander | None = None,
        people: Sequence[Transcript] = (),
        parts: Parts = Parts(),  # noqa: B008  it is frozen
        environment: Environment | None = None,
        writer: Writer | None = None,
    ) -> None:
        self.domain, self.settings, self._understander, self.people = domain, settings, understander, people
        source = settings.source if isinstance(settings, RoundSettings) else None
        self._source = Agent.load(source) if source else None
        self.epoch = -1  # the last one finished; the warm start is epoch 0
        self.curve: list[Point] = []
        self._writer, worded = writer, partial(wording, domain, understander, writer=writer)
        text, self._confirmation, self._collection = worded(), None, None
        users = parts.user if environment is None else environment
        if isinstance(settings, HybridSettings):  # a run that is resumed plays the same collection again
            kept = self._source if people else None
            walker, self._collection = fit_agent(
                domain, settings.for_concepts(), text, lambda line: None, people, kept, users=users
            )
            self._confirmation = walker.confirmation
            text = worded(confirmation=self._confirmation)
        step = simulation_step(domain, self._confirmation)
        self.learner: DynaQ = resolve_name(settings.ASSEMBLY)(simulator(domain, step, text, users), settings)
        self.learner.parts = parts
        if isinstance(model := self.learner.world_model, UserModel):
            model.openings.change = parts.goals
            self.learner.world_model = parts.world_model(model) if parts.world_model else model
        self.learner.people = people[settings.warm_start :]
        self._judge = simulator(domain, step, worded(test=True, confirmation=self._confirmation), users, True)
        self._transcripts: list[bytes] = []

    def advance(self) -> None:
        settings, epoch = self.settings, self.epoch + 1
        real = self.learner.epoch(epoch) if epoch else self.learner.warm_start(self._first_dialogues())
        self._transcripts += [transcript.to_line() for transcript in real if not transcript.origin]
        due = settings.evaluate_every and (epoch % settings.evaluate_every == 0 or epoch == settings.epochs)
        if due and (self.learner.sweeps_at(epoch) or not epoch):
            # These dialogues have their own stream, and nothing that learns ever sees them or their scores.
            streams = dialogue_streams(settings.evaluation_dialogues, "curve", settings.seed, epoch)
            scores = score(self._judge.play(self.learner.q.manager(), streams))
            self.curve.append(Point(epoch, settings.real_dialogues(epoch), scores.success, scores.turns, scores.reward))
        self.epoch = epoch

    def _first_dialogues(self) -> list[Transcript]:
        teacher: Manager = part(self.domain, "script")(self.domain)
        if (source := self._source) and isinstance(self.settings, RoundSettings):
            folder = Path(self.settings.source or "").expanduser()
            if isinstance(source.manager, TaskPolicy) or not self.people:
                inherit(self.learner, source, folder)
                teacher = self.learner.q.manager()
            else:  # it has no network to give, but it may have experience
                collection = earlier_collection(source, folder, self.domain)
                self.learner.q.remember(collection, array_stream("earlier", self.settings.seed))
                self.learner.world_model.remember(collection)
        if self.people:
            return list(self.people[: self.settings.warm_start])
        streams = dialogue_streams(self.settings.warm_start, "warm start", self.settings.seed)
        return self._collection or list(self.learner.user.play(teacher, streams))

    def agent(self) -> Agent:
        settings, manager = self.settings, self.learner.q.manager()
        used, finished = settings.real_dialogues(self.epoch), self.epoch == settings.epochs
        parts = self._confirmation, self._understander
        return Agent(self.domain, manager, settings.model_dump(), used, *parts, finished, writer=self._writer)

    def save(self, folder: Path, overrides: Mapping[str, Any]) -> None:
        """The checkpoint alone says how far the run has come, so a crash between two files costs nothing."""
        with replacing(folder / TRANSCRIPTS) as file:
            file.writelines(self._transcripts)
        record = RunRecord(
            settings=self.settings.model_dump(),
            overrides=dict(overrides),
            domain_hash=self.domain.hash,
            epoch=self.epoch,
            curve=self.curve,
            has_environment=isinstance(self._judge, OutsideSimulator),
        )
        parts = {"q": self.learner.q.snapshot(), "model": self.learner.world_model.snapshot()}
        Checkpoint(record, parts).write(folder / CHECKPOINT)
        self.agent().save(folder, overwrite=True)
        write_bytes(folder / CURVE_CSV, curve_csv(self.curve))
        (folder / CURVE_PNG).unlink(missing_ok=True)  # out of date until `draw`, which is slow

    def draw(self, folder: Path) -> None:
        settings = self.settings
        title = f"{settings.manager}, {settings.preset} preset, seed {settings.seed}"
        if self.curve:
            note = f"{settings.evaluation_dialogues} simulated dialogues a point"
            write_bytes(folder / CURVE_PNG, curve_png(self.curve, f"{title} ({note})"))

    def restore(self, checkpoint: Checkpoint, folder: Path) -> None:
        self.epoch, self.curve = checkpoint.record.epoch, checkpoint.record.curve
        self.learner.q.restore(checkpoint.parts["q"])
        self.learner.world_model.restore(checkpoint.parts["model"])
        if (folder / TRANSCRIPTS).exists():
            with (folder / TRANSCRIPTS).open("rb") as file:
                self._transcripts = list(islice(file, self.settings.real_dialogues(self.epoch)))

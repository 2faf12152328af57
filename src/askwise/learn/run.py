"""A learner's run: its epochs, its learning curve, and its files."""

from collections.abc import Mapping
from itertools import islice
from pathlib import Path
from typing import Any

from askwise.agent import Agent
from askwise.domain.domain import Domain
from askwise.files import replacing, write_bytes
from askwise.language.meaning import Understander
from askwise.learn.checkpoint import Checkpoint, Record
from askwise.learn.curve import Point, curve_csv, curve_png
from askwise.learn.dyna import DynaQ
from askwise.learn.folder import CHECKPOINT, CURVE_CSV, CURVE_PNG, TRANSCRIPTS
from askwise.learn.settings import DynaSettings
from askwise.simulate.loop import Simulator
from askwise.simulate.metrics import score
from askwise.simulate.text import text_channel
from askwise.streams import dialogue_streams


class Run:
    def __init__(self, domain: Domain, settings: DynaSettings, understander: Understander | None = None) -> None:
        self.domain, self.settings, self._understander = domain, settings, understander
        text = text_channel(domain, understander)
        self.epoch = -1  # the last one finished; the warm start is epoch 0
        self.curve: list[Point] = []
        self.learner = DynaQ(domain, settings, Simulator(domain, text=text))
        self._judge = Simulator(domain, test=True, text=text)
        self._transcripts: list[bytes] = []

    def advance(self) -> None:
        settings, epoch = self.settings, self.epoch + 1
        real = self.learner.epoch(epoch) if epoch else self.learner.warm_start()
        self._transcripts += [transcript.to_line() for transcript in real]
        if settings.evaluate_every and (epoch % settings.evaluate_every == 0 or epoch == settings.epochs):
            # These dialogues have their own stream, and nothing that learns ever sees them or their scores.
            streams = dialogue_streams(settings.evaluation_dialogues, "curve", settings.seed, epoch)
            scores = score(self._judge.play(self.learner.manager(), streams))
            self.curve.append(Point(epoch, settings.real_dialogues(epoch), scores.success, scores.turns, scores.reward))
        self.epoch = epoch

    def agent(self) -> Agent:
        settings = self.settings
        return Agent(
            self.domain,
            self.learner.manager(),
            settings.model_dump(),
            settings.real_dialogues(self.epoch),
            None,
            self._understander,
        )

    def save(self, folder: Path, overrides: Mapping[str, Any]) -> None:
        """The checkpoint alone says how far the run has come, so a crash between two files costs nothing."""
        with replacing(folder / TRANSCRIPTS) as file:
            file.writelines(self._transcripts)
        record = Record(
            settings=self.settings,
            overrides=dict(overrides),
            domain_hash=self.domain.hash,
            epoch=self.epoch,
            curve=self.curve,
        )
        parts = {name: part.snapshot() for name, part in self.learner.parts().items()}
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
        for name, part in self.learner.parts().items():
            part.restore(checkpoint.parts[name])
        if (folder / TRANSCRIPTS).exists():
            with (folder / TRANSCRIPTS).open("rb") as file:
                self._transcripts = list(islice(file, self.settings.real_dialogues(self.epoch)))

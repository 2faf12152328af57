"""`askwise train`."""

import shlex
import sys
from pathlib import Path
from statistics import fmean
from typing import TYPE_CHECKING, Annotated

import typer

import askwise
from askwise.cli.shared import DomainName, Json, Text, note, parse_assignments, report, through_text

if TYPE_CHECKING:
    from askwise.learn.run import Run


def train(
    domain: DomainName,
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where to save the agent and its learning curve.")],
    manager: Annotated[
        str | None,
        typer.Option(
            help="script, rule, pomdp, dqn, ddq or hybrid.  [default: ddq, or under speech errors pomdp or hybrid]"
        ),
    ] = None,
    preset: Annotated[str | None, typer.Option(help="default, paper, RULE, POMDP-Ia, POMDP-Ib or POMDP-IIb.")] = None,
    real_dialogues: Annotated[
        int | None, typer.Option(min=1, help="How many to learn from, the warm start included.")
    ] = None,
    seed: Annotated[int | None, typer.Option(help="Seeds every random draw of the run.  [default: 0]")] = None,
    assignments: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="KEY=VALUE", help="Change a setting (k=5) or the domain (script=city,date)."),
    ] = None,
    source: Annotated[
        Path | None, typer.Option("--from", metavar="AGENT", help="Start from what this agent has learned.")
    ] = None,
    resume: Annotated[bool, typer.Option("--resume", help="Go on with the run in DIR.")] = False,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace the agent in DIR.")] = False,
    text: Text = False,
    as_json: Json = False,
) -> None:
    """Train an agent, save it, and score it. Ctrl-C stops after the epoch; --resume goes on from there."""
    progress = _Progress()
    try:
        agent = askwise.train(
            domain,
            out,
            manager=manager,
            preset=preset,
            seed=seed,
            real_dialogues=real_dialogues,
            settings=parse_assignments(assignments) | through_text(text),
            source=source,
            resume=resume,
            overwrite=overwrite,
            watch=progress.show,
            log=note,
        )
    except KeyboardInterrupt:
        progress.close()
        if progress.epoch is not None:
            note(f"Stopped after epoch {progress.epoch} and saved in {out}. Use --resume to go on.")
        raise typer.Exit(130) from None
    finally:
        progress.close()
    note(f"Saved in {out}. Talk to it with: askwise chat {shlex.quote(str(out))}")
    report(agent, askwise.evaluate(agent), as_json, show=1)


class _Progress:
    """A bar on a terminal, and a line for each tenth of the run in a log."""

    def __init__(self) -> None:
        from rich.console import Console
        from rich.progress import Progress

        self.epoch: int | None = None
        self._bar = Progress(console=Console(stderr=True), refresh_per_second=4, disable=not sys.stderr.isatty())
        self._task = self._bar.add_task("")

    def show(self, run: "Run") -> None:
        settings, self.epoch = run.settings, run.epoch
        text = f"{settings.real_dialogues(run.epoch)} of {settings.real_dialogues(settings.epochs)} real dialogues"
        if run.curve:
            steady = -(-200 // settings.evaluation_dialogues)  # enough of the latest points to make 200 dialogues
            text += f", success {fmean(point.success for point in run.curve[-steady:]):.2f}"
        if not self._bar.disable:
            self._bar.update(self._task, description=text, completed=run.epoch, total=settings.epochs)
            self._bar.start()
        elif run.epoch % max(settings.epochs // 10, 1) == 0:
            note(text)

    def close(self) -> None:
        if self._bar.live.is_started:
            self._bar.stop()

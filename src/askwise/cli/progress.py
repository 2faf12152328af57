"""Shows how far a long job has come."""

import sys
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any, Self

import askwise
from askwise.cli.shared import note

if TYPE_CHECKING:
    from askwise.agent import Agent


class Progress:
    """A bar on a terminal, and a line for each tenth of the job in a log."""

    def __init__(self) -> None:
        from rich import console, progress

        terminal = console.Console(stderr=True)
        self._bar = progress.Progress(console=terminal, refresh_per_second=4, disable=not sys.stderr.isatty())
        self._task = self._bar.add_task("")

    def show(self, done: int, total: int, text: str) -> None:
        if not self._bar.disable:
            self._bar.update(self._task, description=text, completed=done, total=total)
            self._bar.start()
        elif done % max(total // 10, 1) == 0:
            note(text)

    def counting(self, things: str) -> Callable[[int, int], None]:
        return lambda done, total: self.show(done, total, f"{done} of {total} {things}")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._bar.live.is_started:
            self._bar.stop()


def score(agent: "Agent", *arguments: Any) -> dict[str, Any]:
    """`askwise.evaluate`, which is slow enough to watch only through speech."""
    with Progress() as progress:
        if agent.domain.spec.simulation.speech:
            return partial(askwise.evaluate, watch=progress.counting("spoken calls"))(agent, *arguments)
        return askwise.evaluate(agent, *arguments)

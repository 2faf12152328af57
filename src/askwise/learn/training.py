"""`askwise.train`: from a domain and settings to a saved agent."""

import signal
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any

from askwise.agent import SCRIPTED, Agent
from askwise.domain.domain import Domain
from askwise.domain.load import load_domain
from askwise.errors import AskwiseError
from askwise.learn.checkpoint import Checkpoint
from askwise.learn.folder import CHECKPOINT, claim, remove_run_files
from askwise.learn.settings import Settings, choose_settings, split_settings

if TYPE_CHECKING:
    from askwise.learn.run import Run

SAVE_EVERY_SECONDS = 20  # the most that a killed process loses
Watch = Callable[["Run"], None]


def train(
    domain: str | Path,
    out: str | Path | None = None,
    *,
    manager: str | None = None,
    preset: str | None = None,
    seed: int | None = None,
    real_dialogues: int | None = None,
    settings: Mapping[str, Any] | None = None,
    resume: bool = False,
    overwrite: bool = False,
    watch: Watch | None = None,
) -> Agent:
    """Train an agent and, if `out` is given, save it there. `settings` is `--set`; `watch` is called after each epoch.

    On Ctrl-C the epoch is finished and saved before KeyboardInterrupt is raised.
    """
    given, overrides = split_settings(settings or {})
    given |= {
        key: value for key, value in {"manager": manager, "preset": preset, "seed": seed}.items() if value is not None
    }
    if resume and overwrite:
        raise AskwiseError("--resume keeps a run and --overwrite replaces it. Choose one.")
    if "epochs" in given and real_dialogues is not None:
        raise AskwiseError("--real-dialogues and --set epochs both set the length of the run. Choose one.")

    folder = None if out is None else Path(out).expanduser()
    checkpoint = None
    if resume and folder and (folder / CHECKPOINT).exists():
        checkpoint = Checkpoint.read(folder / CHECKPOINT)
        overrides = checkpoint.record.overrides | overrides
    loaded = load_domain(domain, overrides)
    chosen = (
        checkpoint.continued(loaded, given, real_dialogues) if checkpoint else choose_settings(given, real_dialogues)
    )

    with claim(folder, may_replace=overwrite or checkpoint is not None) if folder else nullcontext():
        if chosen.manager not in SCRIPTED:
            return _learn(loaded, chosen, overrides, folder, checkpoint, watch)
        agent = Agent(loaded, SCRIPTED[chosen.manager](loaded), {"manager": chosen.manager})
        if folder:
            agent.save(folder, overwrite=True)
            remove_run_files(folder)
        return agent


def _learn(
    domain: Domain,
    settings: Settings,
    overrides: Mapping[str, Any],
    folder: Path | None,
    checkpoint: Checkpoint | None,
    watch: Watch | None,
) -> Agent:
    with _postponed_signals() as signals:
        from askwise.learn.run import Run  # brings in JAX, which scripted managers never need

        run = Run(domain, settings)
        if folder and checkpoint:
            run.restore(checkpoint, folder)
        else:
            run.advance()
        saved_at = time.monotonic()
        while True:
            if watch:
                watch(run)
            if signals or run.epoch == settings.epochs:
                break
            if folder and time.monotonic() - saved_at > SAVE_EVERY_SECONDS:
                run.save(folder, overrides)
                saved_at = time.monotonic()
            run.advance()
        if folder:
            run.save(folder, overrides)
            run.draw(folder)
    return run.agent()


@contextmanager
def _postponed_signals() -> Iterator[list[int]]:
    """Collect Ctrl-C and `kill`, and deliver the first of them on leaving."""
    caught: list[int] = []
    numbers = (signal.SIGINT, signal.SIGTERM) if threading.current_thread() is threading.main_thread() else ()
    numbers_in_use = [number for number in numbers if signal.getsignal(number) not in (signal.SIG_IGN, None)]
    handlers = {number: signal.signal(number, lambda number, _: caught.append(number)) for number in numbers_in_use}
    try:
        yield caught
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
    if caught:
        signal.raise_signal(caught[0])

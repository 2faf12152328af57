"""The output folder of a training run: what goes in it, and who may write there."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from askwise.agent.storage import AGENT_FILE, holds_finished_agent
from askwise.store import index
from askwise.upgrades.stores import upgrade_folder
from askwise.util.errors import AskwiseError

CHECKPOINT, TRANSCRIPTS, CURVE_CSV, CURVE_PNG = "checkpoint.npz", "transcripts.jsonl", "curve.csv", "curve.png"
RUN_FILES = (CHECKPOINT, TRANSCRIPTS, CURVE_CSV, CURVE_PNG)
UNFINISHED = ".unfinished"  # a run that is to replace the agent in its folder


@contextmanager
def lock(folder: Path) -> Iterator[None]:
    if folder.exists() and not folder.is_dir():
        raise AskwiseError(f"--out: {folder} is a file. Give a folder.")
    folder.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(folder / ".lock", timeout=0):
            yield
    except Timeout:
        raise AskwiseError(f"{folder}: another run is training here. Wait for it, or choose another --out.") from None


@contextmanager
def claim(folder: Path, may_replace: bool) -> Iterator[None]:
    """Hold the folder for one run. Files that are not askwise's own are never touched."""
    with lock(folder):
        taken = [name for name in (AGENT_FILE, *RUN_FILES) if (folder / name).exists()]
        if taken and not may_replace:
            resume = "--resume to go on training it, " if (latest_run(folder) / CHECKPOINT).exists() else ""
            raise AskwiseError(
                f"{folder} already holds {'an agent' if AGENT_FILE in taken else taken[0]}. "
                f"Add {resume}--overwrite to replace it, or choose another --out."
            )
        with suppress(AskwiseError):  # so that the folder can be removed afterwards without loss
            upgrade_folder(folder.resolve(), index)
        yield


def working_folder(folder: Path) -> Path:
    """Returns where a run saves while it is under way."""
    return folder / UNFINISHED if holds_finished_agent(folder) else folder


def latest_run(folder: Path) -> Path:
    return folder / UNFINISHED if (folder / UNFINISHED / CHECKPOINT).exists() else folder


def remove_unfinished(folder: Path) -> None:
    shutil.rmtree(folder / UNFINISHED, ignore_errors=True)


def remove_run_files(folder: Path) -> None:
    for name in RUN_FILES:
        (folder / name).unlink(missing_ok=True)

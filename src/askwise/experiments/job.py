"""Runs one job of a comparison, in whichever process it is given to."""

import sys
import time
import traceback
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from types import ModuleType
from typing import Any

from askwise.agent import Agent
from askwise.english.speaking.dialogue import dialogue_text
from askwise.experiments.imports import imported_files
from askwise.experiments.plan import FORMAT, Job
from askwise.experiments.practice import Practice
from askwise.learn.curve import Point
from askwise.learn.training import train
from askwise.simulate.evaluation import evaluate, simulate_dialogues
from askwise.simulate.loop import Simulator
from askwise.simulate.metrics import score
from askwise.tables.load import load_domain
from askwise.util.errors import AskwiseError
from askwise.util.streams import dialogue_streams
from askwise.util.threads import keep_to_one_thread

CURVE_DIALOGUES, SAMPLED = 200, 200


def run_job(job: Job) -> dict[str, Any]:
    """Returns the final policy's scores, its learning curve, and a good dialogue and a bad one."""
    keep_to_one_thread()
    started = time.process_time()
    with TemporaryDirectory() as folder:
        for name, content in job.domain.items():
            Path(folder, name).write_bytes(content)
        agent, curve = _train_own(job, folder) if job.code else _train(job, folder)
    seconds, samples = time.process_time() - started, dict[str, str]()
    for transcript in simulate_dialogues(agent, min(SAMPLED, job.dialogues), job.seed):
        if (kind := "good" if transcript.success else "bad") not in samples:
            samples[kind] = dialogue_text(agent.domain, transcript, agent.phrasing(transcript.state))
    scores = evaluate(agent, job.dialogues, job.seed)
    return {
        "format": FORMAT,
        **scores,
        "cpu_seconds": seconds,
        "curve": [each._asdict() for each in curve],
        "samples": samples,
        "imports": imported_files() if job.code else {},
    }


def _train(job: Job, folder: str) -> tuple[Agent, list[Point]]:
    curves: list[list[Point]] = [[]]
    settings = job.settings | job.overrides
    agent = train(folder, seed=job.seed, settings=settings, store=False, watch=lambda run: curves.append(run.curve))
    return agent, curves[-1]


def _train_own(job: Job, folder: str) -> tuple[Agent, list[Point]]:
    """The file's `train` returns a manager or an agent, or yields one for each point. The last is scored."""
    practice = Practice(load_domain(folder), job.settings["real_dialogues"], job.seed)
    module = sys.modules["own_manager"] = ModuleType("own_manager")
    curve, agent = [], None
    try:
        exec(compile(job.code or "", f"<{job.entry}>", "exec"), vars(module))
        made = module.train(practice, **job.settings["set"])
        for n, each in enumerate(filter(None, made if isinstance(made, Iterator) else [made])):
            agent = each if isinstance(each, Agent) else Agent(practice.domain, each)
            judge = Simulator(practice.domain, True, agent.step)
            scores = score(judge.play(agent.manager, dialogue_streams(CURVE_DIALOGUES, "curve", job.seed, n)))
            curve.append(Point(n, practice.used, scores.success, scores.turns, scores.reward))
    except Exception as error:  # in the researcher's code, so its lines are what they need
        lines = [
            frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == f"<{job.entry}>"
        ]
        raise AskwiseError(f"its file failed{f' at line {lines[-1]}' if lines else ''} with {error!r}.") from None
    if agent is None:
        raise AskwiseError("its train() gave no manager. Return one, or yield some.")
    return replace(agent, settings={"manager": job.entry, **job.settings["set"]}, real_dialogues=practice.used), curve

"""`askwise.train`: from a domain and settings to a saved agent."""

import math
import time
from collections.abc import Callable, Mapping
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from askwise.agent import Agent
from askwise.agent.parts import part
from askwise.dialogue.transcript import Transcript
from askwise.domain.domain import Domain
from askwise.learn.baselines import fit_baseline
from askwise.learn.checkpoint import Checkpoint, read_overrides
from askwise.learn.collection import earlier_collection, fit_agent
from askwise.learn.folder import (
    CHECKPOINT,
    TRANSCRIPTS,
    claim,
    latest_run,
    remove_run_files,
    remove_unfinished,
    working_folder,
)
from askwise.learn.parts import Parts
from askwise.learn.presets import split_settings
from askwise.learn.replacement import folder_to_save_in
from askwise.learn.settings import BaselineSettings, ConfirmSettings, DynaSettings, RoundSettings, Settings
from askwise.learn.sources import settings_and_people
from askwise.nlg.writer import Writer
from askwise.nlu import Understander
from askwise.simulate.outside import Environment, check_environment
from askwise.simulate.text import wording
from askwise.tables.load import load_domain
from askwise.util.errors import AskwiseError
from askwise.util.files import write_bytes
from askwise.util.interrupts import postponed_signals

if TYPE_CHECKING:
    from askwise.learn.run import Run

SAVE_EVERY_SECONDS = 20  # the most that a killed process loses
Watch = Callable[["Run"], None]


def train(
    domain: str | Path | Domain,
    out: str | Path | None = None,
    *,
    manager: str | None = None,
    preset: str | None = None,
    seed: int | None = None,
    real_dialogues: int | None = None,
    settings: Mapping[str, Any] | None = None,
    source: str | Path | None = None,
    store: str | Path | bool = True,
    resume: bool = False,
    overwrite: bool = False,
    parts: Parts | None = None,
    environment: Environment | None = None,
    watch: Watch | None = None,
    log: Callable[[str], None] = lambda line: None,
) -> Agent:
    """Train an agent and, if `out` is given, save it there. `settings` is `--set`, and `source` is `--from`.

    The real dialogues come from the source's store if it has been served, or from the `store` that is named. With
    `store=False`, and otherwise, they are simulated.

    An agent in `out` stays until the new one is finished, and for good if it is clearly the better. The result's
    `folder` says where the new one is.

    `parts` take the place of some of the default learner's. An `environment` takes that of the simulated user.

    `watch` is called after each epoch of a learner, and `log` before each concept that is solved. On Ctrl-C an epoch
    is finished and saved before KeyboardInterrupt is raised.
    """
    options = {"manager": manager, "preset": preset, "seed": seed, "source": source}
    given, overrides = split_settings({**(settings or {}), **{k: v for k, v in options.items() if v is not None}})
    if resume and overwrite:
        raise AskwiseError("--resume keeps a run and --overwrite replaces it. Choose one.")
    if real_dialogues is not None and (lengths := given.keys() & {"epochs", "collection"}):
        raise AskwiseError(f"--real-dialogues and --set {lengths.pop()} both set the length of the run. Choose one.")

    folder = None if out is None else Path(out).expanduser()
    resumed = latest_run(folder) / CHECKPOINT if folder and resume else None
    if resume and not (resumed and resumed.exists()):
        raise AskwiseError(f"--resume: {out} holds no run of a learner. Check --out, or start one without --resume.")
    if resumed:
        overrides = read_overrides(resumed) | overrides
    if isinstance(domain, Domain) and overrides:
        raise AskwiseError(f"{next(iter(overrides))} is a key of the domain, which is loaded. Give it to load_domain.")
    loaded = domain if isinstance(domain, Domain) else load_domain(domain, overrides)
    if environment is not None:
        check_environment(loaded, environment)
        if resume or "store" in given or not isinstance(store, bool):
            raise AskwiseError("An environment gives the real dialogues of a new run. Leave out resume and store.")
        store = False
    checkpoint = Checkpoint.read(resumed, loaded) if resumed else None
    chosen: Settings
    if checkpoint:
        chosen, people = checkpoint.continued(loaded, given, real_dialogues), list[Transcript]()
    else:
        store = given.pop("store", None) or store
        chosen, people = settings_and_people(loaded, given, real_dialogues, store, log, environment)

    if parts:
        _check_parts(parts, chosen, resume)

    with claim(folder, may_replace=overwrite or resume) if folder else nullcontext():
        understander, writer = _understander(loaded, chosen, log), _writer(loaded, chosen, log)
        save_in = partial(folder_to_save_in, log=log, environment=environment)
        if isinstance(chosen, DynaSettings):
            return _learn(
                partial(_new_run, loaded, chosen, understander, people, parts or Parts(), environment, writer),
                overrides,
                folder,
                checkpoint,
                watch,
                save_in,
            )
        collection: list[Transcript]
        text = partial(wording, loaded, understander, writer=writer)
        if isinstance(chosen, BaselineSettings):
            agent, collection = fit_baseline(loaded, chosen, text(), log, environment), []
        elif isinstance(chosen, ConfirmSettings):
            prior = earlier_collection(Agent.load(source), source, loaded) if source and people else []
            agent, collection = fit_agent(loaded, chosen, text(), log, people, prior=prior, users=environment)
        else:
            agent, collection = Agent(loaded, part(loaded, "script")(loaded), chosen.model_dump()), []
        agent.understander, agent.writer = understander, writer
        if folder:
            agent.save(saved_in := save_in(agent, folder), overwrite=True)
            remove_run_files(saved_in)
            if collection and not people:  # what people said stays in the store alone, where it can be deleted
                write_bytes(saved_in / TRANSCRIPTS, b"".join(transcript.to_line() for transcript in collection))
            remove_unfinished(folder)
        return agent


def _check_parts(parts: Parts, settings: Settings, resume: bool) -> None:
    if not isinstance(settings, RoundSettings) or settings.plan_with == "user" or resume:
        raise AskwiseError("parts are for a new run of the default dqn, ddq or hybrid, planning with its world model.")
    if parts.world_model and settings.source:
        raise AskwiseError("A world model of your own cannot go on from another agent's. Leave out source.")


def _understander(domain: Domain, settings: Settings, log: Callable[[str], None]) -> Understander | None:
    if settings.understanding == "llm":
        log("Only chats use the language model. Training and its scores use the default understander.")
    if settings.understanding != "learned":
        return None
    from askwise.learn.understanding import train_tagger  # brings in JAX

    log("Training the understander")
    return train_tagger(domain, settings.examples, settings.seed)


def _writer(domain: Domain, settings: Settings, log: Callable[[str], None]) -> Writer | None:
    if settings.generation != "learned":
        return None
    from askwise.learn.generation import train_writer  # brings in JAX

    log("Training the generator")
    return train_writer(domain, settings.pairs, settings.seed)


def _new_run(*arguments: Any) -> "Run":
    from askwise.learn.run import Run  # brings in JAX, which the other managers never need

    return Run(*arguments)


def _learn(
    new_run: Callable[[], "Run"],
    overrides: Mapping[str, Any],
    folder: Path | None,
    checkpoint: Checkpoint | None,
    watch: Watch | None,
    save_in: Callable[[Agent, Path], Path],
) -> Agent:
    with postponed_signals() as signals:
        run = new_run()
        settings, people = run.settings, run.people
        if folder and checkpoint:
            run.restore(checkpoint, latest_run(folder))
        else:
            run.advance()
        saved_at = -math.inf  # so that even a run that is killed early keeps its settings
        while True:
            if watch:
                watch(run)
            if signals or run.epoch == settings.epochs:
                break
            if folder and not people and time.monotonic() - saved_at > SAVE_EVERY_SECONDS:
                run.save(working_folder(folder), overrides)
                saved_at = time.monotonic()
            run.advance()
        agent = run.agent()
        if folder and (agent.finished or not people):  # a run on stored conversations is not resumed
            agent.folder = save_in(agent, folder) if agent.finished else working_folder(folder)
            run.save(agent.folder, overrides)
            run.draw(agent.folder)
            if agent.finished:
                remove_unfinished(folder)
    return agent

"""`askwise train`."""

import math
import shlex
from pathlib import Path
from statistics import fmean
from typing import TYPE_CHECKING, Annotated

import typer

import askwise
from askwise.cli.progress import Progress, score
from askwise.cli.shared import DomainName, Json, Speech, Text, note, parse_assignments, report, through

if TYPE_CHECKING:
    from askwise.agent import Agent
    from askwise.learn.run import Run

ERROR_RATE = 0.2  # under which an agent for a clean channel is also scored


def train(
    domain: DomainName,
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where to save the agent and its learning curve.")],
    manager: Annotated[
        str | None,
        typer.Option(
            help="script, rule, pomdp, bayes, random, entropy, dqn, ddq or hybrid.  "
            "[default: ddq, or under speech errors bayes]"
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
        Path | None,
        typer.Option("--from", metavar="AGENT", help="Start from this agent, and its stored conversations."),
    ] = None,
    store: Annotated[
        str | None, typer.Option(metavar="FILE|URL", help="Learn from this store's conversations.  [default: AGENT's]")
    ] = None,
    no_store: Annotated[bool, typer.Option("--no-store", help="Learn from simulated users, even with --from.")] = False,
    resume: Annotated[bool, typer.Option("--resume", help="Go on with the run in DIR.")] = False,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace the agent in DIR, unless it is clearly the better.")
    ] = False,
    text: Text = False,
    speech: Speech = False,
    as_json: Json = False,
) -> None:
    """Train an agent, save it, and score it. Ctrl-C stops after the epoch; --resume goes on from there."""
    from askwise.learn.folder import latest_run

    saved_epochs: list[int] = []  # a run on stored conversations saves nothing when it is stopped
    before = askwise.Agent.load(source) if source else None

    def watch(run: "Run") -> None:
        if not run.settings.store:
            saved_epochs.append(run.epoch)
        progress.show(run.epoch, run.settings.epochs, _progress_line(run))

    try:
        with Progress() as progress:
            agent = askwise.train(
                domain,
                out,
                manager=manager,
                preset=preset,
                seed=seed,
                real_dialogues=real_dialogues,
                settings=parse_assignments(assignments) | through(text, speech),
                source=source,
                store=False if no_store else store or True,
                resume=resume,
                overwrite=overwrite,
                watch=watch,
                log=note,
            )
    except KeyboardInterrupt:
        if saved_epochs:
            note(f"Stopped after epoch {saved_epochs[-1]} and saved in {latest_run(out)}. Use --resume to go on.")
        raise typer.Exit(130) from None
    note(f"Saved in {agent.folder}. Talk to it with: askwise chat {shlex.quote(str(agent.folder))}")
    result = score(agent)
    if before and agent.settings.get("store") and before.domain.hash == agent.domain.hash:
        result["source"] = {key: each for key, each in score(before).items() if key in ("success", "turns", "reward")}
    report(agent, result | {"folder": str(agent.folder)}, as_json, show=1)
    if not as_json and agent.domain.spec.user == "goal":
        _show_harder_scores(agent)


def _show_harder_scores(agent: "Agent") -> None:
    """A score in acts on a clean channel tells a builder nothing about callers."""
    assert agent.folder
    simulation = agent.domain.spec.simulation
    if not (simulation.text or simulation.speech):
        print("That user is a script that speaks in acts, so the agent had no words to understand.")
        _show_score("In the script's own sentences", askwise.Agent.load(agent.folder, through(True, False)), 50)
    if not simulation.noisy:
        errors = {"simulation.channel": {"error_rate": ERROR_RATE}}
        _show_score(f"With {ERROR_RATE:.0%} of values misheard", askwise.Agent.load(agent.folder, errors), 300)
    print("Real callers are less orderly. Try it in your own words.")


def _show_score(condition: str, agent: "Agent", dialogues: int) -> None:
    result = askwise.evaluate(agent, dialogues)
    unwanted = f"unwanted bookings in {result['unwanted_bookings']}"
    print(f"  {condition}: success {result['success']:.2f} in {dialogues} dialogues, {unwanted}")


def _progress_line(run: "Run") -> str:
    settings = run.settings
    text = f"{settings.real_dialogues(run.epoch)} of {settings.real_dialogues(settings.epochs)} real dialogues"
    steady = math.ceil(200 / settings.evaluation_dialogues)  # enough of the latest points to make 200 dialogues
    return f"{text}, success {fmean(point.success for point in run.curve[-steady:]):.2f}" if run.curve else text

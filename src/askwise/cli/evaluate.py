"""`askwise evaluate`."""

from pathlib import Path
from typing import Annotated

import typer

import askwise
from askwise.cli.progress import score
from askwise.cli.shared import Json, Speech, Text, note, parse_assignments, report, through


def evaluate(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A saved agent.")],
    dialogues: Annotated[
        int | None, typer.Option(min=1, help="How many to simulate.  [default: 2000, or 100 in speech]")
    ] = None,
    seed: Annotated[int, typer.Option(min=0, help="Picks the dialogues. They never overlap with training's.")] = 0,
    assignments: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="KEY=VALUE", help="Change the domain, as in simulation.channel.error_rate=0.1."),
    ] = None,
    show: Annotated[int, typer.Option(min=0, help="Print this many of the dialogues.")] = 0,
    transcripts: Annotated[Path | None, typer.Option(help="Write every dialogue to this new JSON Lines file.")] = None,
    text: Text = False,
    speech: Speech = False,
    phrasings: Annotated[Path | None, typer.Option(metavar="FILE", help="Run through text, in these words.")] = None,
    as_json: Json = False,
) -> None:
    """Score a saved agent against its domain's simulated user."""
    agent = askwise.Agent.load(folder, parse_assignments(assignments) | through(text, speech))
    if agent.settings.get("understanding") == "llm":
        note("Only chats use the language model, so these scores say nothing about it.")
    report(agent, score(agent, dialogues, seed, transcripts, phrasings), as_json, show, phrasings)

"""Options and output that several commands have in common."""

import json
import sys
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from askwise.util.errors import AskwiseError

if TYPE_CHECKING:
    from askwise.agent import Agent

Json = Annotated[bool, typer.Option("--json", help="Print one JSON object instead of text.")]
Text = Annotated[bool, typer.Option("--text", help="Let the simulated user speak in sentences, not in acts.")]
Speech = Annotated[bool, typer.Option("--speech", help="Let it speak aloud, over a telephone line, to our recogniser.")]
Now = Annotated[
    datetime | None,
    typer.Option(metavar="TIME", parser=lambda text: parse_time(text), help="In place of the clock: 2027-01-07T09:30."),
]
OwnUnderstander = Annotated[
    str | None,
    typer.Option(metavar="FILE.py:NAME", help="Run this code, or MODULE:NAME, in place of the agent's understander."),
]
DomainName = Annotated[
    str, typer.Argument(metavar="DOMAIN", help="A bundled domain (movie, tourist, clinic, miulab-movie) or a folder.")
]


def note(line: str) -> None:
    """Progress goes to standard error, so that standard output holds only the result."""
    print(line, file=sys.stderr)


def parse_assignments(assignments: list[str] | None, option: str = "--set") -> dict[str, str]:
    for assignment in assignments or ():
        if "=" not in assignment:
            raise AskwiseError(f"{option} {assignment}: the value is missing. Write {option} KEY=VALUE.")
    pairs = (assignment.split("=", 1) for assignment in assignments or ())
    return {key.strip(): value.strip() for key, value in pairs}


def parse_time(text: str) -> datetime:
    try:
        return datetime.fromisoformat(text.strip())
    except ValueError:
        raise AskwiseError(f'--now: cannot read "{text[:60]}". Write it like 2027-01-07T09:30.') from None


def through(text: bool, speech: bool) -> dict[str, str]:
    return {f"simulation.{key}": "true" for key, asked in {"text": text, "speech": speech}.items() if asked}


def report(agent: "Agent", result: dict[str, Any], as_json: bool, show: int, phrasings: Path | None = None) -> None:
    """Print an evaluation, after the first `show` of its dialogues."""
    from askwise.english.speaking.dialogue import dialogue_text
    from askwise.simulate.evaluation import simulate_dialogues

    if as_json:
        print(json.dumps(result, indent=2))
        return
    if show:
        for transcript in simulate_dialogues(agent, min(show, result["dialogues"]), result["seed"], phrasings):
            print(dialogue_text(agent.domain, transcript, agent.phrasing(transcript.state)), end="\n\n")
    manager = agent.settings.get("manager", "The agent")
    how = " in synthetic speech" if result["simulator"]["speech"] else " in text" * result["simulator"]["text"]
    print(f"{manager} on {result['domain']}, after {result['real_dialogues']} real dialogues")
    print(f"Over {result['dialogues']} simulated dialogues{how} (mean and standard error):")
    for measure, digits in ("success", 3), ("turns", 1), ("reward", 1):
        print(f"  {measure:8}{result[measure]:7.{digits}f} +/- {result['standard_error'][measure]:.{digits}f}")
    if result["simulator"]["user"] == "goal":
        print(f"  unwanted bookings in {result['unwanted_bookings']} of the dialogues")
    if "precision" in result:
        first, final = (
            f"{share:.3f}" if share is not None else "none" for share in result["precision"]["all"].values()
        )
        print(f"  completion {result['completion']:.3f}; precision {first} at first mention and {final} in the end")
    if "source" in result:
        print(
            "The earlier agent: success {success:.3f}, turns {turns:.1f}, reward {reward:.1f}".format(
                **result["source"]
            )
        )

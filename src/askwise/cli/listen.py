"""`askwise listen`."""

import json
import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

import typer

import askwise
from askwise.cli.progress import Progress
from askwise.cli.shared import DomainName, Json, note

SHOWN = 5  # confusions of each kind and concept


def listen(
    domain: DomainName,
    out: Annotated[Path, typer.Option(metavar="LOG.csv", help="A new file for the log.")],
    voices: Annotated[
        list[str] | None,
        typer.Option("--voice", metavar="NAME", help="awb, kal16, rms, slt or piper:NAME.  [default: the first four]"),
    ] = None,
    snrs: Annotated[
        list[float] | None,
        typer.Option("--snr", metavar="DB", help="The line's signal to noise.  [default: 20, 10 and 5]"),
    ] = None,
    concepts: Annotated[list[str] | None, typer.Option("--concept", metavar="NAME", help="Only this one.")] = None,
    recordings: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Real recordings with their true values, in place of voices.")
    ] = None,
    recogniser: Annotated[
        str | None, typer.Option(metavar="NAME", help="A Moonshine model on Hugging Face, or its folder.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Speak every value over a noisy line, recognise it, and show which values are confused."""
    with Progress() as progress:
        result = askwise.listen(
            domain,
            out,
            voices=voices,
            snrs=snrs,
            concepts=concepts,
            recordings=recordings,
            recogniser=recogniser,
            watch=progress.counting("recordings"),
        )
    note(f"Saved in {out}. Fit a policy with: askwise fit {shlex.quote(str(out))} --out policy")
    print(json.dumps(result, indent=2) if as_json else "\n".join(_summary(result)))


def _summary(result: dict[str, Any]) -> Iterator[str]:
    yield f"Heard {result['rows']} {'synthetic' if result['synthetic'] else 'real'} recordings."
    for concept, each in result["concepts"].items():
        yield f"{concept}: {each['misheard']:.0%} misheard and {each['missed']:.0%} missed, of {each['results']}"
        for error in [error for error in each["confusions"] if error["heard"]][:SHOWN]:
            yield "  {said} was heard as {heard}, {count} of {of} times".format(**error)
        if missed := [error for error in each["confusions"] if not error["heard"]][:SHOWN]:
            yield "  missed most: " + ", ".join("{said} ({count} of {of})".format(**error) for error in missed)
    if left_out := result["left_out"]:
        yield f"The voices cannot say {len(left_out)} value(s), such as {left_out[0]}. Give each an English synonym."
    if any(each["confusions"] for each in result["concepts"].values()):
        yield "Rename a value that is often confused or missed, or give it a synonym that is spelled as it sounds."

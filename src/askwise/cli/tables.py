"""`askwise tables`."""

import json
from typing import Annotated

import typer

from askwise.cli.shared import DomainName, Json, Speech, note, parse_assignments, through


def tables(
    domain: DomainName = "tourist",
    dialogues: Annotated[
        int | None,
        typer.Option(min=10, max=100_000, help="Simulated calls to each system.  [default: 2000, or 100 in speech]"),
    ] = None,
    seed: Annotated[int, typer.Option(min=0, help="Seeds the data collection and the calls.")] = 0,
    error_scale: Annotated[
        float, typer.Option(min=0, max=1000, help="Score with this many times the errors that were fitted to.")
    ] = 1,
    assignments: Annotated[
        list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Change a setting or the domain, for all.")
    ] = None,
    speech: Speech = False,
    as_json: Json = False,
) -> None:
    """Simulate the experiment of Varges et al., and print their Tables 1 and 2 beside their figures."""
    from askwise.papers.varges.experiment import run_tables
    from askwise.papers.varges.report import report_lines

    overrides = parse_assignments(assignments) | through(False, speech)
    result = run_tables(domain, dialogues, seed, overrides, error_scale, note)
    print(json.dumps(result, indent=2) if as_json else "\n".join(report_lines(result)))

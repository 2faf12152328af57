"""`askwise tables`."""

import json
from typing import Annotated

import typer

from askwise.cli.shared import DomainName, Json, note, parse_assignments


def tables(
    domain: DomainName = "tourist",
    dialogues: Annotated[int, typer.Option(min=10, max=100_000, help="Simulated calls to each system.")] = 2000,
    seed: Annotated[int, typer.Option(min=0, help="Seeds the data collection and the calls.")] = 0,
    error_scale: Annotated[
        float, typer.Option(min=0, max=1000, help="Score with this many times the errors that were fitted to.")
    ] = 1,
    assignments: Annotated[
        list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Change a setting or the domain, for all.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Simulate the experiment of Varges et al., and print their Tables 1 and 2 beside their figures."""
    from askwise.experiments.varges import run_tables
    from askwise.experiments.varges_report import report_lines

    result = run_tables(domain, dialogues, seed, parse_assignments(assignments), error_scale, note)
    print(json.dumps(result, indent=2) if as_json else "\n".join(report_lines(result)))

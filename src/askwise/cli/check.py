"""`askwise check`."""

import json
from pathlib import Path
from typing import Annotated

import typer

import askwise
from askwise.cli.shared import DomainName, Json, note
from askwise.errors import AskwiseError


def check(
    source: DomainName,
    draw: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Draw the graph in a new .png, .svg or .pdf.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Validate a domain, and show its concepts and its task graph."""
    from askwise.domain.drawing import PICTURE_FORMATS, graph_lines, graph_picture
    from askwise.domain.goals import Goals
    from askwise.files import creating

    domain = askwise.load_domain(source)
    Goals(domain, test=False)  # refuses a task that no user can reach
    if draw:
        if (kind := draw.suffix.lower().lstrip(".")) not in PICTURE_FORMATS:
            raise AskwiseError(f"--draw: {draw} has no known format. End it in .png, .svg or .pdf.")
        with creating(draw) as file:
            file.write(graph_picture(domain.graph.root, kind))
        note(f"Saved in {draw}")
    rows = {name: len(task.table) for name, task in domain.tasks.items()}
    if as_json:
        summary = {"rows": sum(rows.values()), "tasks": rows, "roles": domain.concept_of, "concepts": domain.concepts}
        print(json.dumps(summary, indent=2))
        return
    print(f"{domain.spec.name} is valid.", *(f"task {name}: {count} rows" for name, count in rows.items()), sep="\n")
    for name, values in domain.concepts.items():
        shown = ", ".join(values[:4]) + ", ..." * (len(values) > 4)
        print(f"concept {name}: {len(values)} values ({shown}), for {', '.join(domain.roles_of[name])}")
    print("", *graph_lines(domain.graph.root), sep="\n")

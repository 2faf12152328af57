"""`askwise init`, `askwise check` and `askwise schema`."""

import json
import shlex
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import askwise
from askwise.cli.shared import DomainName, Json, note, parse_assignments
from askwise.util.errors import AskwiseError

if TYPE_CHECKING:
    from askwise.domain.domain import Domain


def init(
    table: Annotated[Path, typer.Argument(help="A CSV, TSV, Excel, JSON or SQLite file, or a bundled domain to copy.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where to write the domain.")],
    ask: Annotated[str | None, typer.Option(metavar="A,B", help="Columns that users choose by.")] = None,
    tell: Annotated[str | None, typer.Option(metavar="C,D", help="Columns to give with the result.")] = None,
    only: Annotated[
        list[str] | None, typer.Option(metavar="COLUMN=A,B", help="Offer only the rows with one of these values.")
    ] = None,
    sheet: Annotated[
        str | None, typer.Option(help="The worksheet, or the database's table, if it has several.")
    ] = None,
    hours: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Working hours: day, from, to. TABLE then has the services.")
    ] = None,
    encoding: Annotated[
        str | None, typer.Option(metavar="NAME", help="Of text that is not Unicode.  [default: windows-1252]")
    ] = None,
    synonyms: Annotated[
        bool, typer.Option("--synonyms", help="Send the asked columns' values to ASKWISE_LLM_URL, to draft synonyms.")
    ] = False,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace the domain in DIR.")] = False,
    as_json: Json = False,
) -> None:
    """Make a domain from a table. Columns that you do not choose are proposed."""
    asked, told = (None if names is None else [*filter(str.strip, names.split(","))] for names in (ask, tell))
    filters = parse_assignments(only, "--only")
    made = askwise.init(
        table,
        out,
        ask=asked,
        tell=told,
        only=filters,
        sheet=sheet,
        hours=hours,
        encoding=encoding,
        synonyms=synonyms,
        overwrite=overwrite,
        log=note,
    )
    _describe(made, as_json)
    folder = shlex.quote(str(out) if out.is_absolute() else f"./{out}")
    note(f"Saved in {out / 'domain.yaml'}. Next: askwise train {folder} --out agent")


def check(
    source: DomainName,
    draw: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Draw the graph in a new .png, .svg or .pdf.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Validate a domain, and show its concepts, its task graph and what to know before training."""
    from askwise.domain.drawing import PICTURE_FORMATS, graph_lines, graph_picture
    from askwise.util.files import creating

    domain = askwise.load_domain(source)
    if draw:
        if (kind := draw.suffix.lower().lstrip(".")) not in PICTURE_FORMATS:
            raise AskwiseError(f"--draw: {draw} has no known format. End it in .png, .svg or .pdf.")
        with creating(draw) as file:
            file.write(graph_picture(domain.graph.root, kind))
        note(f"Saved in {draw}")
    _describe(domain, as_json)
    if not as_json:
        print("", *graph_lines(domain.graph.root), sep="\n")


def schema() -> None:
    """Print the JSON Schema of the domain file, for editors."""
    from askwise.domain.schema import json_schema

    print(json.dumps(json_schema(), indent=1))


def _describe(domain: "Domain", as_json: bool) -> None:
    from askwise.domain.review import review

    found, rows = review(domain), {name: len((task.plain or task).table) for name, task in domain.tasks.items()}
    told = {name: task.spec.tell for name, task in domain.tasks.items()}
    if as_json:
        summary = {"rows": sum(rows.values()), "tasks": rows, "roles": domain.concept_of, "tell": told}
        summary |= found._asdict() | {"impossible_goals": list(map(asdict, found.impossible_goals))}
        print(json.dumps(summary | {"concepts": domain.concepts}, indent=2))
        return
    print(f"{domain.spec.name} is valid. The ceiling on success is {found.ceiling:.3f}.")
    for name, count in rows.items():
        print(f"task {name}: {count} rows" + (f", tells {', '.join(told[name])}" if told[name] else ""))
    for name, values in domain.concepts.items():
        shown = ", ".join(values[:4]) + (", ..." if len(values) > 4 else "")
        print(f"concept {name}: {len(values)} values ({shown}), for {', '.join(domain.roles_of[name])}")
    for role, type in domain.open_types.items():
        print(f"role {role}: any {type.name}{f' ({detail})' if (detail := type.pattern or type.region) else ''}")
    for line in found.notes:
        print(f"note: {line}")

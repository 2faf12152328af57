"""`askwise fit` and `askwise audit`."""

import json
import re
from pathlib import Path
from typing import Annotated, Any

import typer

import askwise
from askwise.cli.shared import Json, note, parse_assignments
from askwise.util.errors import AskwiseError

_QUOTED = re.compile(r"""(?<= )('.*'|".*")(?= is )""")  # a cell, which must stay out of the policy's folder
SHOWN_ROWS = 20
Logs = Annotated[
    list[str], typer.Argument(metavar="LOG...", help="CSV, Excel, JSON Lines, transcripts, a served folder or a store.")
]
Columns = Annotated[
    list[str] | None,
    typer.Option("--column", metavar="OURS=YOURS", help="A column's name in your logs: call=session_id."),
]


def fit(
    logs: Logs,
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where to save the policy.")],
    values: Annotated[
        str | None, typer.Option(metavar="FILE", help="JSON or YAML with each concept's values, or a domain.")
    ] = None,
    wrong_cost: Annotated[
        list[str] | None,
        typer.Option(metavar="[CONCEPT=]COST", help="What a wrong value costs, in exchanges.  [default: 100]"),
    ] = None,
    columns: Columns = None,
    preset: Annotated[str, typer.Option(help="default, or paper for the model of Varges et al.")] = "default",
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace the policy in DIR.")] = False,
    as_json: Json = False,
) -> None:
    """Learn from call logs when to accept, verify or ask again."""
    from askwise.logs.values_file import read_values

    costs = (each.rpartition("=") for each in wrong_cost or ())
    result = askwise.fit(
        logs,
        out,
        values=read_values(values) if values else None,
        wrong_cost={name.strip() or "default": _number(cost, "--wrong-cost") for name, _, cost in costs},
        columns=parse_assignments(columns, "--column"),
        preset=preset,
        overwrite=overwrite,
    )
    _report_skipped(result["skipped"], out / "skipped-in-fit.txt")
    note(f"Saved in {out}")
    lines = [f"Fitted to {result['calls']} calls."]
    lines += [
        f"  {name}: {c['results']} results, {c['error_rate']:.0%} {'misread' if 'word_thresholds' in c else 'misheard'}"
        for name, c in result["concepts"].items()
    ]
    print(json.dumps(result, indent=2) if as_json else "\n".join([*lines, *result["notes"]]))


def audit(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A policy from `askwise fit`.")],
    logs: Logs,
    thresholds: Annotated[
        str | None,
        typer.Option(metavar="ACCEPT[,VERIFY[,YES]]", help="What you run today: 0.9 means to confirm below 0.9."),
    ] = None,
    columns: Columns = None,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A new file for the page.  [default: DIR/audit.html]")
    ] = None,
    as_json: Json = False,
) -> None:
    """Replay other calls to a fitted policy and to thresholds, and say which is better."""
    from askwise.logs.page import audit_page
    from askwise.util.files import creating, replacing

    own = [_number(each, "--thresholds") for each in thresholds.split(",")] if thresholds else []
    askwise.Confirmer.load(folder)  # so that a mistyped folder is not made for the page
    with creating(out) if out else replacing(folder / "audit.html") as file:
        result = askwise.audit(folder, logs, thresholds=own, columns=parse_assignments(columns, "--column"))
        file.write(audit_page(result).encode())
    _report_skipped(result["skipped"], folder / "skipped-in-audit.txt")
    note(f"Saved in {out or folder / 'audit.html'}")
    print(json.dumps(result, indent=2) if as_json else "\n".join(_summary(result)))


def _summary(result: dict[str, Any]) -> list[str]:
    from askwise.logs.verdict import LABELS, mean_figure

    lines = [result["verdict"], ""]
    lines.append(" " * 32 + "wrong values  exchanges  return")
    for label in (each for each in LABELS if each in result["correlated"]):
        wrong, exchanges, worth = (mean_figure(result, label, key) for key in ("wrong", "exchanges", "return"))
        lines.append(f"  {LABELS[label]:30}{wrong:12.1%}{exchanges:11.2f}{worth:8.2f}")
    return [*lines, *result["drift"], *result["notes"], "", f"Next: {result['next_step']}"]


def _number(text: str, option: str) -> float:
    try:
        return float(text)
    except ValueError:
        raise AskwiseError(f'{option}: "{text}" is not a number. Write it like 0.9 or 100.') from None


def _report_skipped(skipped: list[str], path: Path) -> None:
    from askwise.util.files import write_bytes

    for line in skipped[:SHOWN_ROWS]:
        note(f"Skipped {line}")
    path.unlink(missing_ok=True)
    if len(skipped) > SHOWN_ROWS:
        write_bytes(path, _QUOTED.sub("...", "\n".join(skipped)).encode() + b"\n")
        note(f"Skipped {len(skipped)} rows in all; they are listed in {path}")

"""Lays out the simulated Tables 1 and 2 as Markdown, beside the figures that Varges et al. measured with people."""

from collections.abc import Iterator, Sequence
from typing import Any

from askwise.papers.varges.experiment import TESTED_AGAINST

# Completion in percent, and mean exchanges with their deviation.
PAPER_TABLE_1 = {
    "RULE": {"lodging": "70.3, 13.0 (3.5)", "event": "66.7, 8.7 (2.5)", "all": "68.4"},
    "POMDP-Ia": {"lodging": "79.0, 22.0 (5.8)", "event": "84.3, 14.4 (4.3)", "all": "80.9"},
    "POMDP-Ib": {"lodging": "91.4, 19.8 (4.1)", "event": "94.2, 13.3 (2.9)", "all": "92.7"},
    "POMDP-IIb": {"lodging": "88.8, 21.7 (5.5)", "event": "86.5, 14.0 (5.2)", "all": "88.0"},
}
# First and final precision in percent.
_PAPER_CONCEPTS = ("activity", "location", "stars", "month", "day", "all")
PAPER_TABLE_2 = {
    "RULE": ((78, 74), (64, 74), (67, 70), (85, 89), (70, 76), (74, 78)),
    "POMDP-Ia": ((83, 88), (69, 73), (90, 97), (76, 86), (61, 76), (74, 83)),
    "POMDP-Ib": ((83, 96), (54, 69), (87, 96), (76, 83), (74, 82), (74, 84)),
    "POMDP-IIb": ((84, 84), (66, 76), (94, 96), (92, 93), (76, 90), (82, 88)),
}
PAPER_CHANGE = {"RULE": 5.2, "POMDP-Ia": 12.1, "POMDP-Ib": 13.3, "POMDP-IIb": 7.4}
PAPER_P = {"RULE": "< 0.05", "POMDP-Ia": "0.115", "POMDP-Ib": "< 0.05"}


def report_lines(result: dict[str, Any]) -> Iterator[str]:
    systems = result["systems"]
    tasks, concepts = (list(systems["RULE"][key]) for key in ("tasks", "precision"))
    scale = f", with {result['error_scale']:g} times the errors they were fitted to" * (result["error_scale"] != 1)
    how = " in synthetic speech" * result["spoken"]
    yield f"SIMULATION: {result['dialogues']} calls{how} to each system{scale}. Rows marked `paper` come from people."

    yield "\nTable 1. Completion in percent, and mean exchanges (deviation).\n"
    rows = []
    for name, system in systems.items():
        cells = [
            f"{100 * t['completion']:.1f}, {t['exchanges']:.1f} ({t['deviation']:.1f})"
            for t in system["tasks"].values()
        ]
        lead = "{mean:+.3f} ({low:+.3f} to {high:+.3f})".format(**system["lead_over_rule"]) * (name != "RULE")
        success, unwanted = (f"{system[each]:.3f}" for each in ("success", "unwanted"))
        rows.append([name, *cells, success, lead, unwanted, f"{system['reward']:.1f}"])
        if name in PAPER_TABLE_1:
            rows.append(["- paper", *(PAPER_TABLE_1[name].get(task, "") for task in tasks), *[""] * 4])
    yield from _markdown(["System", *tasks, "Success", "Lead over RULE (95%)", "Unwanted", "Reward"], rows)

    yield "\nTable 2. Precision in percent, first > final. Deviations are over 25 halves of the calls; p tests the"
    yield f"change in precision against {TESTED_AGAINST}'s.\n"
    rows = []
    for name, system in systems.items():
        cells = [f"{_percent(row['first'])} > {_percent(row['final'])}" for row in system["precision"].values()]
        deviation = {key: _percent(value) for key, value in system["deviation"].items()}
        change = f"{_percent(system['precision']['all']['change'])} ({deviation['change']})"
        p = "" if system["p"] is None else "< 0.001" if system["p"] < 0.001 else f"{system['p']:.3f}"
        rows.append([name, *cells, "{first}, {final}".format(**deviation), change, p])
        if name in PAPER_TABLE_2:
            paper = {
                c: f"{first} > {final}" for c, (first, final) in zip(_PAPER_CONCEPTS, PAPER_TABLE_2[name], strict=True)
            }
            rows.append(
                ["- paper", *(paper.get(c, "") for c in concepts), "", str(PAPER_CHANGE[name]), PAPER_P.get(name, "")]
            )
    yield from _markdown(["System", *concepts, "Deviation", "Change %", "p"], rows)


def _percent(share: float | None) -> str:
    return "-" if share is None else f"{100 * share:.1f}"


def _markdown(header: Sequence[str], rows: Sequence[Sequence[str]]) -> Iterator[str]:
    widths = [max(map(len, column)) for column in zip(header, *rows, strict=True)]
    for row in header, ["-" * width for width in widths], *rows:
        yield f"| {' | '.join(cell.ljust(width) for cell, width in zip(row, widths, strict=True))} |"

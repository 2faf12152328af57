"""Writes a loaded domain out again, as the copy that an agent keeps."""

import yaml

from askwise.domain.domain import DOMAIN_FILE, Domain
from askwise.domain.goal import goal_lines
from askwise.tables.hours_file import shift_lines
from askwise.tables.sheets.writing import json_rows


def domain_files(domain: Domain) -> dict[str, bytes]:
    """The files of a folder that loads as this domain, overrides included.

    Of a table they hold the rows on offer and the columns that are kept. A dataset is named, not copied.
    """
    spec, files = domain.spec.model_dump(mode="json", exclude_none=True), {}
    for number, (task, keys) in enumerate(zip(domain.tasks.values(), spec["tasks"].values(), strict=True), 1):
        if "table" in keys:
            keys["table"] = f"table-{number}.jsonl"
            keys.pop("sheet", None)
            plain = task.plain or task
            files[keys["table"]] = json_rows(map(plain.whole_row, range(len(plain.table))))
        if task.hours:
            keys["hours"] = f"hours-{number}.jsonl"
            files[keys["hours"]] = shift_lines(task.hours.shifts, task.spec.resource)
    if domain.spec.goals:
        spec["goals"], files["goals.jsonl"] = "goals.jsonl", goal_lines(domain.goals)
    return {DOMAIN_FILE: yaml.safe_dump(spec, allow_unicode=True, sort_keys=False).encode(), **files}

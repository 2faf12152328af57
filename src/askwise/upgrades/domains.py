"""Brings a domain of format 1 up to date, and reads the workbook that an agent of that format holds."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime, time
from typing import Any

from askwise.domain.domain import Domain
from askwise.domain.types import propose_type


def upgraded_domain(domain: Domain) -> Domain:
    """Format 1 had no types, so a slot without one gets the type that its values suggest."""
    if domain.spec.format != 1 or domain.spec.dataset:
        return domain
    slots = dict.fromkeys([*domain.roles, *(slot for task in domain.tasks.values() for slot in task.spoken)])
    types = {slot: domain.types.get(slot) or propose_type(slot, domain.values_of(slot)) for slot in slots}
    return replace(domain, types={slot: type for slot, type in types.items() if type})


def saved_rows(worksheet: Any) -> Iterator[tuple[int, list[str]]]:
    """The line and the cells of each row of an openpyxl worksheet, as the agent's policies and conversations know them.

    Only an agent of format 1 holds a workbook. Its cells were read as they are stored, and not as Excel shows them.
    """
    worksheet.reset_dimensions()  # a file may claim a size that it does not have
    for line, row in enumerate(worksheet.iter_rows(), 1):
        if any(map(str.strip, cells := list(map(_stored_text, row)))):
            yield line, cells


def _stored_text(cell: Any) -> str:
    value = cell.value
    if isinstance(value, datetime | time):
        text = str(value).removesuffix(" 00:00:00").removesuffix(":00")
        return text.removeprefix("0") if isinstance(value, time) and cell.number_format.startswith("h:") else text
    if isinstance(value, int) and set(cell.number_format) == {"0"}:
        return str(value).zfill(len(cell.number_format))
    return "" if value is None else f"{value:.15g}" if isinstance(value, float) else str(value)

"""The rows that a dialogue is about, as it stands."""

from collections.abc import Mapping

import numpy as np

from askwise.dialogue.state import DialogueState
from askwise.domain.domain import Domain, Task
from askwise.domain.table import Rows

MAX_OPTIONS = 3


def matching_rows(task: Task, stated: Mapping[str, str], state: DialogueState) -> Rows:
    """Those with the stated values, less any that the user has ruled out."""
    rows = task.table.find(task.query(stated))
    for slot, value in state.refused:
        if slot in task.columns:
            rows = np.setdiff1d(rows, task.table.find(task.query({slot: value})), assume_unique=True)
    if state.passed:
        rows = rows[~np.isin(rows, [row for name, row in state.passed if name == task.name])]
    return rows


def first_row(domain: Domain, state: DialogueState) -> tuple[Task, int] | None:
    """The row that answers and bookings are about, if any matches."""
    task, stated = domain.search(state.known, state.evidence)
    return (task, int(rows[0])) if task and len(rows := matching_rows(task, stated, state)) else None


def options(domain: Domain, state: DialogueState, role: str, most: int = MAX_OPTIONS) -> tuple[str, ...]:
    """Values of a role that would give a result, with everything else as it is."""
    task, stated = domain.search(state.known, state.evidence)
    if task is None or role not in task.columns:
        return ()
    rows = matching_rows(task, {slot: value for slot, value in stated.items() if slot != role}, state)
    spellings = (task.value(row, role) for row in rows[:1000].tolist())
    values = dict.fromkeys(value and domain.spelling(domain.concept_of.get(role, role), value) for value in spellings)
    return tuple(value for value in values if value)[:most]

"""The row that the agent has named, and whether the user agrees to book it."""

from askwise.dialogue.acts import HAND_OFF, Act
from askwise.dialogue.search import first_row, matching_rows
from askwise.dialogue.state import DialogueState
from askwise.dialogue.turn import Result
from askwise.domain.domain import Domain
from askwise.domain.symbols import SPECIAL_VALUES, fold
from askwise.nlu.meaning import Meaning

SURE = 0.7  # the least confidence in a consent that books


def is_standing(state: DialogueState) -> bool:
    return state.booked and not state.complaints and not state.decision


def on_offer(domain: Domain, state: DialogueState) -> Result | None:
    """The row that the agent has named, unless the user has since objected or changed something."""
    handed_off = state.agent_act and state.agent_act.type == HAND_OFF.type
    if handed_off or not is_standing(state) or not (found := first_row(domain, state)):
        return None
    task, row = found
    if not state.booking or (state.booking.task, state.booking.row) != (task.name, row):
        return None
    _, stated = domain.search(state.known, state.evidence)
    values = {role: each for role, each in stated.items() if role in domain.roles and each not in SPECIAL_VALUES}
    return Result(task.name, values, domain.whole_row(task, row), row)


def name_of_row(domain: Domain, state: DialogueState) -> str | None:
    if not (found := first_row(domain, state)):
        return None
    task, row = found
    return task.value(row, task.naming) if task.naming and task.naming not in domain.roles else None


def is_only_match(domain: Domain, state: DialogueState) -> bool:
    task, stated = domain.search(state.known, state.evidence)
    return task is not None and len(matching_rows(task, stated, state)) <= 1


def accepts(domain: Domain, state: DialogueState, offer: Result, heard: Act, meanings: list[Meaning]) -> bool:
    """A sure consent to the offer as it was made, with no value that changes it."""
    task, last = domain.tasks[offer.task], state.agent_act
    standing = {slot: task.value(offer.row_number, slot) or "" for slot in task.columns} | offer.values
    unchanged = all(fold(standing.get(slot, "")) == fold(value) for slot, value in heard.inform.items())
    consent = any(each.kind == "consent" and each.confidence >= SURE for each in meanings)
    ignored = any(each.kind == "unused" for each in meanings)
    return bool(consent and unchanged and not ignored and last and last.type == "inform")

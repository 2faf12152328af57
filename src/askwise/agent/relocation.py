"""A state holds rows by their numbers. When the table changes under a chat, they are found again by their cells."""

from dataclasses import replace
from typing import NamedTuple

from askwise.dialogue.acts import Act
from askwise.dialogue.operations import listed, offer_of
from askwise.dialogue.state import NO_OFFER, DialogueState
from askwise.domain.domain import Domain

Positions = list[bool]  # for each row that the prompt names, whether it is still there


class NamedRow(NamedTuple):
    task: str
    number: int
    cells: dict[str, str | None]


def named_rows(domain: Domain, state: DialogueState) -> list[NamedRow]:
    offer, prompt = state.offer, state.agent_act or Act("greeting")
    named = [(offer.task or "", row) for row in (*offer.rows, *offer.passed)]
    named += [*((prompt.task or "", row) for row in prompt.named_rows), *state.gone]
    return [NamedRow(task, row, domain.tasks[task].whole_row(row)) for task, row in dict.fromkeys(named)]


def relocate(state: DialogueState, named: list[NamedRow], domain: Domain) -> Positions:
    """A row counts as the same only if all that is said of it is, so that no yes books another price.

    In a list, a neighbour stands in for a row that is gone, so that "the third" still means what the user heard.
    """
    today, numbers = state.now.date(), dict[tuple[str | None, int], int]()
    for name, number, cells in (each for each in named if each.task in domain.tasks):
        task = domain.tasks[name]
        for row in domain.finders[name].rows(cells, today, today)[:1]:
            spoken = [task.by_slot(each) for each in (cells, task.whole_row(row))]
            if all(
                each == spoken[1].get(slot)
                for slot, each in spoken[0].items()
                if task.spoken[slot] != task.capacity_column
            ):
                numbers[name, number] = row

    def moved(task: str | None, rows: tuple[int, ...]) -> tuple[int, ...]:
        return tuple(numbers[task, row] for row in rows if (task, row) in numbers)

    offer, prompt = state.offer, state.agent_act or Act("greeting")
    state.gone = tuple((task, numbers[task, row]) for task, row in state.gone if (task, row) in numbers)
    state.booking = state.booking and listed(domain, state, state.booking)
    state.offer = offer._replace(rows=moved(offer.task, offer.rows), passed=moved(offer.task, offer.passed))
    if state.booking and offer.phase == "booked":
        state.offer = offer_of(state.booking)
    elif offer.rows and not state.offer.rows:
        state.offer = NO_OFFER
    if prompt.type == "confirm_cancel" and state.booking:
        state.agent_act = replace(prompt, row=None, cells=domain.tasks[state.booking.task].by_slot(state.booking.cells))
    elif remaining := moved(prompt.task, prompt.named_rows):
        rows = tuple(numbers.get((prompt.task, row), remaining[0]) for row in prompt.rows)
        state.agent_act = replace(prompt, rows=rows, row=None if prompt.row is None else remaining[0])
        return [(prompt.task, row) in numbers for row in prompt.named_rows]
    elif prompt.named_rows:
        state.agent_act = Act("ask_change")
    return [False] if offer.phase in ("listed", "chosen", "read_back") and state.offer is NO_OFFER else []


def close_ranks(state: DialogueState, heard: Act, positions: Positions) -> tuple[Act, bool]:
    """Takes the stand-ins out of the prompt. Returns the act as it now has to be, and whether its row is gone."""
    if all(positions):
        return heard, False
    prompt = state.agent_act
    if not prompt or not any(positions):
        return heard, True
    state.agent_act = replace(
        prompt, rows=tuple(row for row, stays in zip(prompt.rows, positions, strict=True) if stays)
    )
    places = {str(n): n for n in range(1, len(positions) + 1)} | {"-1": len(positions)}
    pointed = {each: places.get(each.value or "") for each in heard.others if each.kind in ("choose", "about")}
    if any(place and not positions[place - 1] for place in pointed.values()):
        state.agent_act = Act("ask_change")
        return heard, True
    others = (
        each._replace(value=str(sum(positions[:place]))) if (place := pointed.get(each)) else each
        for each in heard.others
    )
    return replace(heard, others=tuple(others)), False

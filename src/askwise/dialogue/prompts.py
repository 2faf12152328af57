"""Fills the agent's questions and offers from the table. Nothing here changes the state."""

import math
from collections.abc import Sequence
from dataclasses import replace
from operator import itemgetter

from askwise.dialogue.acts import Act
from askwise.dialogue.situation import plan_of, search_of, values_of
from askwise.dialogue.state import UNLISTED, DialogueState
from askwise.domain.catalogue import Search
from askwise.domain.domain import Domain, Task
from askwise.domain.graph import Plan
from askwise.domain.symbols import ANY
from askwise.domain.wishes import OPEN

MAX_ROWS = 3  # in a list
MAX_UNASKED = 5  # a question names its possible answers if they are no more than this
MAX_GUESSES = EXAMPLES = 3


def possible_values(domain: Domain, role: str, search: Search | None) -> Sequence[str]:
    """Those that would give a result, with the other wishes as they are. Failing that, all of them."""
    if search and role in search.task.spoken:
        return search.opened(role).values(role) or domain.values_of(role)
    return domain.values_of(role)


def question(domain: Domain, state: DialogueState, role: str, with_examples: bool = False) -> Act:
    """People have not seen the table, so they are told what there is if that is little, or if they need help."""
    search = search_of(domain, state, plan_of(domain, state))
    is_column = search is not None and role in search.task.match
    if role in domain.flags or not (is_column or with_examples):
        return Act("request", {}, (role,))
    values = possible_values(domain, role, search)
    named = tuple(values if len(values) <= MAX_UNASKED else values[: EXAMPLES * with_examples])
    return Act("request", {}, (role,), options=named, count=len(named), total=len(values))


def verify(state: DialogueState, role: str, value: str) -> Act:
    form = state.roles[role].form if role in state.roles else None
    return Act("confirm_question", {role: value}, wishes=form and {role: form})


def check_guess(state: DialogueState, role: str) -> Act:
    guess = state.roles[role].guess
    assert guess
    return Act(
        "confirm_question", {role: guess.lead or ANY}, wishes={role: guess} if guess.bounds or guess.among else None
    )


def listing(domain: Domain, state: DialogueState, search: Search) -> list[Act]:
    """The next few rows that match or, if none does, the nearest. It is empty if all have been passed over."""
    catalogue, passed, task = search.catalogue, state.offer.passed, search.task
    missed: tuple[str, ...] = ()
    if search.count:
        rows = search.in_order(state.order)[: MAX_ROWS + len(passed)].tolist()
        rows, told = [row for row in rows if row not in passed][:MAX_ROWS], []
    else:
        rows = nearest(domain, state, search)[:MAX_ROWS]
        missed = tuple(dict.fromkeys(slot for row in rows for slot in catalogue.missed(row, search.wishes)))
        told = [Act("no_match", task=task.name, wishes=dict(search.wishes), slots=missed, count=len(rows))]
    if not rows:
        return []
    slots = _telling_apart(domain, search, rows, [*missed, *(state.order or ())[:1]])
    count, total = len(passed) + len(rows), search.count
    shared = _shared(domain, search, rows, slots) if len(rows) > 1 else {}
    return [*told, Act("offer", shared, task=task.name, rows=tuple(rows), slots=slots, count=count, total=total)]


def nearest(domain: Domain, state: DialogueState, search: Search) -> list[int]:
    """A point on a scale gives way first, and what names the thing last. A revision or a refusal never does."""
    revised = state.order and next((s for s, wish in search.wishes if s == state.order.slot and wish.bounds), None)
    places, costs = {role: place for place, role in enumerate(domain.roles)}, {}
    for slot, wish in search.wishes:
        is_required = slot in domain.roles and not domain.roles[slot].optional
        if wish.refused and not (wish.among or wish.bounds):
            cost = math.inf
        elif slot in domain.types:
            cost = math.inf if slot == revised else 1 + 0.1 * is_required
        elif slot in domain.roles:
            cost = (math.inf if revised else 2.5) if is_required else 1.3
        else:
            cost = 5
        costs[slot] = cost - places.get(slot, 0) / 1e4  # of two, the later role gives way
    return search.catalogue.nearest(search.wishes, costs, state.offer.passed)


def about_row(type: str, domain: Domain, state: DialogueState, plan: Plan, row: int) -> Act:
    """The whole of what is booked or found: the user's values, and all that the row settles for them."""
    task, roles = domain.tasks[plan.task or ""], state.roles
    wished = [slot for slot in task.spoken if slot in roles and (roles[slot].wish.lead or ANY) != ANY]
    slots = tuple(dict.fromkeys([*domain.essentials(task), *wished]))
    return Act(type, values_of(state, plan), row=row, task=task.name, slots=slots)


def about_booking(type: str, domain: Domain, state: DialogueState) -> Act:
    assert state.booking
    booking, task = state.booking, domain.tasks[state.booking.task]
    act = Act(type, booking.values, task=task.name, slots=domain.essentials(task), reference=booking.reference)
    if booking.row != UNLISTED and (not booking.cells or booking.cells == task.whole_row(booking.row)):
        return replace(act, row=booking.row)
    return replace(act, cells=task.by_slot(booking.cells))


def _shared(domain: Domain, search: Search, rows: list[int], shown: tuple[str, ...]) -> dict[str, str]:
    """What the listed rows have in common, and the user has not asked for."""
    task, wishes = search.task, dict(search.wishes)
    unsaid = [slot for slot in _chosen_by(domain, task) if slot not in shown and not wishes.get(slot, OPEN).single]
    return {slot: cell for slot in unsaid if (cell := task.value(rows[0], slot))}


def _chosen_by(domain: Domain, task: Task) -> list[str]:
    """A phone number is told with a row, but nobody chooses by it."""
    return [slot for slot in domain.essentials(task) if slot in task.match or slot in domain.types]


def _telling_apart(domain: Domain, search: Search, rows: list[int], stressed: Sequence[str]) -> tuple[str, ...]:
    """The name, what people choose by where it differs, and as much else as it takes to tell the rows apart."""
    task, cells_of = search.task, itemgetter(*rows)
    slots = _chosen_by(domain, task)
    if len(rows) == 1:
        wishes = dict(search.wishes)
        slots = [slot for slot in slots if not wishes.get(slot, OPEN).single]
    else:
        slots = [slot for slot in slots if len(set(cells_of(task.cells[slot]))) > 1]
    slots = [slot for slot in dict.fromkeys([task.naming or "", *slots, *stressed]) if slot in task.spoken]

    def kinds(slots: list[str]) -> int:
        return len(set(zip(*[cells_of(task.cells[slot]) for slot in slots], strict=True))) or 1

    told_apart = kinds(slots) if len(rows) > 1 else 1
    for slot in task.spoken if told_apart < len(rows) else ():
        if (with_it := kinds([*slots, slot])) > told_apart:
            slots, told_apart = [*slots, slot], with_it
    return tuple(slots or task.spoken)

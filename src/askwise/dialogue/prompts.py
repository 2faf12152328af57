"""Fills the agent's questions and offers from the inventory. Nothing here changes the state."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

from askwise.dialogue.agent_acts import AboutWishes, AgentAct, Check, Listing, Objection, Question, Summary
from askwise.dialogue.situation import inventory_of, search_of, values_of
from askwise.dialogue.state import NO_ROLE, Booking, DialogueState
from askwise.domain.domain import Domain
from askwise.domain.graph import Plan
from askwise.domain.index import Order
from askwise.domain.option import Option
from askwise.domain.search import Search
from askwise.domain.symbols import ANY
from askwise.domain.task import Task
from askwise.domain.wishes import OPEN

MAX_ROWS = 3  # in a list
MAX_UNASKED = 5  # a question names its possible answers if they are no more than this
MAX_GUESSES = EXAMPLES = 3


def possible_values(domain: Domain, role: str, search: Search | None) -> Sequence[str]:
    """The values that would give a result, with the other wishes as they are. Failing that, all of them."""
    if search and role in search.task.spoken:
        return search.opened(role).values(role) or domain.values_of(role)
    return domain.values_of(role)


def question(domain: Domain, state: DialogueState, role: str, with_examples: bool = False) -> Question:
    """People have not seen the table, so they are told what there is if that is little, or if they need help."""
    search = search_of(domain, state)
    is_column = search is not None and role in search.task.match
    if role in domain.flags or not (is_column or with_examples or role == domain.spec.chooser):
        return Question("request", role)
    values = possible_values(domain, role, search)
    named = tuple(values if len(values) <= MAX_UNASKED else values[:EXAMPLES] if with_examples else ())
    return Question("request", role, named, len(named), len(values))


def verify(state: DialogueState, role: str, value: str) -> Check:
    """It also names what is held as refused for the role, since a yes counts for both."""
    wish = (state.roles.get(role, NO_ROLE).form or OPEN).led_by(value)
    for check in state.held:
        if check.role == role:
            wish = wish._replace(refused=check.wish.refused)
    return Check("confirm_question", role, wish)


def unavoidable_doubt(domain: Domain, state: DialogueState, plan: Plan) -> AgentAct | None:
    """The prompt for a doubt that no manager may pass over: an unsure value, a held check, or a value in dictation."""

    def is_of_use(name: str) -> bool:
        return plan.task is None or plan.task in domain.tasks_of.get(name, ())

    unsure = [name for name, role in state.roles.items() if role.is_unsure and is_of_use(name)]
    held = [check for check in state.held if is_of_use(check.role or "")]
    if held and not unsure:
        return held[0]
    dictated = [name for name in plan.roles if name in domain.open_types]
    for name in (*unsure, *dictated):
        if doubt := state.roles.get(name, NO_ROLE).pending:
            is_check = doubt.action == "verify" and doubt.value
            return verify(state, name, doubt.value or "") if is_check else Question("request", name, retry=doubt.retry)
    return None


def listing(domain: Domain, state: DialogueState, search: Search, most: int = MAX_ROWS) -> list[AgentAct]:
    """The next few options that match or, if none does, the nearest. It is empty if all have been passed over."""
    passed, order = state.offer.passed, state.order
    if search.count and not passed:
        key = "listing", order, most
        return [search.derived(key, lambda: _listing_of(search, domain, order, search.first(most, order), 0))]
    if search.count:
        rows = search.first(most, order, passed)
        return [_listing_of(search, domain, order, rows, len(passed))] if rows else []
    if not (rows := nearest(domain, state, search)[:most]):
        return []
    missed = tuple(dict.fromkeys(slot for row in rows for slot in domain.missed(row, search.wishes)))
    return [*no_match(state, search, missed, len(rows)), _listing_of(search, domain, order, rows, len(passed), missed)]


def _listing_of(
    search: Search, domain: Domain, order: Order | None, rows: list[Option], passed: int, missed: tuple[str, ...] = ()
) -> Listing:
    slots = _telling_apart(domain, search, rows, [*missed, *(order or ())[:1]])
    shared = _shared(domain, search, rows, slots) if len(rows) > 1 else {}
    prices = tuple(map(search.inventory.total, rows)) if search.inventory.demand.checkout else ()
    return Listing("offer", search.task.name, tuple(rows), slots, shared, passed + len(rows), search.count, prices)


def no_match(state: DialogueState, search: Search, missed: tuple[str, ...] = (), nearest: int = 0) -> list[AgentAct]:
    """It names all that the search went by and, for a stay, the night that is full."""
    task, told = search.task, list[AgentAct]()
    needs = {role: wish for role in task.demand_roles if (wish := state.roles.get(role, NO_ROLE).wish).single}
    if task.spec.stay and (night := search.inventory.full_night(search.wishes)):
        told.append(Objection("night_full", {task.spec.stay[0]: night.isoformat()}))
    return [*told, AboutWishes("no_match", dict(search.wishes) | needs, missed, nearest)]


def again(prompt: AgentAct, was_heard: bool) -> AgentAct:
    """A prompt as it is put a second time. A list that the user has just heard is not read out again."""
    return replace(prompt, is_reminder=was_heard) if isinstance(prompt, Listing) and prompt.rows[1:] else prompt


def nearest(domain: Domain, state: DialogueState, search: Search) -> list[Option]:
    """A point on a scale gives way first, and what names the thing last. A revision or a refusal never does."""
    revised = state.order and next((s for s, wish in search.wishes if s == state.order.slot and wish.bounds), None)
    places, costs = {role: place for place, role in enumerate(domain.roles)}, {}
    for slot, wish in search.wishes:
        is_required = slot in domain.roles and not domain.roles[slot].optional
        if wish.refused and not (wish.among or wish.bounds):
            cost = math.inf
        elif slot in domain.stays.values():
            cost = 3  # another room on those nights is nearer than a shorter stay
        elif slot in domain.types:
            cost = math.inf if slot == revised else 1 + 0.1 * is_required
        elif slot in domain.roles:
            cost = (math.inf if revised else 2.5) if is_required else 1.3
        else:
            cost = 5
        costs[slot] = cost - places.get(slot, 0) / 1e4  # of two, the later role gives way
    return search.nearest(MAX_ROWS, costs, state.offer.passed)


def about_row(
    type: Literal["read_back", "found"], domain: Domain, state: DialogueState, plan: Plan, row: Option
) -> Summary:
    """The whole of what is to be booked or is found: the user's values, and all that the row settles for them."""
    task, roles = domain.tasks[row.task], state.roles
    wished = [slot for slot in task.spoken if slot in roles and (roles[slot].wish.lead or ANY) != ANY]
    slots = tuple(dict.fromkeys([*domain.essentials(task), *wished]))
    notes, total = state.notes if type == "read_back" else (), total_of(domain, state, row)
    return Summary(type, row.task, row, values_of(state, plan), slots, notes=notes, total=total)


def total_of(domain: Domain, state: DialogueState, row: Option) -> str:
    """The whole price of an option. It is empty until the party and the nights are known."""
    task, known = domain.tasks[row.task], state.roles
    if not task.spec.price:
        return ""
    if state.booking and state.booked:
        return state.booking.total
    is_open = any(
        known.get(role, NO_ROLE).wish.value is None for role in task.demand_roles if not domain.roles[role].optional
    )
    return "" if is_open else inventory_of(domain, state, row.task).total(row)


def about_booking(
    type: Literal["confirm_cancel", "booked", "status", "located", "replaces"], domain: Domain, booking: Booking
) -> Summary:
    slots = domain.essentials(domain.tasks[booking.task])
    return Summary(
        type,
        booking.task,
        booking.option,
        booking.values,
        slots,
        booking.told_reference,
        notes=booking.notes,
        total=booking.total,
    )


def _shared(domain: Domain, search: Search, rows: list[Option], shown: tuple[str, ...]) -> dict[str, str]:
    """What the listed rows have in common, and the user has not asked for."""
    task, wishes = search.task, dict(search.wishes)
    unsaid = [slot for slot in _chosen_by(domain, task) if slot not in shown and not wishes.get(slot, OPEN).single]
    return {slot: cell for slot in unsaid if (cell := rows[0].cells.get(slot))}


def _chosen_by(domain: Domain, task: Task) -> list[str]:
    """A phone number is told with a row, but nobody chooses by it."""
    return [slot for slot in domain.essentials(task) if slot in task.match or slot in domain.types]


def _telling_apart(domain: Domain, search: Search, rows: list[Option], stressed: Sequence[str]) -> tuple[str, ...]:
    """The name, what people choose by where it differs, and as much else as it takes to tell the rows apart."""
    task = search.task
    slots = _chosen_by(domain, task)
    if len(rows) == 1:
        wishes = dict(search.wishes)
        slots = [slot for slot in slots if not wishes.get(slot, OPEN).single]
    else:
        slots = [slot for slot in slots if len({row.cells.get(slot) for row in rows}) > 1]
    slots = [slot for slot in dict.fromkeys([task.naming or "", *slots, *stressed]) if slot in task.spoken]

    def kinds(slots: list[str]) -> int:
        return len({tuple(map(row.cells.get, slots)) for row in rows})

    told_apart = kinds(slots) if len(rows) > 1 else 1
    for slot in task.spoken if told_apart < len(rows) else ():
        if (with_it := kinds([*slots, slot])) > told_apart:
            slots, told_apart = [*slots, slot], with_it
    return tuple(slots or task.spoken)

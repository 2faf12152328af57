"""Answers the user's questions in the turn in which they are asked: about the row in hand, or about all that match."""

import math
from dataclasses import replace
from typing import cast

from askwise.dialogue import prompts
from askwise.dialogue.acts import Meaning
from askwise.dialogue.agent_acts import (
    ASK_MORE,
    AboutSlot,
    AboutTask,
    AboutWishes,
    Inform,
    Listing,
    NoMore,
    Question,
    Remark,
)
from askwise.dialogue.situation import plan_of, search_of, values_of
from askwise.dialogue.state import NO_ROLE
from askwise.dialogue.tracker import Tracker
from askwise.dialogue.user_turn import UserTurn
from askwise.domain.domain import Domain
from askwise.domain.graph import Plan
from askwise.domain.option import Option
from askwise.domain.prices import total_price
from askwise.domain.search import Search
from askwise.domain.symbols import ANY, NONE
from askwise.domain.types import ANY_DAY
from askwise.domain.wishes import COMPARE, Relation, Wish, exactly

MAX_VALUES, PAGE = 8, 6  # more values than the first are named so many at a time


def cell_of(row: Option, slot: str) -> Inform:
    return Inform("inform", {slot: row.cells.get(slot, NONE)}, row, row.task)


class Answers:
    def __init__(self, domain: Domain, tracker: Tracker) -> None:
        self._domain, self._tracker = domain, tracker

    def hear(self, turn: UserTurn) -> None:
        domain, state = self._domain, turn.state
        plan = plan_of(domain, state)
        for slot in dict.fromkeys(self._of_this_task(plan, each) for each in turn.act.request):
            if slot is None:
                turn.tell_aside(Remark("cannot_answer"))
            elif slot in domain.searched or slot in domain.roles:
                self._answer(turn, plan, slot)
            elif not turn.prompt.named_rows:  # to ask for the task is to ask the agent to go on
                turn.dealt_with = True
        checks = [each for each in turn.act.others if each.kind == "check" and each.value]
        for slot in dict.fromkeys(each.slot for each in checks if each.slot):
            self._check(turn, plan, slot, [each for each in checks if each.slot == slot])
        for meaning in turn.act.others:
            if meaning.kind == "status":
                self._tell_status(turn)
            elif meaning.kind == "help" and (topic := meaning.slot or self._browsed(turn, plan)):
                self._name_values(turn, plan, topic)
        if "repeat" in turn.kinds and state.offer.phase == "booked" and "status" not in turn.kinds:
            self._tell_status(turn)  # it is the reference that they have missed, and not "anything else?"
        if "another" in turn.kinds and not (turn.dealt_with or state.offer.rows) and (role := turn.prompt.role):
            self._name_values(turn, plan, role, turn.prompt.count if isinstance(turn.prompt, Question) else 0)

    def _of_this_task(self, plan: Plan, slot: str) -> str | None:
        """For another task's slot, returns this task's of the same concept, if it has just one."""
        domain, concept = self._domain, self._domain.concept_of.get(slot, slot)
        if plan.task is None or plan.task in domain.tasks_of.get(slot, (plan.task,)):
            return slot
        alike = [each for each in domain.searched_on(plan) if domain.concept_of.get(each, each) == concept]
        return alike[0] if len(alike) == 1 else None

    def _tell_status(self, turn: UserTurn) -> None:
        """Say the booking in hand or, if this task has none, those of the others."""
        bookings = [turn.state.booking] if turn.state.booking else turn.state.earlier
        turn.tell(*(prompts.about_booking("status", self._domain, each) for each in bookings))
        if not bookings:
            turn.tell(Remark("not_booked"))
        turn.progress = True

    def _answer(self, turn: UserTurn, plan: Plan, slot: str) -> None:
        state = turn.state
        if turn.changed and state.row is None and slot not in turn.act.inform and slot in self._domain.searched:
            if state.roles.get(slot, NO_ROLE).wish.single:  # it is left from before, and about other rows
                self._tracker.forget(turn, slot)
        search = search_of(self._domain, state, plan)
        turn.advance()
        if search is None or slot not in search.task.spoken:
            if slot in self._domain.roles and (value := state.roles.get(slot, NO_ROLE).wish.single):
                turn.tell(Inform("inform", {slot: value}))
            elif slot in self._domain.roles:
                self._name_values(turn, plan, slot)
            else:
                self._defer(turn, slot)
        elif (row := _row_in_hand(turn, search)) is not None and not _asks_beyond_list(turn, slot):
            turn.tell(*self._about(turn, row, slot))
        else:
            self._name_values(turn, plan, slot, is_aside=True)

    def _about(self, turn: UserTurn, row: Option, slot: str) -> list[Inform]:
        """A time comes with its end, and a price with the total. That of a stay comes alone, as nights may differ."""
        state, layout, told = turn.state, self._domain.inventories[row.task].layout, [cell_of(row, slot)]
        if slot == layout.time and (end := layout.end_of(row, {})):
            return [*told, Inform("until", {slot: f"{end:%H:%M}"})]
        total = prompts.total_of(self._domain, state, row) if slot == layout.task.price_slot else ""
        if total and total != row.cells.get(slot):
            told = [*(() if layout.task.checkout else told), Inform("total", {slot: total})]
        totals = [*(each.total or None for each in state.earlier), total]
        if total and state.earlier and state.booked and (whole := total_price(totals, 1)):
            told.append(Inform("grand_total", {slot: whole}))
        return told

    def _name_values(self, turn: UserTurn, plan: Plan, slot: str, named: int = 0, is_aside: bool = False) -> None:
        """Name the matching rows' values after the first `named`, and ask for one if the user can choose by it."""
        domain, state, search = self._domain, turn.state, search_of(self._domain, turn.state, plan)
        if slot not in domain.roles and slot not in domain.searched:
            return
        turn.advance()
        if slot in domain.roles and slot not in plan.roles:  # first the graph has to lead there
            return
        if search and slot in search.task.spoken:
            if not search.count and slot not in turn.act.inform and search.without(slot).count:
                self._tracker.forget(turn, slot)  # it is all that stands in the way
            is_narrowed = is_aside and search.count
            values = (search if is_narrowed else search.opened(slot)).values(slot)
            if is_aside and len(values) == 1 and search.has_empty(slot):
                self._defer(turn, slot)  # the one value is not that of them all
                return
            if state.offer.phase == "listed" and isinstance(turn.prompt, Listing) and is_aside and len(values) > 1:
                slots = tuple(dict.fromkeys((*turn.prompt.slots, slot)))
                turn.ask(replace(turn.prompt, slots=slots, is_reminder=False))
        else:
            values = tuple(domain.values_of(slot))
        is_choosable = slot in domain.roles or slot in domain.row_names
        if not is_choosable and slot not in domain.types and len(values) > 1:
            if not turn.due:
                self._defer(turn, slot)
            return
        if not values:  # the nearest rows follow
            return
        named = named if named < len(values) else 0
        page = values if len(values) <= MAX_VALUES else values[named : named + PAGE]
        if "another" in turn.kinds and not named:
            turn.tell(NoMore("no_more", len(values)))
        count = len(values) if page is values else named + len(page)
        turn.tell(AboutSlot("values", slot, page, count, len(values)))
        if state.booking:
            if state.offer.phase != "booked" and not turn.due:
                turn.tell(Remark("stands"))
            turn.ask(ASK_MORE)
        elif is_choosable and len(values) > 1 and not (is_aside and domain.types.get(slot) == "money"):
            turn.ask(Question("request", slot, page, count, len(values)))

    def _browsed(self, turn: UserTurn, plan: Plan) -> str | None:
        """What "what is there?" is about: the role just asked, or the next one. If rows are few, they are listed."""
        domain, state = self._domain, turn.state
        search, known = search_of(domain, state, plan), state.known
        if search and search.wishes and any(role in turn.act.inform for role in domain.graph.deciding):
            return search.task.naming  # as in "which hotels are there?"
        if (asked := turn.prompt.role) and asked not in known:
            return asked
        if state.offer.rows and not turn.changed:
            turn.tell(AboutTask("help", plan.task))
            return None
        turn.advance()
        if search is None:
            return next((role for role in plan.roles if role not in known), None)
        differing = search.spreads() if search.count > prompts.MAX_ROWS else {}
        return next((role for role in plan.roles if role in differing and role not in known), None)

    def _check(self, turn: UserTurn, plan: Plan, slot: str, checks: list[Meaning]) -> None:
        """As in "is it under $20?". "Is it 2D or 3D?" has no yes or no, and asks for the value."""
        search, values = search_of(self._domain, turn.state, plan), tuple(each.value or "" for each in checks)
        bounds = tuple((cast(Relation, each.relation), each.value or "") for each in checks if each.relation in COMPARE)
        if search is None or slot not in search.task.spoken or (values[1:] and checks[0].relation == "="):
            self._answer(turn, plan, slot)
            return
        if bounds and slot in self._domain.scales:
            wish = Wish(ANY, bounds=bounds)
        else:
            wish = Wish(ANY, values) if values[1:] else exactly(values[0])
        domain, row = self._domain, _row_in_hand(turn, search)
        wish = domain.resolved(slot, wish, turn.state.now.date())
        if row is not None and wish.single and self._is_total(turn, plan, row, slot, wish.single):
            turn.tell(Remark("affirm"), Inform("total", {slot: wish.single}))
        elif row is not None:
            if slot in row.cells:
                turn.tell(Remark("affirm" if domain.meets(row, slot, wish) else "negate"))
            turn.tell(cell_of(row, slot))
        elif search.count:
            turn.tell(AboutWishes("count", {slot: wish}, count=search.count_meeting(slot, wish), total=search.count))
        elif rows := turn.state.offer.rows:
            count = sum(domain.meets(each, slot, wish) for each in rows)
            turn.tell(AboutWishes("count", {slot: wish}, count=count, total=len(rows)))
        turn.advance()

    def _is_total(self, turn: UserTurn, plan: Plan, row: Option, slot: str, amount: str) -> bool:
        """Whether an amount is the total or, in a task without a `price`, the row's one price times the party."""
        domain, task, values = self._domain, self._domain.tasks[row.task], values_of(turn.state, plan)
        if slot == task.price_slot:
            whole = prompts.total_of(domain, turn.state, row)
            return whole not in ("", row.cells.get(slot)) and exactly(amount).allows(
                whole, domain.scales[slot], ANY_DAY
            )
        prices = [each for each in row.cells if domain.types.get(each) == "money"]
        counts = [role for role in plan.roles if domain.types.get(role) == "number" and role not in task.spoken]
        parties = [task.spec.party] if task.spec.party else counts
        if prices != [slot] or len(parties) != 1 or parties[0] not in values:
            return False
        party = domain.scales[parties[0]].place(values[parties[0]], ANY_DAY) or 0
        price, total = (domain.scales[slot].place(each, ANY_DAY) for each in (row.cells[slot], amount))
        return bool(price and total and party > 1 and math.isclose(price * party, total))

    def _defer(self, turn: UserTurn, slot: str) -> None:
        if slot not in turn.state.wanted:
            turn.state.wanted.append(slot)
        turn.tell(AboutSlot("deferred", slot))


def _asks_beyond_list(turn: UserTurn, slot: str) -> bool:
    """Whoever has just been told one option's cinema, and asks for the cinemas, means those of the others too."""
    listing = turn.prompt
    is_one_of_several = isinstance(listing, Listing) and len(listing.rows) == 1 < listing.total
    return (
        is_one_of_several and slot in listing.slots and turn.state.offer.phase == "listed" and "about" not in turn.kinds
    )


def _row_in_hand(turn: UserTurn, search: Search) -> Option | None:
    """The option that the user points to in a list, or the one on offer, or the only match."""
    if (row := turn.choice(turn.prompt.rows, "about")) is not None and row.task == search.task.name:
        return row
    if turn.state.row is None and search.count == 1:
        return search.first()[0]
    return turn.state.row

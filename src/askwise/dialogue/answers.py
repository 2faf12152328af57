"""Answers the user's questions in the turn in which they are asked: about the row in hand, or about all that match."""

from dataclasses import replace
from typing import cast

from askwise.dialogue import prompts
from askwise.dialogue.acts import Act, Meaning
from askwise.dialogue.hearing import Hearing
from askwise.dialogue.situation import plan_of, search_of
from askwise.dialogue.state import NO_ROLE
from askwise.dialogue.tracker import Tracker
from askwise.domain.catalogue import Search
from askwise.domain.domain import Domain, Task
from askwise.domain.graph import Plan
from askwise.domain.symbols import ANY, NONE
from askwise.domain.wishes import COMPARE, Relation, Wish, exactly

MAX_VALUES, PAGE = 8, 6  # more values than the first are named so many at a time


def tell(task: Task, row: int, slot: str) -> Act:
    return Act("inform", {slot: (task.value(row, slot) if slot in task.spoken else None) or NONE}, (), row, task.name)


class Answers:
    def __init__(self, domain: Domain, tracker: Tracker) -> None:
        self._domain, self._tracker = domain, tracker

    def hear(self, turn: Hearing) -> None:
        domain, state = self._domain, turn.state
        plan = plan_of(domain, state)
        for slot in turn.act.request:
            if slot in domain.searched or slot in domain.roles:
                self._answer(turn, plan, slot)
            elif not turn.prompt.named_rows:  # to ask for the task is to ask the agent to go on
                turn.dealt_with = True
        checks = [each for each in turn.act.others if each.kind == "check" and each.value]
        for slot in dict.fromkeys(each.slot for each in checks if each.slot):
            self._check(turn, plan, slot, [each for each in checks if each.slot == slot])
        for meaning in turn.act.others:
            if meaning.kind == "status":
                none = Act("stands" if state.earlier else "not_booked")
                turn.told.append(prompts.about_booking("status", domain, state) if state.booking else none)
                turn.progress = True
            elif meaning.kind == "help" and (topic := meaning.slot or self._browsed(turn, plan)):
                self._name_values(turn, plan, topic)
        if "another" in turn.kinds and not (turn.dealt_with or state.offer.rows) and (role := turn.prompt.role):
            self._name_values(turn, plan, role, turn.prompt.count)

    def _answer(self, turn: Hearing, plan: Plan, slot: str) -> None:
        state = turn.state
        if turn.changed and state.row is None and slot not in turn.act.inform and slot in self._domain.searched:
            if state.roles.get(
                slot, NO_ROLE
            ).wish.single:  # it is left from before, and the question is about other rows
                self._tracker.forget(turn, slot)
        search = search_of(self._domain, state, plan)
        turn.advance()
        if search is None or slot not in search.task.spoken:
            if slot in self._domain.roles and (value := state.roles.get(slot, NO_ROLE).wish.single):
                turn.told.append(Act("inform", {slot: value}))
            elif slot in self._domain.roles:
                self._name_values(turn, plan, slot)
            else:
                self._defer(turn, slot)
        elif state.booking and state.booked and not state.offer.rows:
            turn.told.append(Act("inform", {slot: search.task.by_slot(state.booking.cells).get(slot, NONE)}))
        elif (row := _row_in_hand(turn, search)) is not None:
            turn.told.append(tell(search.task, row, slot))
        else:
            self._name_values(turn, plan, slot, is_aside=True)

    def _name_values(self, turn: Hearing, plan: Plan, slot: str, named: int = 0, is_aside: bool = False) -> None:
        """Those of the matching rows, after the first `named`. If the user can choose by them, they are asked to."""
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
            if is_aside and len(values) == 1 and not all(search.task.value(row, slot) for row in search.rows.tolist()):
                self._defer(turn, slot)  # the one value is not that of them all
                return
            if state.offer.phase == "listed" and turn.prompt.type == "offer" and is_aside and len(values) > 1:
                turn.ask(replace(turn.prompt, slots=tuple(dict.fromkeys((*turn.prompt.slots, slot)))))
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
        turn.told += [Act("no_more", total=len(values))] * ("another" in turn.kinds and not named)
        count = len(values) if page is values else named + len(page)
        turn.told.append(Act("values", {}, (slot,), options=page, count=count, total=len(values)))
        if state.booking:
            turn.told += [Act("stands")] * (state.offer.phase != "booked" and not turn.due)
            turn.ask(Act("ask_more"))
        elif is_choosable and len(values) > 1 and not (is_aside and domain.types.get(slot) == "money"):
            turn.ask(Act("request", {}, (slot,), options=page, count=count, total=len(values)))

    def _browsed(self, turn: Hearing, plan: Plan) -> str | None:
        """What "what is there?" is about: the role just asked, or the next one. If rows are few, they are listed."""
        domain, state = self._domain, turn.state
        search, known = search_of(domain, state, plan), state.known
        if search and search.wishes and any(role in turn.act.inform for role in domain.graph.deciding):
            return search.task.naming  # as in "which hotels are there?"
        if (asked := turn.prompt.role) and asked not in known:
            return asked
        if state.offer.rows and not turn.changed:
            turn.told.append(Act("help", task=state.offer.task))
            return None
        turn.advance()
        if search is None:
            return next((role for role in plan.roles if role not in known), None)
        differing = search.spreads() if search.count > prompts.MAX_ROWS else {}
        return next((role for role in plan.roles if role in differing and role not in known), None)

    def _check(self, turn: Hearing, plan: Plan, slot: str, checks: list[Meaning]) -> None:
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
        catalogue, row = search.catalogue, _row_in_hand(turn, search)
        if row is not None:
            if catalogue.task.value(row, slot):
                turn.told.append(Act("affirm" if catalogue.meets(row, slot, wish) else "negate"))
            turn.told.append(tell(catalogue.task, row, slot))
        elif search.count:
            count = catalogue.search((*search.wishes, (slot, wish))).count
            turn.told.append(Act("count", wishes={slot: wish}, count=count, total=search.count))
        elif turn.state.offer.rows:
            rows = turn.state.offer.rows
            count = sum(catalogue.meets(each, slot, wish) for each in rows)
            turn.told.append(Act("count", wishes={slot: wish}, count=count, total=len(rows)))
        turn.advance()

    def _defer(self, turn: Hearing, slot: str) -> None:
        turn.state.wanted += [slot] * (slot not in turn.state.wanted)
        turn.told.append(Act("deferred", {}, (slot,)))


def _row_in_hand(turn: Hearing, search: Search) -> int | None:
    """The one that the user points to in a list, or the one on offer, or the only match."""
    state = turn.state
    if (row := turn.choice(turn.prompt.rows, "about")) is not None and turn.prompt.task == search.task.name:
        return row
    if state.row is None and search.count == 1:
        return int(search.rows[0])
    return state.row

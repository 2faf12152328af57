"""The one tracker: it notes what either side says, and fills the agent's actions from the table."""

from dataclasses import fields, replace

from askwise.dialogue.acts import ACT_TYPES, ANOTHER, RESTART, Act, Action
from askwise.dialogue.binding import bind
from askwise.dialogue.confirmation import Confirmation, accept_doubts
from askwise.dialogue.search import MAX_OPTIONS, first_row, matching_rows, options
from askwise.dialogue.state import DialogueState
from askwise.domain.domain import Domain
from askwise.domain.symbols import ANY, COMPLETE, NONE, OK, fold
from askwise.util.errors import AskwiseError


class Tracker:
    """Keeps nothing per dialogue, so one serves any number of them.

    Without a `confirmation` it commits what it last heard.
    """

    def __init__(self, domain: Domain, confirmation: Confirmation | None = None) -> None:
        self._domain, self._confirmation = domain, confirmation
        self._answers_constrain = domain.spec.answers == "constrain"
        self._namings = {task.naming for task in domain.tasks.values() if task.naming}
        self._informable = {*domain.answerable, COMPLETE, domain.booking_slot}

    def hear(self, state: DialogueState, act: Act) -> None:
        """Note the user's act, and make any silent submits."""
        if act.type == RESTART:
            act, fresh = replace(act, type="greeting"), DialogueState(turns=state.turns)
            for field in fields(state):
                setattr(state, field.name, getattr(fresh, field.name))
        elif act.type == ANOTHER:
            act = replace(act, type="request", request=(*act.request, self._domain.booking_slot))
            self._pass_over(state)
        for role, value in act.refuse:
            self._refuse(state, role, value)
        if state.agent_act and COMPLETE in state.agent_act.inform:
            state.verdicts.append(act.type != "deny")
        if act.type == "deny" and not act.refuse and state.agent_act and state.agent_act.type == "inform":
            state.complaints = 1
        elif state.complaints and (act.request or act.type == "thanks"):  # the user has let the matter go
            state.complaints = 0
        if self._confirmation:
            self._confirmation.hear_answer(state, act)
        if act.inform:
            self._hear_values(state, act)
        for slot in act.request:
            if slot not in state.wanted:
                state.wanted.append(slot)
        if self._confirmation:
            self._confirmation.settle(state, self._domain)
        state.user_act = act
        state.turns += 1

    def _pass_over(self, state: DialogueState) -> None:
        """Take the row that answers and bookings are about off the offer."""
        if found := first_row(self._domain, state):
            task, row = found
            state.passed.append((task.name, row))
            state.known.pop(task.naming or "", None)
        state.booked = False

    def _refuse(self, state: DialogueState, role: str, value: str) -> None:
        state.refused.append((role, value))
        doubted = state.doubts.get(role) or (state.decision if role == state.active else None)
        if fold(state.known.get(role) or (doubted and doubted.value) or "") == fold(value):
            state.known.pop(role, None)
            state.evidence.pop(role, None)
            state.told.pop(role, None)
        state.doubts.pop(role, None)
        state.booked = False

    def _hear_values(self, state: DialogueState, act: Act) -> None:
        domain, confirmation, taken, held = self._domain, self._confirmation, list[str](), list[str]()
        for slot, heard in act.inform.items():
            if slot not in domain.concept_of and slot not in domain.concepts:
                self._hear_name(state, slot, heard)
                continue
            concept, role, early = domain.concept_of.get(slot, slot), slot, False
            value = domain.spelling(concept, heard)
            if slot not in domain.concept_of or (confirmation and not confirmation.context):
                role, early = bind(domain, state, concept, value or heard, taken)
            confidence = act.confidence.get(slot, 1) if act.confidence else 1
            state.invalid.pop(role, None)
            if state.refused:
                state.refused = [pair for pair in state.refused if pair != (role, value)]
            if self._namings and value != ANY and not self._namings & act.inform.keys():
                for naming in self._namings:  # a new wish replaces the row that was asked for by name
                    state.known.pop(naming, None)
            if value is None or (value == ANY and not domain.roles[role].optional):
                state.invalid[role] = heard
            elif confirmation is None:
                self._commit(state, role, value)
            elif early:
                confirmation.hold(state, concept, held.count(concept), value, confidence)
                held.append(concept)
            else:
                confirmation.hear_value(state, role, value, confidence, (act.runners or {}).get(slot, ()))
            taken.append(role)

    def _hear_name(self, state: DialogueState, slot: str, name: str) -> None:
        """A row that is asked for by name settles the optional roles."""
        tasks = [
            task
            for task in self._domain.tasks.values()
            if len(task.table.find(task.query({slot: name}))) and task.naming == slot
        ]
        if not tasks:
            state.invalid[slot] = name
            return
        for role in tasks[0].match:
            if self._domain.roles[role].optional:
                state.known[role] = ANY
                state.evidence.pop(role, None)
                state.doubts.pop(role, None)
        state.passed, state.refused, state.complaints = [], [], 0
        self._commit(state, slot, name)

    def _commit(self, state: DialogueState, slot: str, value: str) -> None:
        if state.known.get(slot) != value:
            state.known[slot] = value
            state.booked, state.complaints = False, 0
        if slot in state.wanted:
            state.wanted.remove(slot)

    def say(self, state: DialogueState, action: Action) -> Act:
        """Fill in the values of the agent's action, note the act, and return it."""
        kind, slot, value = action
        if slot == COMPLETE:
            accept_doubts(state)
        if kind == "inform" and slot is not None and slot in self._informable:
            act = self._inform(state, slot)
        elif slot is None and kind in ACT_TYPES[2:]:
            act = Act(kind)
        elif slot is None or not (slot in self._domain.concept_of or slot in self._namings):
            raise AskwiseError(f"The manager chose {action}, which this domain has no use for. See docs/python.md.")
        elif kind == "request":
            act = Act(kind, {}, (slot,))
        elif kind == "multiple_choice":
            act = Act(kind, {slot: state.known.get(slot, NONE)}, (slot,), options=options(self._domain, state, slot))
        elif kind == "deny":
            act = self._refusal(state, slot)
        elif kind == "confirm_question" and value is not None:
            act = Act(kind, {slot: value})
        else:
            raise AskwiseError(f"The manager chose {action}, which takes no such slot. See docs/python.md.")
        self.note(state, act)
        return act

    def note(self, state: DialogueState, act: Act) -> None:
        """Note an act of the agent that is already filled."""
        if act.type == "inform":
            state.told.update(act.inform)
            if self._answers_constrain:
                state.known.update(act.inform)
            if state.wanted:
                state.wanted = [slot for slot in state.wanted if slot not in act.inform]
            if COMPLETE in act.inform:
                accept_doubts(state)
                state.booking = act
                state.booked, state.booked_with, state.complaints = True, dict(state.known), 0
        elif act.request or act.inform:
            role = act.request[0] if act.request else next(iter(act.inform))
            if act.request:
                state.strain += role in state.asked or role in state.evidence or role in state.known
            state.asked[role] = state.asked.get(role, 0) + 1
            state.invalid.pop(role, None)
            if act.type == "multiple_choice":
                state.offered.append(role)
                state.evidence[role], state.booked = [], False
                state.known.pop(role, None)
                state.doubts.pop(role, None)
                state.told.pop(role, None)
        elif act.type == "not_sure":
            state.complaints += 1
            state.strain += 1
        state.agent_act = act
        state.turns += 1

    def _refusal(self, state: DialogueState, slot: str) -> Act:
        """Of a value that the slot cannot take: with those that may have been meant, or else with examples."""
        runners = (state.user_act and state.user_act.runners) or {}
        meant = [value for value, _ in runners.get(slot, ())]
        examples = meant or self._domain.concepts.get(self._domain.concept_of.get(slot, slot), [])
        kind = "not_sure" if meant else "deny"
        return Act(kind, {slot: state.invalid.get(slot, NONE)}, (slot,), options=tuple(examples[:MAX_OPTIONS]))

    def _inform(self, state: DialogueState, slot: str) -> Act:
        task, stated = self._domain.search(state.known, state.evidence)
        if task and self._answers_constrain and slot in task.columns:
            value = task.table.commonest(task.query(stated), task.columns[slot])
            return Act("inform", {slot: NONE if value is None else value})
        # Every other answer is about the first matching row, which is also the one that gets booked.
        if task is None or not len(rows := matching_rows(task, stated, state)):
            return Act("inform", {**stated, slot: NONE} if slot == COMPLETE else {slot: NONE})
        row = int(rows[0])
        if slot == COMPLETE:
            details = {column: task.value(row, column) or NONE for column in task.spec.tell}
            return Act("inform", {**stated, **details, COMPLETE: OK}, (), row, task.name)
        if slot in task.columns:
            return Act("inform", {slot: task.value(row, slot) or NONE})
        return Act("inform", {slot: OK if slot == task.name else NONE})

"""The default view of a dialogue. Its actions are to pursue a role, answer a question, book, and close.

Without concept policies, to pursue a role is to ask for it. With them, as in `hybrid`, it is to say what the role's
policy wants, and the features include a summary of each belief. No feature shows a value.
"""

import math
from collections.abc import Container
from functools import lru_cache
from typing import Any

import numpy as np

from askwise.dialogue.acts import BOOK, CLOSE, Action
from askwise.dialogue.confirmation import ACCEPTABLE
from askwise.dialogue.state import DialogueState
from askwise.domain.domain import Domain
from askwise.domain.symbols import ANY, NONE, fold
from askwise.domain.table import Query
from askwise.managers.flat_view import ONE
from askwise.managers.repair import MAX_PROMPTS, repair

# Of each slot: those that follow from the state, then those from the graph, then those from the table.
(
    KNOWN,
    INDIFFERENT,
    NOTHING,
    WANTED,
    ASKED,
    TOLD,
    STALE,
    CHANGED,
    GIVEN,
    REQUESTED,
    SPOKEN_OF,
    DOUBTED,
    LIKELY,
    VERIFY,
) = range(14)
FROM_STATE, SLOT_FEATURES = 14, 19
_USER_TYPES = {kind: n for n, kind in enumerate(("request", "inform", "deny", "thanks", "confirm_answer"))}
_AGENT_TYPES = {kind: n for n, kind in enumerate(("request", "confirm_question", "inform"), len(_USER_TYPES))}
BOOKING, BOOKED, ACCEPTED, REFUSED, REFUSALS, TASK_WANTED, TURN, STRAIN, MATCHES, ROWS, WHOLE_FEATURES = range(8, 19)
WHOLE_ACTIONS = 3  # book, close, and whichever repair is due
_SAMPLED_ROWS = 200


class TaskView:
    def __init__(self, domain: Domain) -> None:
        self.domain = domain
        self.slots = list(dict.fromkeys([*domain.roles, *domain.answerable]))
        self.place = {slot: place for place, slot in enumerate(self.slots)}
        self.actions = [
            *(Action("request", slot) for slot in self.slots),
            *(Action("inform", slot) for slot in self.slots),
            *(BOOK, CLOSE, Action("repair")),
        ]
        self._index = {action: index for index, action in enumerate(self.actions)}
        self._answerable = set(domain.answerable)
        # The benchmark's user follows no repair, so there the learner has to find its own way out.
        self._repairs = domain.spec.user == "goal"
        self._may_repeat = not self._repairs and domain.spec.simulation.channel.noisy
        self._from_graph = lru_cache(1024)(self._describe_way)
        self._from_table = lru_cache(65536)(self._describe_rows)

    def __reduce__(self) -> tuple[type["TaskView"], tuple[Domain]]:
        """For process pools. The caches stay behind."""
        return TaskView, (self.domain,)

    def observe(self, state: DialogueState) -> bytes:
        """The features of each slot, those of the whole, and the mask. `split` parts a batch of them."""
        domain, size, place, known = self.domain, len(self.slots), self.place, state.known
        plan, (task, stated) = domain.graph.plan(known, state.evidence), domain.search(known, state.evidence)
        way, required = self._from_graph(plan.roles)
        table, rows, first, needless = (
            self._from_table(task.name, task.query(stated)) if task else (bytes(2 * size), 0, {}, ())
        )
        each, whole = bytearray(FROM_STATE * size), bytearray(WHOLE_FEATURES)
        for slot, value in known.items():
            if slot in place:
                each[(INDIFFERENT if value == ANY else NOTHING if value == NONE else KNOWN) * size + place[slot]] = ONE
                if state.verdicts and value != ANY and state.booked_with.get(slot) != value:
                    each[CHANGED * size + place[slot]] = ONE
        for slot, value in state.told.items():
            if slot in place:
                each[TOLD * size + place[slot]] = ONE
                if value != ANY and slot in first and first[slot] != value and fold(first[slot]) != fold(value):
                    each[STALE * size + place[slot]] = ONE
        for slot, count in state.asked.items():
            each[ASKED * size + place[slot]] = min(64 + 64 * count, ONE)
        for role, doubt in state.doubts.items():
            each[DOUBTED * size + place[role]] = ONE
            each[LIKELY * size + place[role]] = int(ONE * (doubt.probability or 0) * (doubt.value != ANY))
            each[VERIFY * size + place[role]] = ONE * (doubt.action == "verify")
        user, agent = state.user_act, state.agent_act
        marked: list[tuple[int, Any]] = [(WANTED, state.wanted)]
        if user:
            marked += (GIVEN, user.inform), (REQUESTED, user.request)
            if user.type in _USER_TYPES:
                whole[_USER_TYPES[user.type]] = ONE
        if agent and agent.row is None:
            marked.append((SPOKEN_OF, agent.request or agent.inform))
        if agent:
            whole[BOOKING if agent.row is not None else _AGENT_TYPES.get(agent.type, _AGENT_TYPES["request"])] = ONE
        for feature, slots in marked:
            for slot in slots:
                if slot in place:
                    each[feature * size + place[slot]] = ONE
        if state.verdicts:
            whole[ACCEPTED if state.verdicts[-1] else REFUSED] = ONE
            whole[REFUSALS] = min(state.verdicts.count(False) * 127, ONE)
        whole[BOOKED], whole[TASK_WANTED] = ONE * state.booked, ONE * (domain.booking_slot in state.wanted)
        whole[TURN] = min(ONE * state.turns // (2 * domain.max_exchanges), ONE)
        whole[STRAIN] = min(16 * state.strain, ONE)
        whole[MATCHES], whole[ROWS] = ONE * bool(rows), min(int(32 * math.log1p(rows)), ONE)
        return b"".join((each, way, table, whole, self._mask(state, plan.roles, required, rows, needless)))

    def split(self, observed: Any) -> tuple[Any, Any, Any]:
        """[batch, bytes] to the slots' features [slots, batch, features], the whole's, and the mask."""
        end = SLOT_FEATURES * len(self.slots)
        slots = observed[:, :end].reshape(len(observed), SLOT_FEATURES, -1).transpose(2, 0, 1)
        return slots, observed[:, end : end + WHOLE_FEATURES], observed[:, end + WHOLE_FEATURES :] > 0

    def action(self, state: DialogueState, index: int) -> Action:
        if index == len(self.actions) - 1:
            return repair(self.domain, state) or CLOSE
        action = self.actions[index]
        if action.type == "request" and (doubt := state.doubts.get(action.slot or "")) and doubt.action == "verify":
            return Action("confirm_question", action.slot, doubt.value)
        return action

    def index(self, action: Action) -> int:
        """Of the action that comes nearest to one that some other manager chose."""
        asked = Action("request", action.slot) if action.type == "confirm_question" else action
        return self._index.get(asked, len(self.actions) - 1)

    def _mask(
        self, state: DialogueState, roles: tuple[str, ...], required: list[str], rows: int, needless: Container[str]
    ) -> bytearray:
        """Rules out the pointless: asking what is known or needless, answering what nobody asked, booking what cannot
        be or has been, and closing with work to do.
        """
        allowed, size, known, asked = bytearray(len(self.actions)), len(self.slots), state.known, state.asked
        troubled = state.invalid or state.complaints or state.refused or state.passed or not rows
        if self._repairs and troubled and repair(self.domain, state):
            allowed[-1] = 1
            return allowed
        repeating = self._may_repeat and (state.verdicts[-1:] == [False] or not rows)
        # Required roles all have to be asked, so the graph's order is as good as any, and more natural.
        skipped = [role for role in required if role not in known and role not in state.doubts][1:]
        for role in roles:
            optional = role not in required
            if role in known:
                allowed[self.place[role]] = repeating and asked.get(role, 0) < 2
            elif role not in skipped and not (optional and role in needless and role not in state.doubts):
                allowed[self.place[role]] = state.needs(role, optional) and asked.get(role, 0) < MAX_PROMPTS
        questions = [slot for slot in state.wanted if slot in self._answerable]
        for slot in questions if rows else ():
            allowed[size + self.place[slot]] = 1
        accepted = [role for role, doubt in state.doubts.items() if (doubt.probability or 0) >= ACCEPTABLE]
        ready = (known or state.asked) and all(role in known or role in accepted for role in required)
        standing = state.booked and not (self._repairs and state.verdicts[-1:] == [False])
        allowed[-3] = bool(rows and ready and not standing)
        allowed[-2] = (standing and not questions) or not (rows or self._repairs) or not any(allowed)
        return allowed

    def _describe_way(self, roles: tuple[str, ...]) -> tuple[bytes, list[str]]:
        """For each slot: whether it is on the way, whether it is required, and whether a booking names it."""
        required = [role for role in roles if not self.domain.roles[role].optional]
        named = {slot for task in self.domain.tasks.values() for slot in task.spec.tell}
        return bytes(ONE * (slot in group) for group in (roles, required, named) for slot in self.slots), required

    def _describe_rows(self, name: str, query: Query) -> tuple[bytes, int, dict[str, str], Container[str]]:
        """For each slot the share of matching rows that have a value, and the share that differ from the first.
        Then how many match, the first's values, and the slots in which they all agree.
        """
        task, size = self.domain.tasks[name], len(self.slots)
        rows, shares = task.table.find(query), np.zeros((2, size))
        if not len(rows):
            return bytes(2 * size), 0, {}, ()
        codes = task.table.codes(tuple(task.columns.values()))[rows[:: 1 + len(rows) // _SAMPLED_ROWS]]
        shares[:, [self.place[slot] for slot in task.columns]] = (
            (codes >= 0).mean(axis=0),
            (codes != codes[0]).mean(axis=0),
        )
        first = {slot: task.value(int(rows[0]), slot) or NONE for slot in task.columns}
        sure = self._repairs and len(rows) < _SAMPLED_ROWS  # the benchmark's user wants to have said every wish
        needless = {slot for slot in task.columns if sure and not shares[1, self.place[slot]]}
        return np.ceil(ONE * shares).astype(np.uint8).tobytes(), len(rows), first, needless

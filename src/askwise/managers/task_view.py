"""The default view of a dialogue. Its actions are to pursue a role and to offer, as far as the step allows them.

Without concept policies, to pursue a role is to ask for it. With them, as in `hybrid`, it is to say what the role's
policy wants, and the features include a summary of each belief. No feature shows a value.
"""

import math
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from askwise.dialogue.acts import CLOSE, FOLLOW_UP, OFFER, OFFERS, Action
from askwise.dialogue.confirmation import MAX_PROMPTS
from askwise.dialogue.situation import plan_of, search_of
from askwise.dialogue.state import DialogueState
from askwise.domain.domain import Domain
from askwise.domain.graph import Plan
from askwise.domain.search import Search
from askwise.domain.symbols import ANY, NONE, fold
from askwise.domain.wishes import ANYTHING
from askwise.managers.bayes import BayesianRule
from askwise.managers.flat_view import ONE
from askwise.managers.posterior import NO_POSTERIOR, Posterior, Posteriors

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
OFFERING, BOOKED, ACCEPTED, REFUSED, REFUSALS, TASK_WANTED, TURN, REPEATS, MATCHES, ROWS, WHOLE_FEATURES = range(8, 19)
POSTERIOR_SLOT_FEATURES, POSTERIOR_WHOLE_FEATURES = 2, 4
ADVISED = 2  # in the mask, where 1 is for any other action that is allowed
LEAST_DOUBT = 0.03  # that is worth a check at all
_SAMPLED_ROWS = 200


class RowFeatures(NamedTuple):
    shares: bytes  # for each slot the share of matching rows that have a value, then the share unlike the first
    total: int
    first: dict[str, str]


class TaskView:
    """To answer and to close are actions too, for a user such as the benchmark's with whom the step does neither.

    With `posteriors` it also has the posterior, the shorter offers, and the check of a committed value. The mask then
    marks the action of any `adviser` with ADVISED.
    """

    def __init__(
        self, domain: Domain, posteriors: Posteriors | None = None, adviser: BayesianRule | None = None
    ) -> None:
        self.domain, self.posteriors, self.adviser = domain, posteriors, adviser
        self._has_beliefs = bool(posteriors and posteriors.policies.models)
        self.slots = list(dict.fromkeys([*domain.roles, *domain.answerable]))
        self.place = {slot: place for place, slot in enumerate(self.slots)}
        self.slot_features = SLOT_FEATURES + (POSTERIOR_SLOT_FEATURES if self.posteriors else 0)
        self.whole_features = WHOLE_FEATURES + (POSTERIOR_WHOLE_FEATURES if self.posteriors else 0)
        self.actions = [
            *(Action("request", slot) for slot in self.slots),
            *(Action("inform", slot) for slot in self.slots),
            *(OFFERS if self.posteriors else [OFFER]),
            *(CLOSE, FOLLOW_UP),
        ]
        self._index = {action: index for index, action in enumerate(self.actions)}
        self._from_graph = lru_cache(1024)(self._describe_way)
        self._from_table = lru_cache(min(task.table.cache_size for task in domain.tasks.values()))(self._describe_rows)
        self._no_rows = RowFeatures(bytes(2 * len(self.slots)), 0, {})

    def __reduce__(self) -> tuple[type["TaskView"], tuple[Domain, Posteriors | None, BayesianRule | None]]:
        """For process pools. The caches stay behind."""
        return type(self), (self.domain, self.posteriors, self.adviser)

    def observe(self, state: DialogueState) -> bytes:
        """The features of each slot, those of the whole, and the mask. `split` parts a batch of them."""
        plan = plan_of(self.domain, state)
        search = search_of(self.domain, state, plan)
        rows = self._from_table(search) if search else self._no_rows
        of_slots = self._of_slots(state, rows), self._from_graph(plan.roles), rows.shares
        whole, mask = self._of_whole(state, rows), self._mask(state, plan, rows.total)
        if not self.posteriors:
            return b"".join((*of_slots, whole, mask))
        posterior = self.posteriors.of(state, plan, search) if search else NO_POSTERIOR
        self._widen(mask, state, posterior)
        if self.adviser:
            self._advise(mask, self.adviser.decide(state, posterior), posterior, search)
        chances, of_offers = self._of_posterior(posterior)
        return b"".join((*of_slots, chances, whole, of_offers, mask))

    def allowed(self, state: DialogueState) -> list[Action]:
        """What the mask leaves."""
        plan = plan_of(self.domain, state)
        search = search_of(self.domain, state, plan)
        mask = self._mask(state, plan, len(search.rows) if search else 0)
        return [self.action(state, index) for index, is_allowed in enumerate(mask) if is_allowed]

    def only_action(self, state: DialogueState) -> Action | None:
        """The one action that the mask would leave, if that is plain without working it out."""
        if len(state.allowed) != 1:
            return None
        is_plain = state.allowed[0] != OFFER or (state.offer.phase == "chosen" and not self._has_beliefs)
        return state.allowed[0] if is_plain else None

    def split(self, observed: Any) -> tuple[Any, Any, Any]:
        """[batch, bytes] to the slots' features [slots, batch, features], the whole's, and the mask."""
        end, mask = self.slot_features * len(self.slots), -len(self.actions)
        slots = observed[:, :end].reshape(len(observed), self.slot_features, -1).transpose(2, 0, 1)
        return slots, observed[:, end:mask], observed[:, mask:]

    def action(self, state: DialogueState, index: int) -> Action:
        action = self.actions[index]
        role = state.roles.get(action.slot or "") if action.type == "request" else None
        if role and role.pending and role.pending.action == "verify":
            return Action("confirm_question", action.slot, role.pending.value)
        if (
            role
            and (role.wish.value or role.pending)
            and self._has_beliefs
            and self.posteriors
            and OFFER in state.allowed
        ):
            plan = plan_of(self.domain, state)
            search = search_of(self.domain, state, plan)
            if search and (doubt := self.posteriors.of(state, plan, search).doubts.get(action.slot or "")):
                return doubt.action
        return state.allowed[0] if action is FOLLOW_UP and state.allowed else action

    def index(self, action: Action) -> int:
        """Of the action that comes nearest to one that some other manager chose."""
        if action in self._index:
            return self._index[action]
        asked = Action("request", action.slot) if action.type in ("confirm_question", "multiple_choice") else action
        return self._index.get(asked, self._index[OFFER if action.is_offer else FOLLOW_UP])

    def _mask(self, state: DialogueState, plan: Plan, rows: int) -> bytearray:
        allowed = bytearray(len(self.actions))
        for action in state.allowed:
            allowed[self.index(action)] = 1
        return allowed

    def _widen(self, mask: bytearray, state: DialogueState, posterior: Posterior) -> None:
        """Before an offer any value can be checked that may well be wrong. Several options can be offered in part."""
        if OFFER not in state.allowed:
            return
        for name, doubt in posterior.doubts.items():
            mask[self.place[name]] |= doubt.wrong > LEAST_DOUBT and state.roles[name].asked < MAX_PROMPTS
        for offer in OFFERS[: max(posterior.choices - 1, 0)]:
            mask[self._index[offer]] = 1

    def _advise(self, mask: bytearray, advice: Action, posterior: Posterior, search: Search | None) -> None:
        """A result has to wait for a check that is advised, since hindsight shows too few of the errors that stay."""
        if search and advice.slot in posterior.doubts:
            mask[self._index[OFFER]] &= posterior.choices != 1
            mask[self._index[OFFERS[0]]] &= search.task.books  # otherwise one option is found at once
        mask[self.index(advice)] = ADVISED

    def _of_posterior(self, posterior: Posterior) -> tuple[bytearray, bytes]:
        """A chance of being wrong goes by its root, so that a small one shows."""
        size, right = len(self.slots), 1.0
        each = bytearray(POSTERIOR_SLOT_FEATURES * size)
        for name, doubt in posterior.doubts.items():
            each[self.place[name]] = int(ONE * math.sqrt(max(doubt.gain, 0)))
            right *= 1 - doubt.wrong
        for name, gain in posterior.gains.items():
            each[size + self.place[name]] = int(ONE * gain)
        return each, bytes([int(ONE * chance) for chance in (right, *posterior.suits)])

    def _of_slots(self, state: DialogueState, rows: RowFeatures) -> bytearray:
        size, place, first = len(self.slots), self.place, rows.first
        each = bytearray(FROM_STATE * size)
        booked_with = state.booking.values if state.booking and state.verdicts else None
        for slot, role in state.roles.items():
            if (at := place.get(slot)) is None:
                continue
            if (value := role.wish.value) is not None:
                each[(INDIFFERENT if role.wish == ANYTHING else NOTHING if value == NONE else KNOWN) * size + at] = ONE
                if booked_with is not None and value != ANY and booked_with.get(slot) != value:
                    each[CHANGED * size + at] = ONE
            if role.asked:
                each[ASKED * size + at] = min(64 + 64 * role.asked, ONE)
            if doubt := role.pending:
                each[DOUBTED * size + at] = ONE
                each[LIKELY * size + at] = int(ONE * (doubt.probability or 0) * (doubt.value != ANY))
                each[VERIFY * size + at] = ONE * (doubt.action == "verify")
        for slot, value in state.told.items():
            if slot in place:
                each[TOLD * size + place[slot]] = ONE
                if value != ANY and slot in first and first[slot] != value and fold(first[slot]) != fold(value):
                    each[STALE * size + place[slot]] = ONE
        user, agent = state.user_act, state.agent_act
        marked: list[tuple[int, Any]] = [(WANTED, state.wanted)]
        if user:
            marked += (GIVEN, user.inform), (REQUESTED, user.request)
        if agent and agent.row is None:
            marked.append((SPOKEN_OF, agent.request or agent.inform))
        for feature, slots in marked:
            for slot in slots:
                if slot in place:
                    each[feature * size + place[slot]] = ONE
        return each

    def _of_whole(self, state: DialogueState, rows: RowFeatures) -> bytearray:
        whole, user, agent = bytearray(WHOLE_FEATURES), state.user_act, state.agent_act
        if user and user.type in _USER_TYPES:
            whole[_USER_TYPES[user.type]] = ONE
        if agent:
            is_offering = agent.row is not None or agent.rows
            whole[OFFERING if is_offering else _AGENT_TYPES.get(agent.type, _AGENT_TYPES["request"])] = ONE
        if state.verdicts:
            whole[ACCEPTED if state.verdicts[-1] else REFUSED] = ONE
            whole[REFUSALS] = min(state.verdicts.count(False) * 127, ONE)
        whole[BOOKED], whole[TASK_WANTED] = ONE * state.booked, ONE * (self.domain.booking_slot in state.wanted)
        whole[TURN] = min(ONE * state.turns // (2 * self.domain.max_exchanges), ONE)
        whole[REPEATS] = min(16 * state.repeats, ONE)
        count = 1 if state.offer.phase == "chosen" else rows.total
        whole[MATCHES], whole[ROWS] = ONE * bool(count), min(int(32 * math.log1p(count)), ONE)
        return whole

    def _describe_way(self, roles: tuple[str, ...]) -> bytes:
        """For each slot: whether it is on the way, whether it is required, and whether a booking names it."""
        required = [role for role in roles if not self.domain.roles[role].optional]
        named = {slot for task in self.domain.tasks.values() for slot in task.spec.tell}
        return bytes(ONE * (slot in group) for group in (roles, required, named) for slot in self.slots)

    def _describe_rows(self, search: Search) -> RowFeatures:
        task, rows, shares = search.task, search.rows, np.zeros((2, len(self.slots)))
        if not len(rows):
            return self._no_rows
        codes = task.table.codes(tuple(task.columns.values()))[rows[:: 1 + len(rows) // _SAMPLED_ROWS]]
        places = [self.place[slot] for slot in task.columns]
        shares[:, places] = (codes >= 0).sum(axis=0), (codes != codes[0]).sum(axis=0)
        first = {slot: task.value(int(rows[0]), slot) or NONE for slot in task.columns}
        return RowFeatures(np.ceil(ONE * (shares / len(codes))).astype(np.uint8).tobytes(), len(rows), first)

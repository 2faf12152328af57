"""How a learner sees a dialogue: features, actions, and a mask over the actions."""

import math
from collections.abc import Iterable, Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from askwise.dialogue.acts import ACT_TYPES, FOLLOW_UP, Action
from askwise.dialogue.situation import plan_of, search_of
from askwise.dialogue.state import DialogueState
from askwise.domain.domain import Domain
from askwise.domain.search import Search
from askwise.domain.symbols import COMPLETE

ONE = 255  # a feature is a byte that stands for a number from 0 to 1, which keeps replay buffers in the CPU's cache
Bytes = NDArray[np.uint8]
# The paper's type for each act that it does not have.
_NEAREST_TYPES = {
    **dict.fromkeys(("select", "which_role", "offer"), "multiple_choice"),
    **{"read_back": "inform", "confirm_cancel": "confirm_question", "ask_change": "not_sure", "ask_more": "welcome"},
    **dict.fromkeys(("ask_reference", "ask_detail", "another"), "request"),
    "restart": "greeting",
}


def stack(rows: Sequence[bytes | bytearray]) -> Bytes:
    return np.frombuffer(b"".join(rows), np.uint8).reshape(len(rows), -1)


class FlatView:
    """Actions are acts, and features are those of Zhou and Li, section 2.2. No feature shows a value."""

    def __init__(self, domain: Domain) -> None:
        self._domain = domain
        self.actions = [
            *map(Action, ("confirm_question", "confirm_answer", "thanks", "deny")),
            *(Action("inform", slot) for slot in dict.fromkeys([*domain.answerable, COMPLETE, domain.booking_slot])),
            *(Action("request", role) for role in domain.roles),
        ]
        self.index = {action: index for index, action in enumerate(self.actions)}
        self.index[FOLLOW_UP] = self.index[Action("confirm_answer")]  # the paper's nearest to "go on"

        self._size = 0
        self._user = self._block(ACT_TYPES), self._block(domain.slots), self._block(domain.slots)
        informed = self._user[1]
        informed |= {
            concept: informed[roles[0]] for concept, roles in domain.roles_of.items() if concept not in informed
        }
        self._agent = self._block(ACT_TYPES), self._block(domain.slots), self._block(domain.slots)
        for types, _, _ in self._user, self._agent:
            types |= {type: types[nearest] for type, nearest in _NEAREST_TYPES.items()}
        self._known = self._block(domain.slots)
        self._turn = self._size
        self._turns = 2 * domain.max_exchanges + 5  # the benchmark's 45
        self._size += 1 + self._turns
        self.size = self._size + 2 * (len(domain.slots) + 1)

        used = domain.spec.used_slots()
        self.carried = [slot in used for slot in domain.slots]  # a domain may list slots that no act carries
        self.live = self.live_features(agent_to_speak=True)

        self._table_features = lru_cache(4096)(self._count_matches)

    def __reduce__(self) -> tuple[type["FlatView"], tuple[Domain]]:
        """For process pools. The cache stays behind."""
        return type(self), (self._domain,)

    def _block(self, names: Iterable[str]) -> dict[str, int]:
        positions = {name: position for position, name in enumerate(names, self._size)}
        self._size += len(positions)
        return positions

    def live_features(self, agent_to_speak: bool) -> NDArray[np.bool_]:
        """Which features this domain can ever set."""
        act = [True] * len(ACT_TYPES) + 2 * self.carried
        turns = [turn % 2 == agent_to_speak for turn in range(self._turns)]
        return np.array([*act, *act, *self.carried, True, *turns, *self.carried, True, *self.carried, True])

    def features(self, state: DialogueState) -> bytearray:
        features = bytearray(self._size)
        for act, (types, informed, requested) in (state.user_act, self._user), (state.agent_act, self._agent):
            if act is not None:
                features[types[act.type]] = ONE
                for slot in act.inform:
                    if slot in informed:
                        features[informed[slot]] = ONE
                for slot in act.request:
                    if slot in requested:
                        features[requested[slot]] = ONE
        known = self._known
        for slot, role in state.roles.items():
            if role.wish.value is not None and slot in known:
                features[known[slot]] = ONE
        for slot in state.told:
            if slot in known:
                features[known[slot]] = ONE
        turn = min(state.turns, self._turns - 1)
        features[self._turn] = ONE * turn // self._turns
        features[self._turn + 1 + turn] = ONE
        search = search_of(self._domain, state, plan_of(self._domain, state))
        features += self._table_features(search) if search else bytes(self.size - self._size)
        return features

    def _count_matches(self, search: Search) -> bytes:
        """For each slot the matching rows that have a value for it, then all matching rows: any, and how many."""
        task, rows = search.task, search.rows
        codes = task.table.codes(tuple(task.columns.values())).take(rows, axis=0)
        filled = dict(zip(task.columns, (codes >= 0).sum(axis=0).tolist(), strict=True))
        counts = [*(filled.get(slot, 0) for slot in self._domain.slots), len(rows)]
        scale = ONE / math.log1p(max(len(self._domain.tasks[task.name].table), len(rows)))
        return bytes([n and ONE for n in counts] + [n and int(scale * math.log1p(n)) for n in counts])

    def mask(self, state: DialogueState) -> bytearray:
        """1 for each action that the step allows."""
        allowed = bytearray(len(self.actions))
        for action in state.allowed:
            allowed[self.index.get(action, self.index[FOLLOW_UP])] = 1
        return allowed

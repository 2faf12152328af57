"""How a learner sees a dialogue: features, actions, and a mask over the actions."""

import math
from collections.abc import Iterable, Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from askwise.dialogue.acts import ACT_TYPES, BOOK, Action
from askwise.dialogue.state import DialogueState
from askwise.domain.domain import Domain
from askwise.domain.symbols import COMPLETE
from askwise.domain.table import Query

ONE = 255  # a feature is a byte that stands for a number from 0 to 1, which keeps replay buffers in the CPU's cache
Bytes = NDArray[np.uint8]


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
        self._requests = {role: self.index[Action("request", role)] for role in domain.roles}

        self._size = 0
        self._user = self._block(ACT_TYPES), self._block(domain.slots), self._block(domain.slots)
        informed = self._user[1]
        informed |= {
            concept: informed[roles[0]] for concept, roles in domain.roles_of.items() if concept not in informed
        }
        self._agent = self._block(ACT_TYPES), self._block(domain.slots), self._block(domain.slots)
        self._known = self._block(domain.slots)
        self._turn = self._size
        self._turns = 2 * domain.max_exchanges + 5  # the benchmark's 45
        self._size += 1 + self._turns
        self.size = self._size + 2 * (len(domain.slots) + 1)

        used = domain.spec.used_slots()
        self.carried = [slot in used for slot in domain.slots]  # a domain may list slots that no act carries
        self.live = self.live_features(agent_to_speak=True)

        self._filled = {
            name: np.array([task.table.filled(column) for column in task.columns.values()], bool).reshape(
                -1, len(task.table)
            )
            for name, task in domain.tasks.items()
        }
        self._table_features = lru_cache(16384)(self._count_matches)

    def __reduce__(self) -> tuple[type["FlatView"], tuple[Domain]]:
        """For process pools. The cache stays behind."""
        return FlatView, (self._domain,)

    def _block(self, names: Iterable[str]) -> dict[str, int]:
        positions = {name: position for position, name in enumerate(names, self._size)}
        self._size += len(positions)
        return positions

    def live_features(self, agent_to_speak: bool) -> NDArray[np.bool_]:
        """Those that can be other than zero."""
        act = [True] * len(ACT_TYPES) + 2 * self.carried
        turns = [turn % 2 == agent_to_speak for turn in range(self._turns)]
        return np.array([*act, *act, *self.carried, True, *turns, *self.carried, True, *self.carried, True])

    def features(self, state: DialogueState) -> bytearray:
        features = bytearray(self._size)
        for act, (types, informed, requested) in (state.user_act, self._user), (state.agent_act, self._agent):
            if act is not None:
                features[types[act.type]] = ONE
                for slot in act.inform:
                    features[informed[slot]] = ONE
                for slot in act.request:
                    features[requested[slot]] = ONE
        known = self._known
        for slot in state.known:
            features[known[slot]] = ONE
        for slot in state.told:
            features[known[slot]] = ONE
        turn = min(state.turns, self._turns - 1)
        features[self._turn] = ONE * turn // self._turns
        features[self._turn + 1 + turn] = ONE
        task, stated = self._domain.search(state.known)
        features += self._table_features(task.name, task.query(stated)) if task else bytes(self.size - self._size)
        return features

    def _count_matches(self, name: str, query: Query) -> bytes:
        """For each slot the matching rows that have a value for it, then all matching rows: any, and how many."""
        task = self._domain.tasks[name]
        rows = task.table.find(query)
        filled = dict(zip(task.columns, self._filled[name].take(rows, axis=1).sum(axis=1).tolist(), strict=True))
        counts = [*(filled.get(slot, 0) for slot in self._domain.slots), len(rows)]
        scale = ONE / math.log1p(len(task.table))
        return bytes([n and ONE for n in counts] + [n and int(scale * math.log1p(n)) for n in counts])

    def mask(self, state: DialogueState) -> bytearray:
        """1 for each action but the pointless: asking what is known or off the way, and booking too early or again."""
        allowed = bytearray(b"\1" * len(self.actions))
        known, roles, plan = state.known, self._domain.roles, self._domain.graph.plan(state.known)
        for role, index in self._requests.items():
            if role in known or role not in plan.roles:
                allowed[index] = 0
        if state.booked or any(role not in known and not roles[role].optional for role in plan.roles):
            allowed[self.index[BOOK]] = 0
        return allowed

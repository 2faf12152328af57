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
        task = self._task = domain.task
        self.actions = [
            *map(Action, ("confirm_question", "confirm_answer", "thanks", "deny")),
            *(Action("inform", slot) for slot in (*task.columns, COMPLETE, task.name)),
            *(Action("request", role) for role in domain.roles),
        ]
        self.index = {action: index for index, action in enumerate(self.actions)}
        self._requests = {role: self.index[Action("request", role)] for role in domain.roles}
        self._required = domain.required

        self._size = 0
        self._user = self._block(ACT_TYPES), self._block(domain.slots), self._block(domain.slots)
        self._agent = self._block(ACT_TYPES), self._block(domain.slots), self._block(domain.slots)
        self._known = self._block(domain.slots)
        self._turn = self._size
        self._turns = 2 * domain.spec.simulation.max_exchanges + 5  # the benchmark's 45
        self._size += 1 + self._turns
        self.size = self._size + 2 * (len(domain.slots) + 1)

        used = domain.spec.used_slots()
        self.carried = [slot in used for slot in domain.slots]  # a domain may list slots that no act carries
        self.live = self.live_features(agent_to_speak=True)

        self._slots = len(domain.slots)
        self._columns = [domain.slots.index(slot) for slot in task.columns]
        self._filled = np.array([task.table.filled(column) for column in task.columns.values()], bool)
        self._filled = self._filled.reshape(len(task.columns), len(task.table))
        self._table_features = lru_cache(16384)(self._count_matches)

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
        features += self._table_features(self._task.query(state.known))
        return features

    def _count_matches(self, query: Query) -> bytes:
        """For each slot the matching rows that have a value for it, then all matching rows: any, and how many."""
        rows = self._task.table.find(query)
        counts = [0] * self._slots + [len(rows)]
        for position, count in zip(self._columns, self._filled.take(rows, axis=1).sum(axis=1).tolist(), strict=True):
            counts[position] = count
        scale = ONE / math.log1p(len(self._task.table))
        return bytes(
            [count and ONE for count in counts] + [count and int(scale * math.log1p(count)) for count in counts]
        )

    def mask(self, state: DialogueState) -> bytearray:
        """1 for each action but the pointless: asking what is known, and booking too early or a second time."""
        allowed = bytearray(b"\1" * len(self.actions))
        known = state.known
        for role, index in self._requests.items():
            if role in known:
                allowed[index] = 0
        if state.booked or any(role not in known for role in self._required):
            allowed[self.index[BOOK]] = 0
        return allowed

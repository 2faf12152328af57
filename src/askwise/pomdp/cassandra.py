"""Reads Cassandra's `.pomdp` format. Costs are negated, so that every model is one of rewards."""

from pathlib import Path

import numpy as np
from scipy.sparse import csr_array, eye_array

from askwise.pomdp import model
from askwise.pomdp.cassandra_tables import Index, ProbabilityTable, Reward, expected_rewards
from askwise.pomdp.cassandra_tokens import Tokens
from askwise.pomdp.model import Pomdp
from askwise.util.arrays import Floats
from askwise.util.errors import suggest
from askwise.util.files import decode, read_bytes

_SETS = ("states", "actions", "observations")
_PREAMBLE = ("discount", "values", *_SETS)


def read_cassandra(path: Path) -> Pomdp:
    return _Reader(Tokens(decode(read_bytes(path, model.MAX_MEGABYTES), path), path)).read()


class _Reader:
    def __init__(self, tokens: Tokens) -> None:
        self.tokens = tokens
        self.sizes: dict[str, int] = {}
        self.names: dict[str, dict[str, int]] = {kind: {} for kind in _SETS}
        self.discount, self.sign = 0.0, 1

    def read(self) -> Pomdp:
        tokens = self.tokens
        self._preamble()
        states, actions, observations = (self.sizes[kind] for kind in _SETS)
        start = self._start() if tokens.skip("start") else np.full(states, 1 / states)
        tables = {
            "T": ProbabilityTable(actions, states, states, tokens.place),
            "O": ProbabilityTable(actions, states, observations, tokens.place),
        }
        rewards = []
        while tokens.next:
            position, letter = tokens.position, tokens.next.upper()
            if letter not in ("T", "O", "R"):
                raise tokens.unexpected("T:, O: or R:")
            tokens.take()
            tokens.expect(":")
            if letter == "R":
                rewards.append(self._reward(position))
            else:
                self._probabilities(tables[letter], "states" if letter == "T" else "observations", start, position)
        transitions, seen = (self._checked(letter, table) for letter, table in tables.items())
        expected = self.sign * expected_rewards(rewards, transitions, seen, tokens.place)
        return Pomdp(self.discount, start, transitions, seen, expected, hidden=states)

    def _preamble(self) -> None:
        tokens, given = self.tokens, set()
        while (key := tokens.next.lower()) in _PREAMBLE:
            if key in given:
                raise tokens.error(f"{key} is given twice. Remove one.")
            given.add(key)
            place = tokens.place()
            tokens.take()
            tokens.expect(":")
            if key == "discount":
                self.discount = float(tokens.numbers(1, probabilities=False)[0])
                model.check_discount(self.discount, place)
            elif key == "values":
                self.sign = -1 if tokens.skip("cost") else 1
                if self.sign == 1 and not tokens.skip("reward"):
                    raise tokens.unexpected("reward or cost")
            else:
                self._set(key)
                states, actions, observations = (self.sizes.get(kind, 1) for kind in _SETS)
                model.check_size(states, actions, observations, place)
        if missing := [key for key in _PREAMBLE if key not in given and key != "values"]:
            raise tokens.unexpected(f'"{missing[0]}:"')

    def _set(self, kind: str) -> None:
        tokens, names = self.tokens, self.names[kind]
        if tokens.next.isdecimal() and float(tokens.next) > 0:
            self.sizes[kind] = int(min(float(tokens.take()), 1e18))
            return
        while not (names and tokens.at_statement()):
            if tokens.at_statement() or tokens.at_number() or tokens.next in ":*":
                raise tokens.unexpected(f"a number of {kind} above 0, or their names")
            if tokens.next in names:
                raise tokens.error(f'two {kind} are called "{tokens.next}". Rename one.')
            names[tokens.take()] = len(names)
        self.sizes[kind] = len(names)

    def _index(self, kind: str) -> Index:
        tokens, names, word = self.tokens, self.names[kind], self.tokens.next
        if word == "*" or word in names:
            return names.get(tokens.take())
        if word.isdecimal() and float(word) < self.sizes[kind]:
            return int(float(tokens.take()))
        hint = suggest(word, names) if names and word else f"Give a number from 0 to {self.sizes[kind] - 1}."
        raise tokens.error(f'"{word[:40]}" is not one of the {kind}. {hint}')

    def _start(self) -> Floats:
        tokens, states, position = self.tokens, self.sizes["states"], self.tokens.position
        exclude = tokens.skip("exclude")
        listed = exclude or tokens.skip("include")
        tokens.expect(":")
        start = np.zeros(states)
        if not listed and tokens.skip("uniform"):
            return start + 1 / states
        if not listed and tokens.at_number():
            single = tokens.next.isdecimal()
            start = tokens.numbers(None, probabilities=False)
            if single and len(start) == 1 and start[0] < states:
                return np.eye(1, states, int(start[0]))[0]
            if len(start) != states or start.min() < 0 or model.first_improper_row(start[None]):
                raise tokens.error(f"start should be a state, or {states} probabilities that total 1.", position)
            return start / start.sum()
        while not tokens.at_statement():  # several names without `include` are not standard, but can mean only that
            start[self._index("states")] = 1
        start = 1 - start if exclude else start
        if not start.any():
            raise tokens.error("start leaves no state. Give it at least one.", position)
        return start / start.sum()

    def _probabilities(self, table: ProbabilityTable, columns: str, start: Floats, position: int) -> None:
        tokens, states, width = self.tokens, self.sizes["states"], table.columns
        action = self._index("actions")
        by_row = tokens.skip(":")
        state = self._index("states") if by_row else None
        if by_row and tokens.skip(":"):
            column, value = self._index(columns), float(tokens.numbers(1)[0])
            if column is None:
                table.set_rows(action, state, np.full(width, value), position)
            else:
                table.set_entry(action, state, column, value, position)
        elif tokens.skip("uniform"):
            table.set_rows(action, state, np.full(width, 1 / width), position)
        elif columns == "states" and tokens.skip("reset"):
            table.set_rows(action, state, start, position)
        elif by_row:
            table.set_rows(action, state, tokens.numbers(width), position)
        elif width == states and tokens.skip("identity"):
            table.set_matrix(action, csr_array(eye_array(states)), position)
        else:
            table.set_matrix(action, csr_array(tokens.numbers(states * width).reshape(states, width)), position)

    def _reward(self, position: int) -> Reward:
        tokens, states, observations = self.tokens, self.sizes["states"], self.sizes["observations"]
        action = self._index("actions")
        tokens.expect(":")
        state, next_state, observation, shape = self._index("states"), None, None, (states, observations)
        if tokens.skip(":"):
            next_state, shape = self._index("states"), (1, observations)
            if tokens.skip(":"):
                observation, shape = self._index("observations"), (1, 1)
        values = tokens.numbers(shape[0] * shape[1], probabilities=False).reshape(shape)
        return Reward(action, state, next_state, observation, values, position)

    def _checked(self, letter: str, table: ProbabilityTable) -> csr_array:
        matrix = table.matrix()
        if improper := model.first_improper_row(matrix):
            row, total = improper
            indices = zip(("actions", "states"), divmod(row, self.sizes["states"]), strict=True)
            action, state = (list(self.names[kind])[index] if self.names[kind] else index for kind, index in indices)
            message = f'the probabilities of "{letter}: {action} : {state}" total {total:g}. Make them total 1.'
            raise self.tokens.error(message, table.last_set(row) or None)
        return model.normalised(matrix)

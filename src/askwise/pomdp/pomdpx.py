"""Reads APPL's `.pomdpx` format, with parameters as tables, and multiplies its factors out."""

import math
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from lxml import etree
from scipy.sparse import csr_array

from askwise.pomdp import model
from askwise.pomdp.model import Pomdp
from askwise.util.arrays import Floats, Ints
from askwise.util.errors import AskwiseError, suggest
from askwise.util.files import read_bytes

Element = Any
MAX_VARIABLES = 30


class _Factor(NamedTuple):
    element: Element
    variable: str
    parents: list[str]
    table: Floats  # [settings of the parents, values], with one column for a reward


class _Outcomes(NamedTuple):
    """Joint values of some variables that have a chance above zero, each with the row that it grew from."""

    rows: Ints
    chances: Floats
    values: dict[str, Any]


def read_pomdpx(path: Path) -> Pomdp:
    parser = etree.XMLParser(resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True)
    try:
        root = etree.fromstring(read_bytes(path, model.MAX_MEGABYTES), parser)
    except etree.XMLSyntaxError as error:
        raise AskwiseError(f"{path}:{error.lineno or 1}: this is not valid XML: {error.msg}. Repair it.") from None
    return _Reader(path, root).read()


class _Reader:
    def __init__(self, path: Path, root: Element) -> None:
        self.path, self.root = path, root
        self.values: dict[str, dict[str, int]] = {}  # of each variable
        self.work = 0

    def read(self) -> Pomdp:
        element = self._child(self.root, "Discount")
        discount = float(self._numbers(element, 1)[0])
        model.check_discount(discount, self._place(element))
        before, after, actions, seen, hidden = self._variables()
        states = self._size(before)

        start = self._extend(self._every([]), self._factors("InitialStateBelief", before))
        moves = self._extend(self._every(actions + before), self._factors("StateTransitionFunction", after))
        sensing = self._factors("ObsFunction", seen) if seen else []
        sights = self._extend(self._every(actions + after), sensing)
        rewards = np.zeros(self._size(actions + before))
        for function in self._child(self.root, "RewardFunction").iterfind("Func"):
            factor = self._factor(function, probabilities=False)
            outcomes = self._extend(moves, sensing) if set(factor.parents) & set(seen) else moves
            paid = factor.table[self._parents_index(outcomes, factor), 0]
            rewards += np.bincount(outcomes.rows, outcomes.chances * paid, len(rewards))
        return Pomdp(
            discount,
            self._matrix(start, before).toarray()[0],
            self._matrix(moves, after),
            self._matrix(sights, seen),
            rewards.reshape(-1, states),
            hidden,
        )

    def _variables(self) -> tuple[list[str], list[str], list[str], list[str], int]:
        """The names of the state before and after, the action and the observation. Visible state comes first."""
        parent = self._child(self.root, "Variable")
        self._child(parent, "StateVar"), self._child(parent, "ActionVar")
        states = sorted(parent.iterfind("StateVar"), key=lambda element: not _visible(element))
        groups = [(states, "vnamePrev", "s"), (states, "vnameCurr", "s")]
        groups += [(parent.findall("ActionVar"), "vname", "a"), (parent.findall("ObsVar"), "vname", "o")]
        if len(parent) > MAX_VARIABLES:
            raise self._error(parent, f"there are over the limit of {MAX_VARIABLES} variables. Merge some.")
        sizes = [math.prod(self._count(element) for element in elements) for elements, _, _ in groups]
        model.check_size(sizes[0], sizes[2], sizes[3], self._place(parent))
        before, after, actions, seen = (
            [self._declare(element, key, prefix) for element in elements] for elements, key, prefix in groups
        )
        return before, after, actions, seen, math.prod(self._count(each) for each in states if not _visible(each))

    def _count(self, variable: Element) -> int:
        if variable.find("ValueEnum") is not None:
            count = float(len(_words(variable.find("ValueEnum"))))
        else:
            count = self._numbers(self._child(variable, "NumValues"), 1)[0]
        if count < 1 or count % 1:
            raise self._error(variable, "a variable needs a whole number of values, at least 1.")
        return int(count)

    def _declare(self, variable: Element, key: str, prefix: str) -> str:
        name: str = variable.get(key, "").strip()
        if not name or name in self.values:
            raise self._error(variable, f"this variable needs a {key} of its own.")
        listed, count = variable.find("ValueEnum"), self._count(variable)
        words = [f"{prefix}{index}" for index in range(count)] if listed is None else _words(listed)
        self.values[name] = {word: index for index, word in enumerate(words)}
        if len(self.values[name]) < count:
            raise self._error(variable, f"two values of {name} have the same name. Rename one.")
        return name

    def _factors(self, section: str, variables: list[str]) -> list[_Factor]:
        parent = self._child(self.root, section)
        factors = [self._factor(element, probabilities=True) for element in parent.iterfind("CondProb")]
        if sorted(factor.variable for factor in factors) != sorted(variables):
            raise self._error(parent, f"<{section}> needs one <CondProb> for each of {', '.join(variables)}.")
        return factors

    def _factor(self, element: Element, probabilities: bool) -> _Factor:
        variable = " ".join(_words(self._child(element, "Var")))
        parents = [name for name in _words(self._child(element, "Parent")) if name != "null"]
        axes = [*parents, variable] if probabilities else parents
        for name in axes:
            if name not in self.values:
                raise self._error(element, f'there is no variable "{name}". {suggest(name, self.values)}')
        if len(set(axes)) < len(axes):
            raise self._error(element, "a variable is named twice here. Remove one.")
        parameter = self._child(element, "Parameter")
        if parameter.get("type", "TBL").strip() != "TBL":
            raise self._error(parameter, 'decision diagrams are not read. Write this as a table, type="TBL".')
        model.check_entries(self._size(axes), self._place(element))
        table = np.zeros([len(self.values[name]) for name in axes])
        for entry in parameter.iterfind("Entry"):
            self._enter(table, axes, entry, probabilities)
        table = table.reshape(self._size(parents), -1)
        if probabilities and (improper := model.first_improper_row(table)):
            setting = np.unravel_index(improper[0], [len(self.values[name]) for name in parents] or [1])
            given = " ".join(list(self.values[name])[index] for name, index in zip(parents, setting, strict=False))
            message = f"the probabilities of {variable} given [{given}] total {improper[1]:g}. Make them total 1."
            raise self._error(element, message)
        return _Factor(element, variable, parents, table)

    def _enter(self, table: Floats, axes: list[str], entry: Element, probabilities: bool) -> None:
        """In an instance, `*` repeats the numbers over an axis and `-` runs through them."""
        words = _words(self._child(entry, "Instance"))
        if len(words) != len(axes):
            raise self._error(entry, f"<Instance> needs a value, * or - for each of {', '.join(axes)}.")
        for word, name in zip(words, axes, strict=True):
            if word not in ("*", "-") and word not in self.values[name]:
                raise self._error(entry, f'{name} has no value "{word}". {suggest(word, self.values[name])}')
        where = tuple(self.values[name].get(word, slice(None)) for word, name in zip(words, axes, strict=True))
        shape = [
            size if word == "-" else 1 for word, size in zip(words, table.shape, strict=True) if word in ("*", "-")
        ]
        self.work += table[where].size // 100
        model.check_entries(self.work, self._place(entry))
        content = self._child(entry, "ProbTable" if probabilities else "ValueTable")
        keyword = (content.text or "").strip() if probabilities else ""
        if keyword == "uniform":
            table[where] = 1 / table.shape[-1]
        elif keyword == "identity" and math.prod(shape) == table.shape[-1] ** 2:
            table[where] = np.eye(table.shape[-1]).reshape(shape)
        else:
            numbers = self._numbers(content, math.prod(shape))
            if probabilities and numbers.min() < 0:
                raise self._error(content, "a probability cannot be negative.")
            table[where] = numbers.reshape(shape)

    def _every(self, variables: list[str]) -> _Outcomes:
        rows = np.arange(self._size(variables))
        indices = np.unravel_index(rows, [len(self.values[name]) for name in variables]) if variables else ()
        return _Outcomes(rows, np.ones(len(rows)), dict(zip(variables, indices, strict=True)))

    def _extend(self, outcomes: _Outcomes, factors: list[_Factor]) -> _Outcomes:
        """Add each factor's variable, as soon as its parents have values."""
        waiting = list(factors)
        while waiting:
            ready = (index for index, each in enumerate(waiting) if set(each.parents) <= outcomes.values.keys())
            factor = waiting.pop(next(ready, 0))
            table, settings = model.normalised(factor.table), self._parents_index(outcomes, factor)
            model.check_entries(int(np.diff(table.indptr)[settings].sum()), self._place(factor.element))
            grown = table[settings].tocoo()
            values = {name: indices[grown.row] for name, indices in outcomes.values.items()}
            chances = outcomes.chances[grown.row] * grown.data
            outcomes = _Outcomes(outcomes.rows[grown.row], chances, values | {factor.variable: grown.col})
        return outcomes

    def _parents_index(self, outcomes: _Outcomes, factor: _Factor) -> Ints:
        if unknown := [name for name in factor.parents if name not in outcomes.values]:
            raise self._error(
                factor.element, f"{factor.variable} cannot depend on {unknown[0]} here. Remove that parent."
            )
        return self._index(outcomes, factor.parents)

    def _index(self, outcomes: _Outcomes, variables: list[str]) -> Ints:
        index = np.zeros(len(outcomes.rows), np.int64)
        for name in variables:
            index = index * len(self.values[name]) + outcomes.values[name]
        return index

    def _matrix(self, outcomes: _Outcomes, variables: list[str]) -> csr_array:
        shape = int(outcomes.rows.max()) + 1, self._size(variables)
        return csr_array((outcomes.chances, (outcomes.rows, self._index(outcomes, variables))), shape=shape)

    def _size(self, variables: list[str]) -> int:
        return math.prod(len(self.values[name]) for name in variables)

    def _numbers(self, element: Element, count: int) -> Floats:
        try:
            numbers = np.array(_words(element), np.float64)
        except ValueError:
            numbers = np.array([np.nan])
        if len(numbers) != count or not (np.abs(numbers) <= model.MAX_REWARD).all():
            message = f"<{element.tag}> should hold {count} number(s), each within the limit of {model.MAX_REWARD:g}."
            raise self._error(element, message)
        return numbers

    def _child(self, parent: Element, tag: str) -> Element:
        if (child := parent.find(tag)) is None:
            raise self._error(parent, f"<{parent.tag}> has no <{tag}>. Add one.")
        return child

    def _place(self, element: Element) -> str:
        return f"{self.path}:{element.sourceline}"

    def _error(self, element: Element, message: str) -> AskwiseError:
        return AskwiseError(f"{self._place(element)}: {message}")


def _words(element: Element) -> list[str]:
    words: list[str] = (element.text or "").split()
    return words


def _visible(state: Element) -> bool:
    return state.get("fullyObs", "").strip().lower() in ("true", "1")

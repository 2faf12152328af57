"""The task structure: an AND-OR graph over roles, with entry conditions (Varges et al., section 3)."""

from collections.abc import Collection, Container, Iterator, Mapping
from typing import Any, NamedTuple, Self

from pydantic import Field, model_validator

from askwise.domain.symbols import fold
from askwise.util.validation import Keys, Model, Names, Problem, check_names


class Node(Model):
    """A role, `all` of some nodes in order, or `one` of them. It is entered only if `when` holds."""

    role: str | None = None
    all: list["Node"] | None = None
    one: list["Node"] | None = Field(default=None, min_length=1)
    when: dict[str, Names] = Field(default_factory=dict)
    task: str | None = None  # entering the node decides on this task

    @model_validator(mode="before")
    @classmethod
    def _shorthand(cls, data: Any) -> Any:
        return {"role": data} if isinstance(data, str) else {"all": data} if isinstance(data, list) else data

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if sum(kind is not None for kind in (self.role, self.all, self.one)) != 1:
            raise Problem("a node has exactly one of role, all and one. Give one.")
        return self

    @property
    def children(self) -> list["Node"]:
        return self.all or self.one or []

    def walk(
        self, keys: Keys = ("graph",), above: tuple["Node", ...] = ()
    ) -> Iterator[tuple[Keys, tuple["Node", ...]]]:
        """Every node in order, as its keys in the domain file and the path from the root that ends in it."""
        yield keys, (*above, self)
        for index, child in enumerate(self.children):
            yield from child.walk((*keys, "one" if self.one else "all", index), (*above, self))

    def roles(self, task: str | None = None) -> list[str]:
        """Those below this node or, given a task, those that are not only for other tasks."""
        tasks = {path[-1].task for _, path in self.walk()} - {None}
        if task and tasks and task not in tasks:
            return []
        return list(
            dict.fromkeys([self.role] if self.role else (r for child in self.children for r in child.roles(task)))
        )

    def is_open_to(self, known: Mapping[str, str]) -> bool:
        return all(role in known and fold(known[role]) in map(fold, values) for role, values in self.when.items())

    def check(self, roles: Collection[str], tasks: Collection[str]) -> None:
        earlier, found = set(), set()
        for keys, path in self.walk():
            node = path[-1]
            check_names(node.when, roles, "role", *keys, "when")
            if late := [role for role in node.when if role not in earlier]:
                raise Problem(f"this depends on {late[0]}, which is not asked before it. Move that role up.", *keys)
            if any(
                not child.when and any(below[-1].task for _, below in child.walk()) for child in (node.one or ())[:-1]
            ):
                raise Problem("a choice between tasks needs `when` on each, but for the last. Add it.", *keys)
            if node.role is not None:
                check_names([node.role], roles, "role", *keys)
                earlier.add(node.role)
            if node.task is not None:
                check_names([node.task], tasks, "task", *keys, "task")
                found.add(node.task)
        unused = [name for name in roles if name not in earlier] + [
            name for name in tasks if name not in found and len(tasks) > 1
        ]
        if unused:
            raise Problem(f"the graph never reaches {', '.join(unused)}. Add a node, or remove it.", "graph")


class Plan(NamedTuple):
    """The way through the graph, as far as the known values decide it."""

    roles: tuple[str, ...]
    task: str | None


class Graph:
    def __init__(self, root: Node, tasks: Collection[str]) -> None:
        self.root = root
        self._default_task = next(iter(tasks)) if len(tasks) == 1 else None
        nodes = [path[-1] for _, path in root.walk()]
        self.deciding = list(dict.fromkeys(role for node in nodes for role in node.when))
        self._alternatives = [r for node in nodes for child in node.one or () if not child.when for r in child.roles()]
        self._plans: dict[tuple[str | bool | None, ...], Plan] = {}
        self.only_plan = None if self.deciding or self._alternatives else self._follow({}, ())

    def plan(self, known: Mapping[str, str], mentioned: Container[str] = ()) -> Plan:
        """A `one` node takes its first open child, or without conditions the first that the user has spoken of."""
        if self.only_plan:
            return self.only_plan
        spoken = [role in known or role in mentioned for role in self._alternatives]
        key = (*map(known.get, self.deciding), *spoken)
        if key not in self._plans:
            self._plans[key] = self._follow(
                known, {r for r, said in zip(self._alternatives, spoken, strict=True) if said}
            )
        return self._plans[key]

    def _follow(self, known: Mapping[str, str], spoken: Container[str]) -> Plan:
        roles: dict[str, None] = {}
        task, waiting = self._default_task, [self.root]
        while waiting:
            node = waiting.pop()
            # A value counts only on the way taken, so one left over from an abandoned branch opens nothing.
            here = {role: known[role] for role in roles if role in known}
            if not node.is_open_to(here):
                continue
            task = node.task or task
            if node.role:
                roles[node.role] = None
            elif node.all:
                waiting += reversed(node.all)
            elif options := [child for child in node.children if child.is_open_to(here)]:
                preferred = (child for child in options if child.when or any(role in spoken for role in child.roles()))
                waiting.append(next(preferred, options[0]))
            elif node.one:
                return Plan(tuple(roles), None)
        return Plan(tuple(roles), task)

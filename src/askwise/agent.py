"""An agent is a domain, the tracker and a manager. A saved agent is a folder, described in docs/formats.md."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from numbers import Real
from pathlib import Path
from typing import Any, Literal

from pydantic import Field

from askwise.confirm import ConceptPolicy
from askwise.confirm.belief_policy import BeliefPolicy
from askwise.confirm.storage import pack_policies, read_policies
from askwise.dialogue.acts import ACT_TYPES, RESTART, Act
from askwise.dialogue.confirmation import Confirmation
from askwise.dialogue.state import DialogueState
from askwise.dialogue.tracker import Tracker
from askwise.domain.domain import Domain
from askwise.domain.load import load_domain
from askwise.errors import AskwiseError, suggest
from askwise.files import pack_arrays, read_arrays
from askwise.folders import Record, read_record, write_record
from askwise.managers import Manager
from askwise.managers.graph_walker import GraphWalker
from askwise.managers.learned import LearnedManager
from askwise.managers.network import shapes
from askwise.managers.script import ScriptManager
from askwise.managers.view import FlatView

FORMAT = 1
AGENT_FILE = "agent.json"
ManagerName = Literal["script", "rule", "pomdp", "dqn", "ddq"]


class _AgentRecord(Record):
    manager: ManagerName
    real_dialogues: int = Field(ge=0)
    settings: dict[str, Any]
    data_hash: str


@dataclass
class Agent:
    domain: Domain
    manager: Manager
    settings: dict[str, Any] = field(default_factory=dict)  # those it was trained with
    real_dialogues: int = 0  # how many it learned from
    confirmation: Confirmation | None = None  # concept policies, if values are confirmed before they are committed

    @cached_property
    def tracker(self) -> Tracker:
        return Tracker(self.domain, self.confirmation)

    def turn(self, state: DialogueState, user_act: Act) -> Act:
        """Hear the user's act and answer it. `state` is updated."""
        self._check(user_act)
        self.tracker.hear(state, user_act)
        return self.tracker.say(state, self.manager.choose([state])[0])

    def _check(self, user_act: Act) -> None:
        slots, roles = self.domain.spec.used_slots(), [*self.domain.roles, *self.domain.concepts]
        for name, choices, kind in [
            (user_act.type, [*ACT_TYPES, RESTART], "act type"),
            *((slot, slots, "slot") for slot in user_act.request),
            *((slot, roles, "role") for slot in user_act.inform),
        ]:
            if name not in choices:
                raise AskwiseError(f'{user_act}: there is no {kind} "{name}". {suggest(name, choices)}')
        if not all(isinstance(value, str) for value in user_act.inform.values()):
            raise AskwiseError(f"{user_act}: values are text. Put quotes around numbers.")
        confidence = user_act.confidence or {}
        numbers = all(
            isinstance(each, Real) and 0 <= float(each) <= 1
            for each in (user_act.type_confidence, *confidence.values())
        )
        if not numbers or not confidence.keys() <= user_act.inform.keys():
            raise AskwiseError(f"{user_act}: give confidences as numbers from 0 to 1, and only for informed slots.")

    def save(self, folder: str | Path, *, overwrite: bool = False) -> None:
        folder = Path(folder).expanduser()
        if not overwrite and (folder / AGENT_FILE).exists():
            raise AskwiseError(f"{folder} already holds an agent. Choose another folder, or pass overwrite=True.")
        files, settings = self.domain.copy_files(), self.settings
        if isinstance(self.manager, LearnedManager):
            files["weights.npz"] = pack_arrays(self.manager.weights)
            name, settings = settings.get("manager", "dqn"), settings | {"masks": self.manager.masks}
        elif isinstance(self.manager, GraphWalker) and (confirmation := self.confirmation):
            files["policies.npz"] = pack_policies(confirmation.policies)
            settings = settings | {"context": confirmation.context, "max_prompts": confirmation.max_prompts}
            name = settings.get("manager", "rule")
        elif isinstance(self.manager, ScriptManager):
            name = "script"
        else:
            raise AskwiseError(f"Only askwise's own managers can be saved, not {type(self.manager).__name__}.")
        record = {"format": FORMAT, "manager": name, "real_dialogues": self.real_dialogues, "settings": settings}
        write_record(folder / AGENT_FILE, record | {"data_hash": self.domain.data_hash}, files)

    @classmethod
    def load(cls, folder: str | Path, overrides: Mapping[str, Any] | None = None) -> "Agent":
        """`overrides` change the domain, as in `load_domain`: to try the agent under noise, for instance."""
        folder = Path(folder).expanduser()
        saved, parts = read_record(folder / AGENT_FILE, _AgentRecord, FORMAT, "train DOMAIN")
        domain, settings = load_domain(parts, overrides), saved.settings
        if saved.manager == "script":
            return cls(domain, ScriptManager(domain), settings, saved.real_dialogues)
        if saved.manager in ("dqn", "ddq"):
            manager = _read_network(parts / "weights.npz", domain, bool(settings.get("masks")))
            return cls(domain, manager, settings, saved.real_dialogues)
        if not isinstance(max_prompts := settings.get("max_prompts"), int):
            raise AskwiseError(f"{folder / AGENT_FILE}: max_prompts should be a whole number. Correct it.")
        policies = _read_policies(parts / "policies.npz", domain)
        confirmation = Confirmation(policies, bool(settings.get("context")), max_prompts)
        return cls(domain, GraphWalker(domain, max_prompts), settings, saved.real_dialogues, confirmation)


def _read_policies(path: Path, domain: Domain) -> dict[str, ConceptPolicy]:
    policies = read_policies(path)
    for concept in domain.concepts:
        policy = policies.get(concept)
        if policy is None or (isinstance(policy, BeliefPolicy) and policy.model.values != domain.vocabulary(concept)):
            raise AskwiseError(f"{path}: no policy here fits the values of concept {concept}. Train again.")
    return policies


def _read_network(path: Path, domain: Domain, masks: bool) -> LearnedManager:
    view, weights = FlatView(domain), read_arrays(path)
    expected = shapes(view.size, weights["hidden_bias"].size if "hidden_bias" in weights else 0, len(view.actions))
    if {name: array.shape for name, array in weights.items() if array.dtype.kind == "f"} != expected:
        raise AskwiseError(
            f"{path}: the network does not fit the domain. Train again after changing slots or max_exchanges."
        )
    return LearnedManager(view, weights, masks)

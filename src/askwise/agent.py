"""An agent is a domain, the tracker and a manager. A saved agent is a folder, described in docs/formats.md."""

import hashlib
import json
import shutil
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

from pydantic import Field

from askwise.confirm.storage import pack_policies, read_policies
from askwise.dialogue.acts import ACT_TYPES, RESTART, Act
from askwise.dialogue.confirmation import Confirmation
from askwise.dialogue.state import DialogueState
from askwise.dialogue.tracker import Tracker
from askwise.domain.domain import Domain
from askwise.domain.load import load_domain
from askwise.errors import AskwiseError, suggest
from askwise.files import decode, pack_arrays, read_arrays, read_bytes, write_bytes
from askwise.managers import Manager
from askwise.managers.graph_walker import GraphWalker
from askwise.managers.learned import LearnedManager
from askwise.managers.network import shapes
from askwise.managers.script import ScriptManager
from askwise.managers.view import FlatView
from askwise.validation import Model, check_format, validate

FORMAT = 1
AGENT_FILE = "agent.json"
ManagerName = Literal["script", "rule", "pomdp", "dqn", "ddq"]


class _AgentFile(Model):
    format: int
    manager: ManagerName
    real_dialogues: int = Field(ge=0)
    settings: dict[str, Any]
    data_hash: str
    parts: str = Field(pattern=r"^agent-[0-9a-f]{12}$")  # the folder with the domain and the weights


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
        slots = self.domain.spec.used_slots()
        names = [
            (user_act.type, [*ACT_TYPES, RESTART], "act type"),
            *((slot, slots, "slot") for slot in user_act.request),
        ]
        for name, choices, kind in [
            *names,
            *((slot, [*slots, *self.domain.concepts], "slot") for slot in user_act.inform),
        ]:
            if name not in choices:
                raise AskwiseError(f'{user_act}: there is no {kind} "{name}". {suggest(name, choices)}')
        if not all(isinstance(value, str) for value in user_act.inform.values()):
            raise AskwiseError(f"{user_act}: values are text. Put quotes around numbers.")
        if not all(0 <= each <= 1 for each in (user_act.type_confidence, *(user_act.confidence or {}).values())):
            raise AskwiseError(f"{user_act}: confidences run from 0 to 1. Rescale them.")
        self.tracker.hear(state, user_act)
        return self.tracker.say(state, self.manager.choose([state])[0])

    def save(self, folder: str | Path, *, overwrite: bool = False) -> None:
        """The parts go first, under a name made from their content; replacing agent.json then switches to them."""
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
        parts = f"agent-{hashlib.sha256(b''.join(files.values())).hexdigest()[:12]}"
        record = {"format": FORMAT, "manager": name, "real_dialogues": self.real_dialogues, "settings": settings}
        record |= {"data_hash": self.domain.data_hash, "parts": parts}
        old_parts = parts
        with suppress(AskwiseError):
            old_parts = _read_agent_file(folder).parts
        for file, content in files.items():
            write_bytes(folder / parts / file, content)
        write_bytes(folder / AGENT_FILE, json.dumps(record, indent=2, ensure_ascii=False).encode() + b"\n")
        if old_parts != parts:
            shutil.rmtree(folder / old_parts, ignore_errors=True)

    @classmethod
    def load(cls, folder: str | Path, overrides: Mapping[str, Any] | None = None) -> "Agent":
        """`overrides` change the domain, as in `load_domain`: to try the agent under noise, for instance."""
        folder = Path(folder).expanduser()
        saved = _read_agent_file(folder)
        parts, settings = folder / saved.parts, saved.settings
        if not parts.is_dir():
            raise AskwiseError(f"{parts} is missing. Copy the whole of the agent's folder.")
        domain = load_domain(parts, overrides)
        if saved.manager == "script":
            return cls(domain, ScriptManager(domain), settings, saved.real_dialogues)
        if saved.manager in ("dqn", "ddq"):
            manager = _read_network(parts / "weights.npz", domain, bool(settings.get("masks")))
            return cls(domain, manager, settings, saved.real_dialogues)
        if not isinstance(max_prompts := settings.get("max_prompts"), int):
            raise AskwiseError(f"{folder / AGENT_FILE}: max_prompts should be a whole number. Correct it.")
        policies = read_policies(parts / "policies.npz", {name: domain.vocabulary(name) for name in domain.concepts})
        confirmation = Confirmation(policies, bool(settings.get("context")), max_prompts)
        return cls(domain, GraphWalker(domain, max_prompts), settings, saved.real_dialogues, confirmation)


def _read_network(path: Path, domain: Domain, masks: bool) -> LearnedManager:
    view, weights = FlatView(domain), read_arrays(path)
    expected = shapes(view.size, weights["hidden_bias"].size if "hidden_bias" in weights else 0, len(view.actions))
    if {name: array.shape for name, array in weights.items() if array.dtype.kind == "f"} != expected:
        raise AskwiseError(
            f"{path}: the network does not fit the domain. After a change to its slots or to max_exchanges, train again."
        )
    return LearnedManager(view, weights, masks)


def _read_agent_file(folder: Path) -> _AgentFile:
    path = folder / AGENT_FILE
    if not path.is_file():
        raise AskwiseError(f"{folder}: there is no agent here. Make one with `askwise train DOMAIN --out {folder}`.")
    try:
        data = json.loads(decode(read_bytes(path, max_megabytes=1), path))
    except (ValueError, RecursionError) as error:
        line = getattr(error, "lineno", 1)
        raise AskwiseError(f"{path}:{line}: this is not valid JSON. Restore the file, or train again.") from None
    check_format(data, FORMAT, str(path))
    return validate(_AgentFile, data, lambda _: str(path))

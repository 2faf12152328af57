"""A saved agent is a folder, described in docs/formats.md."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from pydantic import Field

from askwise.agent.confirmation import Confirmation
from askwise.agent.parts import part, task_view
from askwise.confirm import ConceptPolicy
from askwise.confirm.belief_policy import BeliefPolicy
from askwise.confirm.storage import pack_policies, read_policies
from askwise.dialogue.prompts import MAX_ROWS
from askwise.dialogue.wish_model import WishModel
from askwise.domain.domain import DOMAIN_FILE, Domain
from askwise.domain.schema import DomainSpec
from askwise.english.understanding.lexical import Lexical
from askwise.managers.baselines import EntropyManager, RandomManager
from askwise.managers.bayes import BayesianRule, Limits
from askwise.managers.graph_walker import USUAL_THRESHOLD, GraphWalker
from askwise.managers.learned import LearnedManager
from askwise.managers.network import shapes
from askwise.managers.script import ScriptManager
from askwise.managers.task_policy import TaskPolicy, q_sizes
from askwise.managers.task_view import SLOT_FEATURES
from askwise.nlg.writer import Writer
from askwise.nlu.tagger import Tagger
from askwise.nlu.word_model import WORDS_FILE, WordModel
from askwise.tables.load import load_saved_domain
from askwise.tables.saving import domain_files
from askwise.upgrades.understanders import upgraded_understander
from askwise.util.errors import AskwiseError
from askwise.util.files import Arrays, pack_arrays, read_arrays
from askwise.util.folders import Record, read_record, write_record
from askwise.util.validation import validate
from askwise.util.yaml_file import YamlFile

if TYPE_CHECKING:
    from askwise.agent import Agent

FORMAT = 2
AGENT_FILE, POLICIES_FILE, WISHES_FILE = "agent.json", "policies.npz", "wishes.npz"
GENERATOR_FILE = "generator.npz"
ManagerName = Literal["script", "rule", "pomdp", "bayes", "random", "entropy", "dqn", "ddq", "hybrid"]


class _AgentRecord(Record):
    manager: ManagerName
    real_dialogues: int = Field(ge=0)
    settings: dict[str, Any]
    data_hash: str
    finished: bool = True


def holds_finished_agent(folder: Path) -> bool:
    """One that cannot be read counts, since a later release may have written it."""
    try:
        return read_record(folder / AGENT_FILE, _AgentRecord, FORMAT, "train DOMAIN")[0].finished
    except AskwiseError:
        return (folder / AGENT_FILE).exists()


def saved_parts(folder: Path) -> Path:
    return read_record(folder / AGENT_FILE, _AgentRecord, FORMAT, "train DOMAIN")[1]


def saved_spec(folder: Path) -> DomainSpec | None:
    """The keys of the domain of the agent in a folder, if it holds one. The table, which may be large, is not read."""
    if not (folder / AGENT_FILE).is_file():
        return None
    file = YamlFile(saved_parts(folder) / DOMAIN_FILE)
    return validate(DomainSpec, file.data, file.locate)


def save(agent: "Agent", folder: Path, overwrite: bool) -> None:
    if not overwrite and (folder / AGENT_FILE).exists():
        raise AskwiseError(f"{folder} already holds an agent. Choose another folder, or pass overwrite=True.")
    files, settings, manager = domain_files(agent.domain), agent.settings, agent.manager
    if isinstance(manager, LearnedManager):
        files["weights.npz"] = pack_arrays(manager.weights)
        name, settings = settings.get("manager", "dqn"), settings | {"masks": manager.masks}
    elif isinstance(manager, TaskPolicy):
        files["weights.npz"] = pack_arrays(manager.weights | {"slots": np.array(manager.view.slots)})
        name = "hybrid" if agent.confirmation else settings.get("manager", "ddq")
        settings = settings | ({"margin": manager.margin} if manager.view.adviser else {})
    elif isinstance(manager, GraphWalker | BayesianRule) and (confirmation := agent.confirmation):
        settings = settings | {"context": confirmation.context, "max_prompts": confirmation.max_prompts}
        name = settings.get("manager", "rule")
        if isinstance(manager, BayesianRule):
            name, settings = "bayes", settings | manager.limits._asdict()
        else:
            settings |= {"threshold": manager.threshold, "longest_offer": manager.longest_offer}
    elif isinstance(manager, RandomManager | EntropyManager):
        name, own = ("random", "seed") if isinstance(manager, RandomManager) else ("entropy", "bits")
        settings = settings | {own: getattr(manager, own)}
    elif isinstance(manager, ScriptManager):
        name = "script"
    else:
        raise AskwiseError(f"Only askwise's own managers can be saved, not {type(manager).__name__}.")
    if agent.confirmation and not isinstance(manager, LearnedManager | ScriptManager):
        files |= _confirmation_files(agent.confirmation)
    if isinstance(agent.understander, Tagger):
        files["understander.npz"] = pack_arrays(agent.understander.arrays())
    elif not isinstance(agent.understander, Lexical | None):
        kind = type(agent.understander).__name__
        raise AskwiseError(f"Only askwise's own understanders can be saved, not {kind}. Set it after loading.")
    if agent.writer:
        files[GENERATOR_FILE] = pack_arrays(agent.writer.arrays())
    record = {"format": FORMAT, "manager": name, "real_dialogues": agent.real_dialogues, "settings": settings}
    record |= {} if agent.finished else {"finished": False}
    write_record(folder / AGENT_FILE, record | {"data_hash": agent.domain.data_hash}, files)


def load(folder: Path, overrides: Mapping[str, Any] | None) -> dict[str, Any]:
    """The agent's fields."""
    saved, parts = read_record(folder / AGENT_FILE, _AgentRecord, FORMAT, "train DOMAIN")
    domain, settings = load_saved_domain(parts, overrides), saved.settings
    fields: dict[str, Any] = {"domain": domain, "settings": settings, "real_dialogues": saved.real_dialogues}
    fields |= {"finished": saved.finished, "folder": folder}
    if (parts / "understander.npz").exists():
        fields["understander"] = _read_tagger(parts / "understander.npz", domain)
    if (parts / GENERATOR_FILE).exists():
        fields["writer"] = _read_writer(parts / GENERATOR_FILE)
    if saved.manager == "script":
        return fields | {"manager": part(domain, "script")(domain)}
    is_baseline, is_learner = saved.manager in ("random", "entropy"), saved.manager in ("dqn", "ddq", "hybrid")
    confirms = (parts / POLICIES_FILE).exists() if is_baseline else saved.manager not in ("dqn", "ddq")
    confirmation = fields["confirmation"] = _read_confirmation(saved, folder, parts, domain) if confirms else None
    if is_baseline:
        return fields | {"manager": _read_baseline(saved, folder, domain)}
    if is_learner:
        return fields | {"manager": _read_network(saved, folder, parts / "weights.npz", domain, confirmation)}
    if saved.manager == "bayes" and confirmation:
        return fields | {"manager": BayesianRule(domain, confirmation, _read_limits(saved, folder))}
    threshold = _number(saved, folder, "threshold", USUAL_THRESHOLD)
    return fields | {"manager": part(domain, "rule")(domain, confirmation, threshold, _longest_offer(saved, folder))}


def _confirmation_files(confirmation: Confirmation) -> dict[str, bytes]:
    files = {POLICIES_FILE: pack_policies(confirmation.policies)}
    files |= {WISHES_FILE: pack_arrays(confirmation.wishes.arrays())} if confirmation.wishes.roles else {}
    return files | ({WORDS_FILE: confirmation.words.pack()} if confirmation.words else {})


def _read_confirmation(saved: _AgentRecord, folder: Path, parts: Path, domain: Domain) -> Confirmation:
    policies, words = _read_policies(parts / POLICIES_FILE, domain), WordModel.load(parts)
    confirmation = Confirmation(policies, words=words, wishes=_read_wishes(parts / WISHES_FILE))
    if saved.manager == "hybrid":
        return confirmation
    if not isinstance(max_prompts := saved.settings.get("max_prompts"), int):
        raise AskwiseError(f"{folder / AGENT_FILE}: max_prompts should be a whole number. Correct it.")
    return replace(confirmation, context=bool(saved.settings.get("context")), max_prompts=max_prompts)


def _read_wishes(path: Path) -> WishModel:
    try:
        return WishModel.from_arrays(read_arrays(path)) if path.exists() else WishModel()
    except (KeyError, TypeError, ValueError):
        raise AskwiseError(f"{path} is damaged. Restore it, or train again.") from None


def _read_limits(saved: _AgentRecord, folder: Path) -> Limits:
    threshold, wrong_cost = (_number(saved, folder, key) for key in ("threshold", "wrong_cost"))
    return Limits(threshold, _longest_offer(saved, folder), wrong_cost, _number(saved, folder, "exchange_cost", 1))


def _longest_offer(saved: _AgentRecord, folder: Path) -> int:
    if (longest := _number(saved, folder, "longest_offer", MAX_ROWS)) not in range(1, MAX_ROWS + 1):
        raise AskwiseError(f"{folder / AGENT_FILE}: longest_offer should be 1, 2 or 3. Correct it.")
    return int(longest)


def _read_baseline(saved: _AgentRecord, folder: Path, domain: Domain) -> RandomManager | EntropyManager:
    view = part(domain, "task_view")(domain)
    if saved.manager == "random":
        return RandomManager(view, int(_number(saved, folder, "seed")))
    return EntropyManager(view, _number(saved, folder, "bits"))


def _number(saved: _AgentRecord, folder: Path, key: str, usual: float | None = None) -> float:
    if not isinstance(number := saved.settings.get(key, usual), int | float):
        raise AskwiseError(f"{folder / AGENT_FILE}: {key} should be a number. Correct it.")
    return number


def _read_tagger(path: Path, domain: Domain) -> Tagger:
    try:
        return Tagger.from_arrays(domain, upgraded_understander(domain, read_arrays(path)))
    except (KeyError, TypeError, ValueError) as error:
        raise AskwiseError(f"{path}: the understander does not fit the domain ({error}). Train again.") from None


def _read_writer(path: Path) -> Writer:
    try:
        return Writer.from_arrays(read_arrays(path))
    except (KeyError, TypeError, ValueError):
        raise AskwiseError(f"{path} is damaged. Restore it, or train again.") from None


def _read_policies(path: Path, domain: Domain) -> dict[str, ConceptPolicy]:
    policies = read_policies(path)
    for concept in domain.concepts:
        policy = policies.get(concept)
        if policy is None or (isinstance(policy, BeliefPolicy) and policy.model.values != domain.vocabulary(concept)):
            raise AskwiseError(f"{path}: no policy here fits the values of concept {concept}. Train again.")
    return policies


def _shapes(weights: Arrays) -> dict[str, tuple[int, ...]]:
    return {name: array.shape for name, array in weights.items()}


def _read_network(
    saved: _AgentRecord, folder: Path, path: Path, domain: Domain, confirmation: Confirmation | None
) -> LearnedManager | TaskPolicy:
    arrays = read_arrays(path)
    weights = {name: array for name, array in arrays.items() if array.dtype.kind == "f"}
    if "slots" in arrays:
        has_posterior = len(weights.get("slot", ())) > SLOT_FEATURES
        margin = _number(saved, folder, "margin", 0)
        limits = _read_limits(saved, folder) if margin and confirmation and has_posterior else None
        tasks, slots = task_view(domain, confirmation, has_posterior, limits), arrays["slots"].tolist()
        hidden, outputs = (weights[name].size if name in weights else 0 for name in ("mix_bias", "slot_output_bias"))
        if slots != tasks.slots or _shapes(weights) != q_sizes(tasks, hidden, outputs // 2).shapes():
            raise AskwiseError(f"{path}: the network does not fit the domain. To extend an agent, use train --from.")
        return TaskPolicy(tasks, weights, margin)
    view = part(domain, "flat_view")(domain)
    expected = shapes(view.size, weights["hidden_bias"].size if "hidden_bias" in weights else 0, len(view.actions))
    if _shapes(weights) != expected:
        raise AskwiseError(
            f"{path}: the network does not fit the domain. Train again after changing slots or max_exchanges."
        )
    return LearnedManager(view, weights, bool(saved.settings.get("masks")))

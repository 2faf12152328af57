"""Whether a new agent should take the place of the one in its folder."""

import math
from collections.abc import Callable
from itertools import count
from pathlib import Path

from askwise.agent import Agent
from askwise.agent.storage import holds_finished_agent
from askwise.simulate.evaluation import simulate_dialogues, usual_dialogues
from askwise.simulate.metrics import Scores, score
from askwise.simulate.outside import Environment
from askwise.util.errors import AskwiseError

LEAST_SUCCESS = 0.005  # a smaller difference does not matter, nor one in reward of under an exchange


def folder_to_save_in(agent: Agent, folder: Path, log: Callable[[str], None], environment: Environment | None) -> Path:
    """Returns the folder or, if the agent there is clearly the better, a new one beside it."""
    if not holds_finished_agent(folder):
        return folder
    if not (before := _comparable(agent, folder)):
        log(f"The agent in {folder} is for another table or other slots, so it is replaced without a comparison.")
        return folder
    simulation = agent.domain.spec.simulation
    dialogues = 2 * usual_dialogues(simulation.speech or environment is not None)
    old, new = (score(simulate_dialogues(each, dialogues, environment=environment)) for each in (before, agent))
    success, reward = (
        _clear_change(old, new, "success", LEAST_SUCCESS),
        _clear_change(old, new, "reward", simulation.rewards.exchange),
    )
    if reward > 0 or (reward == 0 and success >= 0):
        return folder
    stem = folder.resolve() if folder.name in ("", "..") else folder
    candidates = (Path(f"{stem}-new" if number == 1 else f"{stem}-new-{number}") for number in count(1))
    beside = next(path for path in candidates if not path.exists())
    log(
        f"The new agent is clearly worse than the one in {folder}: success {new.success:.3f} against "
        f"{old.success:.3f}, and reward {new.reward:.1f} against {old.reward:.1f}, in {dialogues} simulated "
        "dialogues. So that one stays, and the new one is saved beside it. To use it all the same, "
        f"rename {folder}, and give {beside} its name."
    )
    return beside


def _comparable(agent: Agent, folder: Path) -> Agent | None:
    """Loads the agent in the folder with the new one's simulated user. Returns None if its table or slots differ."""
    domain, keys = agent.domain, {"simulation", "user", "answers"}
    try:
        before = Agent.load(folder, domain.spec.model_dump(mode="json", include=keys, exclude_none=True))
    except AskwiseError:
        return None
    return before if (before.domain.data_hash, before.domain.slots) == (domain.data_hash, domain.slots) else None


def _clear_change(old: Scores, new: Scores, measure: str, least: float) -> float:
    """Returns the change in a measure, or 0 unless it is over both `least` and two standard errors."""
    change: float = getattr(new, measure) - getattr(old, measure)
    error = math.hypot(old.standard_error[measure], new.standard_error[measure])
    return change if abs(change) > max(abs(least), 2 * error) else 0

"""What `--from` and `--store` bring to a run: an earlier agent's settings, and conversations with people."""

import math
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any

from askwise.agent import Agent
from askwise.dialogue.transcript import Transcript
from askwise.domain.domain import Domain
from askwise.domain.simulation import GoalUserSpec
from askwise.learn.collection import earlier_collection, models_of, spoken
from askwise.learn.presets import choose_settings, default_manager
from askwise.learn.settings import ConfirmSettings, HybridSettings, RoundSettings, Settings
from askwise.managers.task_policy import TaskPolicy
from askwise.simulate.outside import Environment
from askwise.util.errors import AskwiseError

LEAST_WARM_START = 10
CORRECTION_COST = 3  # in exchanges: all that a wrong value costs, if users overlook nothing
USUAL_OVERLOOKING = GoalUserSpec().overlook_rate


def settings_and_people(
    domain: Domain,
    given: dict[str, Any],
    real_dialogues: int | None,
    store: str | Path | bool,
    log: Callable[[str], None],
    environment: Environment | None = None,
) -> tuple[Settings, list[Transcript]]:
    """`store` is a path, or whether to take the source's conversations. Without people, users are simulated."""
    earlier = Agent.load(given["source"]) if given.get("source") else None
    may_have_people = bool(store and earlier) or not isinstance(store, bool)
    path, people = _stored(domain, store, given.get("source", ""), log) if may_have_people else (None, [])
    if not people or not path:
        if earlier and store:
            log(f"{given['source']} has no stored conversations in this domain, so the users are simulated.")
        given = _like_source(given, earlier) if earlier else given
        default = default_manager(domain, environment)
        settings = choose_settings(given, real_dialogues, default, domain.spec.simulation.speech)
        return settings.model_copy(update=_suited(domain, settings, environment, given)), []

    if real_dialogues is not None and real_dialogues > len(people):
        raise AskwiseError(
            f"--real-dialogues: {path} has only {len(people)}. Ask for fewer, or add --no-store to simulate them."
        )
    people = people[-(real_dialogues or len(people)) :]
    settings = _for_people(domain, given | {"store": path}, earlier, people)
    judged = [each.success for each in people if each.success is not None]
    log(f"Learning from {len(people)} stored conversation(s), and from no simulated user.")
    log(f"{sum(judged)} succeeded, {len(judged) - sum(judged)} failed and {len(people) - len(judged)} were cut off.")
    return settings, people


def _stored(
    domain: Domain, store: str | Path | bool, source: str, log: Callable[[str], None]
) -> tuple[str | None, list[Transcript]]:
    """Where the conversations are, and they themselves."""
    from askwise.learn.people import read_people  # these bring in SQLAlchemy, which is slow to import
    from askwise.store.homes import has_conversations
    from askwise.store.postgresql import is_url, name_of

    if isinstance(store, bool):
        if not has_conversations(folder := Path(source).expanduser()):
            return None, []
        return (path := str(folder.resolve())), read_people(path, domain, log)
    path = name_of(store) if is_url(store) else str(Path(store).expanduser().resolve())
    if not (people := read_people(store, domain, log)):
        raise AskwiseError(f"--store: {path} has no conversation in this domain. Serve an agent of it first.")
    return path, people


def _suited(
    domain: Domain, settings: Settings, environment: Environment | None, given: Collection[str]
) -> dict[str, Any]:
    """The defaults that depend on the user. The benchmark's keeps wishes back, so no hindsight shows its goal."""
    own: dict[str, Any] = {} if domain.spec.user == "goal" else {"labels": True, "posterior": False}
    if isinstance(settings, ConfirmSettings | HybridSettings) and settings.preset == "default":
        if (share := domain.spec.simulation.goal_user.overlook_rate / USUAL_OVERLOOKING) < 1:
            own["wrong_cost"] = CORRECTION_COST + share * (settings.wrong_cost - CORRECTION_COST)
        if domain.spec.user != "goal":
            own["wrong_cost"] = ConfirmSettings().wrong_cost
    own |= {} if environment is None else {"evaluate_every": 0}
    return {key: each for key, each in own.items() if key in type(settings).model_fields and key not in given}


def _like_source(given: dict[str, Any], earlier: Agent) -> dict[str, Any]:
    """The networks are of the earlier agent's kind and size, and its real dialogues are on record."""
    if given.get("manager", "ddq") not in ("dqn", "ddq", "hybrid") or given.get("preset", "default") != "default":
        raise AskwiseError(
            "--from: only the default dqn, ddq and hybrid go on from an agent, and rule, pomdp and bayes from its "
            "stored conversations. Choose one of them."
        )
    before = earlier.settings
    kept = ("hidden", "exploration", "heads") if before.get("preset") != "paper" else ()
    like = {key: before[key] for key in kept if key in before}
    if isinstance(earlier.manager, TaskPolicy):
        like["posterior"] = earlier.manager.view.posteriors is not None
    like["manager"] = before["manager"] if before.get("manager") in ("dqn", "hybrid") else "ddq"
    counted_again = earlier.real_dialogues if given.get("store") and before.get("store") == given["store"] else 0
    inherited = earlier.real_dialogues + before.get("source_dialogues", 0) - counted_again
    return like | given | {"source_dialogues": inherited}


def _for_people(domain: Domain, given: dict[str, Any], earlier: Agent | None, people: list[Transcript]) -> Settings:
    for key in given.keys() & {"warm_start", "collection", "plan_with"}:
        raise AskwiseError(f"--set {key}: this is for simulated users. Leave it out, or add --no-store.")
    confirms = (earlier and models_of(earlier)) or (spoken(people) and domain.spec.simulation.noisy)
    if confirms and not (earlier and earlier.settings.get("manager") in ("dqn", "ddq")):
        given = {"manager": "hybrid"} | given
    if given.get("manager") in ("random", "entropy"):
        raise AskwiseError("A baseline takes no stored conversations. Use the default, or add --no-store.")
    if given.get("manager") in ("rule", "pomdp", "bayes"):
        given = {key: each for key, each in given.items() if key != "source"}
    elif earlier:
        given = _like_source(given, earlier)
    settings = choose_settings(given, None, "ddq")
    if isinstance(settings, ConfirmSettings):
        return choose_settings(given | {"collection": len(spoken(people)) or 1}, None, "ddq")
    if not isinstance(settings, RoundSettings):
        raise AskwiseError("Neither a script nor the paper's learner takes stored conversations. Use the default.")
    collected = bool(earlier and earlier_collection(earlier, given["source"], domain))
    if not (any(each.success for each in people) or collected or (earlier and earlier.settings.get("world_models"))):
        raise AskwiseError(
            "No stored conversation has ended in success, so there is nothing to aim for. One does if the user says "
            "so in a study, or says thanks or goodbye after a result. Collect some, or add --no-store."
        )
    epochs = min(settings.epochs, max(len(people) - LEAST_WARM_START, len(people) // 2))
    short = choose_settings(given | {"epochs": epochs, "warm_start": len(people) - epochs}, None, "ddq")
    assert isinstance(short, RoundSettings)
    if not collected:
        return short
    # New networks learn from all of that as well, so they need the work of a whole run, in however few rounds.
    factor = math.ceil(_sweeps(settings) / _sweeps(short))
    more = {
        key: factor * getattr(short, key) for key in ("sweeps", "middle_sweeps", "model_updates") if key not in given
    }
    return short.model_copy(update=more)


def _sweeps(settings: RoundSettings) -> int:
    return sum(map(settings.sweeps_at, range(settings.epochs + 1)))

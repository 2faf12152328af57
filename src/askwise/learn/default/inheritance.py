"""`--from`: starts a learner from another agent, whose domain may have fewer roles or be another one altogether."""

from pathlib import Path

import numpy as np

from askwise.agent import Agent
from askwise.learn.checkpoint import Checkpoint
from askwise.learn.default.q_learner import QLearner
from askwise.learn.default.user_model import UserModel
from askwise.learn.dyna import DynaQ
from askwise.learn.folder import CHECKPOINT
from askwise.managers.slot_network import IDENTITY
from askwise.managers.task_policy import TaskPolicy
from askwise.util.errors import AskwiseError
from askwise.util.files import Arrays


def inherit(learner: DynaQ, source: Agent, folder: Path) -> None:
    """Weights that all slots share carry over as they are, and a slot's own go by its name.

    If the domain has only grown, what the world model has seen of users carries over too.
    """
    policy, q, model = source.manager, learner.q, learner.world_model
    if not isinstance(policy, TaskPolicy):
        raise AskwiseError(
            f"--from: {folder} has no network to go on from, and no stored conversations. Serve it first, or give a "
            "default dqn, ddq or hybrid agent."
        )
    assert isinstance(q, QLearner)
    assert isinstance(model, UserModel)
    before, now = source.domain.spec.simulation, model.domain.spec.simulation
    if now.held_out > before.held_out and source.domain.data_hash == model.domain.data_hash:
        raise AskwiseError(
            f"--from: {folder} has trained on goals that are now held out. Use the same held_out for both."
        )
    old, new = policy.view.slots, q.manager().view.slots
    places = np.array([old.index(slot) if slot in old else -1 for slot in new])

    def moved(weights: Arrays, like: Arrays) -> Arrays:
        own = weights[IDENTITY]
        weights = weights | {IDENTITY: np.where(places[:, None] < 0, own.mean(axis=0), own[places])}
        if any(weights[name].shape != like[name].shape for name in like):
            raise AskwiseError(
                f"--from: {folder} has a network of another size. Leave hidden, heads and posterior unset."
            )
        return weights

    q.descent.start_from(moved(policy.weights, q.descent.weights))
    if not (folder / CHECKPOINT).exists() or source.settings.get("k") == 1:
        return
    earlier = UserModel(
        policy.view,
        source.step,
        model.settings.model_copy(update={"world_models": source.settings["world_models"]}),
        np.random.default_rng(0),
    )
    earlier.restore(Checkpoint.read(folder / CHECKPOINT, source.domain).parts["model"])
    for member, other in zip(model.members, earlier.members, strict=False):
        member.start_from(moved(other.weights, member.weights))
    if set(old) <= set(new) and (source.domain.spec.user, before.channel) == (model.domain.spec.user, now.channel):
        model.take_over(earlier)

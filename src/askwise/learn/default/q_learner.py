"""Fits the Q-network to Q(lambda) returns of real and planned dialogues."""

import math
from collections.abc import Iterable
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from askwise.dialogue.replay import replay
from askwise.dialogue.step import Step
from askwise.dialogue.transcript import Transcript
from askwise.learn.default.actor import Actor, joined
from askwise.learn.settings import RoundSettings
from askwise.managers import Manager
from askwise.managers.flat_view import stack
from askwise.managers.task_policy import TaskPolicy, q_sizes, q_values, reward_scale
from askwise.managers.task_view import TaskView
from askwise.util.descent import Descent, Tree
from askwise.util.files import Arrays, nest, unnest

NEARLY_GREEDY = 0.01  # a return looks past an action that is at most this much worse than the best
HEAD_SHARE = 0.6  # of the dialogues, for each of several heads


def _loss(weights: Tree, batch: Tree) -> jax.Array:
    values = q_values(weights, batch["slots"].swapaxes(0, 1), batch["whole"])
    chosen = (values * jax.nn.one_hot(batch["action"], values.shape[1])[..., None]).sum(axis=1)
    return jnp.mean(batch["counts"] * (chosen - batch["target"]) ** 2)


def _values(policy: TaskPolicy, observed: Any) -> tuple[Any, Any]:
    """The values, and those that the policy chooses by."""
    values = np.concatenate([policy.values(observed[at : at + 512]) for at in range(0, len(observed), 512)])
    return values, values + policy.head_starts(observed)


class QLearner:
    def __init__(
        self, view: TaskView, step: Step, settings: RoundSettings, margin: float, rng: np.random.Generator
    ) -> None:
        self._view, self._step, self._settings, self._margin = view, step, settings, margin
        self._heads = settings.heads if settings.exploration == "thompson" else 1
        weights = q_sizes(view, settings.hidden, self._heads).initial_weights(rng)
        self.descent = Descent(_loss, weights, settings.learning_rate, settings.weight_decay, settings.memory)
        self.real: Arrays = {}
        self.planned: list[Arrays] = []

    def manager(self) -> TaskPolicy:
        return TaskPolicy(self._view, self.descent.weights, self._margin)

    def actor(self, epoch: int, planning: bool, rng: np.random.Generator) -> Actor:
        return Actor(self.manager(), self._settings.planning_epsilon if planning else self._settings.epsilon, rng)

    def remember(self, transcripts: list[Transcript], rng: np.random.Generator) -> None:
        self.real = joined([self.real, self._steps(((each, self._seen(each)) for each in transcripts), rng)])

    def _seen(self, transcript: Transcript) -> list[bytes]:
        seen: list[bytes] = []
        replay(transcript, self._step, before=lambda state, _: seen.append(self._view.observe(state)))
        return seen

    def remember_planned(self, transcripts: Iterable[Transcript], actor: Actor, rng: np.random.Generator) -> None:
        steps = self._steps(((each, actor.seen(each)) for each in transcripts), rng)
        self.planned = [*self.planned, steps][-self._settings.kept_sweeps :] if steps else []

    def _steps(self, dialogues: Iterable[tuple[Transcript, list[bytes]]], rng: np.random.Generator) -> Arrays:
        observed, actions, rewards, left, cut = list[bytes](), list[int](), list[float](), list[int](), list[bool]()
        for transcript, seen in dialogues:
            observed += seen
            actions += [self._view.index(exchange.action) for exchange in transcript.exchanges]
            rewards += [exchange.reward for exchange in transcript.exchanges]
            left += reversed(range(len(seen)))
            cut += [transcript.success is None] * len(seen)
        if not observed:
            return {}
        last = np.equal(left, 0)
        counts = rng.random((last.sum(), self._heads)) < (HEAD_SHARE if self._heads > 1 else 1)
        return {
            "observed": stack(observed),
            "action": np.array(actions, np.int32),
            "reward": np.array(rewards, np.float32) / np.float32(reward_scale(self._view.domain)),
            "left": np.array(left, np.int32),  # exchanges after this one
            "cut": last & cut,  # the dialogue was abandoned here, so the last exchange only lends its value
            "counts": counts[np.cumsum(last) - last],
        }

    def fit(self, epoch: int, rng: np.random.Generator) -> None:
        if steps := joined([self.real, *self.planned]):
            slots, whole, _ = self._view.split(steps["observed"])
            examples = {"slots": np.ascontiguousarray(slots.swapaxes(0, 1)), "whole": whole, "action": steps["action"]}
            examples |= {"target": self.returns(steps), "counts": steps["counts"] & ~steps["cut"][:, None]}
            self.descent.fit(examples, self._settings.updates, self._settings.batch_size, rng)

    def gain_over(self, earlier: Manager) -> float:
        """Estimates the reward a dialogue that the policy has gained, from the latest planned dialogues."""
        if not self.planned or not isinstance(earlier, TaskPolicy):
            return math.inf
        steps = self.planned[-1]
        before, now = (_values(each, steps["observed"])[1].mean(axis=-1) for each in (earlier, self.manager()))
        gains = now.max(axis=1) - now[np.arange(len(now)), before.argmax(axis=1)]
        return reward_scale(self._view.domain) * float(gains.sum() / np.count_nonzero(steps["left"] == 0))

    def returns(self, steps: Arrays) -> Any:
        """Returns Watkins's Q(lambda) as [steps, heads]. The look ahead stops at an action that is clearly worse."""
        (values, favoured), settings = _values(self.manager(), steps["observed"]), self._settings
        best = np.take_along_axis(values, favoured.argmax(axis=1, keepdims=True), axis=1)[:, 0]
        is_greedy = favoured[np.arange(len(values)), steps["action"]] >= favoured.max(axis=1) - NEARLY_GREEDY
        trace = np.where(is_greedy, settings.trace, 0).astype(np.float32)
        returns = np.where(steps["cut"][:, None], best, steps["reward"][:, None])
        for left in range(1, steps["left"].max() + 1):
            after = np.flatnonzero(steps["left"] == left) + 1
            onward = best[after] + trace[after] * (returns[after] - best[after])
            returns[after - 1] += settings.discount * onward
        return returns

    def snapshot(self) -> Arrays:
        planned = {f"planned{n:04}": steps for n, steps in enumerate(self.planned)}
        return nest({"descent": self.descent.snapshot(), "real": self.real, **planned})

    def restore(self, saved: Arrays) -> None:
        parts = unnest(saved)
        self.descent.restore(parts.pop("descent"))
        self.real, self.planned = parts.pop("real", {}), [parts[name] for name in sorted(parts)]

"""The dialogue loop as a Gymnasium environment: `gymnasium.make("askwise.gym:Dialogue-v0", domain=...)`."""

from collections.abc import Mapping
from pathlib import Path
from random import Random
from typing import Any, Literal

import gymnasium
import numpy as np
from numpy.typing import NDArray

from askwise.agent.parts import part
from askwise.dialogue.acts import OFFER, Action
from askwise.dialogue.situation import plan_of, search_of
from askwise.dialogue.state import DialogueState
from askwise.dialogue.step import is_of_domain
from askwise.dialogue.transcript import Transcript
from askwise.domain.domain import Domain
from askwise.english.speaking.dialogue import dialogue_text
from askwise.managers.flat_view import ONE, FlatView
from askwise.managers.task_view import TaskView
from askwise.simulate.loop import Dialogue, Simulator
from askwise.tables.load import load_domain
from askwise.util.errors import AskwiseError

Observation = NDArray[np.float32]


class DialogueEnv(gymnasium.Env[Observation, np.int64]):
    """An episode is a dialogue, and a step is an exchange. docs/gymnasium.md has the spaces and rewards.

    `overrides` change the domain, as `--set` does. With `test`, goals come from those held out, if any are.
    """

    metadata = {"render_modes": ["ansi"], "render_fps": 1}  # noqa: RUF012

    def __init__(
        self,
        domain: str | Path | Domain = "movie",
        overrides: Mapping[str, Any] | None = None,
        test: bool = False,
        render_mode: str | None = None,
        view: Literal["flat", "default"] = "flat",
    ) -> None:
        self.domain: Domain = domain if isinstance(domain, Domain) else load_domain(domain, overrides)
        self.render_mode = render_mode
        self._simulator = Simulator(self.domain, test)
        if view not in ("flat", "default"):
            raise AskwiseError(f'There is no view "{view}". Choose flat or default.')
        self._view: FlatView | TaskView = part(self.domain, "flat_view" if view == "flat" else "task_view")(self.domain)
        self._dialogue: Dialogue | None = None
        self.actions = self._view.actions
        self.action_space = gymnasium.spaces.Discrete(len(self.actions))
        self.observation_space = gymnasium.spaces.Box(0, 1, self.observe(DialogueState())[0].shape, np.float32)

    @property
    def transcript(self) -> Transcript:
        """The dialogue so far. Its `state` is what a manager may read; its `goal` is the user's secret."""
        if self._dialogue is None:
            raise gymnasium.error.ResetNeeded("Call reset() to start a dialogue.")
        return self._dialogue.transcript

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        super().reset(seed=seed)
        self._dialogue = self._simulator.start(Random(int(self.np_random.integers(2**63))))
        return self._observe()

    def step(self, action: np.int64 | int) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        if self._dialogue is None or self.transcript.success is not None:
            raise gymnasium.error.ResetNeeded("No dialogue is under way. Call reset() to start one.")
        if not 0 <= action < len(self.actions):
            raise gymnasium.error.InvalidAction(f"Actions run from 0 to {len(self.actions) - 1}, not {action}.")
        self._simulator.exchange([self._dialogue], [self.action(self.transcript.state, int(action))])
        observation, info = self._observe()
        # The limit on exchanges is a failure that the agent can see coming, so it terminates and never truncates.
        terminated = self.transcript.success is not None
        if terminated:
            info["is_success"] = self.transcript.success
        return observation, float(self.transcript.exchanges[-1].reward), terminated, False, info

    def observe(self, state: DialogueState) -> tuple[Observation, NDArray[np.bool_]]:
        """The observation and the mask for any state, with which a trained policy can act as a manager."""
        if isinstance(view := self._view, TaskView):
            observed = view.observe(state)
            features, mask = observed[: -len(self.actions)], observed[-len(self.actions) :]
        else:
            features, mask = bytes(view.features(state)), bytes(view.mask(state))
        return np.divide(np.frombuffer(features, np.uint8), ONE, dtype=np.float32), np.frombuffer(mask, np.bool_).copy()

    def action(self, state: DialogueState, index: int) -> Action:
        """What an action's number stands for in this state."""
        if not isinstance(self._view, TaskView):
            return self.actions[index]
        # That view can ask for and tell every slot. Where the domain has no use for that, the mask never allows it.
        action = self._view.action(state, index)
        return action if is_of_domain(self.domain, action) else OFFER

    def rows(self, state: DialogueState | None = None) -> list[dict[str, str | None]]:
        """Those that meet the wishes of a state, by default the dialogue's."""
        state = state or self.transcript.state
        search = search_of(self.domain, state, plan_of(self.domain, state))
        return [search.catalogue.option(row).row for row in search.rows.tolist()] if search else []

    def action_masks(self) -> NDArray[np.bool_]:
        """The mask as MaskablePPO wants it. `step` takes any action, but obeys the rules of the dialogue."""
        return self.observe(self.transcript.state)[1]

    def render(self) -> Any:
        return dialogue_text(self.domain, self.transcript) if self.render_mode == "ansi" else None

    def _observe(self) -> tuple[Observation, dict[str, Any]]:
        features, mask = self.observe(self.transcript.state)
        return features, {"action_mask": mask.astype(np.int8)}


gymnasium.register("Dialogue-v0", entry_point="askwise.gym:DialogueEnv")

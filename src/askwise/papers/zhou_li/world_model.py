"""The world model: a learned user that stands in the same loop as the scripted ones (Zhou and Li, section 2.2).

One hidden layer feeds a head for each task:

- the user's act: its slot, and then its type given the slot, so that a sampled act is always a coherent one;
- whether the dialogue ends;
- the reward. Only the last reward of a dialogue is in doubt, so this head gives the chance of success if it ends,
  and the loop pays the domain's real rewards.
"""

from collections.abc import Iterable, Sequence
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import optax

from askwise.dialogue.acts import ACT_TYPES, Act, Action, Meaning
from askwise.dialogue.agent_acts import AgentAct
from askwise.dialogue.replay import replay
from askwise.dialogue.state import DialogueState
from askwise.dialogue.transcript import Reply, Transcript
from askwise.domain.domain import Domain
from askwise.domain.goal import Goal
from askwise.domain.symbols import ANY
from askwise.learn.settings import PaperSettings
from askwise.managers.flat_view import ONE, FlatView, stack
from askwise.managers.network import forward, initial_weights
from askwise.papers.zhou_li.gradients import Descent, Tree
from askwise.papers.zhou_li.replay import Replay, draw_batches
from askwise.simulate.loop import Dialogue, Response, Simulator
from askwise.util.files import Arrays, nest, unnest

_TYPES = len(ACT_TYPES)


def _heads(outputs: Any) -> tuple[Any, Any, Any, Any]:
    """Logits of the act's slot [batch, contents], its type [batch, types], the end [batch] and success [batch]."""
    return outputs[:, 2 + _TYPES :], outputs[:, 2 : 2 + _TYPES], outputs[:, 0], outputs[:, 1]


def _loss(weights: Tree, batch: Tree) -> jax.Array:
    content, kind, end, success = _heads(forward(weights, batch["inputs"]))
    contents = jax.nn.one_hot(batch["content"], content.shape[-1])
    kind += contents @ weights["type_given_content"]
    return jnp.mean(
        optax.softmax_cross_entropy(content, contents)
        + optax.softmax_cross_entropy(kind, jax.nn.one_hot(batch["type"], _TYPES))
        + optax.sigmoid_binary_cross_entropy(end, batch["ended"])
        + optax.sigmoid_binary_cross_entropy(success, batch["success"]) * batch["ended"]
    )


class WorldModel(Simulator):
    """Goals and openings are drawn as for real dialogues. Replies are learned as heard, so no channel follows."""

    def __init__(self, domain: Domain, view: FlatView, settings: PaperSettings, rng: np.random.Generator) -> None:
        super().__init__(domain)
        self._view, self._batch_size = view, settings.batch_size
        self._slots = {slot: index for index, slot in enumerate(domain.slots)}
        # What a reply can carry: nothing, one informed role or one requested slot. Values come from the goal.
        self._contents: list[tuple[str | None, str | None]] = [
            (None, None),
            *((role, None) for role in domain.roles),
            *((None, slot) for slot in (*domain.answerable, domain.booking_slot)),
        ]
        self._content_index = {content: index for index, content in enumerate(self._contents)}
        inputs = view.size + 2 * len(self._slots) + len(view.actions)
        weights = initial_weights(inputs, settings.hidden, 2 + _TYPES + len(self._contents), rng)
        # The rows that the action's one-hot selects are its embedding.
        weights["hidden"][-len(view.actions) :] = rng.normal(size=(len(view.actions), settings.hidden))
        weights["type_given_content"] = np.zeros((len(self._contents), _TYPES), np.float32)
        marks = 2 * view.carried + [True] * len(view.actions)
        live = np.array([*view.live_features(agent_to_speak=False), *marks])
        self.descent = Descent(_loss, weights, live, settings.learning_rate)
        self.replay = Replay(settings.buffer_size)

    def remember(self, transcripts: Iterable[Transcript]) -> None:
        for transcript in transcripts:
            self.replay.add(self._examples(transcript))

    def fit(self, rng: np.random.Generator) -> None:
        self.descent.fit(draw_batches([self.replay], self._batch_size, rng))

    def snapshot(self) -> Arrays:
        return nest({"descent": self.descent.snapshot(), "seen": self.replay.snapshot()})

    def restore(self, saved: Arrays) -> None:
        self.descent.restore(unnest(saved)["descent"])
        self.replay.restore(unnest(saved)["seen"])

    def respond(
        self, dialogues: Sequence[Dialogue], actions: Sequence[Action], turns: Sequence[Sequence[AgentAct]]
    ) -> list[Response]:
        weights = self.descent.weights
        transcripts = [dialogue.transcript for dialogue in dialogues]
        inputs = [
            self._inputs(each.state, each.goal, action) for each, action in zip(transcripts, actions, strict=True)
        ]
        content, kind, end, success = _heads(forward(weights, stack(inputs)))
        draws = np.array([[dialogue.rng.random() for dialogue in dialogues] for _ in range(4)])
        contents = _sample(content, draws[0])
        kinds = _sample(kind + weights["type_given_content"][contents], draws[1])
        ended, succeeded = (draws[2:] < (1 + np.tanh(np.array([end, success]) / 2)) / 2).tolist()
        responses: list[Response] = []
        for n, transcript in enumerate(transcripts):
            informed, requested = self._contents[contents[n]]
            inform = {informed: _value(informed, transcript)} if informed else {}
            act = Act(ACT_TYPES[kinds[n]], inform, (requested,) if requested else ())
            if act.type == "confirm_answer" and turns[n][-1].rows:  # the paper has no act for choosing from a list
                act.others = (Meaning("choose", None, "1"),)
            responses.append((Reply(act, act), succeeded[n] if ended[n] else None))
        return responses

    def _inputs(self, state: DialogueState, goal: Goal, action: Action) -> bytearray:
        """The state once the agent has spoken, which slots the goal has, and the action."""
        slots = self._slots
        marks = bytearray(2 * len(slots) + len(self._view.actions))
        for slot in (*goal.questions, self.domain.booking_slot):
            marks[slots[slot]] = ONE
        for role in goal.constraints:
            marks[len(slots) + slots[role]] = ONE
        marks[2 * len(slots) + self._view.index[action]] = ONE
        return self._view.features(state) + marks

    def _examples(self, transcript: Transcript) -> Arrays:
        goal, inputs = transcript.goal, list[bytearray]()
        replay(transcript, self.step, after=lambda state, each: inputs.append(self._inputs(state, goal, each.action)))
        replies = [exchange.user.heard for exchange in transcript.exchanges]
        return {
            "inputs": stack(inputs)[:, self.descent.live],
            "content": np.array([self._content(act) for act in replies], np.int32),
            "type": np.array(
                [ACT_TYPES.index(act.type if act.type in ACT_TYPES else "not_sure") for act in replies], np.int32
            ),
            "ended": np.array(transcript.endings(), np.float32),
            "success": np.full(len(replies), bool(transcript.success), np.float32),
        }

    def _content(self, act: Act) -> int:
        informed = next(iter(act.inform), None)
        return self._content_index.get((informed, None if informed else next(iter(act.request), None)), 0)


def _value(role: str, transcript: Transcript) -> str:
    """A user states its constraint. Without one it repeats a committed answer, or has no preference."""
    return transcript.goal.constraints.get(role) or transcript.state.known.get(role, ANY)


def _sample(logits: Any, draws: Any) -> list[int]:
    """A class for each row of `logits` [batch, classes], given uniform `draws` [batch]."""
    cumulative = np.exp(logits - logits.max(axis=1, keepdims=True)).cumsum(axis=1)
    classes: list[int] = (cumulative < draws[:, None] * cumulative[:, -1:]).sum(axis=1).tolist()
    return classes

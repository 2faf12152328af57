"""The default world model: a few small networks, each a learned user with the same weights for every slot.

One softmax covers the replies and the outcomes. A second gives a further value that may come with the reply.
Replies are learned as heard, so a value is the goal's or a wrong one, and comes with a confidence like a real one's.
"""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from random import Random
from typing import Any

import jax
import numpy as np
import optax

from askwise.dialogue.acts import HAND_OFF, Act, Action, Meaning
from askwise.dialogue.agent_acts import AgentAct
from askwise.dialogue.hindsight import without_labels
from askwise.dialogue.replay import replay
from askwise.dialogue.state import DialogueState
from askwise.dialogue.step import Step
from askwise.dialogue.transcript import Exchange, Reply, Transcript
from askwise.domain.goal import Goal
from askwise.domain.open_examples import example, misheard
from askwise.domain.symbols import ANY, fold
from askwise.learn.default import user_features
from askwise.learn.default.actor import Actor, joined
from askwise.learn.default.blame import with_likely_fault
from askwise.learn.default.openings import Openings
from askwise.learn.default.user_features import best_position, observe_user
from askwise.learn.settings import RoundSettings
from askwise.managers import Manager
from askwise.managers.flat_view import stack
from askwise.managers.slot_network import IDENTITY, Sizes, forward
from askwise.managers.task_view import TaskView
from askwise.simulate.loop import Dialogue, Response, Simulator
from askwise.util.descent import Descent, Tree
from askwise.util.files import Arrays, nest, unnest

# A reply is one of these about some slot, or else one of those below. True is the goal's value and False a wrong one.
ABOUT_A_SLOT = [
    ("request", None),
    *((kind, right) for kind in ("inform", "deny", "confirm_answer") for right in (True, False)),
]
BARE = ["success", "failure", "thanks", "deny", "confirm_answer", "inform", "request"]
HIDDEN, BATCH, LEARNING_RATE, WEIGHT_DECAY, MEMORY = 32, 128, 5e-3, 0.3, 0.9
UNLIKELY = 0.03  # of the likeliest reply. Rarer ones are the network's doubt more than the user's ways.
IDENTITY_SCALE = 0.3  # users treat slots much alike, so a slot's own weights learn more slowly
NO_FURTHER_VALUE = 4  # a head start in logits, since most replies have none
UNLIKELY_FURTHER = 0.003
KEPT_CONFIDENCES = 2000


def _logits(weights: Tree, slots: Any, whole: Any) -> tuple[Any, Any]:
    """Of the reply [batch, slots * 7 + 7], and of the further value: right or wrong for each slot, or none."""
    each, together = forward({**weights, IDENTITY: IDENTITY_SCALE * weights[IDENTITY]}, slots, whole)
    xp, batch, each = each.__array_namespace__(), len(whole), each.swapaxes(0, 1)
    reply = xp.concatenate([each[..., :-2].reshape(batch, -1), together[:, :-1]], axis=1)
    return reply, xp.concatenate([each[..., -2:].reshape(batch, -1), together[:, -1:] + NO_FURTHER_VALUE], axis=1)


def _loss(weights: Tree, batch: Tree) -> jax.Array:
    reply, further = _logits(weights, batch["slots"].swapaxes(0, 1), batch["whole"])
    cross_entropy = optax.softmax_cross_entropy_with_integer_labels
    return (cross_entropy(reply, batch["reply"]) + cross_entropy(further, batch["further"])).mean()


class UserModel(Simulator):
    """It takes nothing from the simulated user or its channel. The loop pays the real rewards."""

    lockstep = 256

    def __init__(self, view: TaskView, step: Step, settings: RoundSettings, rng: np.random.Generator) -> None:
        super().__init__(view.domain, step=step)
        self._view, self.settings, self._text = view, settings, None
        self.openings = Openings(view.domain, settings.new_goals)
        inputs = view.slot_features + user_features.SLOT_FEATURES, view.whole_features + user_features.WHOLE_FEATURES
        sizes = Sizes(len(view.slots), *inputs, HIDDEN, len(ABOUT_A_SLOT) + 2, len(BARE) + 1)
        self.members = [
            Descent(_loss, sizes.initial_weights(rng), LEARNING_RATE, WEIGHT_DECAY, MEMORY)
            for _ in range(settings.world_models)
        ]
        self.examples: Arrays = {}
        self._confidences: dict[str, list[float]] = {name: [] for name in ("right", "wrong", "sure", "mistaken")}
        self._confusions: dict[tuple[str, str], list[str]] = {}  # by concept and value, what was heard in its place
        self._marks: set[str] = set()  # of the stored conversations in `examples`, so that `--from` adds none twice
        self._values = {role: view.domain.heard_values(role) for role in view.domain.roles}

    def remember(self, transcripts: Iterable[Transcript]) -> None:
        seen, marks, labels = [], [], []
        for transcript in transcripts:
            transcript = transcript if self.settings.labels else self._in_hindsight(transcript)
            if transcript.origin and (mark := _mark(transcript)) in self._marks:
                continue
            if transcript.has_lookup or transcript.second_goal:  # a planned user has one goal, and no earlier booking
                continue
            self._marks |= {mark} if transcript.origin else set()
            goal, exchanges = transcript.goal, transcript.exchanges
            self.openings.remember(transcript)
            before, after = self._observe(transcript)
            # The loop ends a dialogue that is too long, and a person who has walked away has not replied.
            for at in range(min(len(exchanges) - (transcript.success is None), self.domain.max_exchanges)):
                if exchanges[at].agent.type != HAND_OFF.type:
                    seen.append(before[at])
                    marks.append(after[at])
                    labels.append(
                        self._label(exchanges[at], goal, transcript.success if at + 1 == len(exchanges) else None)
                    )
                    self._note_errors(exchanges[at].user)
        if seen:
            (slots, whole), (reply, further) = self._inputs(stack(seen), stack(marks)), np.array(labels, np.int32).T
            self.examples = joined(
                [self.examples, {"slots": slots.swapaxes(0, 1), "whole": whole, "reply": reply, "further": further}]
            )

    def _in_hindsight(self, transcript: Transcript) -> Transcript:
        transcript, posteriors = without_labels(self.domain, transcript), self._view.posteriors
        if not posteriors:
            return transcript
        return with_likely_fault(self.step, posteriors, transcript, Random(transcript.to_line()))

    def _observe(self, transcript: Transcript) -> tuple[list[bytes], list[bytearray]]:
        """For each exchange, the policy's view before it, and the user's once the agent has spoken."""
        view, before, after = self._view, list[bytes](), list[bytearray]()
        replay(
            transcript,
            self.step,
            lambda state, _: before.append(view.observe(state)),
            lambda state, exchange: after.append(observe_user(view, state, transcript.goal, exchange.agent)),
        )
        return before, after

    def take_over(self, earlier: "UserModel") -> None:
        """What a model of this domain had seen before it grew. Users said nothing of the new slots."""
        self._confidences, slots, examples = earlier._confidences, self._view.slots, earlier.examples
        self._confusions = {
            said: heard
            for said, heard in earlier._confusions.items()
            if {*heard} <= {ANY, *self.domain.concepts.get(said[0], ())}
        }
        self._marks = earlier._marks
        for opening in earlier.openings.seen:
            self.openings.add(opening)
        if not examples:
            return
        size, places = len(earlier._view.slots), np.array([slots.index(slot) for slot in earlier._view.slots])
        wider = np.zeros((len(examples["slots"]), len(slots), examples["slots"].shape[2]), np.uint8)
        wider[:, places] = examples["slots"]
        moved = {"slots": wider}
        for name, width in ("reply", len(ABOUT_A_SLOT)), ("further", 2):
            place, kind = np.divmod(examples[name], width)
            moved[name] = (np.append(places, len(slots))[np.minimum(place, size)] * width + kind).astype(np.int32)
        self.examples = examples | moved

    def fit(self, rng: np.random.Generator) -> None:
        for member in self.members if self.examples else ():
            member.fit(self.examples, self.settings.model_updates, BATCH, rng)

    def play(self, manager: Manager, streams: Iterable[Random]) -> Iterator[Transcript]:
        """The networks share the dialogues, so the policy cannot come to rely on one network's mistake."""
        assert isinstance(manager, Actor)
        self._actor, streams = manager, list(streams) if self.openings.seen else []
        for n, member in enumerate(self.members):
            self._weights = member.weights
            yield from super().play(manager, islice(streams, n, None, len(self.members)))

    def start(self, rng: Random) -> Dialogue:
        opening = self.openings.draw(rng)
        act = Act(opening.type, {}, opening.request)
        for role, mention in opening.mentions.items():
            self._add_value(act, role, mention.is_right, opening.goal, rng)
        act.confidence = {
            role: each.confidence for role, each in opening.mentions.items() if each.confidence < 1
        } or None
        return self._begin(None, opening.goal, Reply(act, act), DialogueState(now=self._now), rng)

    def respond(
        self, dialogues: Sequence[Dialogue], actions: Sequence[Action], turns: Sequence[Sequence[AgentAct]]
    ) -> list[Response]:
        acts = [turn[-1] for turn in turns]
        marks = [
            observe_user(self._view, each.transcript.state, each.transcript.goal, act)
            for each, act in zip(dialogues, acts, strict=True)
        ]
        replies, further = _logits(self._weights, *self._inputs(self._actor.latest, stack(marks)))
        draws = np.array([(each.rng.random(), each.rng.random()) for each in dialogues])
        chosen = zip(
            dialogues,
            acts,
            _sample(replies, draws[:, 0], UNLIKELY),
            _sample(further, draws[:, 1], UNLIKELY_FURTHER),
            strict=True,
        )
        return [self._response(*each) for each in chosen]

    def _inputs(self, observed: Any, marks: Any) -> tuple[Any, Any]:
        (slots, whole, _), end = self._view.split(observed), -user_features.WHOLE_FEATURES
        of_user = marks[:, :end].reshape(len(marks), user_features.SLOT_FEATURES, -1).transpose(2, 0, 1)
        return np.concatenate([slots, of_user], axis=-1), np.concatenate([whole, marks[:, end:]], axis=-1)

    def _label(self, exchange: Exchange, goal: Goal, success: bool | None) -> tuple[int, int]:
        act, place, bare = exchange.user.heard, self._view.place, len(self._view.slots) * len(ABOUT_A_SLOT)
        subject = exchange.agent.role or exchange.action.slot
        values = [
            (place[role], fold(value) == fold(goal.constraints.get(role, ANY)))
            for role, value in sorted(act.inform.items(), key=lambda pair: pair[0] != subject)
            if role in self._values
        ]
        kind = "thanks" if act.type == "closing" and act.others else act.type if act.type in BARE else "inform"
        agrees = (
            kind == "confirm_answer" and exchange.agent.type == "read_back"
        )  # which counts for more than a question
        asked = [place[slot] for slot in act.request if slot in place and not agrees]
        # After a question, a value for some other role is an addition to the reply and not the reply itself.
        asking = exchange.agent.type != "inform" and subject in place
        aside = asking and kind != "deny" and subject not in act.inform
        if success is not None:
            reply, values = bare + (not success), []
        elif asked:
            reply = asked[0] * len(ABOUT_A_SLOT)
        elif values and (kind, True) in ABOUT_A_SLOT and not aside:
            reply = values[0][0] * len(ABOUT_A_SLOT) + ABOUT_A_SLOT.index((kind, values.pop(0)[1]))
        else:
            reply = bare + BARE.index(kind)
        return reply, 2 * values[0][0] + (not values[0][1]) if values else 2 * len(place)

    def _note_errors(self, reply: Reply) -> None:
        said, heard, pools = reply.said, reply.heard, self._confidences
        for role, value in heard.inform.items():
            is_listed = role not in self.domain.open_types and value in self._values.get(role, ())
            if is_listed and said.inform.get(role, value) != value:
                self._confusions.setdefault((self.domain.concept_of[role], said.inform[role]), []).append(value)
            pools["right" if said.inform.get(role) == value else "wrong"].append((heard.confidence or {}).get(role, 1))
        if heard.type in ("deny", "confirm_answer"):
            pools["sure" if said.type == heard.type else "mistaken"].append(heard.type_confidence)
        for pool in pools.values():
            del pool[:-KEPT_CONFIDENCES]

    def _response(self, dialogue: Dialogue, prompt: AgentAct, reply: int, further: int) -> Response:
        state, goal = dialogue.transcript.state, dialogue.transcript.goal
        slots, (place, kind) = self._view.slots, divmod(reply, len(ABOUT_A_SLOT))
        if prompt.type == HAND_OFF.type or (place == len(slots) and kind < 2):
            return Reply(Act("closing"), Act("closing")), prompt.type != HAND_OFF.type and kind == 0
        if place == len(slots):
            act = Act(BARE[kind], {}, (self.domain.booking_slot,) * (BARE[kind] == "request"))
        elif (right := ABOUT_A_SLOT[kind][1]) is None:
            act = Act("request", {}, (slots[place],))
        else:
            self._add_value(act := Act(ABOUT_A_SLOT[kind][0]), slots[place], right, goal, dialogue.rng)
        if further < 2 * len(slots) and slots[further // 2] not in act.inform:
            self._add_value(act, slots[further // 2], further % 2 == 0, goal, dialogue.rng)
        if prompt.type in ("confirm_question", "read_back") and act.type in ("deny", "confirm_answer"):
            true = all(goal.constraints.get(role, ANY) == value for role, value in prompt.inform.items())
            is_mistaken = prompt.type == "confirm_question" and true != (act.type == "confirm_answer")
            act.type_confidence = dialogue.rng.choice(self._confidences["mistaken" if is_mistaken else "sure"] or [1])
        elif prompt.type == "offer" and act.type == "confirm_answer":
            act.others = (Meaning("choose", None, str(1 + best_position(self.domain, state, goal))),)
        elif prompt.type in ("offer", "read_back") and act.type == "thanks":  # the user leaves
            act.type = "closing"
        return Reply(act, act), None

    def _add_value(self, act: Act, role: str, right: bool, goal: Goal, rng: Random) -> None:
        if role in self._values:
            value = goal.constraints.get(role, ANY)
            if not right and (type := self.domain.open_types.get(role)):
                value = example(type, rng) if value == ANY else misheard(value, type, rng)
            elif not right:
                before = self._confusions.get((self.domain.concept_of[role], value), [])
                value = rng.choice(before if rng.randrange(len(before) + 1) else self._values[role])
            act.inform[role] = value
            if role in goal.relations:
                act.wishes = (act.wishes or {}) | {role: goal.wish(role)}
            if (confidence := rng.choice(self._confidences["right" if right else "wrong"] or [1])) < 1:
                act.confidence = (act.confidence or {}) | {role: confidence}

    def snapshot(self) -> Arrays:
        pairs = [(*said, heard) for said, each in self._confusions.items() for heard in each]
        members = {"heard": {"as": np.array(pairs, str).reshape(-1, 3), "in": np.array(sorted(self._marks), str)}} | {
            f"member{n}": member.snapshot() for n, member in enumerate(self.members)
        }
        return nest(
            {
                "examples": self.examples,
                "openings": {"lines": np.array([each.encode() for each in self.openings.as_lines()], bytes)},
                "confidences": {name: np.array(pool) for name, pool in self._confidences.items()},
                **members,
            }
        )

    def restore(self, saved: Arrays) -> None:
        parts = unnest(saved)
        self.examples = parts.get("examples", {})
        self._confidences = {name: pool.tolist() for name, pool in parts["confidences"].items()}
        self.openings.restore([each.decode() for each in parts["openings"]["lines"].tolist()])
        self._marks = set(parts["heard"]["in"].tolist())
        for concept, said, heard in parts["heard"]["as"].tolist():
            self._confusions.setdefault((concept, said), []).append(heard)
        for n, member in enumerate(self.members):
            member.restore(parts[f"member{n}"])


def _mark(transcript: Transcript) -> str:
    return hashlib.sha256(f"{transcript.origin} {transcript.turns} {transcript.success}".encode()).hexdigest()[:16]


def _sample(logits: Any, draws: Any, unlikely: float) -> list[int]:
    """A class for each row of `logits` [batch, classes], given uniform `draws` [batch]."""
    odds = np.exp(logits - logits.max(axis=1, keepdims=True))
    cumulative = np.where(odds < unlikely, 0, odds).cumsum(axis=1)
    classes: list[int] = (
        (cumulative <= draws[:, None] * cumulative[:, -1:]).sum(axis=1).clip(max=odds.shape[1] - 1).tolist()
    )
    return classes

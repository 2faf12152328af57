"""The only dialogue loop. Training, planning, evaluation and the Gymnasium environment all run through it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from random import Random

from askwise.dialogue.acts import HAND_OFF, Act, Action
from askwise.dialogue.state import DialogueState
from askwise.dialogue.tracker import Tracker
from askwise.dialogue.transcript import Exchange, Reply, Transcript
from askwise.domain.domain import Domain
from askwise.domain.goals import Goals
from askwise.managers import Manager
from askwise.papers.benchmark.user import BenchmarkUser
from askwise.simulate.channel import Channel
from askwise.simulate.goal_user import GoalUser
from askwise.simulate.text import Wording, wording
from askwise.simulate.user import User

USERS: dict[str, type[User]] = {"benchmark": BenchmarkUser, "goal": GoalUser}
Response = tuple[Reply, bool | None]  # and the verdict, if the reply ends the dialogue

_UNTOUCHED = DialogueState()
_FAILED: Response = Reply(Act("closing"), Act("closing")), False


@dataclass(slots=True)
class Dialogue:
    user: User
    rng: Random
    transcript: Transcript


class Simulator:
    """The domain's scripted user behind its channel. With `test`, goals come from those held out, if any are."""

    lockstep = 64  # dialogues that advance together

    def __init__(
        self, domain: Domain, test: bool = False, tracker: Tracker | None = None, text: Wording | None = None
    ) -> None:
        self.domain, self._text = domain, text or wording(domain, test=test)
        self.tracker, self._goals, self._channel = tracker or Tracker(domain), Goals(domain, test), Channel(domain)
        self._spoken = domain.spec.simulation.speech
        self._user = USERS[domain.spec.user]
        self._concepts = {role: concept for role, concept in domain.concept_of.items() if role != concept}
        self._rewards = domain.spec.simulation.rewards

    def play(self, manager: Manager, streams: Iterable[Random]) -> Iterator[Transcript]:
        """One whole dialogue for each random stream, in order."""
        # Spoken calls are so slow that each is worth having at once.
        streams, lockstep = iter(streams), 1 if self._spoken and self._text else self.lockstep
        while batch := [self.start(rng) for rng in islice(streams, lockstep)]:
            running = batch
            while running:
                self.step(running, manager.choose([dialogue.transcript.state for dialogue in running]))
                running = [dialogue for dialogue in running if dialogue.transcript.success is None]
            yield from (dialogue.transcript for dialogue in batch)

    def start(self, rng: Random) -> Dialogue:
        user = self._user(self.domain, self._goals.draw(rng), rng)
        transcript = Transcript(user.goal, self._carry(user.open(), _UNTOUCHED, rng), concepts=self._concepts)
        self.tracker.hear(transcript.state, transcript.opening.heard)
        return Dialogue(user, rng, transcript)

    def step(self, dialogues: Sequence[Dialogue], actions: Sequence[Action]) -> None:
        """One exchange in each of some dialogues that began together."""
        tracker, rewards = self.tracker, self._rewards
        acts = [tracker.say(each.transcript.state, action) for each, action in zip(dialogues, actions, strict=True)]
        if len(dialogues[0].transcript.exchanges) < self.domain.max_exchanges:
            responses = self.respond(dialogues, actions, acts)
        else:
            responses = [_FAILED] * len(dialogues)
        for dialogue, action, act, (reply, success) in zip(dialogues, actions, acts, responses, strict=True):
            transcript = dialogue.transcript
            if success is None:
                tracker.hear(transcript.state, reply.heard)
                reward = rewards.exchange
            else:
                transcript.success = success
                reward = rewards.success if success else rewards.failure
            transcript.exchanges.append(Exchange(action, act, reply, reward))

    def respond(self, dialogues: Sequence[Dialogue], actions: Sequence[Action], acts: Sequence[Act]) -> list[Response]:
        """The users' side of an exchange. The world model replaces just this."""
        responses: list[Response] = []
        for dialogue, act in zip(dialogues, acts, strict=True):
            if act.type == HAND_OFF.type:
                responses.append(_FAILED)
                continue
            reply = self._carry(dialogue.user.reply(act), dialogue.transcript.state, dialogue.rng)
            responses.append((reply, dialogue.user.success))
        return responses

    def _carry(self, said: Act, state: DialogueState, rng: Random) -> Reply:
        reply = Reply(said, said if self._spoken else self._channel.hear(said, rng))
        return self._text.carry(reply, state, rng) if self._text else reply

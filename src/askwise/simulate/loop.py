"""The only dialogue loop. Training, planning, evaluation and the Gymnasium environment all run through it."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from itertools import islice
from random import Random

from askwise.agent.parts import part, simulation_step
from askwise.booking.finding import first_that_fits
from askwise.dialogue.acts import HAND_OFF, Act, Action
from askwise.dialogue.agent_acts import AgentAct, as_spoken
from askwise.dialogue.lengths import exchange_reward
from askwise.dialogue.state import Booking, DialogueState
from askwise.dialogue.step import Step
from askwise.dialogue.transcript import Exchange, Reply, Transcript
from askwise.dialogue.world import Facts, Find, Outcome
from askwise.domain.domain import Domain
from askwise.domain.goal import Goal
from askwise.domain.goals import Goals
from askwise.managers import Manager
from askwise.simulate.channel import Channel
from askwise.simulate.returning_user import ReturningUser, draw_errand
from askwise.simulate.text import Wording, wording
from askwise.simulate.two_task_user import TwoTaskUser
from askwise.simulate.user import MakeUser, User
from askwise.util.memory import collector_paused

Response = tuple[Reply, bool | None]  # and the verdict, if the reply ends the dialogue

_FAILED: Response = Reply(Act("closing"), Act("closing")), False


@dataclass(slots=True)
class Dialogue:
    user: User | None  # unless the world model stands in for them
    rng: Random
    transcript: Transcript
    booking: Booking | None = None  # that the user has from an earlier call
    told: Sequence[AgentAct] = ()  # what the agent has to say to the last turn, before its prompt


class Simulator:
    """The domain's scripted user behind its channel. With `test`, goals come from those held out, if any are."""

    lockstep = 64  # dialogues that advance together

    def __init__(
        self,
        domain: Domain,
        test: bool = False,
        step: Step | None = None,
        text: Wording | None = None,
        user: MakeUser | None = None,
    ) -> None:
        self.domain, self._text = domain, text or wording(domain, test=test)
        self.step = step or simulation_step(domain)
        self._goals, self._channel, self._now = Goals(domain, test), Channel(domain), domain.simulated_now
        self._spoken = domain.spec.simulation.speech
        self._user: MakeUser = user or part(domain, "user")
        self._concepts = {role: concept for role, concept in domain.concept_of.items() if role != concept}
        habits = domain.spec.simulation.goal_user
        self._has_errands = domain.spec.user == "goal" and bool(habits.cancel_rate or habits.move_rate)
        self._second_task_rate = habits.second_task_rate if len(domain.tasks) > 1 else 0
        self._facts = {can_find: Facts(self._now, can_find=can_find) for can_find in (False, True)}
        self._rewards = domain.spec.simulation.rewards

    def play(self, manager: Manager, streams: Iterable[Random]) -> Iterator[Transcript]:
        """One whole dialogue for each random stream, in order."""
        # Spoken calls are so slow that each is worth having at once.
        streams, lockstep = iter(streams), 1 if self._spoken and self._text else self.lockstep
        while batch := list(islice(streams, lockstep)):
            # Words and sound leave garbage that has to be collected.
            with nullcontext() if self._text else collector_paused():
                transcripts = self._play_together(manager, batch)
            yield from transcripts

    def _play_together(self, manager: Manager, streams: list[Random]) -> list[Transcript]:
        running = dialogues = list(map(self.start, streams))
        while running:
            self.exchange(running, manager.choose([dialogue.transcript.state for dialogue in running]))
            running = [dialogue for dialogue in running if dialogue.transcript.success is None]
        return [dialogue.transcript for dialogue in dialogues]

    def start(self, rng: Random) -> Dialogue:
        user: User = self._user(self.domain, self._goals.draw(rng), rng)
        booking, second_goal = None, None
        if self._has_errands and (errand := draw_errand(self.domain, rng)):
            user = returning = ReturningUser(self.domain, user, errand, rng)
            booking = returning.booking
        elif self._second_task_rate and rng.random() < self._second_task_rate:
            if second_goal := self._goals.draw_other(user.goal, rng):
                user = TwoTaskUser(self.domain, user, self._user(self.domain, second_goal, rng))
        state = DialogueState(now=self._now, can_find=booking is not None)
        dialogue = self._begin(user, user.goal, self._carry(user.open(), state, rng), state, rng, booking)
        dialogue.transcript.second_goal = second_goal
        return dialogue

    def _begin(
        self,
        user: User | None,
        goal: Goal,
        opening: Reply,
        state: DialogueState,
        rng: Random,
        booking: Booking | None = None,
    ) -> Dialogue:
        open_roles = tuple(self.domain.open_types)
        transcript = Transcript(goal, opening, [], state, concepts=self._concepts, open_roles=open_roles)
        self._hear(dialogue := Dialogue(user, rng, transcript, booking), opening)
        return dialogue

    def _hear(self, dialogue: Dialogue, reply: Reply) -> None:
        """In simulation every operation is done, and a booking is found by its reference."""
        booking = dialogue.booking
        turn = self.step.hear_act(dialogue.transcript.state, reply.heard, self._facts[booking is not None])
        if isinstance(turn.request, Find) and booking:
            self.step.report(turn, first_that_fits(self.domain, turn.request, [booking], self._now.date()))
        elif turn.request:
            self.step.report(turn, Outcome("done"))
        dialogue.told = turn.told

    def exchange(self, dialogues: Sequence[Dialogue], actions: Sequence[Action]) -> None:
        """One exchange in each of some dialogues that began together."""
        turns = [
            (*each.told, *self.step.say(each.transcript.state, action))
            for each, action in zip(dialogues, actions, strict=True)
        ]
        spoken = list(map(as_spoken, turns))
        if len(dialogues[0].transcript.exchanges) < self.domain.max_exchanges:
            responses = self.respond(dialogues, actions, spoken)
        else:
            responses = [_FAILED] * len(dialogues)
        for dialogue, action, acts, said, (reply, success) in zip(
            dialogues, actions, turns, spoken, responses, strict=True
        ):
            transcript = dialogue.transcript
            if success is None:
                self._hear(dialogue, reply)
            else:
                transcript.success, transcript.unwanted = success, bool(dialogue.user and dialogue.user.unwanted)
            reward = self._reward(said, reply, success)
            transcript.exchanges.append(Exchange(action, acts[-1], reply, reward, acts[:-1]))

    def _reward(self, acts: Sequence[AgentAct], reply: Reply, success: bool | None) -> float:
        if success is None:
            return exchange_reward(self.domain, acts, reply.heard)
        return self._rewards.success if success else self._rewards.failure

    def respond(
        self, dialogues: Sequence[Dialogue], actions: Sequence[Action], turns: Sequence[Sequence[AgentAct]]
    ) -> list[Response]:
        """The users' side of an exchange. The world model replaces just this."""
        responses: list[Response] = []
        for dialogue, acts in zip(dialogues, turns, strict=True):
            if acts[-1].type == HAND_OFF.type:
                responses.append(_FAILED)
                continue
            assert dialogue.user
            reply = self._carry(dialogue.user.reply(acts), dialogue.transcript.state, dialogue.rng)
            responses.append((reply, dialogue.user.success))
        return responses

    def _carry(self, said: Act, state: DialogueState, rng: Random) -> Reply:
        reply = Reply(said, said if self._spoken else self._channel.hear(said, rng))
        return self._text.carry(reply, state, rng) if self._text else reply

"""Dialogues with an environment that is not ours, which has its own goals, errors and rewards."""

from collections.abc import Iterable, Iterator, Sequence
from random import Random
from typing import Protocol, runtime_checkable

from askwise.agent import Agent
from askwise.agent.parts import part
from askwise.dialogue.acts import Action, Meaning
from askwise.dialogue.agent_acts import ENDINGS, AgentAct
from askwise.dialogue.hindsight import without_labels
from askwise.dialogue.meanings import to_act
from askwise.dialogue.state import DialogueState
from askwise.dialogue.step import Step
from askwise.dialogue.transcript import Reply, Transcript
from askwise.domain.domain import Domain
from askwise.domain.goal import Goal
from askwise.managers import Manager
from askwise.nlu.hypotheses import pool, without_faint_endings
from askwise.simulate.loop import Dialogue, Response, Simulator
from askwise.simulate.text import Wording
from askwise.simulate.user import MakeUser
from askwise.util.errors import AskwiseError

NBest = Sequence[tuple[Sequence[Meaning], float]]  # the readings of one turn with their confidences, in any order


@runtime_checkable
class Environment(Protocol):
    """It holds one dialogue at a time. docs/environments.md describes it for users."""

    def reset(self, seed: int) -> NBest:
        """Begin a dialogue, whether or not the last has ended, and give the user's first turn."""
        ...

    def step(self, acts: Sequence[AgentAct]) -> tuple[NBest, float, bool | None]:
        """The user's answer to the agent's turn, the reward, and the verdict if the dialogue has ended."""
        ...


Users = MakeUser | Environment | None  # None stands for the domain's own


def simulator(domain: Domain, step: Step, text: Wording | None, users: Users, test: bool = False) -> Simulator:
    if isinstance(users, Environment):
        return OutsideSimulator(domain, step, users)
    return Simulator(domain, test, step, text, users)


def has_errors(domain: Domain, users: Users) -> bool:
    """Whether what is heard may not be what was said."""
    return domain.spec.simulation.noisy or isinstance(users, Environment)


def check_environment(domain: Domain, environment: object) -> None:
    if not isinstance(environment, Environment) or isinstance(environment, type):
        raise AskwiseError("An environment is an object with the methods reset(seed) and step(acts).")
    if domain.spec.user != "goal":
        raise AskwiseError("An environment takes the place of the goal user. Leave out the domain's key user.")


class OutsideSimulator(Simulator):
    """Its transcripts have only what hindsight suggests of the goal and the words."""

    lockstep = 1

    def __init__(self, domain: Domain, step: Step, environment: Environment) -> None:
        super().__init__(domain, step=step)
        self._environment, self._check = environment, Agent(domain, part(domain, "script")(domain)).check
        self._unpaid: list[float] = []  # the environment's reward for this exchange, unless the loop has ended it

    def play(self, manager: Manager, streams: Iterable[Random]) -> Iterator[Transcript]:
        for stream in streams:
            yield without_labels(self.domain, *self._play_together(manager, [stream]))

    def start(self, rng: Random) -> Dialogue:
        state = DialogueState(now=self._now)
        return self._begin(None, Goal({}), self._reply(self._environment.reset(rng.getrandbits(32)), state), state, rng)

    def respond(
        self, dialogues: Sequence[Dialogue], actions: Sequence[Action], turns: Sequence[Sequence[AgentAct]]
    ) -> list[Response]:
        (dialogue,), (acts,) = dialogues, turns
        readings, reward, success = self._environment.step(acts)
        self._unpaid.append(float(reward))
        verdict = None if success is None and acts[-1].type not in ENDINGS else bool(success)
        return [(self._reply(readings, dialogue.transcript.state), verdict)]

    def _reward(self, acts: Sequence[AgentAct], reply: Reply, success: bool | None) -> float:
        return self._unpaid.pop() if self._unpaid else self._rewards.failure

    def _reply(self, readings: NBest, state: DialogueState) -> Reply:
        best_first = sorted(readings or (), key=lambda each: -each[1]) or [([Meaning("silence")], 1)]
        self._check(act := to_act(without_faint_endings(pool(best_first)), state.prompted))
        return Reply(act, act)

"""Every setting of a training run. docs/training.md describes them for users."""

from typing import ClassVar, Literal, Self

from pydantic import ConfigDict, Field, model_validator

from askwise.agent.storage import ManagerName
from askwise.confirm import Payoffs
from askwise.managers.bayes import Limits
from askwise.managers.graph_walker import USUAL_THRESHOLD
from askwise.util.validation import Model, Problem, Rate


class Settings(Model):
    """Every manager has these settings, and `script` has no others."""

    model_config = ConfigDict(validate_default=True)  # so that 0 is saved as 0.0, as it is once it has been read back

    manager: ManagerName = "ddq"
    preset: str = "default"
    seed: int = Field(default=0, ge=0)
    understanding: Literal["lexical", "learned", "llm"] = "lexical"
    examples: str | None = None  # a table of sentences and meanings, for the learned understander
    generation: Literal["templates", "learned"] = "templates"
    pairs: str | None = None  # a table of acts and sentences, for the learned generator
    store: str | None = None  # where the real dialogues came from, if from people. `train` fills it in.

    @model_validator(mode="after")
    def _uses_its_files(self) -> Self:
        if self.examples and self.understanding != "learned":
            raise Problem("only the learned understander reads examples. Add --set understanding=learned.", "examples")
        if self.pairs and self.generation != "learned":
            raise Problem("only the learned generator reads pairs. Add --set generation=learned.", "pairs")
        return self


class ConfirmSettings(Settings):
    """These are the settings of `rule` and `pomdp`."""

    collection: int = Field(default=500, ge=1, le=1_000_000)  # real dialogues to estimate the errors from
    context: bool = True  # understanding gives each value's role, and not only its concept
    max_prompts: int = Field(default=10, ge=1)  # for one role, before a hand-off
    # A user can refuse a booking, so a wrong value costs far less here than where nobody checks it.
    right_reward: float = Field(default=9, gt=0, le=1e6)
    wrong_cost: float = Field(default=9, ge=0, le=1e6)
    exchange_cost: float = Field(default=1, gt=0, le=1e6)  # the length penalty
    discount: float = Field(default=0.99, gt=0, le=0.9999)
    threshold: Rate = USUAL_THRESHOLD  # the chance of suiting from which it offers
    longest_offer: int = Field(default=3, ge=1, le=3)  # in options

    model: str | None = None  # pomdp: a folder from `askwise fit`, in place of the collection
    labels: bool = False  # the collection tells what was truly said, and not only what hindsight shows
    words: bool = True  # pomdp: fit a word model, if the dialogues came through a recogniser
    calibrated: bool = True  # pomdp: the default observation model, and not the paper's
    bins: bool = True  # pomdp: in the paper's model, tell high confidence from low
    backups: int = Field(default=0, ge=0, le=1_000_000)  # pomdp: SARSOP's budget for each concept

    verify: bool = True  # rule: if false, it only accepts or asks again
    accept_above: float | None = Field(default=None, ge=0)  # rule: each threshold is tuned unless it is given
    verify_above: float | None = Field(default=None, ge=0)
    yes_above: float | None = Field(default=None, ge=0)

    def payoffs(self) -> Payoffs:
        return Payoffs(self.right_reward, -self.wrong_cost, -self.exchange_cost, self.discount)

    def limits(self) -> Limits:
        return Limits(self.threshold, self.longest_offer, self.wrong_cost, self.exchange_cost)


class BayesSettings(ConfirmSettings):
    """These are the settings of `bayes`, whose concept policies are solved as those of `pomdp` are."""

    threshold: Rate = 0.3
    wrong_cost: float = Field(default=18, ge=0, le=1e6)  # at which it books wrongly as seldom as `pomdp`


class BaselineSettings(ConfirmSettings):
    """These are the settings of `random` and `entropy`. The `collection` is all of their real dialogues."""

    bits: float | None = None  # entropy: tuned unless it is given


class DynaSettings(Settings):
    """All learners have these settings. An epoch is one real dialogue, and whatever learning follows it."""

    ASSEMBLY: ClassVar[str]  # the function that makes a learner of a user and these settings

    warm_start: int = Field(default=10, ge=0, le=1_000_000)  # the teacher's dialogues, which spike the replay buffer
    pretrain_passes: int = Field(default=1, ge=0, le=10_000)  # over those dialogues, for each network
    epochs: int = Field(default=290, ge=0, le=1_000_000)
    epsilon: Rate = 0

    k: int = Field(default=10, ge=1, le=10_000)  # the amount of planning; 1 is none
    plan_with: Literal["world_model", "user"] = "world_model"  # the real user gives an upper bound
    pretrain_world_model: bool = True
    freeze_world_model: bool = False  # no learning after pre-training

    hidden: int = Field(default=32, ge=1, le=4096)
    discount: Rate = 0.99
    learning_rate: float = Field(default=1e-3, gt=0, le=1)
    batch_size: int = Field(default=128, ge=1, le=4096)

    evaluate_every: int = Field(default=1, ge=0)  # epochs between points of the learning curve; 0 for no curve
    evaluation_dialogues: int = Field(default=200, ge=1, le=1_000_000)

    @property
    def planned(self) -> int:
        """Returns how many dialogues one sweep of planning plays."""
        return self.k - 1

    def sweeps_at(self, epoch: int) -> int:
        """Returns how often an epoch plans and then fits the Q-network. The warm start is epoch 0."""
        return 0 if epoch == 0 else 1

    def real_dialogues(self, epoch: int) -> int:
        """Returns how many real dialogues have been used by the end of an epoch."""
        sweeps = sum(map(self.sweeps_at, range(epoch + 1))) if self.plan_with == "user" else 0
        return self.warm_start + epoch + sweeps * self.planned

    @model_validator(mode="after")
    def _plans_if_it_should(self) -> Self:
        if self.manager == "dqn" and self.k != 1:
            raise Problem("dqn does not plan, so k is 1. Use --manager ddq.", "k")
        return self


class PaperSettings(DynaSettings):
    """These are the settings of `--preset paper`, whose values are in presets.py."""

    ASSEMBLY = "askwise.papers.zhou_li.assembly:assemble"

    explore_epochs: int = Field(default=100, ge=0)  # after these, epsilon is 0
    masks: bool = False  # rule out pointless actions
    buffer_size: int = Field(default=5000, ge=1, le=1_000_000)  # transitions in each buffer
    updates: int | None = Field(default=None, ge=1, le=1_000_000)  # of the Q-network in an epoch, in place of a pass
    target_every: int = Field(default=1, ge=1)  # epochs between copies to the target network: the paper's C

    @model_validator(mode="after")
    def _buffer_holds_a_batch(self) -> Self:
        if self.batch_size > self.buffer_size:
            raise Problem("a buffer smaller than a batch gives no updates. Raise buffer_size.", "buffer_size")
        return self


_ROUND_EPOCHS = 0, 5, 10, 15, 20, 30, 40, 50, 70, 90, 115, 140, 190, 240, 290  # the epochs that end in a round


class RoundSettings(DynaSettings):
    """These are the settings of the default `dqn` and `ddq`, which learn in rounds."""

    ASSEMBLY = "askwise.learn.default.assembly:assemble"

    source: str | None = None  # the agent that `--from` names
    source_dialogues: int = Field(default=0, ge=0)  # the real ones behind it, which `train` fills in
    posterior: bool = True  # it sees the posterior over options, and can make short offers and check any value
    labels: bool = False  # the world model is told each user's true goal and words, and not only what hindsight shows
    sweeps: int = Field(default=5, ge=1, le=1000)  # in a round
    middle_sweeps: int = Field(default=2, ge=1, le=1000)  # the most in any round but the first and the last
    least_gain: float = Field(default=0.3, ge=0)  # in reward: a sweep that brings less ends its round
    updates: int = Field(default=240, ge=1, le=1_000_000)  # of the Q-network, in a sweep
    trace: Rate = 0.9  # the lambda of Q(lambda)
    new_goals: Rate = 0.6  # the share of planned dialogues in which a dataset's goal gets new values
    memory: float = Field(default=0.98, ge=0, lt=1)  # of the running average of the weights, for each update
    kept_sweeps: int = Field(default=4, ge=1, le=1000)  # whose planned dialogues are still learned from
    weight_decay: float = Field(default=0.01, ge=0, le=10)
    exploration: Literal["epsilon", "thompson"] = "thompson"
    planning_epsilon: Rate = 0.05
    heads: int = Field(default=5, ge=2, le=64)  # for Thompson sampling
    world_models: int = Field(default=3, ge=1, le=16)
    model_updates: int = Field(default=140, ge=1, le=1_000_000)  # of each, in a round

    @property
    def planned(self) -> int:
        return 56 * (self.k - 1)

    def sweeps_at(self, epoch: int) -> int:
        """After the listed rounds, there is one each time that the real dialogues have grown by a third or so."""
        later = _ROUND_EPOCHS[-1]
        while later < epoch:
            later += 100 * ((later + 10) // 300)
        if epoch in (0, self.epochs):
            return self.sweeps
        return min(self.sweeps, self.middle_sweeps) if epoch in _ROUND_EPOCHS or epoch == later else 0


class HybridSettings(RoundSettings):
    """The hybrid's warm start is the data collection that its concept policies are fitted to."""

    warm_start: int = Field(default=400, ge=1, le=1_000_000)
    right_reward: float = Field(default=ConfirmSettings().right_reward, gt=0, le=1e6)
    wrong_cost: float = Field(default=BayesSettings().wrong_cost, ge=0, le=1e6)
    margin: float = Field(default=2.5, ge=0)  # in reward, for which it departs from the Bayesian rule; 0 for no advice
    threshold: Rate = BayesSettings().threshold
    longest_offer: int = Field(default=3, ge=1, le=3)
    model: str | None = None

    @property
    def is_advised(self) -> bool:
        return self.posterior and self.margin > 0

    def for_concepts(self) -> ConfirmSettings:
        """Those of its concept policies, and of the Bayesian rule that advises it."""
        keys = {"seed", "right_reward", "wrong_cost", "threshold", "longest_offer", "model", "labels"}
        shared = self.model_dump(include=keys)
        if self.is_advised:
            return BayesSettings(manager="bayes", collection=self.warm_start, **shared)
        return ConfirmSettings(manager="pomdp", collection=self.warm_start, **shared)

"""The `simulation` keys of a domain file. docs/simulation.md describes them for users."""

from typing import Literal, Self

from pydantic import Field, NaiveDatetime, model_validator

from askwise.util.validation import Model, Names, Problem, Rate, Rates


class ChannelSpec(Model):
    error_rate: Rates = Field(default_factory=dict)  # by concept
    error_scale: float = Field(default=1, ge=0, le=1000)
    error_kind: Literal["speech", "value", "slot", "drop", "mixed"] = "speech"
    confusion_seed: int = 0
    intent_error_rate: Rate = 0

    def rate(self, concept: str) -> float:
        return min(self.error_scale * self.error_rate.get(concept, self.error_rate.get("default", 0)), 1)

    @property
    def noisy(self) -> bool:
        return bool(self.intent_error_rate or (self.error_scale and any(self.error_rate.values())))


class LineSpec(Model):
    snr: float = Field(default=8, ge=-20, le=100)  # in decibels
    voices: Names = Field(default=["awb", "kal16"], min_length=1)  # for training
    test_voices: Names = Field(default=["rms", "slt"], min_length=1)
    recogniser: str | None = None


class GoalUserSpec(Model):
    # As often as in the train split of Schema-Guided Dialogue, by tools/goal_user_rates.py:
    over_answer_rate: Rate = 0.22
    unmet_rate: Rate = 0.13
    decline_rate: Rate = 0.13
    ask_first_rate: Rate = 0.29
    ask_with_yes_rate: Rate = 0.36
    change_rate: Rate = 0.32
    leave_rate: Rate = 0.15
    # By judgement:
    overlook_rate: Rate = 0.3
    range_rate: Rate = 0.3
    reserve_rate: Rate = 0.3
    browse_rate: Rate = 0.15
    correction_rate: Rate = 0.5
    second_task_rate: Rate = 0.15  # where the domain has several
    cancel_rate: Rate = 0
    move_rate: Rate = 0
    timed: bool = True  # an exchange costs by how long it takes to say
    least_patience: int = Field(default=8, ge=0)
    most_patience: int = Field(default=16, ge=0)

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        if self.least_patience > self.most_patience:
            raise Problem("least_patience is above most_patience. Change one.", "least_patience")
        if self.cancel_rate + self.move_rate > 1:
            raise Problem("cancel_rate and move_rate come to more than 1. Lower one.", "move_rate")
        return self


class RewardsSpec(Model):
    success: float = Field(default=80, ge=-1e6, le=1e6)
    failure: float = Field(default=-40, ge=-1e6, le=1e6)
    exchange: float = Field(default=-1, ge=-1e6, le=1e6)


class SimulationSpec(Model):
    max_exchanges: int | None = Field(default=None, ge=1, le=1000)
    rewards: RewardsSpec = RewardsSpec()
    channel: ChannelSpec = ChannelSpec()
    now: NaiveDatetime | None = None
    text: bool = False
    speech: bool = False  # in place of the channel
    line: LineSpec = LineSpec()
    goal_user: GoalUserSpec = GoalUserSpec()
    constraint_rate: Rates = Field(default_factory=dict)
    held_out: float = Field(default=0, ge=0, lt=1)

    @property
    def noisy(self) -> bool:
        return self.speech or self.channel.noisy

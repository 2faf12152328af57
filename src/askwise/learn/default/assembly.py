"""Puts the default learner together."""

from askwise.agent.parts import part
from askwise.learn.default.q_learner import QLearner
from askwise.learn.default.user_model import UserModel
from askwise.learn.dyna import DynaQ
from askwise.learn.settings import RoundSettings
from askwise.simulate.loop import Simulator
from askwise.util.streams import array_stream


def assemble(user: Simulator, settings: RoundSettings) -> DynaQ:
    view = part(user.domain, "task_view")(user.domain, user.step.doubts.models if settings.posterior else None)
    q = QLearner(view, user.step, settings, array_stream("q", settings.seed))
    model = UserModel(view, user.step, settings, array_stream("world model", settings.seed))
    learner = DynaQ(settings, user, q, model)
    if settings.least_gain and settings.plan_with == "world_model":
        learner.has_converged = lambda earlier: q.gain_over(earlier) < settings.least_gain
    return learner

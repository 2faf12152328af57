"""Puts the default learner together."""

from askwise.agent.parts import task_view
from askwise.learn.default.q_learner import QLearner
from askwise.learn.default.user_model import UserModel
from askwise.learn.dyna import DynaQ
from askwise.learn.settings import HybridSettings, RoundSettings
from askwise.simulate.loop import Simulator
from askwise.util.streams import array_stream


def assemble(user: Simulator, settings: RoundSettings) -> DynaQ:
    advised = settings if isinstance(settings, HybridSettings) and settings.is_advised else None
    limits, margin = (advised.for_concepts().limits(), advised.margin) if advised else (None, 0)
    view = task_view(user.domain, user.step.doubts.policies, settings.posterior, limits)
    q = QLearner(view, user.step, settings, margin, array_stream("q", settings.seed))
    model = UserModel(view, user.step, settings, array_stream("world model", settings.seed))
    learner = DynaQ(settings, user, q, model)
    if settings.least_gain and settings.plan_with == "world_model":
        learner.has_converged = lambda earlier: q.gain_over(earlier) < settings.least_gain
    return learner

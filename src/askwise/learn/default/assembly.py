"""Puts the default learner together."""

from askwise.agent.parts import part
from askwise.learn.default.q_learner import QLearner
from askwise.learn.default.user_model import UserModel
from askwise.learn.dyna import DynaQ
from askwise.learn.settings import RoundSettings
from askwise.simulate.loop import Simulator
from askwise.util.streams import array_stream


def assemble(user: Simulator, settings: RoundSettings) -> DynaQ:
    view = part(user.domain, "task_view")(user.domain)
    q = QLearner(view, user.step, settings, array_stream("q", settings.seed))
    return DynaQ(settings, user, q, UserModel(view, user.step, settings, array_stream("world model", settings.seed)))

"""Puts the paper's learner together."""

from askwise.agent.parts import part
from askwise.learn.dyna import DynaQ
from askwise.learn.settings import PaperSettings
from askwise.papers.zhou_li.q_network import QNetwork
from askwise.papers.zhou_li.world_model import WorldModel
from askwise.simulate.loop import Simulator
from askwise.util.streams import array_stream


def assemble(user: Simulator, settings: PaperSettings) -> DynaQ:
    view = part(user.domain, "flat_view")(user.domain)
    q = QNetwork(view, user.step, settings, array_stream("q", settings.seed))
    return DynaQ(settings, user, q, WorldModel(user.domain, view, settings, array_stream("world model", settings.seed)))

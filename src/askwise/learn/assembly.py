"""Puts a learner together from its settings."""

from askwise.dialogue.confirmation import Confirmation
from askwise.dialogue.tracker import Tracker
from askwise.domain.domain import Domain
from askwise.learn.default.q_learner import QLearner
from askwise.learn.default.user_model import UserModel
from askwise.learn.dyna import DynaQ
from askwise.learn.settings import DynaSettings, PaperSettings, RoundSettings
from askwise.managers.flat_view import FlatView
from askwise.managers.task_view import TaskView
from askwise.papers.zhou_li.q_network import QNetwork
from askwise.papers.zhou_li.world_model import WorldModel
from askwise.simulate.loop import Simulator
from askwise.simulate.text import Wording
from askwise.util.streams import array_stream


def assemble(
    domain: Domain, settings: DynaSettings, confirmation: Confirmation | None = None, text: Wording | None = None
) -> DynaQ:
    tracker = Tracker(domain, confirmation)
    user = Simulator(domain, tracker=tracker, text=text)
    for_q, for_model = array_stream("q", settings.seed), array_stream("world model", settings.seed)
    if isinstance(settings, PaperSettings):
        flat = FlatView(domain)
        return DynaQ(
            settings, user, QNetwork(flat, tracker, settings, for_q), WorldModel(domain, flat, settings, for_model)
        )
    assert isinstance(settings, RoundSettings)
    view = TaskView(domain)
    return DynaQ(
        settings, user, QLearner(view, tracker, settings, for_q), UserModel(view, tracker, settings, for_model)
    )

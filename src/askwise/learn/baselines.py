"""Makes `random` and `entropy` from as many real dialogues as the domain's default learner has."""

from collections.abc import Callable
from dataclasses import replace
from statistics import fmean

from askwise.agent import Agent
from askwise.agent.parts import part
from askwise.domain.domain import Domain
from askwise.learn.collection import fit_agent
from askwise.learn.presets import default_manager
from askwise.learn.settings import BaselineSettings, ConfirmSettings
from askwise.managers.baselines import EntropyManager, RandomManager
from askwise.simulate.outside import Users, simulator
from askwise.simulate.text import Wording
from askwise.util.streams import dialogue_streams

COLLECTION_SHARE = 0.8  # under speech errors, as for the hybrid
THRESHOLDS = 2.5, 1.5, 0.75, 100, -1  # in bits: the last two ask nothing and everything. A tie goes to the first.


def fit_baseline(
    domain: Domain, settings: BaselineSettings, text: Wording | None, log: Callable[[str], None], users: Users
) -> Agent:
    view = part(domain, "task_view")(domain)
    agent = Agent(domain, RandomManager(view, settings.seed), settings.model_dump())
    if default_manager(domain, users) != "ddq":
        collection = max(round(COLLECTION_SHARE * settings.collection), 1)
        shared = settings.model_dump(exclude={"bits"}) | {"manager": "pomdp", "collection": collection}
        walker, _ = fit_agent(domain, ConfirmSettings.model_validate(shared), text, log, users=users)
        agent = replace(agent, confirmation=walker.confirmation, real_dialogues=walker.real_dialogues)
    if settings.manager == "random":
        return agent
    if settings.bits is not None:
        return replace(agent, manager=EntropyManager(view, settings.bits))
    dialogues_each = max(settings.collection - agent.real_dialogues, 0) // len(THRESHOLDS)

    def reward(bits: float) -> float:
        """Every threshold meets the same goals, and all of those dialogues count as real."""
        streams = dialogue_streams(dialogues_each, "tuning", settings.seed)
        played = simulator(domain, agent.step, text, users).play(EntropyManager(view, bits), streams)
        return fmean(transcript.reward for transcript in played)

    bits = max(THRESHOLDS, key=reward) if dialogues_each else THRESHOLDS[0]
    used, chosen = agent.real_dialogues + dialogues_each * len(THRESHOLDS), agent.settings | {"bits": bits}
    return replace(agent, manager=EntropyManager(view, bits), settings=chosen, real_dialogues=used)

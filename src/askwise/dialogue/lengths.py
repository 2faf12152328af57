"""How long an exchange takes to say, and so what it costs. No act is worded for that, which would be slow."""

from collections.abc import Sequence

from askwise.dialogue.acts import Act
from askwise.dialogue.agent_acts import AboutWishes, AgentAct, Listing, Summary
from askwise.domain.domain import Domain

# Fitted to synthesised speech by tools/speaking_time.py.
BASE_SECONDS, VALUE_SECONDS = 3.35, 1.36  # of an exchange, and for each value in it
PLAIN_SECONDS = BASE_SECONDS + VALUE_SECONDS  # a question, and one value in answer


def count_values(acts: Sequence[AgentAct], reply: Act) -> int:
    """How many values the two sides say, if the acts are as they are spoken."""
    count = len(reply.inform)
    for act in acts:
        if isinstance(act, AboutWishes):
            count += len(act.wishes)
        elif isinstance(act, Listing):
            count += 0 if act.is_reminder else len(act.rows) * len(act.slots) + len(act.shared)
        elif isinstance(act, Summary):
            count += len({*act.slots, *act.values})
        else:
            count += len(act.options) or len(act.inform)
    return count


def exchange_reward(domain: Domain, acts: Sequence[AgentAct], reply: Act) -> float:
    """That of an exchange which does not end the dialogue. The benchmark pays the same for any."""
    simulation = domain.spec.simulation
    if domain.spec.user != "goal" or not simulation.goal_user.timed:
        return simulation.rewards.exchange
    return simulation.rewards.exchange * (BASE_SECONDS + VALUE_SECONDS * count_values(acts, reply)) / PLAIN_SECONDS

"""A manager of your own, in one file: it asks only for the roles that users have often cared about.

askwise compare examples/own_manager.yaml --with examples/popular_roles.py --out runs/own
"""

from collections import Counter

from askwise import ANY, Action


class AskThenBook:
    def __init__(self, roles):
        self.roles = roles

    def choose(self, states):
        return [self.next_action(state) for state in states]

    def next_action(self, state):
        for role in self.roles:
            if role not in state.known and role not in state.wanted and role not in state.asked:
                return Action("request", role)
        for slot in state.wanted:
            if slot in self.roles:
                return Action("inform", slot)
        return Action("thanks") if state.booked else Action("inform", "taskcomplete")


def train(practice, least_share=0.1):
    """Yields a manager for each point of the learning curve. Settings from the experiment file arrive as text."""
    roles, cared = list(practice.domain.roles), Counter()
    while practice.left:
        for transcript in practice.play(AskThenBook(roles), min(10, practice.left)):
            cared.update(
                role for role in roles if transcript.state.known.get(role, ANY) != ANY or role in transcript.state.told
            )
        yield AskThenBook([role for role in roles if cared[role] >= float(least_share) * practice.used])

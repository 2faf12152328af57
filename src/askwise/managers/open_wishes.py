"""What the wishes that a user has yet to give mean for an offer. Each is for the value of an option that is left."""

import math
from collections.abc import Container

import numpy as np

from askwise.dialogue.prompts import MAX_ROWS
from askwise.dialogue.state import NO_ROLE, DialogueState
from askwise.dialogue.wish_model import WishModel
from askwise.domain.domain import Domain
from askwise.domain.index import Order
from askwise.domain.search import Search

PRICE_ODDS = -2.0  # the log odds of a wish for a price, until they are fitted. People would rather hear the prices.
SAMPLED_ROWS = 200


class OpenWishes:
    def __init__(self, domain: Domain, wishes: WishModel) -> None:
        self._domain, self._wishes = domain, wishes
        self._log_odds = {name: self._own_log_odds(name) for name in domain.roles}

    def weigh(
        self, state: DialogueState, search: Search, among: Container[str]
    ) -> tuple[dict[str, float], tuple[float, ...]]:
        """The `gains` and `suits` of a posterior. Each wish is taken to be met or missed by itself.

        That is too hopeful for a list whose options each meet some. So several wishes count as being for one option.
        """
        roles, shared, passed = state.roles, self._wishes.log_odds(state, search.count), self._wishes.passed
        gains, one, two, three, at_most_one, no_wish = {}, 1.0, 1.0, 1.0, 1.0, 1.0
        misses = search.derived(("misses", state.order), lambda: _count_misses(search, state.order))
        for name, (by_one, by_two, by_three) in misses:
            role = roles.get(name, NO_ROLE)
            if not (role.pending or role.wish.value) and name in among:
                rate = 1 / (1 + math.exp(-shared - self._log_odds[name] - passed * role.asked))
                gains[name] = rate * by_one
                one, two, three = one * (1 - rate * by_one), two * (1 - rate * by_two), three * (1 - rate * by_three)
                at_most_one, no_wish = at_most_one * (1 - rate) + no_wish * rate, no_wish * (1 - rate)
        unlisted = (1 - at_most_one) / search.count  # for each option left out, if there are several wishes
        most_two, most_three = 1 - unlisted * (search.count - 2), 1 - unlisted * max(search.count - 3, 0)
        return gains, (one, max(one, min(two, most_two)), max(one, min(three, most_three)))

    def _own_log_odds(self, name: str) -> float:
        if not self._domain.roles[name].optional:
            return math.inf
        return self._wishes.roles.get(name, PRICE_ODDS if self._domain.types.get(name) == "money" else 0)


def _count_misses(search: Search, order: Order | None) -> list[tuple[str, list[float]]]:
    """For each role in which the options differ: the share of them whose value the first one, two and three lack."""
    index, options = search.catalogue.index, search.in_order(order)
    in_mind = index.all_codes.take(options[:: 1 + len(options) // SAMPLED_ROWS], axis=0)
    counts = np.bincount(in_mind.ravel(), minlength=index.starts[-1])
    counts[index.starts[:-1]] = 0  # nobody wishes for an empty cell
    left, misses = np.add.reduceat(counts, index.starts[:-1]), []
    for offered in index.all_codes.take(options[:MAX_ROWS], axis=0):
        misses.append(left := left - counts[offered])
        counts[offered] = 0
    shares = np.array(misses + misses[-1:] * (MAX_ROWS - len(misses))).T / len(in_mind)
    return [(name, each) for name, each in zip(search.task.match, shares.tolist(), strict=True) if each[0]]

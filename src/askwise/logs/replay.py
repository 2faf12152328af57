"""Plays logged results back to a policy, as if callers were answering it.

An ask is answered by a row in which the caller's value was said, and a verify by a row whose verified value was right,
or wrong, as the case is. The *independent* channel draws those rows from all calls. The *correlated* one plays the
call's own rows first, so a caller who was hard to hear stays so.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from askwise.confirm import MAX_EXCHANGES, Decision, Observation
from askwise.confirm.fitting import USUAL_ANSWERS
from askwise.confirm.log import NO_CODE, NOTHING, UNKNOWN, VERIFIED, YES_CODE, Log
from askwise.domain.symbols import NO, YES
from askwise.util.arrays import Flags, Floats, Ints
from askwise.util.streams import array_stream

OWN_POOL = 10  # values with fewer rows share one pool, in which the true value is swapped in
EPISODES = 4000  # for each concept, at least; or one for each goal, up to five times as many
Decide = Callable[[Sequence[Observation]], Decision]


class Outcomes(NamedTuple):
    call: Ints
    wrong: Flags
    exchanges: Ints

    def returns(self, right: float, wrong: float) -> Floats:
        return np.where(self.wrong, wrong, right) - self.exchanges


class Replay:
    """Every policy meets the same goals and the same draws. One that runs out of exchanges submits its best value."""

    def __init__(self, log: Log, concept: int, episodes: int = EPISODES) -> None:
        self._log, self._values = log, log.values[concept]
        rng, goals = array_stream("replay", log.concepts[concept].casefold()), log.goals(concept)
        self.goals = len(goals)
        self._episodes = np.tile(rng.permutation(goals), -(-episodes // max(len(goals), 1)))[: 5 * episodes]
        self.calls = log.call[self._episodes]
        self._draws = rng.random((len(self._episodes), 2, MAX_EXCHANGES))
        answers = np.flatnonzero((log.prompt == VERIFIED) & (log.was_right != UNKNOWN))
        self._answers = [answers[log.was_right[answers] == truth] for truth in (0, 1)]
        asks = np.flatnonzero((log.concept == concept) & log.spoken)
        rare = np.bincount(log.said[asks], minlength=len(self._values)) < OWN_POOL
        shared = asks[rare[log.said[asks]]]
        pools = _grouped(asks, log.said[asks])
        self._pools = [(shared if len(shared) >= OWN_POOL else asks) if rare[v] else pools[v] for v in range(len(rare))]
        played = np.isin(log.chain, log.chain[self._episodes])
        self._own_asks = _grouped(asks[played[asks]], log.chain[asks[played[asks]]])
        self._own_answers = _grouped(answers[played[answers]], log.chain[answers[played[answers]]])
        self.playable = bool(len(goals) and len(asks))

    def play(self, decide: Decide, correlated: bool) -> Outcomes:
        decide = cache(decide)  # all episodes begin alike, and a small log's rows are drawn many times
        results = [self._episode(number, decide, correlated) for number in range(len(self._episodes))]
        wrong, exchanges = np.array(results, np.int64).T
        return Outcomes(self.calls, wrong > 0, exchanges)

    def _episode(self, number: int, decide: Decide, correlated: bool) -> tuple[bool, int]:
        log, goal = self._log, self._episodes[number]
        truth, chain = int(log.said[goal]), int(log.chain[goal]) if correlated else -1
        own_asks = [row for row in self._own_asks.get(chain, ()) if log.said[row] == truth]
        own_answers = list(self._own_answers.get(chain, ()))
        ask_draws, verify_draws = map(iter, self._draws[number].tolist())
        evidence: list[Observation] = []
        while (decision := decide((*evidence,))).action in ("ask", "verify") and len(evidence) < MAX_EXCHANGES:
            if decision.action == "ask":
                pool = self._pools[truth]
                evidence.append(
                    self._asked(own_asks.pop(0) if own_asks else pool[int(next(ask_draws) * len(pool))], truth)
                )
                continue
            is_right, draw = decision.value == self._values[truth], next(verify_draws)
            pool, own = self._answers[is_right], [row for row in own_answers if log.was_right[row] == is_right]
            if own:
                own_answers.remove(own[0])
            if own or len(pool):
                evidence.append(
                    self._verified(own[0] if own else pool[int(draw * len(pool))], truth, decision.value, draw)
                )
            else:  # the log has no such answers, which the audit says
                usual = USUAL_ANSWERS[int(not is_right)].cumsum()[:-1].searchsorted(draw, side="right")
                evidence.append(Observation((YES, NO, self._values[truth], None)[usual], None, decision.value))
        return decision.value != self._values[truth], len(evidence)

    def _asked(self, row: int, truth: int) -> Observation:
        log, values = self._log, self._values
        swap = {int(log.said[row]): truth, truth: int(log.said[row])}
        heard, *runners = (swap.get(code, code) for code in (int(log.heard[row]), *log.runners[row].tolist()))
        listed = zip(runners, log.runner_confidence[row].tolist(), strict=True)
        others = tuple((values[code], confidence) for code, confidence in listed if code >= 0)
        return Observation(values[heard] if heard >= 0 else None, log.confidence_at(row), runners=others)

    def _verified(self, row: int, truth: int, value: str | None, draw: float) -> Observation:
        """The row may be about another concept, so a value in it is carried over as true, repeated or wrong."""
        log, values, code = self._log, self._values, int(self._log.heard[row])
        heard = {YES_CODE: YES, NO_CODE: NO, NOTHING: None}.get(code, value)
        if code >= 0 and code != log.verifying[row]:
            mistake = (truth + 1 + int(draw * 1e6) % max(len(values) - 1, 1)) % len(values)
            heard = values[truth if code == log.said[row] else mistake]
        return Observation(heard, log.confidence_at(row), value)


def _grouped(rows: Ints, keys: Ints) -> dict[int, list[int]]:
    groups = defaultdict(list)
    for row, key in zip(rows.tolist(), keys.tolist(), strict=True):
        groups[key].append(row)
    return groups

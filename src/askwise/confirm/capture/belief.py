"""A belief for each position of a value that cannot be listed.

Each hypothesis of each try is aligned to the latest, as in ROVER (Fiscus, 1997). A position is then a small concept,
whose values are what was heard there: a character, none, or several.
"""

import heapq
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

from rapidfuzz.distance import Hamming, Levenshtein

from askwise.domain.open_types import UNSAID

Try = Sequence[tuple[str, float]]  # an n-best list of characters, with the chance that each is right
LEAST_ERROR = 0.003  # at one position
REPEAT = 0.6  # the weight of each of several tries: one voice on one line makes the same errors again
FADING = 0.95  # and of a try against the next, since the caller may have corrected themselves
FALSE_NO = 0.03  # how much likelier a no is for a wrong value than for a right one, inverted
MAX_CANDIDATES = 12


class Belief(NamedTuple):
    characters: str
    probability: float  # that all of them are right
    sureness: list[float]  # of each


def likeliest(tries: Sequence[Try], pivot: str, alphabet: int, weight: Callable[[str], float]) -> Belief | None:
    """`weight` is what the rest of the evidence says of a whole string: 0 if it cannot be the value."""
    positions = _positions(tries, pivot, alphabet)
    best, best_chance, ruled_out = None, 0.0, 0.0
    for chance, chosen in islice(_strings(positions), MAX_CANDIDATES):
        if chance <= best_chance:
            break
        weighed = chance * weight("".join(symbol for _, symbol in chosen))
        ruled_out += chance - weighed
        if weighed > best_chance:
            best, best_chance = chosen, weighed
    if best is None:
        return None
    sureness = [chance for chance, symbol in best for _ in symbol]
    return Belief("".join(symbol for _, symbol in best), min(best_chance / max(1 - ruled_out, 1e-9), 1), sureness)


def _positions(tries: Sequence[Try], pivot: str, alphabet: int) -> list[list[tuple[float, str]]]:
    """For each position of the pivot, what may stand there with its probability, the likeliest first."""
    odds: list[dict[str, float]] = [{} for _ in pivot]  # against a character that was never heard there
    for age, hypotheses in enumerate(reversed(tries)):
        total, said = sum(chance for _, chance in hypotheses), len(hypotheses[0][0].replace(UNSAID, ""))
        error = max(1 - min(total, 1) ** (1 / said), LEAST_ERROR)
        gain, power = (1 - error) * alphabet / error / total, REPEAT ** (len(tries) > 1) * FADING**age
        for position, votes in zip(odds, _votes(hypotheses, pivot), strict=True):
            for symbol, share in votes.items():
                position[symbol] = position.get(symbol, 1) * (1 + gain * share) ** power
    totals = (sum(position.values()) + max(alphabet - len(position), 0) for position in odds)
    return [
        sorted([(each / total, symbol) for symbol, each in position.items()], reverse=True)
        for position, total in zip(odds, totals, strict=True)
    ]


def _votes(hypotheses: Try, pivot: str) -> Sequence[Mapping[str, float]]:
    votes: list[dict[str, float]] = [{} for _ in pivot]
    for characters, chance in hypotheses:
        for position, symbol in zip(votes, _aligned(characters, pivot), strict=False):
            if symbol != UNSAID:
                position[symbol] = position.get(symbol, 0) + chance
    return votes


def _aligned(characters: str, pivot: str) -> list[str]:
    """What stands in place of each character of the pivot. An extra character goes with the one before it."""
    is_shifted = Levenshtein.distance(characters, pivot) + 1 < Hamming.distance(characters, pivot)
    if len(characters) == len(pivot) and (UNSAID in characters or not is_shifted):
        return [*characters]
    kept, added = [*pivot], [""] * (len(pivot) + 1)
    for edit in Levenshtein.editops(pivot, characters):
        if edit.tag == "insert":
            added[edit.src_pos] += characters[edit.dest_pos]
        else:
            kept[edit.src_pos] = characters[edit.dest_pos] if edit.tag == "replace" else ""
    kept[0] = added[0] + kept[0]
    return [own + after for own, after in zip(kept, added[1:], strict=True)]


def _strings(positions: list[list[tuple[float, str]]]) -> Iterator[tuple[float, list[tuple[float, str]]]]:
    """Each choice of a symbol for every position, the likeliest first."""
    waiting = [(-math.prod(position[0][0] for position in positions), (0,) * len(positions), 0)]
    while waiting:
        chance, ranks, first = heapq.heappop(waiting)
        yield -chance, [position[rank] for position, rank in zip(positions, ranks, strict=True)]
        for at in range(first, len(positions)):
            if (rank := ranks[at] + 1) < len(positions[at]):
                lowered = chance * positions[at][rank][0] / positions[at][rank - 1][0]
                heapq.heappush(waiting, (lowered, (*ranks[:at], rank, *ranks[at + 1 :]), at))

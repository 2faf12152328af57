"""A beam search for the sentences of a grammar, one token at a time."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from askwise.speech.spelling import Part
from askwise.util.arrays import Floats

START, END = 1, 2
NARROWEST, WIDEST = 12, 40
SPAN = 20  # in nats: a path this far behind the best sentence is dropped. Rare names need that much.
Texts = tuple[tuple[int, str], ...]  # the parts in which something was said, and its text


class Place(NamedTuple):
    part: int = 0
    spelled: str = ""  # of a phrase of this part, so far
    texts: Texts = ()


class Path(NamedTuple):
    score: float = 0  # the log-probability of all ways to a place
    row: int = 0  # the rest is of the likeliest way: where it was in the last step's batch,
    token: int = START
    spelled: str = ""  # and all of its letters


class Beam:
    def __init__(self, parts: Sequence[Part], marks: list[int]) -> None:
        self._parts, self._marks = parts, marks
        self._width = min(NARROWEST + sum(len(part.forms) for part in parts) // 20, WIDEST)
        self.paths = {Place(): Path()} if parts else {}
        self.sentences: dict[Texts, Path] = {}

    def advance(self, chances: Floats) -> None:
        """`chances` are the log-probabilities of the next token, with a row for each path."""
        steps: list[tuple[Path, Place]] = []
        for row, (here, path) in enumerate(self.paths.items()):
            if path.token not in self._marks:
                marks = chances[row, self._marks]
                score = path.score + float(np.logaddexp.reduce(marks))
                steps.append((Path(score, row, self._marks[marks.argmax()], path.spelled), here))
            for place in self._onward(here):
                if place.part < len(self._parts):
                    steps += self._steps(place, path, row, chances[row])
                elif place.texts:
                    ended = path._replace(score=path.score + float(chances[row, END]))
                    self.sentences[place.texts] = _merged(self.sentences.get(place.texts), ended)
        floor, self.paths = max((each.score for each in self.sentences.values()), default=-np.inf) - SPAN, {}
        for path, place in sorted(steps, reverse=True):
            if place in self.paths or (len(self.paths) < self._width and path.score > floor):
                self.paths[place] = _merged(self.paths.get(place), path)

    def _steps(self, place: Place, path: Path, row: int, chances: Floats) -> Iterator[tuple[Path, Place]]:
        numbers, pieces = self._parts[place.part].moves(place.spelled)
        for at in np.argsort(-chances[numbers])[: self._width].tolist():
            token, piece = int(numbers[at]), pieces[at]
            after = Place(place.part, place.spelled + piece, place.texts)
            yield Path(path.score + float(chances[token]), row, token, path.spelled + piece), after

    def _onward(self, place: Place) -> Iterator[Place]:
        """A place, and those that follow it without another letter. One that is past the last part ends a sentence."""
        yield place
        for text in self._parts[place.part].texts.get(place.spelled, ()) if place.part < len(self._parts) else ():
            texts = (*place.texts, (place.part, text)) if text else place.texts
            yield from self._onward(Place(place.part + 1, "", texts))


def _merged(earlier: Path | None, path: Path) -> Path:
    return max(earlier, path)._replace(score=float(np.logaddexp(earlier.score, path.score))) if earlier else path

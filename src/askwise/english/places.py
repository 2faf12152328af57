"""Says where in a text each of its words came from, although `words` rewrites, joins and parts them."""

import re
from difflib import SequenceMatcher
from functools import lru_cache

from askwise.english.words import words

Place = tuple[int, int]  # the start and the end of some characters
_PIECE = re.compile(r"[$€£]?\d+(?:[:.,/]\d+)*(?:st|nd|rd|th)?|[^\W\d_]+(?:['\u2019`][^\W\d_]+)*|\S")
_words_of_piece = lru_cache(16384)(words)


def places_of(text: str, typed: list[str]) -> list[Place]:
    """`typed` are the text's words. Each piece of the text is read alone, and the two readings are lined up."""
    alone = [(word, piece.span()) for piece in _PIECE.finditer(text) for word in _words_of_piece(piece[0])]
    found, places = [word for word, _ in alone], [place for _, place in alone] or [(0, len(text))]
    if found == typed:
        return places[: len(typed)]
    lined_up = list[Place]()
    for _, first, stop, start, end in SequenceMatcher(None, found, typed, autojunk=False).get_opcodes():
        if stop - first == end - start:
            lined_up += places[first:stop]
        else:  # as "twenty five" is one word
            run = places[first:stop] or [places[min(first, len(places) - 1)]]
            lined_up += [(run[0][0], run[-1][1])] * (end - start)
    return lined_up

"""Hears a phone number or a code under its pattern, one character to a position."""

from askwise.confirm.capture import Context
from askwise.domain.open_types import OpenType
from askwise.english.dictation.reading import read
from askwise.english.grammar import CHARACTER_PHRASES, Grammar
from askwise.speech import CLEAR, RATE, Recogniser, Samples

FITS_ABOVE = 0.1  # the confidence of all the hypotheses that have the pattern, below which it may be something else
SECONDS_A_CHARACTER = 0.3  # at the least, with the pauses


def hear_dictation(
    recogniser: Recogniser, samples: Samples, type: OpenType, context: Context
) -> list[tuple[str, float]]:
    """What does not fit the pattern is handed on as it was decoded: it may be one group, a sentence or a command."""
    heard = recogniser.dictate(samples, _positions(type, context))
    reading = read(heard.words, type, Context())
    length = len(heard.n_best[0][0]) if heard.n_best else 0
    has_time = length and len(samples) / RATE >= SECONDS_A_CHARACTER * length
    is_nearly_whole = reading and abs(len(reading.characters) - length) <= 2
    is_garbled = has_time and (heard.confidence < CLEAR or is_nearly_whole)
    if is_garbled or sum(confidence for _, confidence in heard.n_best) >= FITS_ABOVE:
        return [(" ".join(characters), confidence) for characters, confidence in heard.n_best]
    return heard.freely()


def _positions(type: OpenType, context: Context) -> list[Grammar]:
    """Where the shapes differ in length, the last positions may be left out."""
    shapes = type.shapes
    if context.part:
        shapes = tuple(shape[slice(*context.part)] for shape in shapes if len(shape) == len(context.characters))
    positions = []
    for at in range(max(map(len, shapes), default=0)):
        characters = dict.fromkeys(each for shape in shapes for each in "".join(shape[at : at + 1]))
        phrases = {phrase: each for each in characters for phrase in CHARACTER_PHRASES.get(each, ())}
        positions.append(phrases | ({"": ""} if at >= min(map(len, shapes)) else {}))
    return positions

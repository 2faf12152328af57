"""Keys of a telephone, as words for a slot or a chat."""

from askwise.domain.symbols import NO, YES
from askwise.english.answers import ANSWER_WORDS

_ANSWER_KEYS = {"1": ANSWER_WORDS[YES], "2": ANSWER_WORDS[NO]}


def as_words(keys: str, wants_yes_or_no: bool) -> str:
    """A # only ends the keys."""
    keys = keys.removesuffix("#")
    return _ANSWER_KEYS.get(keys, keys) if wants_yes_or_no else keys

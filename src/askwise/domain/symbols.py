"""The values and the slot that mean the same in every domain."""

import re
import unicodedata
from functools import lru_cache

ANY = "<any>"  # the user has no preference
NONE = "<none>"  # the table has nothing
OK = "<ok>"  # the table has a matching row
YES, NO = "<yes>", "<no>"  # answers to a verify
SPECIAL_VALUES = (ANY, NONE, OK, YES, NO)

COMPLETE = "taskcomplete"  # the slot that the agent informs in order to book


def _fold(value: str) -> str:
    """What two spellings share if they differ only in case, or in how a letter is encoded."""
    return unicodedata.normalize("NFKC", value).casefold()


fold = lru_cache(maxsize=16384)(_fold)


def bare(value: str) -> str:
    """Folded, and without accents. Users' whole sentences come here, so none is cached."""
    value = _fold(value)
    return value if value.isascii() else _fold(_ACCENTS.sub("", unicodedata.normalize("NFD", value)))


def tidy(cell: str) -> str:
    return unicodedata.normalize("NFC", " ".join(cell.replace("\u200b", "").split()))


@lru_cache(4096)
def column_key(name: str) -> str:
    return unicodedata.normalize("NFKC", tidy(name.replace("_", " "))).casefold()


@lru_cache(4096)
def name_key(name: str) -> str:
    """What the spellings of a name share, as `Dr Amari` and `dr. Amari` do."""
    return _MARKS_AT_LETTERS.sub("", bare(name))


def plain_words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", re.sub("['\u2019]", "", bare(text)))


_ACCENTS = re.compile("[\u0300-\u036f]")
_MARKS_AT_LETTERS = re.compile(r"[\s.,'\u2019_-]+(?=[^\W\d])|(?<=[^\W\d])[\s.,'\u2019_]+")
_FLAGS = dict.fromkeys(("yes", "y", "true", "1"), True) | dict.fromkeys(("no", "n", "false", "0"), False)


def as_flag(value: str) -> bool | None:
    """What a cell says in a column such as `parking`."""
    return _FLAGS.get(fold(value))

"""Which of a log's values may be kept. One that few callers share may be a person's own."""

import re
from collections.abc import Container, Sequence

import numpy as np

from askwise.confirm.log import Log
from askwise.english.columns import WORDS, meaning_words
from askwise.english.dictation.names import is_introduced
from askwise.english.everyday import COMMON
from askwise.english.words import is_english

FEWEST_CALLS = 3  # in which a value must occur
MOST_RARE = 0.25  # if more than this share of a concept's values in calls are rarer, none of them is kept
_PERSONAL_NAMES = WORDS["personal"] | WORDS["customers"] | WORDS["identity"] | WORDS["keys"]
_PERSONAL_NAMES |= {"mobile", "contact", "caller", "account", "card", "code", "password", "pin"}
# An e-mail address, a long number and a street address recur too, with a regular caller.
_CONTACT = re.compile(r"(?i)@| at .* dot |(\d[ ().-]*){6}")
_PERSONAL_VALUE = re.compile(rf"{_CONTACT.pattern}|^\d+\w?,? \D+ \D+")
_DATE = re.compile(r"\d{4}-\d\d-\d\d|\d\d?[./-]\d\d?[./-]\d{4}")


def shared_values(log: Log, concept: int, listed: int) -> list[str]:
    """The first `listed` are the builder's own. What a synthetic voice says is nobody's."""
    values, mine = log.values[concept], log.concept == concept
    codes = np.column_stack([log.said, log.heard, log.verifying, log.runners])
    is_real = mine & ~log.synthetic
    pairs = np.unique((log.call[is_real, None] * len(values) + codes[is_real])[codes[is_real] >= 0])
    calls = np.bincount(pairs % len(values), minlength=len(values))
    is_shared = calls >= FEWEST_CALLS
    is_shared[:listed] = True
    words = meaning_words(log.concepts[concept])
    is_personal = words & _PERSONAL_NAMES and not words & (WORDS["things"] | WORDS["providers"] | {"type", "of"})
    if calls[~is_shared].sum() > MOST_RARE * calls.sum() or is_personal or words & WORDS["personal"]:
        is_shared[listed:] = False
    given = {*range(listed), *codes[mine & log.synthetic].ravel().tolist()}
    return [
        value
        for code, value in enumerate(values)
        if code in given or (is_shared[code] and (_DATE.fullmatch(value) or not _PERSONAL_VALUE.search(value)))
    ]


def may_name_the_caller(text: str) -> bool:
    return is_introduced(text) or bool(_CONTACT.search(text))


def is_ordinary(words: Sequence[str], value_words: Container[str]) -> bool:
    """Whether a word or a pair could not point to anybody. Two words of the dictionary can be a full name."""
    uncommon = [word for word in words if word and word not in COMMON and word not in value_words]
    return len(uncommon) < 2 and all(map(is_english, uncommon))

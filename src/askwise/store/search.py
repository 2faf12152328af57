"""The operator's search, in which a number or a name is found however it is spelt."""

import re

from sqlalchemy import ColumnElement, and_, true

from askwise.domain.symbols import bare

MAX_TERMS = 12
LAST_DIGITS = 9  # of a phone number, which are the same with its country code and without
_WITHIN_A_NUMBER = re.compile(r"(?<=\d)[\s,.()/-]{1,3}(?=\d)")
_APOSTROPHES = re.compile("['\u2018\u2019\u02bc]")


def searchable(*texts: str | None) -> str:
    """What is stored, to be searched."""
    return "".join(f" | {spelt_plainly(text)}" for text in texts if text)


def _terms_of(words: str) -> list[str]:
    terms = [each.strip('.,!?"()+') or each for each in spelt_plainly(words).split()[:MAX_TERMS]]
    return [each[-LAST_DIGITS:] if each.isdecimal() else each for each in terms]


def has_terms(text: ColumnElement[str], words: str) -> ColumnElement[bool]:
    return and_(true(), *(text.contains(each, autoescape=True) for each in _terms_of(words)))


def spelt_plainly(text: str) -> str:
    return _WITHIN_A_NUMBER.sub("", _APOSTROPHES.sub("", bare(text)))

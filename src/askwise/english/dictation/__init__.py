"""Reads and words the values that callers dictate: names, numbers, addresses and codes."""

from askwise.confirm.capture import Dictation
from askwise.english.answers import answer_in
from askwise.english.dictation.reading import read


class EnglishDictation:
    read = staticmethod(read)
    answer_in = staticmethod(answer_in)


DICTATION: Dictation = EnglishDictation()

"""How callers name, refuse or waive a value of a list, as far as a Confirmer and a word model need to know."""

import re
from collections.abc import Sequence

from askwise.domain.symbols import ANY, NO, NONE, YES, plain_words
from askwise.english.answers import ANSWER_WORDS
from askwise.english.numerals import spelled_out

MAX_WORDS = 40  # that are read of one text
INDIFFERENCE = (
    *("any", "anything", "anywhere", "whatever", "either", "dont care", "dont mind", "doesnt matter"),
    *("do not care", "do not mind", "does not matter", "no preference"),
)
SYMBOL_WORDS = {ANY: "I don't mind"} | ANSWER_WORDS  # what a synthetic caller says for each
USUAL_TURNS = {  # Any caller may say these, though a log may have none.
    YES: "yes; yeah; yes please; that's right; correct; uh huh; that's it; you got it; sure; exactly",
    NO: "no; nope; no it isn't; that's wrong; no that is wrong; not that one; incorrect; no no",
    NONE: "what; sorry; pardon; hello; hold on; I don't know; not sure; say that again; who is this; let me think; "
    "um; I do; just a moment; can you hear me; twenty four; ninety nine",
}
# A recogniser listens for these around a value.
BEFORE_A_VALUE = (
    *("", "in", "on", "at", "for", "a", "um", "it's", "it is", "make it", "I want", "I'd like", "I would like"),
    *("I said", "let's say", "how about"),
)
AFTER_A_VALUE = "", "please"
_REFUSALS = {"not", "dont", "never", "except", "without", "than"}
_WITHIN_A_NUMBER = re.compile(
    r"\b((?:twen|thir|for|fif|six|seven|eigh|nine)ty(?= (?:one|two|three|four|five|six|seven|eight|nine|first|second"
    r"|third|fourth|fifth|sixth|seventh|eighth|ninth)\b)|\w+(?= (?:hundred|thousand)\b)) "
)


def spoken_words(text: str) -> list[str]:
    """A number such as "twenty four" is one word, so that it does not name four."""
    return _WITHIN_A_NUMBER.sub(r"\1", " ".join(plain_words(spelled_out(text)))).split()[:MAX_WORDS]


def name_key(words: str) -> str:
    """Returns what two ways to write one name share, as "saint paul" and "st paul" do."""
    return re.sub(r"\bsaint\b", "st", words).replace(" ", "")


def refuses(words: Sequence[str], at: int) -> bool:
    """Whether the word at this place refuses the value that follows it."""
    is_exception = words[at] == "but" and at > 0 and words[at - 1].startswith(("any", "every", "all"))
    is_indifference = not {"care", "mind", "matter", "know", "sure"}.isdisjoint(words[at + 1 : at + 2])
    return is_exception or (words[at] in _REFUSALS and not is_indifference)


def introducing(label: str) -> str:
    """Returns the words with which a caller says what a value is for."""
    return f"the {label} is"

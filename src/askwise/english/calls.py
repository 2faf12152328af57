"""What a Confirmer and the phone channels say to a caller, outside any domain's dialogue."""

import re
from collections.abc import Sequence

MAX_NAMED = 5  # a question that is put again names the values, if there are no more than this
MAX_SILENCES = 3  # in a row, before a call is ended
GONE = "Sorry, this call has ended. Please call again."
UNANSWERED = "Sorry, nobody can take your call just now. Please call again later."
CALL_AGAIN = "Please call again later."
SPELL = "Please spell it."
_PERSON = r"(?:(?:an?|the|your|some) )?(?:(?:real|live|actual) )?"
_PERSON += r"(?:person|human(?: being)?|operator|agent|representative|receptionist|manager|some(?:one|body)|staff)"
_REACH = r"(?<!n't want to )(?:talk|speak) (?:to|with)|through to|(?:transfer|connect|pass) me (?:to|with)"
_ALONE = r"^\W*(?:an? )?(?:operator|representative|human|(?:real|live) (?:person|agent))(?:,? please)?\W*$"
_FOR_A_PERSON = re.compile(rf"(?i)\b(?:{_REACH}|get me|give me|i want|i need) {_PERSON}\b|{_ALONE}")


def ask_which(label: str, is_again: bool) -> str:
    return f"Sorry, which {label}?" if is_again else f"Which {label}?"


def ask_after_unknown(label: str, values: Sequence[str]) -> str:
    named = f" I have {', '.join(values)}." if len(values) <= MAX_NAMED else ""
    return f"Sorry, that is not one that I know.{named} Which {label}?"


def check_value(label: str, value: str) -> str:
    return f"The {label} is {value}, is that right?"


def asks_to_spell(prompt: str) -> bool:
    return "spell" in prompt.lower()


def asks_for_a_person(text: str) -> bool:
    return bool(_FOR_A_PERSON.search(text))

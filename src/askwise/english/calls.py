"""What a Confirmer and the phone channels say to a caller, outside any domain's dialogue."""

from collections.abc import Sequence

MAX_NAMED = 5  # a question that is put again names the values, if there are no more than this
MAX_SILENCES = 3  # in a row, before a call is ended
GONE = "Sorry, this call has ended. Please call again."
UNANSWERED = "Sorry, nobody can take your call just now. Please call again later."
CALL_AGAIN = "Please call again later."
SPELL = "Please spell it."


def ask_which(label: str, is_again: bool) -> str:
    return f"Sorry, which {label}?" if is_again else f"Which {label}?"


def ask_after_unknown(label: str, values: Sequence[str]) -> str:
    named = f" I have {', '.join(values)}." if len(values) <= MAX_NAMED else ""
    return f"Sorry, that is not one that I know.{named} Which {label}?"


def check_value(label: str, value: str) -> str:
    return f"The {label} is {value}, is that right?"


def asks_to_spell(prompt: str) -> bool:
    return "spell" in prompt.lower()

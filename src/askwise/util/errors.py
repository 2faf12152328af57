"""The exceptions that users see."""

from collections.abc import Iterable
from difflib import get_close_matches


class AskwiseError(Exception):
    """Something that the user can put right. The message says where, what and how."""


class Refusal(Exception):
    """Raised by a booking callback that cannot make the booking. Its message, if any, is said to the user."""


def suggest(word: str, choices: Iterable[str]) -> str:
    """Returns a sentence that offers the choice nearest to a mistyped word, or else lists the choices."""
    by_case = {choice.lower(): choice for choice in choices}
    if nearest := get_close_matches(word.lower(), by_case, n=1):
        return f'Did you mean "{by_case[nearest[0]]}"?'
    names = list(by_case.values())
    return f"Choose from: {', '.join(names[:30])}{', ...' if len(names) > 30 else '.'}" if names else "There are none."

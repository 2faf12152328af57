"""Values of the open types for simulated users to have, and to be misheard in."""

import string
from random import Random

import phonenumbers

from askwise.domain.open_types import OpenType

TRIES = 20
_SYLLABLES = "ba", "del", "fen", "gar", "ho", "kin", "lo", "mar", "nes", "pa", "ro", "sel", "ton", "vi"
_NOTES = "ring the bell twice", "arriving with a wheelchair", "running slightly late"


def example(type: OpenType, rng: Random) -> str:
    """A name is a made-up word."""
    word = "".join(rng.choices(_SYLLABLES, k=rng.randint(2, 3)))
    if type.name != "phone" and not type.pattern:
        code = "".join(rng.choices(string.ascii_uppercase, k=2) + rng.choices(string.digits, k=4))
        return {"name": word.title(), "email": f"{word}@example.com", "code": code}.get(type.name) or rng.choice(_NOTES)
    if type.name == "code":
        return type.value("".join(rng.choice([*filter(str.isalnum, position)]) for position in rng.choice(type.shapes)))
    number = phonenumbers.example_number(type.country or "US")
    assert number
    usual = f"+{number.country_code}" * bool(type.country) + phonenumbers.national_significant_number(number)
    others = (type.valid(usual[:-4] + "".join(rng.choices(string.digits, k=4))) for _ in range(TRIES))
    return next(filter(None, others), usual)


def misheard(value: str, type: OpenType, rng: Random) -> str:
    """With one digit or letter in place of another, and still a value if a few draws find one."""
    for _ in range(TRIES):
        characters = type.characters(value)
        old = characters[at := rng.randrange(len(characters))]
        kinds = (kind for kind in (string.digits, string.ascii_lowercase, string.ascii_uppercase) if old in kind)
        other = type.valid(characters[:at] + rng.choice(next(kinds, old)) + characters[at + 1 :])
        if other and other != value:
            return other
    return value

"""The types whose values are in no table. A caller gives *characters*, of which a type makes one *value*."""

import re
import string
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Literal, get_args

import phonenumbers
from phonenumbers import PhoneNumberFormat, PhoneNumberType

from askwise.domain.patterns import MAX_LENGTH, Shape, is_said, shapes_of
from askwise.util.errors import suggest
from askwise.util.validation import Problem

OpenName = Literal["name", "phone", "email", "code", "text"]
OPEN_NAMES: tuple[str, ...] = get_args(OpenName)
Fault = Literal[
    "too_long",
    "not_a_name",
    "empty",
    "not_digits",
    "too_short",
    "too_many_digits",
    "no_such_number",
    "wrong_form",
    "partial_address",
    "bad_address",
]
FEWEST_DIGITS, MOST_DIGITS = 8, 15  # of a phone number with no region to judge it by
CACHED_NUMBERS = 4096  # each decision looks at the same few again, and phonenumbers is slow
UNSAID = "?"  # stands at the positions that were not asked for
EXTENSION = "X"  # stands among the characters of a phone number, before those of its extension
EXTENSION_IN_VALUES = ";ext="  # and this stands there in its value, as in RFC 3966
_LONGEST = {"name": 80, "phone": MOST_DIGITS + 12, "email": 100, "code": MAX_LENGTH, "text": 200}
_LOOK_ALIKE = {"O": "0", "0": "O"}  # both are said as "oh"
_NOT_IN_NAMES = re.compile(r"[\d_@<>/\\{}\[\]=+*#$%&|~^`\"();:!?]")


class Invalid(ValueError):
    """Some characters are no value."""

    def __init__(self, fault: Fault) -> None:
        super().__init__(fault)
        self.fault = fault


class Incomplete(Invalid):
    """More characters could make one of them."""


@dataclass(frozen=True)
class OpenType:
    name: str
    pattern: str | None = None
    region: str | None = None

    def __post_init__(self) -> None:
        if self.pattern is not None and self.name != "code":
            raise Problem("only a code takes a pattern. Set the type to code, or remove it.", "pattern")
        if self.region is not None and self.name != "phone":
            raise Problem("only a phone number takes a region. Set the type to phone, or remove it.", "region")
        if self.name not in OPEN_NAMES:
            raise Problem(f'there is no open type "{self.name}". {suggest(self.name, OPEN_NAMES)}', "type")
        if self.region is not None and self.country not in phonenumbers.SUPPORTED_REGIONS:
            raise Problem(f'there is no region "{self.region}". Give a country code such as US or GB.', "region")
        if self.pattern is not None:
            shapes_of(self.pattern)

    def value(self, characters: str) -> str:
        """The one way to write it. Raises Invalid."""
        if len(characters) > _LONGEST[self.name]:
            raise Invalid("too_long")
        if self.name == "phone":
            extended = re.fullmatch(rf"(.*)(?:{EXTENSION}|{EXTENSION_IN_VALUES})([0-9]{{1,6}})", characters)
            return self._phone(extended[1]) + EXTENSION_IN_VALUES + extended[2] if extended else self._phone(characters)
        if self.name == "email":
            return _email(characters)
        if self.name == "code" and self.pattern:
            return self._code(characters)
        if self.name == "name" and (_NOT_IN_NAMES.search(characters) or not any(map(str.isalpha, characters))):
            raise Invalid("not_a_name")
        if not characters:
            raise Incomplete("empty")
        return characters

    def valid(self, characters: str) -> str | None:
        try:
            return self.value(characters)
        except Invalid:
            return None

    def groups(self, value: str) -> list[str]:
        """The characters of a phone number or a code, as people part them."""
        if self.name == "phone" and EXTENSION_IN_VALUES in value:
            number, _, extension = value.partition(EXTENSION_IN_VALUES)
            return [*self.groups(number), EXTENSION + extension]
        if self.name == "phone" and value.startswith("+") and self.valid(value):
            value = _as_dialled(value, self.country)
        runs = re.findall(rf"\+?(?:[^\W_]|[+{re.escape(self.marks)}])+", value.upper())
        parted = (part for run in runs for part in re.findall(r"\+?\d{3,}|(?:(?!\d{3}).)+", run))
        return [group for part in parted for group in _in_threes(part)]

    def characters(self, value: str) -> str:
        """Those that a caller says for a value."""
        return "".join(self.groups(value)) if self.name in ("phone", "code") else value

    @cached_property
    def shapes(self) -> tuple[Shape, ...]:
        """Of the characters that are said, in capitals. There are none if they could be anything."""
        if self.name == "phone" and self.country:
            kinds = PhoneNumberType.MOBILE, PhoneNumberType.FIXED_LINE
            examples = filter(None, (phonenumbers.example_number_for_type(self.country, kind) for kind in kinds))
            values = (phonenumbers.format_number(each, PhoneNumberFormat.E164) for each in examples)
            return tuple((string.digits,) * length for length in sorted({len(self.characters(v)) for v in values}))
        written = shapes_of(self.pattern) if self.pattern else ()
        return tuple(dict.fromkeys(tuple(each.upper() for each in shape if is_said(each)) for shape in written))

    @cached_property
    def marks(self) -> str:
        """Those that a caller has to say, since a code could as well have a letter or a digit there."""
        positions = {position for shape in self.shapes for position in shape} if self.pattern else set()
        return "".join(sorted({each for position in positions for each in position if not each.isalnum()} - {" "}))

    @cached_property
    def has_letters(self) -> bool:
        if self.name != "code" or not self.pattern:
            return self.name != "phone"
        return any(each.isalpha() for position in set[str]().union(*self.shapes) for each in position)

    @property
    def country(self) -> str | None:
        """The region as phonenumbers spells it."""
        return self.region and {"UK": "GB"}.get(self.region.upper(), self.region.upper())

    def _phone(self, characters: str) -> str:
        """Without a region or a plus, no country is guessed, and the value is the digits."""
        if not re.fullmatch(r"\+?[0-9]*", characters):
            raise Invalid("not_digits")
        if number := _existing_number(characters, self.country):
            return number
        if re.match("00[1-9]", characters):  # most countries dial a plus so
            if self.country:
                return self._phone(f"+{characters[2:]}")
            if number := _existing_number(f"+{characters[2:]}", None):
                return number
        if not self.country and not characters.startswith("+"):
            shortest, longest = FEWEST_DIGITS, MOST_DIGITS
            if shortest <= len(characters) <= longest:
                return characters
        elif characters.startswith("+"):
            shortest, longest = 12, MOST_DIGITS + 1
        else:
            shortest = longest = len(self.shapes[-1])
        if len(characters) < shortest:
            raise Incomplete("too_short")
        raise Invalid("too_many_digits" if len(characters) > longest else "no_such_number")

    @cached_property
    def _by_length(self) -> dict[int, list[Shape]]:
        by_length: dict[int, list[Shape]] = {}
        for shape in shapes_of(self.pattern or ""):
            by_length.setdefault(sum(map(is_said, shape)), []).append(shape)
        return by_length

    def _code(self, characters: str) -> str:
        for shape in self._by_length.get(len(characters), ()):
            given = iter(characters)
            written = [_as_allowed(next(given), position) if is_said(position) else position[0] for position in shape]
            if all(written):
                return "".join(written)
        longer = (shape for shape in self.shapes if len(shape) > len(characters))
        if any(all(map(_as_allowed, characters, shape)) for shape in longer):
            raise Incomplete("too_short")
        raise Invalid("too_long" if len(characters) > max(self._by_length) else "wrong_form")


def _as_allowed(character: str, position: str) -> str:
    """Empty if the position cannot have it."""
    alike = _LOOK_ALIKE.get(character, character)
    return next((each for each in (character, character.lower(), alike, alike.lower()) if each in position), "")


def _in_threes(run: str) -> list[str]:
    """The last may be of four."""
    starts = range(0, max(len(run) - 1, 1), 3)
    return [run[start : start + 3] for start in starts[:-1]] + [run[starts[-1] :]]


@lru_cache(CACHED_NUMBERS)
def _existing_number(characters: str, country: str | None) -> str | None:
    try:
        number = phonenumbers.parse(characters, country)
    except phonenumbers.NumberParseException:
        return None
    return phonenumbers.format_number(number, PhoneNumberFormat.E164) if phonenumbers.is_valid_number(number) else None


@lru_cache(CACHED_NUMBERS)
def _as_dialled(value: str, country: str | None) -> str:
    number = phonenumbers.parse(value)
    is_home = country and number.country_code == phonenumbers.country_code_for_region(country)
    return phonenumbers.format_number(
        number, PhoneNumberFormat.NATIONAL if is_home else PhoneNumberFormat.INTERNATIONAL
    )


def _email(characters: str) -> str:
    import email_validator  # slow to import

    try:
        return email_validator.validate_email(characters, check_deliverability=False).normalized.lower()
    except email_validator.EmailNotValidError:
        if re.fullmatch(r"[^@]+(@([^@.]+\.?)?)?", characters):
            raise Incomplete("partial_address") from None
        raise Invalid("bad_address") from None

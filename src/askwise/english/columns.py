"""The English words in the names of columns, and how a name is split into them."""

import re
from pathlib import Path

import yaml

from askwise.domain.symbols import fold
from askwise.util.moments import NAMES

_LISTS: dict[str, str] = yaml.load(Path(__file__).with_name("columns.yaml").read_bytes(), yaml.BaseLoader)
FREE_VALUES = frozenset(_LISTS.pop("free_values").split(", "))
WORDS = {kind: frozenset(text.split()) for kind, text in _LISTS.items()}
_KNOWN = frozenset[str]().union(*WORDS.values()) | {"cost", "first", "last"}

# A name that has any of these words.
DATE_NAMES = {"date", "day", "month", "when", "start", "end", "checkin", "checkout", "arrival", "departure"}
NAMING = {"name", "title", "nom", "nome", "nombre"}
PRICES = {"price", "rate", "fee", "rent", "fare"}
WEEKDAYS = {name.lower() for names in NAMES.WEEKDAYS for name in names}
OPENING_HOURS = {"open", "opening", "close", "closing", "hour"}
JOURNEY_ENDS = {"origin", "destination", "from", "to", "departure", "arrival", "pickup", "dropoff"}
SLOTS = {"slot", "appointment", "court"}

# A name that has just one of these sets of words.
TIME_NAMES = [{"time"}, {"start"}, {"end"}, {"start", "time"}, {"end", "time"}]
WHEN_NAMES = [{"date"}, {"day"}, {"time"}, {"when"}, {"slot"}, {"start"}, {"start", "time"}]

# A name whose words are all among these, by what the column says in a table of working hours.
SHIFT_WORDS = {
    "day": {"day", "of", "week", "weekday", "date"},
    "from": {"from", "start", "starting", "begin", "open", "opening", "time", "shift", "at"},
    "to": {"to", "until", "till", "end", "finish", "close", "closing", "time", "shift", "at"},
}
NIGHT_NAMES = "date", "night", "day", "weekday"  # of the column that says which night a row is
LENGTHS = {"duration", "length", "minute", "min"}
LENGTH_WITH_UNIT = re.compile(r"[\d.,]+ ?(?:h|hr|hour|min|minute)s?(?![a-z]).*")  # as a cell
HOW_MANY = {"count", "unit", "total", "how", "many", "to", "for", "sell", "sale", "let", "inventory", "allotment"}
SEATS = {"seat", "cover"}
PRODUCTS = {"handle", "product", "parent"}
SERVICES = {"service", "treatment"}
PEOPLE = WORDS["providers"] - SERVICES - {"table", "room", "court", "desk", "pitch", "lane"}
LODGINGS = {"room", "cottage", "cabin", "chalet", "lodge", "villa", "suite", "bed", "apartment", "caravan", "pitch"}

# The words of working hours.
CLOSED = {"closed", "off", "day off", "holiday", "vacation", "leave", "away", "sick", "none", "x"}
EVERYONE_WORDS = {"all", "any", "anyone", "everyone", "everybody", "all staff", "*"}
SETS_OF_DAYS = {
    "weekdays": "Mon-Fri",
    "weekend": "Sat-Sun",
    "weekends": "Sat-Sun",
    "daily": "Mon-Sun",
    "every day": "Mon-Sun",
}
CLOCK_WORDS = {"noon": "12:00", "midday": "12:00", "midnight": "00:00", "24:00": "00:00"}
THROUGH, AND = r"\s+(?:to|through|thru|until|-)\s+|\s*[\u2013\u2014]\s*", r"\s*(?:[,;&/+]|\band\b)\s*"

# The words of a name such as `seats still left`, which says how much of a row can be had.
FILLERS = {"is", "in", "currently", "still", "now", "slot", "booking", "appointment", "room", "table", "fully"}
REMAINING = {"left", "remaining", "quantity", "qty", "space", "spots"}
PLACES = REMAINING | {"seat", "place", "ticket", "number", "of"}
CAPACITY = {"capacity", "seat", "cover", "place", "space", "spots", "max"}


def column_words(name: str) -> list[str]:
    """Splits `leaveAt`, `leave_at` and `leaveat` alike. A unit in brackets is left out."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|\(.{1,4}\)", " ", name)
    return [part for word in re.findall(r"[^\W\d_]+", fold(spaced)) for part in _parted(word)]


def _parted(word: str) -> tuple[str, ...]:
    halves = ((word[:cut], word[cut:]) for cut in range(3, min(len(word) - 1, 20)) if _singular(word) not in _KNOWN)
    return next((pair for pair in halves if _KNOWN.issuperset(map(_singular, pair))), (word,))


def _singular(word: str) -> str:
    forms = word, word.removesuffix("s"), word.removesuffix("es"), re.sub("ies$", "y", word)
    return next((form for form in forms if form in _KNOWN), word)


def meaning_words(name: str) -> set[str]:
    return set(map(_singular, column_words(name)))

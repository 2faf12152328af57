"""What a table's column holds, as far as its name and its values show."""

import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cached_property

from askwise.domain.symbols import as_flag, fold
from askwise.domain.types import MOST, Type
from askwise.english.columns import JOURNEY_ENDS, OPENING_HOURS, PRICES, WEEKDAYS, WHEN_NAMES, WORDS, meaning_words
from askwise.tables.dates import column_type

_THINGS = WORDS["providers"] | WORDS["things"]
_OF_OFFERS = _THINGS | WORDS["listing"] | WORDS["details"] | WORDS["joining"]


def is_key(name: str) -> bool:
    """Such as `id` or `slot id`, but not `patient id`."""
    words = meaning_words(name)
    return bool(words & WORDS["keys"]) and words - WORDS["keys"] <= _THINGS | {"row", "appointment"}


class Column:
    def __init__(self, name: str, cells: Sequence[str | None], words: set[str]) -> None:
        self.name, self.cells, self.words, self.rows = name, cells, words, len(cells)
        self.counts, first = Counter[str](), dict[str, str]()  # of each value, ignoring case
        for spelling, count in Counter(filter(None, cells)).items():
            self.counts[fold(spelling)] += count
            first.setdefault(fold(spelling), spelling)
        self.examples = [first[value] for value, _ in self.counts.most_common(3)]

    @cached_property
    def type(self) -> Type | None:
        return column_type(self.name, list(self.counts))

    @property
    def says_when(self) -> bool:
        return self.type in ("date", "time", "weekday") and not self.words & OPENING_HOURS

    @property
    def has_times(self) -> bool:
        """Whether its cells are times of day, with a date or without."""
        return self.type == "time" or (self.type == "date" and all(":" in value for value in self.counts))

    @property
    def is_flag(self) -> bool:
        return all(as_flag(value) is not None for value in self.counts)

    @property
    def recurs(self) -> bool:
        return self.counts.total() == self.rows >= 2 * len(self.counts)

    @property
    def information(self) -> float:
        """How much an answer narrows the search."""
        return sum(count / self.rows * math.log(self.counts.total() / count) for count in self.counts.values())

    def share(self, pattern: re.Pattern[str]) -> float:
        return sum(count for value, count in self.counts.items() if pattern.fullmatch(value)) / self.counts.total()

    def follows_from(self, other: "Column") -> bool:
        """As a clinic's phone number follows from the clinic."""
        pairs = len(set(zip(other.cells, self.cells, strict=True)))
        return other.recurs and pairs <= 1.1 * len(set(other.cells))

    @property
    def names_customers(self) -> bool:
        rest = self.words - WORDS["customers"]
        is_count = self.is_flag or (self.type == "number" and not rest)
        return rest != self.words and rest <= {"name", "by", "for", "to"} and not is_count


def is_schedule(columns: Mapping[str, Column]) -> bool:
    """Its rows are times that somebody may have taken, and not things that happen to have a date."""
    is_listing = any(column.words & WORDS["listing"] for column in columns.values())
    return not is_listing and any(each.says_when or each.words in WHEN_NAMES for each in columns.values())


def about_the_offer(columns: Mapping[str, Column]) -> set[str]:
    """The columns that are recognisably about what is on offer. Any other may hold what is nobody else's business."""
    every_word = set[str]().union(*(column.words for column in columns.values()))
    is_about_people = bool(every_word & WORDS["personal"]) or any(
        column.words & {"first", "last"} and "name" in column.words for column in columns.values()
    )
    plain = [column for column in columns.values() if _is_plain(column, every_word - column.words)]
    bare = [each for each in columns.values() if each.words & WORDS["identity"] and _is_identity(each.words)]
    is_diary = is_schedule(columns)
    has_provider = any(column.words & WORDS["providers"] and column.type is None for column in plain)
    has_customers = any(column.names_customers for column in columns.values())
    for column in sorted(() if is_about_people else bare, key=lambda column: "name" not in column.words):
        if "name" in column.words:
            is_own = not is_diary or (column.recurs and not has_provider) or _is_doctors(column)
        else:
            is_insiders = bool(every_word & WORDS["insiders"] and column.words & {"phone", "telephone", "tel", "email"})
            is_own = not (is_diary or has_customers or is_insiders)
        if is_own or any(column.follows_from(other) for other in plain if not other.says_when):
            plain.append(column)
    return {column.name for column in plain}


def _is_identity(words: set[str]) -> bool:
    return words <= WORDS["identity"] | WORDS["identity_parts"]


def _is_plain(column: Column, other_words: set[str]) -> bool:
    """Beside a price, a cost and an artist's fee are the seller's own. Words under `Monday` may name anybody."""
    words, has_price = column.words, bool(other_words & PRICES)
    if has_price and "fee" in words and words & _THINGS:
        return False
    if words & WEEKDAYS and not all(value in ("closed", "x") or re.search(r"\d", value) for value in column.counts):
        return column.is_flag
    if words & WORDS["identity"]:
        owner = words - WORDS["identity"] - WORDS["identity_parts"] - WORDS["joining"]
        return bool(owner & _THINGS) and owner <= _THINGS | JOURNEY_ENDS
    counts = WORDS["counts"] if column.type == "number" or column.is_flag else set()
    allowed = _OF_OFFERS | counts | (set() if has_price else {"cost"})
    is_reference = words & {"number", "no"} and "of" not in words and not words & _THINGS
    return bool(words) and words <= allowed and not is_reference


def _is_doctors(column: Column) -> bool:
    return bool(column.counts) and column.share(re.compile(r"dr\b.*")) > MOST

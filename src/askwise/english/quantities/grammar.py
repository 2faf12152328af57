"""Rules that read a run of words: a pattern, and a function that says what its groups mean."""

import re
from collections.abc import Callable
from datetime import datetime
from typing import TypeVar

from askwise.english.quantities.kinds import Quantity, Span, Trust

Groups = dict[str, str]  # those that matched
Meant = Quantity | list[Quantity] | None
Action = Callable[[Groups, datetime], Meant]
Same = TypeVar("Same", bound=Action)

# After a number that is a day or an hour, and so counts nothing.
UNCOUNTED = (
    r"(?! (?:(?:to|or|-) \d+ )?(?:of (?:us|them)|people|children|dollar|pound|euro|percent|(?:star|person|guest|adult"
    r"|kid|ticket|seat|passenger|room|bed|bedroom|night|day|week|month|year|hour|minute|min|mile)s?)\b)"
)
_UNCOUNTED = re.compile(UNCOUNTED)
# Before a unit that counts: "any day after Monday" is a bound, and not Tuesday.
UNCHOSEN = r"(?<!any )(?<!some )(?<!other )"


def is_uncounted(words: list[str], end: int) -> bool:
    """Whether the number that ends here is not followed by something that it counts."""
    return bool(_UNCOUNTED.match(" " + " ".join(words[end : end + 4])))


class Grammar:
    def __init__(self) -> None:
        self._rules: list[tuple[re.Pattern[str], Action, Trust]] = []
        self._by_word: dict[str, list[tuple[re.Pattern[str], Action, Trust]]] = {}  # the rules that name it

    @property
    def words(self) -> set[str]:
        """Those at which a rule is tried, beside figures."""
        return set(self._by_word)

    def rule(self, pattern: str, trust: Trust = Trust.SURE) -> Callable[[Same], Same]:
        def add(action: Same) -> Same:
            rule = re.compile(rf"(?:{pattern})(?!\S)"), action, trust
            self._rules.append(rule)
            for word in _words_in(pattern):
                self._by_word.setdefault(word, []).append(rule)
            return action

        return add

    def spans(self, text: str, offset: int, at: int, word: str, now: datetime) -> list[Span]:
        """The longest reading from `word`, which is at `offset` in the text. The earlier rule wins a tie."""
        rules = self._rules if word[0].isdigit() else self._by_word.get(word)
        if not rules:
            return []
        matches = [(found, action, trust) for rule, action, trust in rules if (found := rule.match(text, offset))]
        for found, action, trust in sorted(matches, key=lambda each: -each[0].end()):
            meant = action({name: part for name, part in found.groupdict().items() if part is not None}, now)
            if meant is not None:
                end = at + found[0].count(" ") + 1
                return [Span(at, end, each, trust) for each in (meant if isinstance(meant, list) else [meant])]
        return []


def _words_in(pattern: str) -> set[str]:
    """A rule is only tried at a figure or at one of these, so it must spell out its words, but for a last letter."""
    runs = re.findall(r"[a-z]+", re.sub(r"\\.|\?P<\w+>", " ", pattern))
    return {form for run in runs for form in (run, run[:-1], f"{run}s")}

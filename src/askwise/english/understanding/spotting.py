"""Marks what a sentence holds: values, cues and set phrases. Both understanders start from this."""

from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from askwise.domain.domain import SOME_MIDNIGHT, Domain
from askwise.domain.symbols import fold
from askwise.english.places import Place, places_of
from askwise.english.quantities import Quantities
from askwise.english.understanding.cues import HINT, Cues
from askwise.english.understanding.lexicon import INEXACT, Lexicon, Mention, Needs
from askwise.english.understanding.slips import Speller
from askwise.english.words import (
    ENGLISH,
    FILLERS,
    OBSCURE,
    PAUSES,
    QUESTIONS,
    STOPS,
    capitalised,
    is_rare,
    listed,
    stem,
    words,
)
from askwise.util.moments import NAMES

_PHRASES = {phrase: kind for kind, phrases in ENGLISH["phrases"].items() for phrase in listed(phrases)}
PHRASE_KINDS = list(dict.fromkeys(kind.removesuffix(" alone") for kind in ENGLISH["phrases"]))
MAX_MENTIONS = 30  # in a turn
MAX_TOKENS = 200  # of a turn that the model is shown. The readers look for values in as many words.
MAX_SLIPS = 8  # unknown words that are taken for slips. A text with more is in another language, or in none.
MAX_TOLD_VALUES = 200
SHORT = 50  # characters
_NEVER_VALUES = "idle", "bye", "hello", "wait", "browse", "thanks"
_LONGEST = max(map(len, _PHRASES))
_CALENDAR = [names[-1].lower() for names in (*NAMES.MONTHS, *NAMES.WEEKDAYS)]
_OTHER_WORDS = Speller([*ENGLISH["numbers"].split(", "), *sorted(QUESTIONS), *_CALENDAR])


class Cue(NamedTuple):
    start: int
    end: int
    weights: dict[str, float]  # by slot
    small: bool  # a word such as `to`, which counts only just before a value


class Phrase(NamedTuple):
    start: int
    end: int
    kind: str


@dataclass
class Spotted:
    words: list[str]
    mentions: list[Mention]
    cues: list[Cue]
    phrases: list[Phrase]
    others: list[Mention]  # numbers, dates and values of columns that no role is for
    capitals: frozenset[str] = frozenset()  # the words that were typed as names are
    said: str = ""  # the text as it came
    places: Sequence[Place] = ()  # of each word in that text

    def around(self, at: int, ends: frozenset[str] = STOPS) -> range:
        """The sentence that a word is in or, with PAUSES, its clause."""
        start = next((n + 1 for n in range(at - 1, -1, -1) if self.words[n] in ends), 0)
        return range(start, next((n for n in range(at, len(self.words)) if self.words[n] in ends), len(self.words)))

    def text(self, start: int, end: int) -> str:
        return " ".join(self.words[start:end])

    def place(self, start: int, end: int) -> Place:
        """Returns where some words are in the text as it came. "$20" is two words, in the other order."""
        return min(first for first, _ in self.places[start:end]), max(last for _, last in self.places[start:end])

    def words_in(self, place: Place) -> list[int]:
        return [at for at, (start, end) in enumerate(self.places) if start < place[1] and end > place[0]]


def covered(spans: Iterable[Mention | Cue | Phrase]) -> set[int]:
    return {at for each in spans for at in range(each.start, each.end)}


def task_roles(domain: Domain) -> set[str]:
    """Returns the roles whose values say which of several tasks the caller wants."""
    return {*domain.graph.deciding} if len(domain.tasks) > 1 else set()


class Spotter:
    def __init__(self, domain: Domain) -> None:
        self._quantities = Quantities(domain)
        self._values = {concept: frozenset(values) for concept, values in domain.concepts.items()}
        self.cues = Cues(domain, self._quantities.units)
        reserved = {cue for cue, weights in self.cues.weights.items() if max(weights.values()) > HINT}
        reserved |= {stem(phrase[0]) for phrase in _PHRASES if len(phrase) == 1}
        self.lexicon = Lexicon(self._forms(domain), reserved)
        names = ((slot, name, name) for slot, values in domain.row_names.items() for name in values)
        self._names = Lexicon(names, reserved, strict=True)
        self._told = {tuple(words(value)) for value in _told_values(domain) if not FILLERS.issuperset(words(value))}
        self._speller = Speller([*self.cues.vocabulary, *{word: None for each in _PHRASES for word in each}])

    def _forms(self, domain: Domain) -> Iterator[tuple[str, str, str]]:
        for concept, values in domain.concepts.items():
            spec, flag = domain.spec.concepts.get(concept), domain.flags.get(domain.roles_of[concept][0], {})
            elsewhere = values if concept in self._quantities.months else (flag.get(True), flag.get(False))
            yield from ((concept, value, value) for value in values if value not in elsewhere)
            for value, synonyms in spec.synonyms.items() if spec else ():
                yield from ((concept, domain.spelling(concept, value) or value, synonym) for synonym in synonyms)
            if not task_roles(domain).isdisjoint(domain.roles_of[concept]):  # "events", though that is also a cue
                yield from ((concept, value, f"{value}s") for value in values)

    def spot(self, text: str, now: datetime = SOME_MIDNIGHT) -> Spotted:
        """Do not change the result: callers give the same short answers, so those are remembered."""
        spot = _remembered if len(text) <= SHORT else Spotter._spot
        return spot(self, text, now.replace(second=0, microsecond=0))

    def _spot(self, text: str, now: datetime) -> Spotted:
        typed = words(text)
        obscure = (word for word in dict.fromkeys(typed) if is_rare(word, OBSCURE) and not self.lexicon.knows(word))
        slips = set(islice(obscure, MAX_SLIPS))
        read = {word: self._parted(self._corrected(word) if word in slips else word) for word in set(typed)}
        sentence = [part for word in typed for part in read[word]]
        capitals = capitalised(text)
        found = self._mentions(sentence[:MAX_TOKENS], slips, capitals, now)[:MAX_MENTIONS]
        places = [place for word, place in zip(typed, places_of(text, typed), strict=True) for _ in read[word]]
        found = self._completed([_as_typed(each, text, places, self._values) for each in found], sentence)
        mentions, others = [each for each in found if each.readings], [each for each in found if not each.readings]
        sure = [each for each in mentions if any(not r.needs and not r.doubtful for r in each.readings)]
        taken = covered(sure)
        free = [at not in taken for at in range(len(sentence))] + [False]
        spotted, cue_end, phrase_end = Spotted(sentence, mentions, [], [], others, capitals, text, places), 0, 0
        for at in range(min(len(sentence), MAX_TOKENS)):
            stop = free.index(False, at)
            if at >= cue_end and (cue := self.cues.at(sentence, at, stop)):
                cue_end = cue[0]
                small = cue_end == at + 1 and (sentence[at] in FILLERS or sentence[at] == "-")
                spotted.cues.append(Cue(at, *cue, small))
            if at >= phrase_end and (phrase := _phrase(spotted, at, stop)):
                phrase_end = phrase.end
                spotted.phrases.append(phrase)
        return spotted

    def _completed(self, mentions: list[Mention], sentence: list[str]) -> list[Mention]:
        """Parts of names belong to a whole one that they complete, or qualify the one before, as in "Paris, France"."""
        whole = [each for each in mentions if any(r.values and r.confidence == 1 for r in each.readings)]
        parts = [each for each in mentions if each.readings and each not in whole and not each.number]
        taken = covered(whole)
        loose = {stem(word) for at, word in enumerate(sentence) if at not in taken} if len(sentence) < 40 else set()
        fuller, used = {}, set[str]()
        for mention in (each for each in whole if loose and not each.number and len(each.readings[0].values) == 1):
            reading, own = mention.readings[0], {*map(stem, sentence[mention.start : mention.end])}
            if value := self.lexicon.fuller(reading.concept, reading.values[0], loose | own):
                fuller[mention.start] = mention._replace(
                    readings=[reading._replace(values=(value,), confidence=INEXACT)]
                )
                used |= {*map(stem, words(value))}
        after_comma = {each.end + 1 for each in whole if sentence[each.end : each.end + 1] == [","]}
        concepts = {reading.concept for each in whole for reading in each.readings}
        idle = [
            each
            for each in parts
            if (each.readings[0].concept in concepts and _is_common_word(each, sentence))  # "check my savings"
            or used.issuperset(map(stem, sentence[each.start : each.end]))
            or (each.start in after_comma and all(reading.doubtful for reading in each.readings))
        ]
        return [fuller.get(each.start, each) for each in mentions if each not in idle]

    def _parted(self, word: str) -> list[str]:
        """ "Unfurnished" is "not furnished"."""
        rest = word.removeprefix("un").removeprefix("non")
        known = len(rest) > 3 and (stem(rest) in self.cues.weights or self.lexicon.knows(rest))
        return (
            ["not", rest]
            if rest != word and known and not self.lexicon.knows(word) and stem(word) not in self.cues.weights
            else [word]
        )

    def _corrected(self, word: str) -> str:
        """A slip in a cue or a phrase is put right here. The lexicon sees to those in values."""
        if word in self.cues.vocabulary or self._names.knows(word):
            return word
        if (word,) in _PHRASES or self.lexicon.speller.nearest(word):
            return word
        shorter = word.rstrip(word[-1]) + word[-1]  # yesss
        near = [shorter] if (shorter,) in _PHRASES else _OTHER_WORDS.nearest(word) or self._speller.nearest(word)
        return words(near[0])[0] if near else word

    def _name(self, sentence: list[str], at: int, slips: set[str], capitals: frozenset[str]) -> Mention | None:
        """Of a row. "Italian food" is not short for Tony's Italian Food, and "thank you" is not the song."""
        if not (found := self._names.find(sentence, at, slips, capitals)):
            return None
        said = sentence[at : found.end]
        is_general = all(self.lexicon.knows(word) or stem(word) in self.cues.weights for word in said)
        is_phrase = tuple(said) in _PHRASES and capitals.isdisjoint(said)
        return None if is_phrase or (is_general and found.readings[0].confidence < 1) else found

    def _mentions(self, sentence: list[str], slips: set[str], capitals: frozenset[str], now: datetime) -> list[Mention]:
        """From left to right, the longest at each word. As written beats as understood: `tomorrow` may be a value."""
        moments, mentions, at = [*islice(self._quantities.moments(sentence, now), 2 * MAX_MENTIONS)], list[Mention](), 0
        while at < len(sentence) and len(mentions) < MAX_MENTIONS:
            may_name = self._names.knows(sentence[at]) or not self.lexicon.knows(sentence[at])
            written = self.lexicon.find(sentence, at, slips, capitals)
            understood = [each._replace(moment=True) for each in moments if each.start == at]
            options: list[Sequence[Mention | None]] = [
                [None if _is_another_day(written, understood) else written],
                understood,
                [self._quantities.number(sentence, at)],
                [self._name(sentence, at, slips, capitals) if may_name else None],
                [Mention(at, end, []) for end in range(at + 1, at + 4) if tuple(sentence[at:end]) in self._told][:1],
            ]
            found = [[each for each in option if each] for option in options if any(option)]
            best = max(found, key=lambda each: (*_rank(each[0]), len(each)), default=[])
            end = best[0].end if best else at + 1
            ends = range(min(at + _LONGEST, len(sentence)), end - 1, -1)
            phrase = next((n for n in ends if tuple(sentence[at:n]) in _PHRASES), None)
            if phrase and _PHRASES[tuple(sentence[at:phrase])] in _NEVER_VALUES:
                if phrase > end:  # "feel free" is no price
                    best, end = [], phrase
                else:  # and "thank you" is an album only where one is expected
                    best = [_needing_emphasis(each) for each in best]
            mentions += best
            at = end
        return mentions


_remembered = lru_cache(2048)(Spotter._spot)


def _is_another_day(written: Mention | None, understood: list[Mention]) -> bool:
    """Whether a weekday is not the one that the table means by that word, as in "Monday to Friday next week"."""
    if written is None or NAMES.weekday("".join(written.readings[0].values[:1])) is None:
        return False
    return any(reading.other for each in understood if each.end == written.end for reading in each.readings)


def _needing_emphasis(mention: Mention) -> Mention:
    return mention._replace(readings=[each._replace(needs=Needs.EMPHASIS) for each in mention.readings])


def _is_common_word(mention: Mention, sentence: list[str]) -> bool:
    return mention.end == mention.start + 1 and not mention.moment and not is_rare(sentence[mention.start])


def _told_values(domain: Domain) -> Iterator[str]:
    """Of the columns that are told but not asked, where they have few enough to be what people choose by."""
    for task in domain.tasks.values():
        for column in task.spec.tell:
            if (
                column not in task.match
                and column not in (task.naming, *domain.types)
                and len(values := task.table.values(column)) <= MAX_TOLD_VALUES
            ):
                yield from values


def _rank(mention: Mention) -> tuple[int, float]:
    strengths = (each.confidence - each.doubtful - (each.needs == Needs.EMPHASIS) for each in mention.readings)
    return mention.end, max(strengths, default=-2)


def _as_typed(mention: Mention, text: str, places: Sequence[Place], values: Mapping[str, Container[str]]) -> Mention:
    """Of values that mean the same, as "4" and "four" do, the one that was typed letter for letter.

    Failing that, of those that differ only in accents or punctuation, the longest that was typed in any case.
    """
    readings, said = [], text[places[mention.start][0] : places[mention.end - 1][1]].rstrip(".?!")
    for reading in mention.readings:
        alike = (
            1 < len(reading.values) <= 5
            and len({tuple(w for w in words(v) if w not in PAUSES) for v in reading.values}) == 1
        )
        typed = [value for value in reading.values if fold(value) in fold(text)] if alike else []
        if reading.values and not (mention.moment or reading.any_of) and said in values.get(reading.concept, ()):
            typed = [said]
        readings.append(reading._replace(values=(max(typed, key=len),)) if typed else reading)
    return mention._replace(readings=readings)


def _phrase(spotted: Spotted, start: int, stop: int) -> Phrase | None:
    for end in range(min(stop, start + _LONGEST), start, -1):
        if kind := _PHRASES.get(tuple(spotted.words[start:end])):
            if not kind.endswith(" alone") or spotted.around(start, PAUSES) == range(start, end):
                return Phrase(start, end, kind.removesuffix(" alone"))
    return None

"""Gathers the training examples from every source, and those that are held out."""

import re
import zlib
from functools import cached_property
from random import Random

import corpora
import patterns
import templates
from settings import setting_of, with_dates_apart
from variations import varied
from written import FOLDER, read_business

from askwise.english.understanding.model.labels import SLOT_INTENTS
from examples import of_turn

HELD_OUT_SHARE = 0.08  # of the businesses
TERSE, RESTAURANTS, MULTIWOZ = 5000, 600, 250  # turns in a pass, the last for each domain
BRIEF_SHARE = 0.3  # of the long turns, in a brief pass
_RARE = re.compile("move|cancel|new|status|human|robot|bye|skip|pick|about|more|less|most|least|wrong|any|options")
LINES_SHARE, FILLINGS = 0.5, 32  # in a pass, the last for each pattern
SGD_SHARES = 0.2, 0.7  # in a pass, of the turns that give no value, and of those that do


def businesses(held_out=False, share=1.0):
    """Whether a business is held out depends on its name alone. `share` of the others are for a learning curve."""
    drawn = {path: zlib.crc32(path.stem.encode()) / 2**32 for path in sorted(FOLDER.glob("*.txt"))}
    limits = (0, HELD_OUT_SHARE) if held_out else (HELD_OUT_SHARE, HELD_OUT_SHARE + share * (1 - HELD_OUT_SHARE))
    return [read_business(path) for path, draw in drawn.items() if limits[0] <= draw < limits[1]]


def held_out_examples():
    rng = Random(0)
    settings = ((each, setting_of(each)) for each in businesses(held_out=True))
    return [*filter(None, (of_turn(setting, turn, rng) for each, setting in settings for turn in each.turns))]


def calibration_examples(data):
    return [*held_out_examples(), *filter(None, corpora.sgd(data, held_out=True))]


def _gives_a_value(example):
    return example.slots.any() or (example.slot_intents[:, SLOT_INTENTS.index("any")] > 0).any()


def _weight(business, turn):
    """How often a turn comes in a pass, on average: more often if it is of a kind that is rare or hard."""
    kinds = business.roles | business.facts
    spans = [span for span in turn.spans if span.slot in kinds]
    has_twin = any(
        [*business.roles.values()].count(kinds[span.slot]) > 1 for span in spans if kinds[span.slot] != "flag"
    )
    is_rare = any(_RARE.match(label) for label in turn.labels) or any(
        span.sign in ("~", "+", "-", "?") for span in spans
    )
    if is_rare or has_twin:
        return 1.3
    return 0.5 if not spans and any(label.startswith("faq") for label in turn.labels) else 0.85


class Mixture:
    def __init__(self, data, share=1.0):
        self._data, self.businesses = data, businesses(share=share)
        self._general = businesses()  # whose values fill the general lines
        self._people = [corpora.restaurants_8k(data), corpora.nlu_plus_plus(data), *corpora.multiwoz(data)]
        self._questions, self._settings = [*templates.questions(Random(0))], {}

    @cached_property
    def _sgd(self):
        return [*filter(None, corpora.sgd(self._data))]

    def one_pass(self, seed, is_brief=False):
        """The written turns, varied anew, with a sample of the other sources. A brief pass is mostly short turns."""
        rng, general, share = Random(seed), self._general, BRIEF_SHARE if is_brief else 1
        examples = []
        for business in self.businesses:
            setting = setting_of(business, rng) if rng.random() < 0.5 else self._setting(business)
            turns = [
                turn for turn in business.turns for _ in range(int(share * _weight(business, turn) + rng.random()))
            ]
            examples += [of_turn(setting, varied(business, turn, rng), rng) for turn in turns]
        lines = [
            *templates.from_lines(general, rng),
            *((each, turn) for each in self._questions for turn in each.turns),
        ]
        turns = rng.sample(lines, int(LINES_SHARE * len(lines)))
        turns += [*templates.from_word_lists(general, rng), *corpora.clinc(self._data, general, rng)][seed % 2 :: 2]
        turns += patterns.from_patterns(general, FILLINGS * (1 + is_brief), rng)
        for business in self._people:
            count = MULTIWOZ if business.name.startswith("multiwoz") else RESTAURANTS
            turns += [
                (business, turn) for turn in rng.sample(business.turns, min(int(share * count), len(business.turns)))
            ]
        examples += [of_turn(self._setting(business), turn, rng) for business, turn in turns]
        for business in general:
            for own in business, with_dates_apart(business, rng):
                setting, count = setting_of(own, rng), TERSE // len(general) // 2
                examples += [of_turn(setting, templates.terse(own, rng), rng) for _ in range(count)]
        examples += [each for each in self._sgd if rng.random() < share * SGD_SHARES[bool(_gives_a_value(each))]]
        return [*filter(None, examples)]

    def _setting(self, business):
        if business.name not in self._settings:
            self._settings[business.name] = setting_of(business)
        return self._settings[business.name]

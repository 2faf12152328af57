"""A turn while the lexical understander reads it. Each step removes the phrases and cues that it has explained."""

import re
from dataclasses import replace
from itertools import pairwise

from askwise.dialogue.state import DialogueState
from askwise.domain.domain import Domain
from askwise.english.understanding.cues import HINT, NAME
from askwise.english.understanding.model import Model
from askwise.english.understanding.model.sentence import FEATURE, WORD, sentence_of
from askwise.english.understanding.model.slots import Slots
from askwise.english.understanding.ranges import marker
from askwise.english.understanding.roles import CLEAR_LEAD, Bound, bind_roles
from askwise.english.understanding.spotting import Cue, Spotted, covered, task_roles
from askwise.english.words import FILLERS, PAUSES, QUESTIONS

IDLE = 0.7  # the chance, of being there by chance, from which a value is passed over
CLEAR = 0.6  # that from which a refusal or a question is taken for one
PLAIN = 0.2  # by which the chance of no wish shrinks, where every word is accounted for
_WISHING, _TURNING = (
    {"seek", "book", "hello", "any"},
    frozenset(("but", "change", "instead", "other", "another", "over")),
)
_REFUSING, _QUESTION_ENDS = {"no", "not", "except"}, PAUSES | {"but", "and", "also"}
_PART_ENDS, _OPEN_QUESTIONS = PAUSES | {"but"}, frozenset(("what", "whats", "which", "when", "whens", "where", "who"))
_ABOUT_ONE = re.compile(r"(?:whats|what is|what are) (?:the|their|its)\b(?!.*(?:est|best|one)\b)")  # "... pet policy"


class Utterance:
    def __init__(self, domain: Domain, state: DialogueState, spotted: Spotted, model: Model, slots: Slots) -> None:
        self.domain, self.state, self.spotted, self.words, self.model = domain, state, spotted, spotted.words, model
        self.asked = state.prompted
        self._known = covered([*spotted.mentions, *spotted.others]) | covered(spotted.cues) | covered(spotted.phrases)
        bound = bind_roles(domain, state, spotted)
        self._known |= {at for each in bound if (found := marker(spotted, each.mention)) for at in found.words}
        self.task_words = covered(each.mention for each in bound if self._names_a_task(each))
        self.judged = model.judge(sentence_of(domain, state, spotted, bound, model.vectors), spotted, slots)
        by_chance = [each.mention for each in bound if self.stance(each.mention.start)["none"] > IDLE]
        if by_chance or any(each.lead != CLEAR_LEAD for each in bound):
            meant = [each for each in spotted.mentions if each not in by_chance]
            bound = bind_roles(domain, state, replace(spotted, mentions=meant), self.judged.side)
        self.bound = bound
        self.valued = covered(each.mention for each in self.bound)
        self.explained = set(self.valued)  # and the words that make those values bounds
        self.phrases = [each for each in spotted.phrases if each.start not in self.valued]
        self.cues = [each for each in spotted.cues if each.start not in self.valued]

    def _names_a_task(self, bound: Bound) -> bool:
        """Where its clause has a denial, the model is left to judge."""
        if bound.role not in task_roles(self.domain) or bound.reading.doubtful:
            return False
        part = self.part_around(bound.mention.start)
        return not any(each.kind in _REFUSING and each.start in part for each in self.spotted.phrases)

    def unknown(self, span: range) -> list[str]:
        return [self.words[at] for at in span if at not in self._known and self.words[at] not in FILLERS]

    def _is_plain(self, span: range, allowed: set[str]) -> bool:
        """Whether it speaks of nothing but values, with only phrases of the `allowed` kinds."""
        kinds = {each.kind for each in self.spotted.phrases if each.start in span}
        turns = any(self.words[at] in _TURNING for at in span if at not in self._known)
        return kinds <= allowed and not self.unknown(span) and not turns

    def stance(self, at: int) -> dict[str, float]:
        """Toward the value at a word. To ask for one is to wish for it, in an open question or before any offer."""
        chances, part = self.judged.stance(at), self.part_around(at)
        # To name a task, even in "is there an event?", is to wish for it. So is a value by itself, or among words of
        # another language.
        if at in self.task_words or self.judged.familiar == 1:
            return dict.fromkeys(chances, 0.0) | {"wish": 1.0}
        if self._is_plain(part, _WISHING | _REFUSING) and self.judged.token(at) != WORD:
            chances["none"] *= PLAIN
            chances["refuse"] *= PLAIN**2 if self._is_plain(range(len(self.words)), _WISHING) else 1
            chances = {stance: chance / sum(chances.values()) for stance, chance in chances.items()}
        before = self.words[self.spotted.around(at, _QUESTION_ENDS).start : at]
        if self.judged.token(at) == FEATURE and self.state.offer.rows and _ABOUT_ONE.match(" ".join(before)):
            return dict.fromkeys(chances, 0.0) | {"ask": 1.0}
        if (self.state.told or self.state.roles) and _OPEN_QUESTIONS.isdisjoint(before):
            return chances
        return chances | {"wish": chances["wish"] + chances["ask"], "ask": 0}

    def stands(self, at: int) -> str:
        """The likeliest stance. What may well be a wish counts as one, since it will then be checked."""
        chances = self.stance(at)
        likeliest = max(("refuse", "ask", "wish"), key=chances.__getitem__)
        return "wish" if chances[likeliest] < CLEAR and chances["wish"] > 1 - IDLE else likeliest

    def part_around(self, at: int) -> range:
        return self.spotted.around(at, _PART_ENDS)

    def slots(self, cues: list[Cue], slots: list[str], favoured: str | None = None) -> list[str]:
        """Those that some cues point to: the best for each part of "the address and phone number"."""
        parts: list[list[Cue]] = []
        for cue in cues:
            if not cue.small or self.words[cue.start] in QUESTIONS:
                if not parts or {"and", ",", "or"} & set(self.words[parts[-1][-1].end : cue.start]):
                    parts.append([])
                parts[-1].append(cue)
        found = []
        for part in parts:
            scores = dict.fromkeys(slots, 0.0)
            for cue in part:
                for slot in scores.keys() & cue.weights.keys():
                    strength = cue.weights[slot] * self._prominence(cue, part)
                    scores[slot] = max(scores[slot], strength) + 0.1 * min(scores[slot], strength)
            best = max(scores, key=lambda slot: scores[slot] * (1.3 if slot == favoured else 1), default=None)
            if best and scores[best] > HINT:
                found.append(best)
            for cue, following in pairwise(part):  # a list without commas, as a recogniser gives it
                if following.start == cue.end:
                    found += [slot for slot in slots if cue.weights.get(slot) == NAME and slot not in self.domain.roles]
        return list(dict.fromkeys(found))

    def _prominence(self, cue: Cue, part: list[Cue]) -> float:
        """What is asked for follows "which", or else comes first. In "theater chain" the first word only qualifies."""
        if cue.small:
            return 0.6
        if any(other.start == cue.end for other in part):
            return 0.5
        start = next((other.start for other in part if other.end == cue.start and not other.small), cue.start)
        if start and self.words[start - 1] in ("what", "which"):
            return 1.5
        return 0.5 if any(other.start < start and not other.small for other in part) else 1

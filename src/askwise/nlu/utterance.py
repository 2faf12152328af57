"""A turn while the lexical understander reads it. Each step removes the phrases and cues that it has explained."""

import re
from itertools import pairwise

from askwise.dialogue.state import DialogueState
from askwise.domain.domain import Domain
from askwise.nlu.cues import HINT, NAME
from askwise.nlu.roles import Bound, bind_roles
from askwise.nlu.spotting import Cue, Phrase, Spotted, covered
from askwise.nlu.words import FILLERS, PAUSES, QUESTIONS, is_english

_CHECK = re.compile(
    r"(?:(?:and|so|but|ok|okay) )*(?:is|does|do|are|has|have) (?:it|that|they|this|these|those|any of them)\b"
    r"(?! possible| ok| available| showing| playing)"
)
_SMALL_TALK = re.compile(r"(?:whats|what is|what will|hows|how is|how are|who|whos|why|is it going|will it)\b")
_PART_ENDS = PAUSES | {"but"}
_LINKS = FILLERS - PAUSES - {"but", "i", "sorry"}


class Utterance:
    def __init__(self, domain: Domain, state: DialogueState, spotted: Spotted) -> None:
        self.domain, self.state, self.spotted, self.words = domain, state, spotted, spotted.words
        self.asked = state.prompted
        self._known = covered([*spotted.mentions, *spotted.others]) | covered(spotted.cues) | covered(spotted.phrases)
        self.bound = [each for each in bind_roles(domain, state, spotted) if not self._is_small_talk(each)]
        self.valued = covered(each.mention for each in self.bound)
        self.explained = set(self.valued)  # and the words that make those values bounds
        self.phrases = [each for each in spotted.phrases if each.start not in self.valued]
        self.cues = [each for each in spotted.cues if each.start not in self.valued]

    def unknown(self, span: range) -> list[str]:
        return [self.words[at] for at in span if at not in self._known and self.words[at] not in FILLERS]

    def _is_small_talk(self, bound: Bound) -> bool:
        """A question about something that the domain has no word for gives no value: "what is the weather today?"."""
        sentence = self.spotted.around(bound.mention.start)
        if not _SMALL_TALK.match(self.spotted.text(sentence.start, sentence.stop)):
            return False
        if any(
            not cue.small and cue.weights.get(bound.role, 0) > HINT and cue.start in sentence
            for cue in self.spotted.cues
        ):
            return False
        before = self.unknown(range(sentence.start, bound.mention.start))
        return any(is_english(word) and not word.endswith(("ing", "able", "est")) for word in before)

    def part_around(self, at: int) -> range:
        return self.spotted.around(at, _PART_ENDS)

    def is_followed(self, phrase: Phrase) -> bool:
        """Whether a value or a yes-or-no role comes after it, so that it is about that and not what came before."""
        later = range(phrase.end, self.part_around(phrase.start).stop)
        flags = [cue for cue in self.cues if not cue.weights.keys().isdisjoint(self.domain.flags)]
        return any(at in self.valued or at in covered(flags) for at in later)

    def is_check(self, at: int) -> bool:
        """As in "is it in the north?", once there is something to ask about."""
        clause = self.spotted.around(at, PAUSES)
        found = _CHECK.match(text := self.spotted.text(clause.start, clause.stop))
        # "Is it on tomorrow?" is a search, except of what is booked.
        is_search = found and text[found.end() :].startswith(" on ") and not self.state.booked
        return bool((self.state.told or self.state.roles) and found and not is_search)

    def phrase_before(self, start: int, kinds: tuple[str, ...], role: str) -> Phrase | None:
        """Such a phrase in the same clause, with only small words and the role's cues between it and `start`."""
        cued = covered(cue for cue in self.cues if role in cue.weights and self.words[cue.start] != "until")
        for phrase in reversed(self.phrases):
            if phrase.kind in kinds and phrase.end <= start:
                between = [self.words[at] for at in range(phrase.end, start) if at not in cued]
                return phrase if len(between) <= 3 and _LINKS.issuperset(between) else None
        return None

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

"""The words that point to a slot: its name and label, its `cues`, the words of its templates, and plain English."""

from collections.abc import Iterable, Mapping

from askwise.domain.domain import Domain
from askwise.domain.templates import fill
from askwise.english.words import ENGLISH, FILLERS, listed, name_words, stem, words
from askwise.english.words import label as slot_label

NAME, RELATED, HINT = 1.0, 0.8, 0.4  # how strongly a word points to a slot
MAX_WORDS = 4
_RELATED = [({word for (word,) in listed(heads)}, listed(cues)) for heads, cues in ENGLISH["cues"].items()]


class Cues:
    def __init__(self, domain: Domain, units: Mapping[str, set[str]]) -> None:
        self.weights: dict[str, dict[str, float]] = {}  # by the stem of a cue's words run together, and by slot
        self.vocabulary: dict[str, None] = {}
        self.names: dict[str, list[str]] = {}  # by slot: its stronger cues
        for slot in domain.topics:
            role = domain.roles.get(slot)
            name, label = name_words(slot), words(slot_label(domain, slot))
            label = label if label != name or (role and role.label) else []
            self._add(slot, [name, label, *map(words, role.cues if role else ())], NAME)
            for each in name, label:
                single = [[word] for word in each if word not in FILLERS and word not in ("number", "name")]
                self._add(slot, single, RELATED - 0.1)
            for keys in {*name, "".join(name), "".join(name[:2])}, {*label}:
                if related := [cue for heads, cues in _RELATED if heads & keys for cue in cues]:
                    self._add(slot, related, RELATED)
                    break
            if role and len(domain.roles_of[concept := domain.concept_of[slot]]) > 1:  # "month" favours none of them
                self.weights.setdefault(stem("".join(name_words(concept))), {})[slot] = RELATED - 0.1
            self._add(slot, [[unit] for unit in units.get(domain.concept_of.get(slot, slot), ())], NAME)
            if role:
                templates = filter(None, (role.ask, role.verify, role.answer, role.user_says, role.user_asks))
                hints = [
                    word for each in templates for word in words(fill(each, {"value": " "})) if word not in FILLERS
                ]
                self._add(slot, [[word] for word in hints], HINT)

    def _add(self, slot: str, cues: Iterable[Iterable[str]], weight: float) -> None:
        for cue in map(list, cues):
            if cue:
                slots = self.weights.setdefault(stem("".join(cue)), {})
                slots[slot] = max(slots.get(slot, 0), weight)
                self.vocabulary |= dict.fromkeys(cue)
                if weight >= RELATED and not FILLERS.issuperset(cue):
                    self.names.setdefault(slot, []).append(" ".join(cue))

    def at(self, sentence: list[str], start: int, stop: int) -> tuple[int, dict[str, float]] | None:
        """The end and the weights of the longest cue that starts at a word and ends by `stop`."""
        for end in range(min(stop, start + MAX_WORDS), start, -1):
            said = sentence[start:end]
            joins = len(said) == 1 or all(word.isalnum() and len(word) > 1 for word in said)  # "size s" is not "sizes"
            if joins and (key := stem("".join(said))) in self.weights:
                return end, self.weights[key]
        return None

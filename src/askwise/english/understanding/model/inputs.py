"""What the model is shown: the turn's text and the slots' names, marked with what readers and rules have found."""

import re
from functools import cache, lru_cache
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from askwise.dialogue.state import DialogueState
from askwise.domain.domain import Domain
from askwise.english.places import Place
from askwise.english.understanding.lexicon import Mention
from askwise.english.understanding.ranges import marker
from askwise.english.understanding.roles import bind_roles, way_of
from askwise.english.understanding.spotting import MAX_TOKENS, Spotted
from askwise.english.words import label

if TYPE_CHECKING:
    from tokenizers import CompiledTokenizer

VOCABULARY_FILE = Path(__file__).with_name("tokenizer.json")
START, END = 101, 102  # the ids of [CLS] and [SEP]
MAX_SLOTS, MAX_LABEL = 24, 4  # the last in tokens
PROMPTS = {
    "request": "ask",
    "confirm_question": "check",
    "offer": "list",
    "read_back": "read_back",
    "confirm_cancel": "cancel",
    "ask_change": "change",
    "ask_more": "more",
}
_KINDS = "list", "date", "time", "number", "money", "flag", "name", "dictated"
_KIND_OF_TYPE = {"weekday": "date", "month": "date", "day": "date"}
_PHRASES = (
    *("yes", "ok", "no", "thanks", "bye", "hello", "cancel", "wait", "browse", "restart", "another", "repeat"),
    *("human", "help", "skip", "book", "any", "not", "except"),
)
# What comes from word lists and hand-set weights. Some training examples lack it, so the model can be tried without.
RULE_MARKS = "cue", "cue of asked", "cued", *(f"phrase {each}" for each in _PHRASES), "<", "<=", ">", ">="
RULE_PAIRS = "bound", "supported", "cue"
_MARK_NAMES = (
    *(f"prompt {each}" for each in ("open", "booked", *PROMPTS.values())),
    *(f"asked {each}" for each in _KINDS),
    *("capital", "first", "sure", "inexact", "by chance", "figure", "moment", "no role", "fits asked", "held"),
    *(f"value {each}" for each in _KINDS),
    *("slot", "slot first", "role", "asked", "has wish", "has candidate"),
    *(f"slot {each}" for each in _KINDS),
    *RULE_MARKS,
)
MARKS = {name: at for at, name in enumerate(_MARK_NAMES)}
PAIRS = {name: at for at, name in enumerate(("fits", "far", "held", "asked", "has wish", *RULE_PAIRS))}
_PIECE = re.compile(r"[\u3400-\u9fff]|[^\W_\u3400-\u9fff]+|\S")  # as BERT parts a text, before it parts its words
Floats = NDArray[np.float32]


@cache
def tokenizer() -> "CompiledTokenizer":
    from tokenizers import Tokenizer  # slow to import, and a Confirmer has no use for it

    return Tokenizer.from_file(str(VOCABULARY_FILE)).compile()


class Inputs(NamedTuple):
    ids: NDArray[np.int64]  # [tokens]: the start, the text, the end, and each slot's label
    marks: Floats  # [tokens, MARKS]
    labels: Floats  # [slots, tokens]: takes the mean of each slot's label
    pairs: Floats  # [tokens, slots, PAIRS]: what a token has to do with a slot
    slots: list[str]
    places: NDArray[np.int64]  # [the text's tokens, 2]: their characters

    def tokens(self, place: Place) -> slice:
        """Returns the tokens that hold some characters of the text. It is empty past the last that was read."""
        first, stop = self.places[:, 1].searchsorted(place[0], "right"), self.places[:, 0].searchsorted(place[1])
        return slice(1 + int(first), 1 + int(stop))


def without_rules(inputs: Inputs) -> Inputs:
    marks, pairs = inputs.marks.copy(), inputs.pairs.copy()
    marks[:, [MARKS[name] for name in RULE_MARKS]] = 0
    pairs[..., [PAIRS[name] for name in RULE_PAIRS]] = 0
    return inputs._replace(marks=marks, pairs=pairs)


def prompt_of(state: DialogueState) -> str:
    if state.agent_act is None:
        return "open"
    prompt = PROMPTS.get(state.agent_act.type, "ask")
    return "booked" if prompt == "more" and (state.booking or state.earlier) else prompt


def text_ids(text: str) -> tuple[list[int], list[Place]]:
    """Returns the tokens with the start and the end, and for each of the others the place of its word."""
    pieces = _PIECE.finditer(text.replace("\u2019", "'"))
    tokens = [*islice(((id, piece.span()) for piece in pieces for id in _ids_of(piece[0])), MAX_TOKENS)]
    return [START, *(id for id, _ in tokens), END], [place for _, place in tokens]


@lru_cache(16384)
def _ids_of(piece: str) -> list[int]:
    return list(tokenizer().encode(piece.encode(errors="replace").decode(), add_special_tokens=False).ids)


class Slots:
    """The roles and columns of a domain, as the model is shown them."""

    def __init__(self, domain: Domain) -> None:
        self._domain = domain
        self.names = list(dict.fromkeys([*domain.roles, *domain.row_names, *domain.topics]))
        self.kinds = {slot: self._kind(slot) for slot in self.names}
        self._ids = {
            slot: text_ids(label(domain, slot) or "value")[0][1:-1][:MAX_LABEL] or [END] for slot in self.names
        }
        self._of_concept: dict[str, list[str]] = {}
        for slot in self.names:
            self._of_concept.setdefault(domain.concept_of.get(slot, slot), []).append(slot)

    def fitting(self, mention: Mention) -> list[str]:
        return [slot for reading in mention.readings for slot in self._of_concept.get(reading.concept, ())]

    def inputs(self, spotted: Spotted, state: DialogueState) -> Inputs:
        slots, (ids, places) = self._shown(spotted, state), text_ids(spotted.said)
        size = len(ids) + sum(len(self._ids[slot]) for slot in slots)
        inputs = Inputs(
            np.array(ids + [id for slot in slots for id in self._ids[slot]]),
            np.zeros((size, len(MARKS)), np.float32),
            np.zeros((len(slots), size), np.float32),
            np.zeros((size, len(slots), len(PAIRS)), np.float32),
            slots,
            np.array(places, np.int64).reshape(-1, 2),
        )
        inputs.marks[:, MARKS[f"prompt {prompt_of(state)}"]] = 1
        if state.prompted in self.kinds:
            inputs.marks[:, MARKS[f"asked {self.kinds[state.prompted]}"]] = 1
        inputs.marks[1 : len(ids) - 1, MARKS["capital"]] = [spotted.said[start].isupper() for start, _ in places]
        self._mark_candidates(inputs, spotted, state)
        self._mark_rules(inputs, spotted, state)
        self._mark_slots(inputs, state, len(ids))
        return inputs

    def _kind(self, slot: str) -> str:
        domain = self._domain
        if slot in domain.open_types:
            return "name" if domain.open_types[slot].name == "name" else "dictated"
        type = domain.types.get(slot, "list")
        if type == "list" and all(map(str.isdecimal, domain.values_of(slot)[:3] or [""])) and slot in domain.roles:
            return "number"
        return "flag" if slot in domain.flags else _KIND_OF_TYPE.get(type, type)

    def _shown(self, spotted: Spotted, state: DialogueState) -> list[str]:
        """Of too many slots, those come first that the turn has something to do with."""
        names = self._of_the_task(spotted, state) if len(self._domain.tasks) > 1 else self.names
        if len(names) <= MAX_SLOTS:
            return names
        cued = [slot for cue in spotted.cues if not cue.small for slot in cue.weights]
        fitting = [slot for mention in spotted.mentions for slot in self.fitting(mention)]
        kept = [*dict.fromkeys([state.prompted, *cued, *fitting, *names])][:MAX_SLOTS]
        return [slot for slot in names if slot in kept]

    def _of_the_task(self, spotted: Spotted, state: DialogueState) -> list[str]:
        """Of one type, it has either this task's slots or the others': the others' only if the cues favour them."""
        way, types = way_of(self._domain, state, spotted), self._domain.types
        cues = [cue.weights for cue in spotted.cues if not cue.small]
        favoured: dict[str, str] = {}
        for slot in sorted(types, key=lambda slot: (sum(each.get(slot, 0) for each in cues), slot in way)):
            favoured[types[slot]] = slot
        own = {types[slot] for slot in way if slot in types}

        def is_needless(slot: str) -> bool:
            return types.get(slot) in own and (slot in way) != (favoured[types[slot]] in way)

        return [slot for slot in self.names if slot == state.prompted or not is_needless(slot)]

    def _mark_candidates(self, inputs: Inputs, spotted: Spotted, state: DialogueState) -> None:
        marks, known = inputs.marks, state.known
        for mention in (*spotted.mentions, *spotted.others):
            tokens = inputs.tokens(spotted.place(mention.start, mention.end))
            marks[tokens.start, MARKS["first"]] = 1
            marks[tokens, MARKS["figure"]], marks[tokens, MARKS["moment"]] = mention.number, mention.moment
            marks[tokens, MARKS["no role"]] = not mention.readings
            for reading in mention.readings:
                trust = "by chance" if reading.needs or reading.doubtful else "inexact"
                marks[tokens, MARKS["sure" if trust == "inexact" and reading.confidence == 1 else trust]] = 1
                for slot in (each for each in self._of_concept.get(reading.concept, ()) if each in inputs.slots):
                    pair = inputs.pairs[tokens, inputs.slots.index(slot)]
                    is_far = reading.is_far or not (reading.values or reading.other or reading.ends)
                    pair[:, PAIRS["far" if is_far else "fits"]] = 1
                    marks[tokens, MARKS[f"value {self.kinds[slot]}"]] = 1
                    if slot == state.prompted:
                        marks[tokens, MARKS["fits asked"]] = 1
                    if slot in known and known[slot] in (*reading.values, reading.other):
                        marks[tokens, MARKS["held"]] = pair[:, PAIRS["held"]] = 1

    def _mark_rules(self, inputs: Inputs, spotted: Spotted, state: DialogueState) -> None:
        marks, pairs = inputs.marks, inputs.pairs
        for cue in (each for each in spotted.cues if not each.small):
            tokens = inputs.tokens(spotted.place(cue.start, cue.end))
            marks[tokens, MARKS["cue"]] = max(cue.weights.values())
            marks[tokens, MARKS["cue of asked"]] = cue.weights.get(state.prompted or "", 0)
            pairs[tokens, :, PAIRS["cue"]] = [cue.weights.get(slot, 0) for slot in inputs.slots]
        for phrase in (each for each in spotted.phrases if each.kind in _PHRASES):
            marks[inputs.tokens(spotted.place(phrase.start, phrase.end)), MARKS[f"phrase {phrase.kind}"]] = 1
        for mention in spotted.mentions:
            if found := marker(spotted, mention):
                marks[inputs.tokens(spotted.place(mention.start, mention.end)), MARKS[found.relation]] = 1
        for bound in bind_roles(self._domain, state, spotted):
            if bound.role in inputs.slots:
                tokens = inputs.tokens(spotted.place(bound.mention.start, bound.mention.end))
                pair = pairs[tokens, inputs.slots.index(bound.role)]
                pair[:, PAIRS["bound"]], pair[:, PAIRS["supported"]] = 1, bound.supported

    def _mark_slots(self, inputs: Inputs, state: DialogueState, start: int) -> None:
        known, most = state.known, inputs.pairs.max(axis=0)
        for at, slot in enumerate(inputs.slots):
            stop = start + len(self._ids[slot])
            inputs.labels[at, start:stop] = 1 / (stop - start)
            inputs.marks[start, MARKS["slot first"]] = 1
            facts = {
                "slot": 1,
                f"slot {self.kinds[slot]}": 1,
                "role": slot in self._domain.roles,
                "asked": slot == state.prompted,
                "has wish": slot in known,
                "has candidate": most[at, PAIRS["fits"]],
                "cued": most[at, PAIRS["cue"]],
            }
            inputs.marks[start:stop, [MARKS[name] for name in facts]] = [*facts.values()]
            inputs.pairs[:, at, [PAIRS["asked"], PAIRS["has wish"]]] = slot == state.prompted, slot in known
            start = stop

"""Keeps those of a language model's proposals that are meanings of the domain."""

from pydantic import BaseModel, ConfigDict, Field
from rapidfuzz import fuzz, process

from askwise.dialogue.acts import Meaning
from askwise.dialogue.state import DialogueState
from askwise.domain.domain import Domain
from askwise.domain.symbols import ANY, bare
from askwise.domain.wishes import COMPARE
from askwise.english.understanding.bookings import earlier_booking
from askwise.nlu.llm import kinds

MAX_CHARACTERS = 200  # of a value
MAX_POINT = 30  # and of a date, a time or an amount that no row has, which the agent may say back
MAX_COMPARED = 500  # values of a scale, among which "7 pm" is looked for as "7:00 pm"
NEAR = 88  # the likeness, out of 100, from which a name is taken for a value that is spelt a little otherwise


class Proposal(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    kind: str
    slot: str | None = None
    relation: str | None = None
    value: str | None = None
    alternative: int | None = None


class Proposals(BaseModel):
    meanings: list[Proposal] = Field(max_length=kinds.MAX_MEANINGS)


class Checker:
    def __init__(self, domain: Domain) -> None:
        self._domain = domain
        self._values = {slot: {bare(value): value for value in domain.values_of(slot)} for slot in domain.topics}

    def meanings(self, answer: Proposals, text: str, state: DialogueState) -> list[Meaning]:
        return list(dict.fromkeys(filter(None, (self._meaning(each, text, state) for each in answer.meanings))))

    def _meaning(self, proposal: Proposal, text: str, state: DialogueState) -> Meaning | None:
        domain, kind, slot = self._domain, proposal.kind, proposal.slot or None
        value, relation = (proposal.value or "").strip(), proposal.relation or "="
        if kind in kinds.PLAIN:
            return self._plain(kind, text, state)
        if len(value) > MAX_CHARACTERS or relation not in kinds.RELATIONS:
            return None
        if kind == "faq":
            return Meaning(kind, value=value) if domain.is_faq_entry(value) else None
        if kind == "question":
            return Meaning(kind, value=value if value and value.lower() in text.lower() else text[:MAX_CHARACTERS])
        if kind == "reference" and not state.can_find:
            return None
        if kind in kinds.OF_WORDS:  # the agent says these back, so they must be the caller's and not the model's
            return Meaning(kind, value=value) if value and value.lower() in text.lower() else None
        if kind in kinds.OF_POSITIONS:
            return Meaning(kind, value=value) if value in _positions(state) else None
        if slot is None:
            return Meaning(kind) if kind in ("help", "wrong") else None
        if slot not in self._values:
            return None
        if kind in kinds.OF_VALUES and slot in domain.open_types and value != ANY:
            is_said = value.lower() in text.lower() or domain.spelling(slot, value)
            return Meaning(kind, slot, value) if kind == "inform" and value and is_said else None
        if kind in kinds.OF_VALUES:
            own = self._value(slot, value, state)
            if not own or (own == ANY and (kind, relation) != ("inform", "=")):
                return None
            if (relation in COMPARE and slot not in domain.scales) or (kind == "refuse" and relation in COMPARE):
                return None
            relation = "=" if relation == "or" and (kind != "inform" or proposal.alternative) else relation
            alternative = min(max(proposal.alternative or 0, 0), kinds.MAX_MEANINGS) if kind == "inform" else 0
            return Meaning(kind, slot, own, 1, relation, alternative)
        if kind in ("revise", "order"):
            return Meaning(kind, slot, relation=relation[0]) if slot in domain.scales and relation in COMPARE else None
        fitting = {"request": domain.topics, "help": [*domain.roles, *domain.row_names]}
        return Meaning(kind, slot) if slot in fitting.get(kind, domain.roles) else None

    def _plain(self, kind: str, text: str, state: DialogueState) -> Meaning:
        domain = self._domain
        if kind in ("cancel", "move"):
            return Meaning(
                kind, domain.booking_slot if kind == "cancel" else None, earlier_booking(domain, text, state)
            )
        return {"book": Meaning("request", domain.booking_slot), "stop": Meaning("cancel")}.get(kind, Meaning(kind))

    def _value(self, slot: str, value: str, state: DialogueState) -> str | None:
        """As the domain spells it. Of a scale, any point will do, and a near spelling would be another point."""
        values, key = self._values[slot], bare(value)
        if value == ANY or key in values:
            return values.get(key, ANY)
        if scale := self._domain.scales.get(slot):
            is_short = len(value) <= MAX_POINT and len(value.split()) <= 4 and value.isprintable()
            try:
                is_point = is_short and scale.place(value, state.now.date()) is not None
            except (ValueError, OverflowError):
                return None
            if not is_point:
                return None
            today = state.now.date()
            alike = (each for each in scale.values[:MAX_COMPARED] if scale.key(each, today) == scale.key(value, today))
            return next(alike, value if slot in self._domain.takes_any_point else None)
        near = process.extractOne(key, values.keys(), scorer=fuzz.ratio, score_cutoff=NEAR)
        return values[near[0]] if near else None


def _positions(state: DialogueState) -> list[str]:
    prompt = state.agent_act
    count = max(len(state.offer.rows), len(prompt.options) if prompt else 0)
    return [*map(str, range(1, count + 1)), "-1"] if count else []

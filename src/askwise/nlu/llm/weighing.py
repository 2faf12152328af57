"""Sets what a language model proposes against what the default understander found in the same words."""

import re

from askwise.dialogue.acts import Meaning
from askwise.dialogue.agent_acts import PROMPTS
from askwise.dialogue.state import DialogueState
from askwise.domain.domain import Domain
from askwise.domain.symbols import bare
from askwise.english.understanding.intents import is_unreserved

UNSURE = 0.7  # of what only one of the two has heard. It is low enough for the step to check a value.
LIKELY = 0.5
_WISHES = "inform", "maybe", "refuse"
_AGREEING = "yes", "ok", "consent"
_ASKING = "request", "check", "about", "question", "status", "help", "bye"


def weigh(
    domain: Domain, state: DialogueState, text: str, found: list[Meaning], proposed: list[Meaning]
) -> list[Meaning]:
    turn = _Turn(domain, state, text, found)
    proposed = [each for each in proposed if turn.has_grounds(each)]
    agrees = any(each.kind in _AGREEING for each in proposed)
    if not proposed or (agrees and any(each.kind == "no" and each.confidence >= LIKELY for each in found)):
        return found
    if turn.awaits_consent and not any(map(turn.objects, proposed)):
        # All that the default understander heard goes on, so that the step sees any value that changes the booking.
        if any(each.kind == "consent" for each in proposed) and turn.bears_out_consent():
            return [*(each for each in found if each.kind != "consent"), Meaning("consent")]
        if any(each.kind == "consent" for each in (*found, *proposed)):
            return found or [Meaning("yes", confidence=UNSURE)]
    taken = [turn.weighed(each._replace(kind="yes") if each.kind == "consent" else each) for each in proposed]
    # A range or a set has one confidence, so a part that only the model gives puts the whole in doubt.
    doubted = {each.slot for each in taken if each.kind == "inform" and each.confidence == UNSURE}
    taken = [
        each._replace(confidence=UNSURE) if each.kind == "inform" and each.slot in doubted else each for each in taken
    ]
    return list(dict.fromkeys([*taken, *turn.passed_over(proposed)]))


class _Turn:
    def __init__(self, domain: Domain, state: DialogueState, text: str, found: list[Meaning]) -> None:
        self._domain, self._state, self._text, self._found = domain, state, bare(text), found
        self._prompt = state.agent_act.type if state.agent_act else ""
        self.awaits_consent = PROMPTS.get(self._prompt) == "consent"

    def has_grounds(self, meaning: Meaning) -> bool:
        """Models repeat what earlier turns have settled. And no refusal is checked, so its value has to be said."""
        if meaning.kind not in _WISHES or any(self._has_same_value(meaning, each) for each in self._found):
            return True
        if meaning.kind == "refuse":
            return bool(re.search(rf"(?<!\w){re.escape(bare(meaning.value or ''))}(?!\w)", self._text))
        slot, prompt = meaning.slot or "", self._state.agent_act
        standing = [self._state.known.get(slot)]
        if self.awaits_consent and prompt and prompt.row is not None:
            standing.append(prompt.row.cells.get(slot))
        role = self._state.roles.get(slot)
        widens = role is not None and bool(role.wish.bounds or role.wish.among) and meaning.value == standing[0]
        repeats = any(self._has_same_value(meaning, meaning._replace(value=each)) for each in standing)
        return meaning.relation != "=" or widens or not repeats

    def objects(self, meaning: Meaning) -> bool:
        """Whether a proposal stands in the way of consent."""
        return self._match(meaning) is None if meaning.kind == "inform" else not self._is_mild(meaning, *_ASKING)

    def bears_out_consent(self) -> bool:
        """The default understander hears some agreement itself, and no reservation."""
        likely = [each for each in self._found if each.confidence >= LIKELY]
        agrees = any(each.kind in _AGREEING or self._asks_for_it(each) for each in likely)
        return agrees and is_unreserved(self._text) and all(self._is_mild(each, "inform") for each in self._found)

    def weighed(self, meaning: Meaning) -> Meaning:
        """If both have it, it is as the default understander gave it."""
        match = self._match(meaning) or meaning._replace(confidence=UNSURE)
        return match._replace(confidence=max(match.confidence, UNSURE))

    def passed_over(self, proposed: list[Meaning]) -> list[Meaning]:
        """A wish that the model says nothing of is put to the user, and not dropped."""
        wishes = [each for each in proposed if each.kind in (*_WISHES, "check")]
        # Once the model has placed a value, the default understander's other role for it is overruled.
        values = {each.value for each in wishes if not self._match(each)}
        kept = ("human", "unused") if all(map(self._match, wishes)) else ("human",)
        return [
            each._replace(confidence=min(each.confidence, UNSURE)) if each.kind in _WISHES else each
            for each in self._found
            if (each.kind in kept and all(each.kind != other.kind for other in proposed))
            or (each.kind in _WISHES and each.value not in values and not self._is_settled(each, wishes))
        ]

    def _is_settled(self, found: Meaning, wishes: list[Meaning]) -> bool:
        """By the model. A refusal stands beside a wish for another value."""
        if any(self._has_same_value(each, found) for each in wishes):
            return True
        if found.kind == "refuse":
            return False
        wanted = {each.slot for each in wishes if each.kind == "inform"}
        return (found.slot or self._state.prompted) in wanted

    def _is_mild(self, meaning: Meaning, *others: str) -> bool:
        return meaning.kind in (*_AGREEING, "thanks", "hello", *others) or self._asks_for_it(meaning)

    def _asks_for_it(self, meaning: Meaning) -> bool:
        if self._prompt == "confirm_cancel":
            return meaning.kind == "cancel"
        return meaning[:2] == ("request", self._domain.booking_slot)

    def _match(self, meaning: Meaning) -> Meaning | None:
        for each in self._found:
            is_same = (
                self._has_same_value(meaning, each) if meaning.slot and meaning.value else each[1:3] == meaning[1:3]
            )
            if is_same and (each.kind, each.relation) == (meaning.kind, meaning.relation):
                return each
        return None

    def _has_same_value(self, proposed: Meaning, found: Meaning) -> bool:
        """Without context the default understander names the concept, and it writes a date or a time its own way."""
        slot, today = proposed.slot or "", self._state.now.date()
        if not (proposed.value and found.value):
            return False
        if (found.slot or self._state.prompted) not in (slot, self._domain.concept_of.get(slot, slot)):
            return False
        if bare(proposed.value) == bare(found.value):
            return True
        scale = self._domain.scales.get(slot)
        place = scale.place(proposed.value, today) if scale else None
        return scale is not None and place is not None and place == scale.place(found.value, today)

"""The concept policy for a value from a list, as a Confirmer runs it: on a recogniser's own words."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import takewhile

from askwise.confirm import Decision, Hypotheses, Observation
from askwise.confirm.belief_policy import BeliefPolicy
from askwise.confirm.capture.spelling import spell
from askwise.confirm.words import GLUE, answer_in, plain_words
from askwise.domain.symbols import NO, YES, as_answer, fold

SPARES = tuple(f"<new {n}>" for n in range(1, 7))  # places in a model for values that the logs never had
ENOUGH_YESES = 3  # however faint they are
MAX_LEAD = 8  # everyday words before a value, or after it


@dataclass(frozen=True)
class ListPolicy:
    """It takes values in any case, and new ones if its model has spare places."""

    policy: BeliefPolicy

    @cached_property
    def spellings(self) -> dict[str, str]:
        return {fold(value): value for value in self.policy.model.values if value not in SPARES}

    @cached_property
    def takes_new(self) -> bool:
        return SPARES[0] in self.policy.model.index

    def spelling(self, text: str) -> str | None:
        """The value that a text names, with nothing but everyday words around it: "It's austin, please."."""
        if own := self.spellings.get(fold(text)):
            return own
        words = plain_words(text)
        before = next((n for n, word in enumerate(words[:MAX_LEAD]) if word not in GLUE), len(words[:MAX_LEAD]))
        after = next((n for n, word in enumerate(words[::-1][:MAX_LEAD]) if word not in GLUE), 0)
        spans = (" ".join(words[start : len(words) - cut]) for start in range(before + 1) for cut in range(after + 1))
        keys = (key for span in spans if span for key in (span.replace(" ", ""), spell(span, letters=False)))
        return next(filter(None, map(self._by_letters.get, keys)), None)

    @cached_property
    def _by_letters(self) -> dict[str, str | None]:
        """None where two values differ only in their punctuation."""
        found: dict[str, str | None] = {}
        for value in self.spellings.values():
            if key := "".join(plain_words(value)):
                found[key] = None if key in found else value
        return found

    def observe(self, evidence: Sequence[Observation], hypotheses: Hypotheses, reply: Observation) -> list[Observation]:
        """What a reply adds to the evidence. `reply` has its yes, no or nothing, and what it replies to."""
        if not hypotheses:
            return [reply]
        (text, _), is_check = hypotheses[0], reply.verifying is not None
        value = self.spelling({YES: "yes", NO: "no"}.get(text, text))  # yes and no may be values of the concept
        if reply.heard and (value is None or (is_check and as_answer(text))):
            return [reply]
        if reply.heard == NO and value == reply.verifying:
            return [reply]
        listed = [(self._value(other), chance) for other, chance in hypotheses[1:] if not answer_in(other)]
        runners = tuple((other, chance) for other, chance in listed if chance is not None)
        return [replace(reply, heard=value or self._value(text), runners=runners)]

    def _value(self, text: str) -> str:
        return self.spelling(text) or text.strip(" .,!?") or text

    def decide(self, evidence: Sequence[Observation]) -> Decision:
        spares = [spare for spare in SPARES if spare in self.policy.model.index]
        lent: dict[str, str] = {}  # folded value to spare place
        said_as: dict[str | None, str] = {}

        def place(value: str) -> str:
            key = fold(value)
            if key not in self.spellings and key not in lent and value not in (YES, NO) and len(lent) < len(spares):
                lent[key] = spares[len(lent)]
                said_as[lent[key]] = value
            return self.spellings.get(key) or lent.get(key, value)

        placed = [
            Observation(
                each.heard and place(each.heard),
                each.confidence or None,  # many recognisers give zero for none
                each.verifying and place(each.verifying),
                unprompted=each.unprompted,
                runners=tuple((place(value), confidence) for value, confidence in each.runners),
            )
            for each in evidence
        ]
        decision = self.policy.decide(placed)
        if decision.value not in (said := self._said(placed)):
            decision = self._ask_again(placed, said)
        if decision.value is not None:
            decision = self._checked(decision, placed, any(each.confidence == 0 for each in evidence))
        return replace(decision, value=said_as.get(decision.value, decision.value))

    def _checked(self, decision: Decision, evidence: Sequence[Observation], has_zero: bool) -> Decision:
        """A new value may be a cough, so it needs a yes. And no value is asked for, or read back, without end."""
        heard = [each for each in evidence if each.heard]
        yeses = [each for each in heard if each.heard == YES and each.verifying == decision.value]
        is_agreed = bool(yeses) and all(
            each.heard in (YES, decision.value) for each in heard[len(heard) - heard[::-1].index(yeses[-1]) :]
        )
        if decision.action == "submit" and (decision.value in SPARES or has_zero) and not is_agreed:
            return replace(decision, action="verify")
        if decision.action != "submit" and is_agreed and (len(yeses) >= ENOUGH_YESES or yeses[-1].confidence is None):
            return replace(decision, action="submit")
        given = [*takewhile(lambda each: each.heard in (YES, decision.value), reversed(heard))]
        is_worth_a_check = len(given) > 1 or any(each.confidence is None for each in given)
        is_worth_a_check |= bool(given) and decision.value in SPARES and (decision.probability or 0) > 0.5
        return replace(decision, action="verify") if decision.action == "ask" and is_worth_a_check else decision

    def _said(self, evidence: Sequence[Observation]) -> list[str]:
        """A decision names only these, since any other value of the model came from other callers."""
        named = (value for each in evidence for value in (each.heard, each.verifying, *dict(each.runners)))
        return [value for value in named if value and value in self.policy.model.index]

    def _ask_again(self, evidence: Sequence[Observation], said: list[str]) -> Decision:
        belief, index = self.policy.model.belief(evidence), self.policy.model.index
        best = max(said, key=lambda value: belief[index[value]], default=None)
        return Decision("ask", best, float(belief[index[best]] if best else belief.max()))

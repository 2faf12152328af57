"""One value in one call."""

import json
import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from numbers import Real
from typing import Any

from pydantic import TypeAdapter, ValidationError

from askwise.confirm import MAX_EXCHANGES, Decision, Hypotheses, Observation, count_exchanges
from askwise.confirm.capture import Capture
from askwise.confirm.hypotheses import best_first
from askwise.confirmer.listed import ListPolicy
from askwise.domain.symbols import NO, YES
from askwise.english import calls
from askwise.english.answers import ANSWER_WORDS, answer_in
from askwise.english.dictation import wording
from askwise.english.keypad import as_words
from askwise.nlu.word_model import Reading
from askwise.util.errors import AskwiseError
from askwise.util.validation import check_format, explain

FORMAT = 2
_WORDS = {None: ""} | ANSWER_WORDS


@dataclass
class SlotState:
    """What `Confirmer.start` was given, and what has been heard since."""

    format: int
    concept: str
    evidence: list[Observation]
    values: list[str] | None = None
    type: str | None = None
    pattern: str | None = None
    region: str | None = None
    wants_a_person: bool = False

    @classmethod
    def read(cls, data: Mapping[str, Any]) -> "SlotState":
        check_format(data, FORMAT, "The slot's state")
        try:
            return _STATE.validate_python(data)
        except ValidationError as error:
            raise explain(error, lambda _: "The slot's state") from None

    def rows(self, call: str) -> list[dict[str, str]]:
        """As a log. A value of an open type gets a name that says only which results were the same."""
        names: dict[str, str] = {}

        def name(value: str | None) -> str:
            if value in _WORDS or not self.type:
                return _WORDS.get(value, value or "")
            key = "".join(filter(str.isalnum, value or ""))[-10 if self.type == "phone" else 0 :].casefold()
            return names.setdefault(key, f"value {len(names) + 1} of {call}")

        rows = []
        for turn, each in enumerate(self.evidence, 1):
            prompt = "verify" if each.verifying else "open" if each.unprompted else "ask"
            row = {"call": call, "concept": self.concept, "turn": str(turn), "prompt": prompt}
            row |= {"prompted_value": name(each.verifying), "heard": name(each.heard)}
            listed = [(name(value), chance) for value, chance in ((each.heard, each.confidence), *each.runners)]
            row |= {"confidence": str(each.confidence) if each.confidence is not None else ""}
            rows.append(row | {"nbest": json.dumps(listed, ensure_ascii=False) if each.runners else ""})
        return rows


_STATE = TypeAdapter(SlotState)


@dataclass
class Slot:
    policy: ListPolicy | Capture = field(repr=False)
    _state: SlotState = field(repr=False)
    _wrong_cost: float = field(repr=False)
    confidence_scale: float = field(repr=False)

    @property
    def concept(self) -> str:
        return self._state.concept

    @property
    def evidence(self) -> list[Observation]:
        return self._state.evidence

    def decide(self) -> Decision:
        """What to do next. It changes nothing, so it may be called any number of times."""
        decision = self.policy.decide(self.evidence)
        if self._state.wants_a_person:
            return Decision("give_up", decision.value, decision.probability, "The caller has asked for a person.")
        if decision.action != "submit" and count_exchanges(self.evidence) >= MAX_EXCHANGES:
            decision = Decision("give_up", decision.value, decision.probability)
        return replace(decision, reason=self._reason(decision), prompt=self._prompt(decision))

    def hear(
        self,
        heard: str | Hypotheses | None,
        confidence: float | None = None,
        *,
        unprompted: bool = False,
        verifying: str | None = None,
    ) -> None:
        """Note the reply to the last decision: text, an n-best list, a reading, YES, NO, or None for silence.

        With `unprompted` it is something that the caller volunteered while the agent spoke of other things. Give
        `verifying` if the agent read back another value than the decision's.
        """
        results: Hypotheses = heard if isinstance(heard, Reading) else self._results(heard, confidence)
        text = results[0][0] if results else ""
        decision, answer = self.policy.decide(self.evidence), answer_in(text)
        self._state.wants_a_person = decision.action != "submit" and self._asks_for_a_person(text)
        if self._state.wants_a_person:
            results, text, answer = [], "", None
        # The agent may have read the value back unbidden. A no is safe to take so; a yes to an open question is not.
        if verifying is None and not unprompted:
            is_value = isinstance(self.policy, ListPolicy) and ANSWER_WORDS[NO] in self.policy.spellings
            is_answer = answer and (decision.action == "submit" or (answer == NO and not is_value))
            if decision.action == "verify" or is_answer:
                verifying = decision.value
        elif verifying is not None and isinstance(self.policy, Capture):
            verifying = self.policy.value_of(verifying)
        unprompted |= decision.action == "submit" and verifying is None
        is_words = text not in ("", YES, NO) and not isinstance(heard, Reading)
        if is_words and isinstance(self.policy, ListPolicy) and self.policy.words:
            results = self.policy.understood(results, verifying, unprompted)
        text, chance = results[0] if results else ("", None)
        reply = Observation(answer_in(text), chance, verifying, unprompted=unprompted)
        self.evidence.extend(self.policy.observe(self.evidence, results, reply))

    def press(self, keys: str) -> None:
        """As `hear`, for the keypad. After a read-back, 1 is yes and 2 is no."""
        words = as_words(keys, self.decide().action == "verify")
        self.hear(Reading([(words, 1)] if words else []))

    def read(self, hypotheses: str | Hypotheses, verifying: str | None = None, unprompted: bool = False) -> Reading:
        """As `Confirmer.read`. It changes nothing."""
        if not isinstance(self.policy, ListPolicy) or not self.policy.spellings:
            raise AskwiseError(f"{self.concept} has no list of values to read words against. Give values=[...].")
        return self.policy.read(self._results(hypotheses, None), verifying, unprompted)

    @property
    def keys(self) -> int | None:
        """After how many keys an answer is whole. None if it ends with # or a pause."""
        return 1 if self.decide().action == "verify" else None

    def hints(self) -> list[str]:
        """Words for the recogniser to favour in the reply."""
        own = wording.hints(self.policy.type) if isinstance(self.policy, Capture) else self.policy.spellings.values()
        return [*ANSWER_WORDS.values(), *own] if self.decide().action == "verify" else [*own]

    def state(self) -> dict[str, Any]:
        """Plain data for JSON, which `Confirmer.restore` takes."""
        return _STATE.dump_python(self._state, mode="json", exclude_defaults=True)

    def rows(self, call: str) -> list[dict[str, str]]:
        """What has been heard, as rows of a log for `fit`. Confidences are from 0 to 1."""
        return self._state.rows(call)

    def _asks_for_a_person(self, text: str) -> bool:
        """A note may say anything, and a list may have a value such as `operator`."""
        if not calls.asks_for_a_person(text):
            return False
        return self.policy.type.name != "text" if isinstance(self.policy, Capture) else not self.policy.spelling(text)

    def _results(self, heard: str | Hypotheses | None, confidence: float | None) -> Hypotheses:
        """The best first, with confidences from 0 to 1."""
        listed = [(heard, confidence)] if isinstance(heard, str) else heard or []
        try:
            results = [(" ".join(text.split()), self._scaled(chance)) for text, chance in listed]
        except (AttributeError, TypeError, ValueError):
            raise AskwiseError(f"Cannot hear {heard!r}. Give text, None, or a list of (text, confidence).") from None
        return best_first([each for each in results if each[0]])

    def _scaled(self, confidence: Any) -> float | None:
        scale = self.confidence_scale
        if confidence is None or (isinstance(confidence, Real) and math.isnan(confidence)):
            return None
        if not isinstance(confidence, Real) or not 0 <= float(confidence) <= scale:
            raise AskwiseError(f"The confidence {confidence!r} is not a number from 0 to {scale:g}. Scale it.")
        return float(confidence) / scale

    def _prompt(self, decision: Decision) -> str:
        name = self.concept.replace("_", " ")
        if decision.action not in ("ask", "verify"):
            return ""
        if isinstance(self.policy, Capture):
            if decision.action == "verify":
                return wording.read_back(decision.value or "", name, self.policy.type)
            return wording.ask(name, self.policy.type, decision.retry)
        if decision.action == "verify":
            return calls.check_value(name, decision.value or "")
        values = [*self.policy.spellings.values()]
        latest = self.evidence[-1] if self.evidence else Observation(None)
        if latest.heard and not (latest.is_answer or self.policy.takes_new or latest.heard in values):
            return calls.ask_after_unknown(name, values)
        return calls.ask_which(name, is_again=bool(self.evidence))

    def _reason(self, decision: Decision) -> str:
        """It is meant for logs, so it names no value of an open type."""
        if decision.value is None:
            return (
                f"Nothing usable has been heard for {self.concept}{' after many tries' * (decision.action != 'ask')}."
            )
        is_open = isinstance(self.policy, Capture)
        name = "The value" if is_open else f'"{decision.value}"'
        chance = f"{name} is {min(decision.probability or 0, 0.999):.1%} likely"
        cost = f"a wrong value costs {self._wrong_cost:g} exchanges"
        return {
            "ask": f"{chance}, and asking again would tell more than verifying.",
            "verify": f"{chance}, and needs a yes." if is_open else f"{chance} and {cost}, so a check pays.",
            "submit": "The caller has agreed to it."
            if is_open
            else f"{chance} and {cost}, so another check would not pay.",
            "give_up": f"{chance} after {MAX_EXCHANGES} exchanges, and more are unlikely to help.",
        }[decision.action]

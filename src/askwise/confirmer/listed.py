"""The concept policy for a value from a list, as a Confirmer runs it: on a recogniser's own words."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import takewhile

from rapidfuzz import process
from rapidfuzz.distance import Indel

from askwise.confirm import ENOUGH_YESES, Decision, Hypotheses, Observation
from askwise.confirm.belief_policy import BeliefPolicy
from askwise.confirm.log import ASKED, UNPROMPTED, VERIFIED
from askwise.domain.symbols import NO, YES, fold, plain_words
from askwise.english.answers import ANSWER_WORDS, after_answer, answer_in, is_bare_answer
from askwise.english.dictation.spelling import spell
from askwise.english.everyday import AROUND_A_VALUE, COMMON
from askwise.english.naming import name_key, spoken_words
from askwise.nlu.word_model import Reading, WordModel
from askwise.nlu.word_model.candidates import Question
from askwise.nlu.word_model.vocabulary import Vocabulary

SPARES = tuple(f"<new {n}>" for n in range(1, 7))  # places in a model for values that the logs never had
NEAR = 0.82  # the share of their letters that two spellings of a name have in common
MAX_LEAD = 8  # everyday words before a value, or after it


@dataclass(frozen=True)
class ListPolicy:
    """It takes values in any case, and new ones if its model has spare places."""

    policy: BeliefPolicy
    is_assumed: bool = False  # and not fitted
    concept: str = ""
    words: WordModel | None = None  # if it was fitted to the readings of one

    @cached_property
    def spellings(self) -> dict[str, str]:
        return {fold(value): value for value in self.policy.model.values if value not in SPARES}

    @cached_property
    def takes_new(self) -> bool:
        return SPARES[0] in self.policy.model.index

    @cached_property
    def _vocabulary(self) -> Vocabulary:
        return Vocabulary([*self.spellings.values()], (self.words or WordModel()).synonyms.get(fold(self.concept)))

    def read(self, hypotheses: Hypotheses, verifying: str | None, unprompted: bool) -> Reading:
        prompt = VERIFIED if verifying is not None else UNPROMPTED if unprompted else ASKED
        return (self.words or WordModel()).read(self._vocabulary, hypotheses, Question(self.concept, prompt, verifying))

    def understood(self, hypotheses: Hypotheses, verifying: str | None, unprompted: bool) -> Hypotheses:
        """As the word model reads them. "No, Thai" is a correction, and what may be a new value is left as it came."""
        reading = self.read(hypotheses, verifying, unprompted)
        if reading and reading[0][0] == NO and (other := self.read(hypotheses, None, True)):
            return other if fold(other[0][0]) != fold(verifying or "") and other[0][1] > 0.5 else reading
        text = hypotheses[0][0]
        is_unknown = not answer_in(text) and not self._vocabulary.spans([spoken_words(text)]).named[0]
        return hypotheses if self.takes_new and is_unknown and (not reading or reading[0][1] < 0.5) else reading

    def are_words(self, hypotheses: Hypotheses) -> bool:
        """Whether these are what a word model reads or could learn from, and not values that an agent has found."""
        is_sentence = (" " in text and fold(text) not in self.spellings for text, _ in hypotheses)
        return bool(self.words) or (not self.takes_new and any(is_sentence))

    def spelling(self, text: str) -> str | None:
        """The value that a text names, with nothing but everyday words around it: "It's austin, please."."""
        if own := self.spellings.get(fold(text)):
            return own
        if whole := self._within(plain_words(text)):
            return whole
        named = {self._within(plain_words(clause)) for clause in text.split(",")[:MAX_LEAD]} - {None}
        return named.pop() if len(named) == 1 and not self.takes_new else None

    def _within(self, words: list[str]) -> str | None:
        before, after = (
            len([*takewhile(AROUND_A_VALUE.__contains__, each[:MAX_LEAD])]) for each in (words, words[::-1])
        )
        spans = (" ".join(words[start : len(words) - cut]) for start in range(before + 1) for cut in range(after + 1))
        keys = (key for span in spans if span for key in (name_key(span), spell(span, letters=False)))
        return next(filter(None, map(self._by_letters.get, keys)), None)

    @cached_property
    def _by_letters(self) -> dict[str, str | None]:
        """None where two values differ only in their punctuation."""
        found: dict[str, str | None] = {}
        for value in self.spellings.values():
            if key := name_key(" ".join(plain_words(value))):
                found[key] = None if key in found else value
        return found

    def observe(self, evidence: Sequence[Observation], hypotheses: Hypotheses, reply: Observation) -> list[Observation]:
        """What a reply adds to the evidence. `reply` has its yes, no or nothing, and what it replies to."""
        if not hypotheses:
            return [reply]
        (text, _), is_check = hypotheses[0], reply.verifying is not None
        value = self.spelling(ANSWER_WORDS.get(text, text))  # yes and no may be values of the concept
        if value is None and reply.heard and not is_check:
            value = self.spellings.get(ANSWER_WORDS[reply.heard])
        is_new = (
            value is None and self.takes_new and after_answer(text) != text and not COMMON.issuperset(plain_words(text))
        )
        if reply.heard and not is_new and (value is None or (is_check and is_bare_answer(value))):
            return [reply]
        if reply.heard == NO and value == reply.verifying:
            return [reply]
        if value is None and self.takes_new:  # neither "what?" nor the "yes" before a value is one
            text = after_answer(text)
            if COMMON.issuperset(plain_words(text)):
                return [reply]
        if value is None and not self.takes_new and (near := self._nearest(text)):
            return [replace(reply, heard=near, confidence=0)]  # of no known confidence, so that it needs a yes
        listed = [(self._value(other), chance) for other, chance in hypotheses[1:] if not answer_in(other)]
        runners = tuple((other, chance) for other, chance in listed if chance is not None)
        return [replace(reply, heard=value or self._value(text), runners=runners)]

    def _nearest(self, text: str) -> str | None:
        """The one value that is spelt almost as the text is."""
        key = name_key(" ".join(word for word in plain_words(text) if word not in AROUND_A_VALUE))
        near = process.extract(key, [*self._by_letters], scorer=Indel.normalized_similarity, score_cutoff=NEAR, limit=2)
        return self._by_letters[near[0][0]] if len(near) == 1 and key.isalpha() else None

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
        """A new value may be a cough, so it needs a yes. A confidence that tells nothing leads to just one check."""
        heard = [each for each in evidence if each.heard]
        given = [*takewhile(lambda each: each.heard in (YES, decision.value), reversed(heard))]
        yeses = [each for each in given if each.heard == YES and each.verifying == decision.value]
        if decision.action == "submit":
            needs_yes = (decision.value in SPARES or has_zero) and not yeses
            return replace(decision, action="verify") if needs_yes else decision
        # A fit knows what low confidences are worth. Without one, they may be all that this recogniser gives.
        if any(each.confidence is None for each in yeses) or (self.is_assumed and len(yeses) >= ENOUGH_YESES):
            return replace(decision, action="submit")
        is_new = bool(given) and decision.value in SPARES and (decision.probability or 0) > 0.5
        is_worth_a_check = is_new or any(each.confidence is None for each in given) or (self.is_assumed and given[1:])
        return replace(decision, action="verify") if is_worth_a_check else decision

    def _said(self, evidence: Sequence[Observation]) -> list[str]:
        """A decision names only these, since any other value of the model came from other callers."""
        named = (value for each in evidence for value in (each.heard, each.verifying, *dict(each.runners)))
        return [value for value in named if value and value in self.policy.model.index]

    def _ask_again(self, evidence: Sequence[Observation], said: list[str]) -> Decision:
        belief, index = self.policy.model.belief(evidence), self.policy.model.index
        best = max(said, key=lambda value: belief[index[value]], default=None)
        return Decision("ask", best, float(belief[index[best]] if best else belief.max()))

"""A word model's reading of a spoken answer, in place of the understander's."""

from askwise.confirm import Hypotheses
from askwise.confirm.log import ASKED, VERIFIED
from askwise.dialogue.acts import Meaning
from askwise.dialogue.agent_acts import Check
from askwise.dialogue.confirmation import verified
from askwise.dialogue.state import DialogueState
from askwise.domain.domain import Domain
from askwise.domain.symbols import fold
from askwise.english.answers import ANSWER_WORDS
from askwise.english.synonyms import synonyms_of
from askwise.nlu.word_model import WordModel
from askwise.nlu.word_model.candidates import Question
from askwise.nlu.word_model.vocabulary import Vocabulary

_REPLACED = "yes", "no", "ok", "consent", "thanks", "hello", "about", "unused", "question"  # noise is often taken so
CLEAR = 0.5  # from this confidence, words that mean more than a value or an answer are left to the understander


class WordReader:
    """It reads only the role that was asked for or verified. Consent is never its to find."""

    def __init__(self, domain: Domain, model: WordModel) -> None:
        self._domain, self._model, self._vocabularies = domain, model, dict[str, Vocabulary]()

    def reread(self, meanings: list[Meaning], hypotheses: Hypotheses, state: DialogueState) -> list[Meaning] | None:
        """None if the understander's meanings stand."""
        domain, role, prompt = self._domain, state.prompted or "", state.agent_act
        if role not in domain.roles or role in domain.open_types or not prompt or prompt.type == "select":
            return None
        own = [each for each in meanings if each.slot in (role, None) and each.kind in ("inform", "maybe")]
        others = [each for each in meanings if each not in own and each.kind not in _REPLACED]
        concept, question = domain.concept_of[role], verified(prompt)
        clear = [each for each in own if each.confidence >= CLEAR]
        is_beyond = any(each.relation != "=" or not domain.spelling(concept, each.value or "") for each in clear)
        says_more = any(each.confidence >= CLEAR and (each.kind != "inform" or not own) for each in others)
        checks_more = isinstance(prompt, Check) and (
            prompt.wish.bounds or prompt.wish.among or prompt.wish.refused or prompt.alternatives
        )
        if is_beyond or says_more or checks_more:
            return None
        asked = Question(concept, VERIFIED, question[1]) if question else Question(concept, ASKED)
        if not (reading := self._model.read(self._vocabulary(concept), hypotheses, asked)):
            return None
        kept = [each for each in others if each.confidence >= CLEAR]
        if answer := ANSWER_WORDS.get(reading[0][0]):
            kept.append(Meaning(answer, confidence=reading[0][1]))
            if answer == "yes" or not own:
                return kept
            reading = self._model.read(self._vocabulary(concept), hypotheses, Question(concept, ASKED))  # "no, Thai"
        values = domain.heard_values(role)
        return [*kept, *(Meaning("inform", role, value, chance) for value, chance in reading if value in values)]

    def _vocabulary(self, concept: str) -> Vocabulary:
        if concept not in self._vocabularies:
            domain = self._domain
            self._vocabularies[concept] = Vocabulary(domain.vocabulary(concept), synonyms_of(domain).get(fold(concept)))
        return self._vocabularies[concept]

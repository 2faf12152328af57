"""The way from the user's act to the agent's through words: generation, and then understanding."""

from random import Random
from typing import Protocol

from askwise.agent.confirmation import Confirmation
from askwise.dialogue.meanings import to_act
from askwise.dialogue.state import DialogueState
from askwise.dialogue.transcript import Reply
from askwise.domain.domain import Domain
from askwise.english.speaking.speaker import Phrasings, Speaker
from askwise.english.understanding.lexical import Lexical
from askwise.nlg.speaker import speaker_for
from askwise.nlg.writer import Writer
from askwise.nlu import Understander
from askwise.nlu.hypotheses import understand
from askwise.nlu.recognised import WordReader
from askwise.nlu.word_model import WordModel
from askwise.speech import require_speech


class Wording(Protocol):
    """A channel through words."""

    def carry(self, reply: Reply, state: DialogueState, rng: Random) -> Reply: ...


class TextChannel:
    """It follows the domain's channel, so a misheard value is worded as heard. The text gets the lowest confidence."""

    def __init__(
        self, domain: Domain, understander: Understander | None, speaker: Speaker, words: WordModel | None
    ) -> None:
        self._domain, self._speaker, self._understander = domain, speaker, understander or Lexical(domain)
        self._words = WordReader(domain, words) if words and domain.spec.simulation.noisy else None

    def carry(self, reply: Reply, state: DialogueState, rng: Random) -> Reply:
        # The wording has its own stream, so that the user behaves as it would without text.
        words = Random(hash((rng.getstate()[1], state.turns)))
        act = reply.heard
        text = self._speaker.say(act, state.prompted, words)
        confidence = min([act.type_confidence, *(act.confidence or {}).values()])
        meanings = understand(self._domain, self._understander, [(text, confidence)], state, self._words)
        heard = to_act(meanings, state.prompted)
        return Reply(reply.said, heard, text, confidence=confidence if confidence < 1 else None)


def wording(
    domain: Domain,
    understander: Understander | None = None,
    own: Phrasings | None = None,
    test: bool = False,
    confirmation: Confirmation | None = None,
    writer: Writer | None = None,
) -> Wording | None:
    """If the domain is simulated through speech or text, or there are phrasings. With `test`, in unheard voices."""
    words = confirmation.words if confirmation else None
    if domain.spec.simulation.speech:
        require_speech()
        from askwise.simulate.speech import SpeechChannel

        return SpeechChannel(domain, understander, speaker_for(domain, own, writer), test, words)
    if own or domain.spec.simulation.text:
        return TextChannel(domain, understander, speaker_for(domain, own, writer), words)
    return None

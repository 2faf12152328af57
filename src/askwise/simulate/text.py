"""The way from the user's act to the agent's through words: generation, and then understanding."""

from random import Random
from typing import Protocol

from askwise.dialogue.acts import Act
from askwise.dialogue.state import DialogueState
from askwise.dialogue.transcript import Reply
from askwise.domain.domain import Domain
from askwise.nlg.speaker import Phrasings, Speaker
from askwise.nlu.lexical import Lexical
from askwise.nlu.meaning import Understander, prompted, to_act
from askwise.speech import require_speech


class Wording(Protocol):
    """A channel through words."""

    def carry(self, reply: Reply, state: DialogueState, rng: Random) -> Reply: ...


class TextChannel:
    """It follows the domain's own channel, so a misheard value is put into words as heard, and keeps its confidence."""

    def __init__(self, domain: Domain, understander: Understander | None = None, own: Phrasings | None = None) -> None:
        self._domain, self._speaker, self._understander = domain, Speaker(domain, own), understander or Lexical(domain)

    def carry(self, reply: Reply, state: DialogueState, rng: Random) -> Reply:
        # The wording has its own stream, so that the user behaves as it would without text.
        words = Random(hash((rng.getstate()[1], state.turns)))
        act = reply.heard
        text = self._speaker.say(act, prompted(state), words)
        heard: Act = to_act(self._understander.understand(text, state), state, self._domain)
        heard.type_confidence *= act.type_confidence
        if given := {role: each for role, each in (act.confidence or {}).items() if role in heard.inform}:
            own = heard.confidence or {}
            heard.confidence = own | {role: round(each * own.get(role, 1), 3) for role, each in given.items()}
        return Reply(reply.said, heard, text)


def wording(
    domain: Domain, understander: Understander | None = None, own: Phrasings | None = None, test: bool = False
) -> Wording | None:
    """If the domain is simulated through speech or text, or there are phrasings. With `test`, in unheard voices."""
    if domain.spec.simulation.speech:
        require_speech()
        from askwise.simulate.speech import SpeechChannel

        return SpeechChannel(domain, understander, own, test)
    return TextChannel(domain, understander, own) if own or domain.spec.simulation.text else None

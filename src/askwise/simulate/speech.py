"""The way from the user's act to the agent's through sound: words, a voice, a telephone line, and our recogniser."""

from functools import lru_cache
from random import Random
from weakref import WeakKeyDictionary

import numpy as np

from askwise.dialogue.state import DialogueState
from askwise.dialogue.transcript import Reply
from askwise.domain.domain import Domain
from askwise.language.grammar import spelled_out
from askwise.language.hypotheses import Hypotheses, understand
from askwise.language.lexical import Lexical
from askwise.language.meaning import Understander, prompted, to_act
from askwise.language.speaker import Phrasings, Speaker
from askwise.speech.ear import Ear
from askwise.speech.line import telephone
from askwise.speech.moonshine import load_recogniser
from askwise.speech.voices import cached_speech, load_voice


class SpeechChannel:
    """It takes the place of the domain's own channel. A caller keeps one voice."""

    def __init__(self, domain: Domain, understander: Understander | None, own: Phrasings | None, test: bool) -> None:
        self._domain, self._speaker, self._understander = domain, Speaker(domain, own), understander or Lexical(domain)
        line = domain.spec.simulation.line
        self._voices, self._snr = list(map(load_voice, line.test_voices if test else line.voices)), line.snr
        self._ear = Ear(domain, load_recogniser(line.recogniser))
        self._callers, self._heard = WeakKeyDictionary[Random, int](), _heard_in(domain.hash)

    def carry(self, reply: Reply, state: DialogueState, rng: Random) -> Reply:
        # Wording and noise have their own stream, so that the user behaves as it would without them.
        own = Random(hash((rng.getstate()[1], state.turns)))
        voice = self._voices[self._callers.setdefault(rng, own.randrange(len(self._voices)))]
        text = self._speaker.say(reply.said, prompted(state), own)
        if reply.said.type == "closing":  # the caller hangs up, and nothing listens
            return Reply(reply.said, reply.said, text)
        seed, again = own.getrandbits(64), bool(state.user_act and state.user_act.type == "not_sure")
        if (key := (voice.name, text, seed, str(state.agent_act), again)) not in self._heard:
            sound = telephone(cached_speech(voice, spelled_out(text)), self._snr, np.random.default_rng(seed))
            self._heard[key] = self._ear.hear(sound, state, again)
        meanings = understand(self._understander, self._heard[key], state)
        return Reply(reply.said, to_act(meanings, state, self._domain), text)


@lru_cache(1)
def _heard_in(domain_hash: str) -> dict[tuple[str, str, int, str, bool], Hypotheses]:
    """Agents that are compared meet the same calls, so most of the work need not be done again."""
    return {}

"""The way from the user's act to the agent's through sound: words, a voice, a telephone line, and our recogniser."""

import hashlib
from collections.abc import Sequence
from functools import lru_cache
from random import Random
from weakref import WeakKeyDictionary

import numpy as np

from askwise.dialogue.meanings import to_act
from askwise.dialogue.state import DialogueState
from askwise.dialogue.transcript import Reply
from askwise.domain.domain import Domain
from askwise.english.grammar import Grammar
from askwise.english.numerals import spelled_out
from askwise.english.speaking.speaker import Speaker
from askwise.english.understanding.lexical import Lexical
from askwise.nlu import Understander
from askwise.nlu.hypotheses import understand
from askwise.nlu.recognised import WordReader
from askwise.nlu.word_model import WordModel
from askwise.speech import Recogniser, Recognition, Samples, Voice
from askwise.speech.line import telephone
from askwise.speech.moonshine import load_recogniser
from askwise.speech.turns import TurnRecogniser
from askwise.speech.voices import load_voice


class SpeechChannel:
    """It takes the place of the domain's own channel. A caller keeps one voice."""

    def __init__(
        self,
        domain: Domain,
        understander: Understander | None,
        speaker: Speaker,
        test: bool,
        words: WordModel | None,
    ) -> None:
        self._words = WordReader(domain, words) if words else None
        self._domain, self._speaker, self._understander = domain, speaker, understander or Lexical(domain)
        line = domain.spec.simulation.line
        self._voices, self._snr = list(map(load_voice, line.test_voices if test else line.voices)), line.snr
        self._recogniser = TurnRecogniser(domain, _remembering(line.recogniser), self._understander)
        self._callers = WeakKeyDictionary[Random, int]()

    def carry(self, reply: Reply, state: DialogueState, rng: Random) -> Reply:
        # Wording and noise have their own stream, so that the user behaves as it would without them.
        own = Random(hash((rng.getstate()[1], state.turns)))
        voice = self._voices[self._callers.setdefault(rng, own.randrange(len(self._voices)))]
        text = self._speaker.say(reply.said, state.prompted, own)
        if reply.said.type == "closing" and not reply.said.others:  # the caller hangs up, and nothing listens
            return Reply(reply.said, reply.said, text)
        sound = telephone(_spoken(voice, text), self._snr, np.random.default_rng(own.getrandbits(64)))
        hypotheses = self._recogniser.hear(sound, state, again=state.misses > 0)
        heard = to_act(understand(self._domain, self._understander, hypotheses, state, self._words), state.prompted)
        return Reply(reply.said, heard, text, hypotheses=tuple(hypotheses))


class _Remembering:
    """Agents that are compared meet the same calls, so much of the work need not be done again."""

    def __init__(self, recogniser: Recogniser) -> None:
        self._recogniser, self._heard = recogniser, dict[bytes, Recognition]()

    def recognise(self, samples: Samples, parts: Sequence[Grammar] = (), lenient: bool = False) -> Recognition:
        key = hashlib.sha256(samples.tobytes() + ascii((parts, lenient)).encode()).digest()
        if key not in self._heard:
            self._heard[key] = self._recogniser.recognise(samples, parts, lenient)
        return self._heard[key]

    def dictate(self, samples: Samples, positions: Sequence[Grammar]) -> Recognition:
        return self._recogniser.dictate(samples, positions)


@lru_cache(500)
def _spoken(voice: Voice, text: str) -> Samples:
    return voice.speak(spelled_out(text))


@lru_cache(1)
def _remembering(model: str | None) -> _Remembering:
    return _Remembering(load_recogniser(model))

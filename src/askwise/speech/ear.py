"""Hears a caller's turn. After a question it listens for that concept's phrases; after an open prompt, for anything."""

from askwise.dialogue.state import DialogueState
from askwise.domain.domain import Domain
from askwise.domain.templates import fill
from askwise.language.grammar import ANSWERS, COMMANDS, Grammar, Grammars
from askwise.language.meaning import prompted
from askwise.language.words import label
from askwise.speech import Recogniser, Samples

# What people put around a value
_BEFORE = "", "in", "on", "at", "for", "a", "um", "it's", "it is", "make it", "I want", "I'd like", "I would like"
_BEFORE_TOO = "I said", "let's say", "how about"
_AFTER = "", "please"
FREE_DOUBT = 0.8  # freely decoded words are less sure than their tokens' probabilities say


class Ear:
    def __init__(self, domain: Domain, recogniser: Recogniser) -> None:
        self._domain, self._recogniser, self._grammars = domain, recogniser, Grammars(domain)

    def hear(self, samples: Samples, state: DialogueState, again: bool = False) -> list[tuple[str, float]]:
        """Hypotheses for a chat. Speech that the grammar rejects is handed on as it was decoded, as it may be a
        change of subject or more than was asked for.

        When a caller tries `again` after not being understood, a weak guess to verify is better than a third try.
        """
        heard = self._recogniser.recognise(samples, self.parts(state), again)
        return heard.n_best or ([(heard.words, round(FREE_DOUBT * heard.confidence, 4))] if heard.words else [])

    def parts(self, state: DialogueState) -> list[Grammar]:
        if (role := prompted(state)) is None or role not in self._domain.roles:
            return []
        names, name = self._grammars.expected(state), label(self._domain, role)
        # Commands are left to the free decoding: in a grammar they attract noise, and a false goodbye ends a call.
        phrases = {
            phrase: text
            for each in names
            if each not in (ANSWERS, COMMANDS)
            for phrase, text in self._grammars[each].items()
        }
        own = fill(self._domain.roles[role].user_says or "{value}", {"value": "\0"}).partition("\0")
        before = dict.fromkeys([*_BEFORE, *_BEFORE_TOO, own[0].strip(), f"the {name} is"], "")
        after = dict.fromkeys([*_AFTER, own[2].strip(), name], "")
        if ANSWERS not in names:
            return [before, phrases, after]
        return [self._grammars[ANSWERS] | {"": ""}, before, phrases | {"": ""}, after]

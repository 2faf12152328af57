"""Hears a caller's turn. After a question it listens for that concept's phrases; after an open prompt, for anything."""

from askwise.confirm.capture import Capture
from askwise.dialogue.acts import Meaning
from askwise.dialogue.agent_acts import PROMPTS
from askwise.dialogue.open_roles import evidence_of
from askwise.dialogue.state import DialogueState
from askwise.domain.domain import Domain
from askwise.domain.templates import fill
from askwise.english.dictation import DICTATION
from askwise.english.grammar import ANSWERS, CHOICES, COMMANDS, Grammar, Grammars
from askwise.english.naming import AFTER_A_VALUE, BEFORE_A_VALUE, introducing
from askwise.english.numerals import spelled_out
from askwise.english.words import label
from askwise.nlu import Understander
from askwise.speech import CLEAR, Recogniser, Recognition, Samples
from askwise.speech.dictation import hear_dictation
from askwise.speech.spelling import letters


class TurnRecogniser:
    def __init__(self, domain: Domain, recogniser: Recogniser, understander: Understander) -> None:
        self._domain, self._recogniser, self._understander = domain, recogniser, understander
        self._grammars = Grammars(domain)

    def hear(self, samples: Samples, state: DialogueState, again: bool = False) -> list[tuple[str, float]]:
        """Hypotheses for a chat. What the grammar rejects is handed on as it was decoded, as it may be a command.

        When a caller tries `again` after not being understood, a weak guess to verify is better than a third try.
        """
        if (role := state.prompted or "") in self._domain.open_types:
            return self._hear_open(samples, state, role)
        # Agents without concept policies would commit the guess.
        confirms = any(each.evidence for name, each in state.roles.items() if name not in self._domain.open_types)
        heard = self._recogniser.recognise(
            samples, self.parts(state), again and confirms and state.prompted is not None
        )
        if heard.n_best and not self._says_otherwise(heard, state):
            return heard.n_best
        return heard.freely()

    def _hear_open(self, samples: Samples, state: DialogueState, role: str) -> list[tuple[str, float]]:
        capture = Capture(self._domain.open_types[role], DICTATION)
        if state.agent_act and state.agent_act.type != "confirm_question":
            return hear_dictation(
                self._recogniser, samples, capture.type, capture.context(evidence_of(self._domain, state, role))
            )
        heard = self._recogniser.recognise(samples, [self._grammars[ANSWERS]])
        return heard.n_best if heard.n_best and len(heard.words.split()) <= 2 else heard.freely()

    def parts(self, state: DialogueState) -> list[Grammar]:
        prompt = state.agent_act
        if prompt and PROMPTS.get(prompt.type) == "consent":
            return [self._grammars[ANSWERS]]
        if prompt and prompt.rows:
            return [self._grammars[CHOICES if prompt.rows[1:] else ANSWERS], dict.fromkeys(AFTER_A_VALUE, "")]
        if (role := state.prompted) is None or role not in self._domain.roles:
            return []
        names, name = self._grammars.expected(state), label(self._domain, role)
        phrases: Grammar = {}
        # Commands are left to the free decoding: in a grammar they attract noise, and a false goodbye ends a call.
        for grammar in (self._grammars[each] for each in names if each not in (ANSWERS, CHOICES, COMMANDS)):
            phrases |= {text: text for text in grammar.values()} | grammar  # a recogniser may write figures
        own = fill(self._domain.roles[role].user_says or "{value}", {"value": "\0"}).partition("\0")
        before = dict.fromkeys([*BEFORE_A_VALUE, own[0].strip(), introducing(name)], "")
        after = dict.fromkeys([*AFTER_A_VALUE, own[2].strip(), name], "")
        if ANSWERS not in names:
            return [before, phrases, after]
        return [self._grammars[ANSWERS] | {"": ""}, before, phrases | {"": ""}, after]

    def _says_otherwise(self, heard: Recognition, state: DialogueState) -> bool:
        """Speech can be close to a phrase and mean something else: "not in June", "seven stars", "March or April"."""
        best = heard.n_best[0][0]
        free, matched = ({*self._understander.understand(text, state)} for text in (heard.words, best))
        new = [each for each in free if each._replace(confidence=1) not in {m._replace(confidence=1) for m in matched}]
        if letters(spelled_out(best.rpartition(", ")[2])) in letters(spelled_out(heard.words)):
            return any(each.value or heard.confidence >= CLEAR for each in new)
        return heard.confidence >= CLEAR and any(self._is_outside(each, state.prompted) for each in new)

    def _is_outside(self, meaning: Meaning, role: str | None) -> bool:
        """Of the grammar. What is inside it has been weighed already, and a garbled name is no reason to doubt."""
        if meaning.kind == "inform" and meaning.slot == role and role and meaning.value:
            return meaning.value.isdecimal() and meaning.value not in self._domain.heard_values(role)
        return meaning.kind in ("refuse", "help", "repeat", "restart", "bye", "human", "wait", "choose", "request")

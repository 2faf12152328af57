"""A language model as an understander. It leads: the default one only stands in for it, and must share a consent."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from askwise.dialogue.acts import Meaning
from askwise.dialogue.state import DialogueState
from askwise.domain.domain import Domain
from askwise.english.answers import is_bare_answer
from askwise.english.understanding.consent import is_unreserved
from askwise.nlu import Understander
from askwise.nlu.llm.checking import Checker, Proposals
from askwise.nlu.llm.prompt import Prompt
from askwise.util.completions import Completions, NoAnswer, NoTime

MAX_TOKENS = 1000
log = logging.getLogger("askwise")
_has_asked = ContextVar[bool | None]("has_asked", default=None)  # None outside a chat's turn


@contextmanager
def one_turn() -> Iterator[None]:
    """Of a recogniser's hypotheses only the best, which comes first, goes to the model. So a turn waits once."""
    token = _has_asked.set(False)
    try:
        yield
    finally:
        _has_asked.reset(token)


class LanguageModel:
    def __init__(self, domain: Domain, default: Understander, completions: Completions, seconds: float) -> None:
        self._domain, self._default, self._seconds = domain, default, seconds
        self._completions, self._prompt, self._checker = completions, Prompt(domain), Checker(domain)
        self._faults: set[str] = set()  # since the last answer, so that an outage does not fill the log

    def understand(self, text: str, state: DialogueState) -> list[Meaning]:
        found = self._default.understand(text, state)
        if (has_asked := _has_asked.get()) is False:
            _has_asked.set(True)
        if has_asked or not text.strip() or is_bare_answer(text):  # whatever the model does, a yes or no gets through
            return found
        prompt = self._prompt
        try:
            turn = prompt.turn(text, state, found)
            answer = self._completions.ask(prompt.task, turn, prompt.schema, Proposals, MAX_TOKENS, self._seconds)
        except NoTime:
            return found
        except NoAnswer as fault:
            if str(fault) not in self._faults:
                self._faults.add(str(fault))
                log.warning("The default understander stands in for the language model. %s", fault)
            return found
        self._faults.clear()
        proposed = self._checker.meanings(answer, text, state)
        if answer.meanings and not proposed:
            return found
        if _bears_out_consent(found, text):
            return proposed
        return list(dict.fromkeys(Meaning("yes") if each.kind == "consent" else each for each in proposed))


def _bears_out_consent(found: list[Meaning], text: str) -> bool:
    """Whether the default understander hears consent too, or at least agreement and nothing against it."""
    kinds = {each.kind for each in found} - {"thanks", "hello"}
    return "consent" in kinds or (bool(kinds) and kinds <= {"yes", "ok"} and is_unreserved(text))

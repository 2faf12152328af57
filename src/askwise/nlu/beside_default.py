"""An understander with the default one beside it, which reads what is dictated and what is asked on the side."""

from collections.abc import Callable

from askwise.dialogue.acts import Meaning
from askwise.dialogue.state import DialogueState
from askwise.domain.domain import Domain
from askwise.english.understanding.lexical import Lexical

_ERRANDS = "move", "new", "reference"
_ASIDES = "faq", "question", "robot"


class BesideDefault:
    def __init__(self, domain: Domain, own: Callable[[str, DialogueState], list[Meaning]], default: Lexical) -> None:
        self._domain, self._own, self._default = domain, own, default

    def understand(self, text: str, state: DialogueState) -> list[Meaning]:
        return joined(self._domain, *self._default.read(text, state), lambda rest: self._own(rest, state))


def joined(domain: Domain, found: list[Meaning], rest: str, read: Callable[[str], list[Meaning]]) -> list[Meaning]:
    """Joins what the default understander has `found` with what another one reads in the `rest` of the text."""
    if found and not rest:
        return found
    dictated = [each for each in found if each.kind == "inform" and each.slot in domain.open_types]
    shared = [*(each for each in found if each.kind in _ERRANDS), *dictated]
    given = {each.slot for each in shared if each.slot}
    own = [each for each in read(rest) if each.slot not in given]
    named = next((each for each in found if each.kind == "cancel"), None)  # it says which booking is meant
    own = [named if named and each.kind == "cancel" and not each.slot else each for each in own]
    return list(dict.fromkeys([*shared, *(own or (each for each in found if each.kind in _ASIDES))]))

"""The keeper that books in the builder's own system through a server's outbox."""

from askwise.booking.attempts import with_stop
from askwise.booking.backend_keeper import find_in
from askwise.booking.journal import Journal
from askwise.booking.keeper import Occasion
from askwise.booking.outbox import Outbox
from askwise.dialogue.state import DialogueState
from askwise.dialogue.world import Facts, Find, Outcome, Request


class OutboxKeeper:
    """The store has each operation before the backend is called, and the outbox tries until it knows the outcome."""

    books_by_default = True

    def __init__(self, journal: Journal, outbox: Outbox) -> None:
        self._journal, self._outbox = journal, outbox

    def facts(self, occasion: Occasion, state: DialogueState) -> Facts:
        return Facts(occasion.now, can_find=self._outbox.backend.can_find, begun=self._journal.begun(occasion))

    def perform(self, occasion: Occasion, request: Request) -> Outcome:
        journal = self._journal
        if isinstance(request, Find):
            return journal.guess(occasion, request, lambda: self._find(occasion, request))
        intent = journal.intent(occasion, with_stop(occasion, request), by_backend=True)
        if not journal.operation:
            journal.ledger.intend(journal.conversation, intent)
            journal.operation = intent.key
        return self._outbox.outcome(journal.ledger.intent(intent.key) or intent, occasion.deadline)

    def _find(self, occasion: Occasion, find: Find) -> Outcome:
        """A reference that was made here goes to the backend as that spelt it, however it was said."""
        known = self._journal.standing(occasion, find.reference)
        return find_in(self._outbox.backend, occasion, find._replace(reference=known[0].reference) if known else find)

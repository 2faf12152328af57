"""Finds all that a store has of one person, and erases it."""

import re
from collections.abc import Collection, Iterable
from typing import NamedTuple

from askwise.domain.open_types import EXTENSION_IN_VALUES
from askwise.domain.symbols import plain_words
from askwise.store.database import Store
from askwise.store.desk import DiaryFilter, Listed
from askwise.store.intents import Intent
from askwise.store.ledger import LOCK, Status
from askwise.store.records import Conversation
from askwise.store.search import LAST_DIGITS, searchable, terms_of
from askwise.util.errors import AskwiseError

_CONTACT = re.compile(r"\+?\d{7,}|[^@\s]+@[^@\s]+")  # a phone number or an e-mail address, as a role holds it


class Traces(NamedTuple):
    conversations: list[Conversation]
    bookings: Listed
    unsettled: Listed  # these stay, since the backend may have them


class Detail:
    """A name, a phone number, an e-mail address or a reference. Whole words count, so Ann is not in Joanna."""

    def __init__(self, text: str) -> None:
        self.text = " ".join(terms_of(text.partition(EXTENSION_IN_VALUES)[0]))
        self._words = plain_words(self.text)
        self._is_one_name = len(self._words) == 1 and self.text.isalpha()
        if not self._words:
            raise AskwiseError("Give a person's name, phone number or e-mail address.")

    @property
    def terms(self) -> str:
        """For a search that finds at least all that it is in."""
        return " ".join(self._words) if not _CONTACT.fullmatch(self.text) else self.text

    def is_in(self, values: Iterable[str], sentences: Iterable[str] = ()) -> bool:
        """One name, such as May, is too common a word to be looked for in `sentences`."""
        return any(map(self._is_in, (*values, *(() if self._is_one_name else sentences))))

    def _is_in(self, text: str) -> bool:
        if "@" in self.text:
            return self.text in terms_of(text, most=None)
        if self.text.isdecimal():
            return any(each[-LAST_DIGITS:] == self.text for each in re.findall(r"\d+", searchable(text)))
        words, size = plain_words(text), len(self._words)
        return any(sorted(words[at : at + size]) == sorted(self._words) for at in range(len(words)))


def traces_of(store: Store, person: str) -> Traces:
    """What has that detail, and what has a phone number, an e-mail address, a reference or a sender of those."""
    conversations, bookings = _with_details(store, [Detail(person)])
    values = [value for each in conversations.values() for value in _settled_values(store, each)]
    values += [value for _, each in bookings.values() for value in each.booking.values.values()]
    linked = {each for each in values if _CONTACT.fullmatch(each.partition(EXTENSION_IN_VALUES)[0])}
    bookings |= (more := _with_details(store, details := [Detail(each) for each in linked]))[1]
    references = [Detail(each.booking.reference) for _, each in bookings.values() if each.booking.reference]
    conversations |= more[0] | _with_details(store, references)[0]

    senders = store.chosen([*store.hashes_of(person), *filter(None, (each.caller for each in conversations.values()))])
    makers = [each.conversation for _, each in bookings.values()]
    found = store.conversations([*dict.fromkeys([*conversations, *senders, *makers])])
    ids = {each.id for each in found}
    bookings |= {each.key: (status, each) for status, each in store.desk.made_in(ids)}
    unsettled = [
        (status, each)
        for status, each in store.desk.unsettled()
        if each.conversation in ids or _has_any(each, [Detail(person), *details])
    ]
    return Traces(sorted(found, key=lambda each: each.began), [*bookings.values()], unsettled)


def erase(store: Store, traces: Traces) -> None:
    with store.connections.transaction(LOCK) as db:
        store.connections.before_deleting()
        store.ledger.erase(db, [intent for _, intent in traces.bookings])
    store.delete([each.id for each in traces.conversations])


def left_after(store: Store, traces: Traces) -> list[str]:
    """What erasing does not reach, in words."""
    references = dict.fromkeys(each.booking.reference for _, each in traces.bookings if each.by_backend)
    left = [f"Booking {each} is in your backend. Cancel and erase it there." for each in references]
    if traces.unsettled:
        left.append("A booking whose outcome is not known is kept. Settle it, and then erase this person again.")
    return [*left, *filter(None, [store.connections.left_to_owner])]


def _with_details(
    store: Store, details: Collection[Detail]
) -> tuple[dict[str, Conversation], dict[str, tuple[Status, Intent]]]:
    conversations, bookings = {}, {}
    for detail in details:
        for each in store.conversations(store.summaries.with_words(detail.terms)):
            entries = store.entries(each)
            values = [each.label or "", *(value for entry in entries for value in entry.values)]
            if detail.is_in(values, (entry.text or "" for entry in entries)):
                conversations[each.id] = each
        for status, intent in store.desk.diary(DiaryFilter(words=detail.terms, only_standing=False)):
            if _has_any(intent, [detail]):
                bookings[intent.key] = status, intent
    return conversations, bookings


def _has_any(intent: Intent, details: Iterable[Detail]) -> bool:
    """A value that chose the row, such as a doctor's name, is not the person's own."""
    booking = intent.booking
    own = [value for value in booking.values.values() if value not in booking.option.row.values()]
    return any(each.is_in([booking.reference, *own]) for each in details)


def _settled_values(store: Store, conversation: Conversation) -> list[str]:
    """Those that stood in the end, so that a number which was misheard leads to nobody else."""
    return [view.value for entry in store.entries(conversation)[-1:] for view in entry.roles.values() if view.value]

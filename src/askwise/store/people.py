"""Finds all that a store has of one person, and erases it."""

import re
from collections.abc import Collection, Iterable
from contextlib import suppress
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from askwise.dialogue.lookup import reference_key
from askwise.domain.domain import Domain
from askwise.domain.open_types import EXTENSION_IN_VALUES
from askwise.domain.symbols import SPECIAL_VALUES, plain_words
from askwise.store.database import Store
from askwise.store.desk import Listed
from askwise.store.intents import Intent
from askwise.store.ledger import LOCK
from askwise.store.records import Conversation, Entry
from askwise.store.search import searchable, spelt_plainly
from askwise.store.transcripts import stored_domain
from askwise.util.errors import AskwiseError

SHORTEST_NUMBER = 7  # digits of a phone number
_CONTACT = re.compile(rf"\+?\d{{{SHORTEST_NUMBER},}}|[^@\s]+@[^@\s]+")  # a number or an address, as a role holds it


class Call(NamedTuple):
    conversation: Conversation
    details: list[str]  # the names, numbers and addresses that its user stood by
    references: set[str]  # that they gave
    sentences: list[str]


class Traces(NamedTuple):
    calls: list[Call]
    bookings: Listed
    unsettled: Listed  # these stay, since the backend may have them
    doubted: list[Intent]  # refusals that are being asked about again, which ends with their conversations

    def without(self, kept: Collection[str]) -> "Traces":
        """Each of the `kept` is an id or a reference. A booking and the conversation that made it stay together."""
        names = {each.conversation.id: {each.conversation.id} for each in self.calls}
        for _, each in self.bookings:
            names.setdefault(each.conversation, set()).update((each.key, each.booking.reference))
        if unknown := {*kept}.difference(*names.values()):
            raise AskwiseError(
                f'keep: "{min(unknown)}" is not among what was found. Give an id or a reference of that.'
            )
        spared = {id for id, own in names.items() if not own.isdisjoint(kept)}
        return self._replace(
            calls=[each for each in self.calls if each.conversation.id not in spared],
            bookings=[(status, each) for status, each in self.bookings if each.conversation not in spared],
            doubted=[each for each in self.doubted if each.conversation not in spared],
        )


class Detail:
    """A name, a phone number or an e-mail address. Whole words count, so Ann is not in Joanna."""

    def __init__(self, text: str) -> None:
        self.text = spelt_plainly(text.partition(EXTENSION_IN_VALUES)[0]).strip()
        self.words, digits = plain_words(self.text), re.sub(r"[\s()+]", "", self.text)
        self.number = digits.lstrip("0") if digits.isdecimal() and len(digits) >= SHORTEST_NUMBER else ""
        if not self.words:
            raise AskwiseError("Give a person's name, phone number or e-mail address.")

    @property
    def terms(self) -> str:
        """For a search that finds at least all that it is in."""
        return self.number or " ".join(self.words)

    def is_in(self, texts: Iterable[str]) -> bool:
        return any(map(self._is_in, texts))

    def _is_in(self, text: str) -> bool:
        if "@" in self.text:
            return self.text in (each.strip('.,!?"()<>') for each in searchable(text).split())
        if self.number:  # one of the two may have a country code
            found = re.findall(rf"[1-9]\d{{{SHORTEST_NUMBER - 1},}}", searchable(text))
            return any(each.endswith(self.number) or self.number.endswith(each) for each in found)
        words, size = plain_words(text), len(self.words)
        return any(sorted(words[at : at + size]) == sorted(self.words) for at in range(len(words)))


class People:
    def __init__(self, store: Store) -> None:
        self._store, self._domain_of = store.of(None), cache(self._load_domain)

    def traces_of(self, person: str) -> Traces:
        """What is under that detail, and what shares a number, an address, a reference or a sender with that.

        A conversation in which the detail was only mentioned is among them, and leads to nothing more.
        """
        store, given = self._store, Detail(person)
        calls, bookings = self._under([given])
        values = [value for each in calls for value in each.details]
        values += [value for _, each in bookings for value in _own_values(each)]
        contacts = {each for each in values if _CONTACT.fullmatch(each.partition(EXTENSION_IN_VALUES)[0])}
        linked = [*map(Detail, contacts)]
        more_calls, more_bookings = self._under(linked)
        calls, bookings = calls + more_calls, bookings + more_bookings

        numbers = (each.number for each in (given, *linked) if each.number)
        sources = [store.hasher.of("source", f"+{code}{number}") for number in numbers for code in ("", "1")]
        senders = [*store.hashes_of(person), *filter(None, (each.conversation.caller for each in calls))]
        calls += self._calls([*store.chosen(senders, sources=sources), *(each.conversation for _, each in bookings)])
        bookings += store.desk.made_in({each.conversation.id for each in calls})
        for reference in {reference_key(each.booking.reference) for _, each in bookings} - {""}:
            calls += [each for each in self._with_words(reference) if reference in each.references]
        ids = {each.conversation.id for each in calls}
        unsettled = [
            (status, each)
            for status, each in store.desk.unsettled()
            if each.conversation in ids or any(one.is_in(_own_values(each)) for one in (given, *linked))
        ]
        calls += [each for each in self._with_words(given.terms) if self._is_mentioned(given, each)]
        distinct = sorted(
            {each.conversation.id: each for each in calls}.values(), key=lambda each: each.conversation.began
        )
        ids = {each.conversation.id for each in distinct}
        doubted = [each for each in store.desk.doubted() if each.conversation in ids]
        return Traces(distinct, [*{each.key: (status, each) for status, each in bookings}.values()], unsettled, doubted)

    def erase(self, traces: Traces) -> None:
        store = self._store
        with store.connections.transaction(LOCK) as db:
            store.connections.before_deleting()
            store.ledger.erase(db, [intent for _, intent in traces.bookings])
        store.delete([each.conversation.id for each in traces.calls])

    def left_after(self, traces: Traces) -> list[str]:
        """What erasing does not reach, in words."""
        references = dict.fromkeys(each.booking.reference for _, each in traces.bookings if each.by_backend)
        left = [f"Booking {each} is in your backend. Cancel and erase it there." for each in references]
        left += [
            f"Your backend refused operation {each.rechecks}, but may have done it late. Look it up there."
            for each in traces.doubted
        ]
        if traces.unsettled:
            left.append("A booking whose outcome is not known is kept. Settle it, and then erase this person again.")
        return [*left, *filter(None, [self._store.connections.left_to_owner])]

    def _under(self, details: Iterable[Detail]) -> tuple[list[Call], Listed]:
        calls, bookings = [], []
        for detail in details:
            calls += [each for each in self._with_words(detail.terms) if detail.is_in(each.details)]
            bookings += [
                each for each in self._store.desk.with_words(detail.terms) if detail.is_in(_own_values(each[1]))
            ]
        return calls, bookings

    def _is_mentioned(self, detail: Detail, call: Call) -> bool:
        """One name, such as May, is too common a word. A name that the table has, such as a doctor's, is that one."""
        if len(detail.words) == 1 and not detail.number:
            return False
        domain = self._domain_of(call.conversation.version)
        listed = (value for values in domain.concepts.values() for value in values) if domain else ()
        return detail.is_in(call.sentences) and not detail.is_in(listed)

    def _with_words(self, words: str) -> list[Call]:
        return self._calls(self._store.summaries.with_words(words))

    def _calls(self, ids: Iterable[str]) -> list[Call]:
        return [self._call(each, self._store.entries(each)) for each in self._store.conversations([*{*ids}])]

    def _call(self, conversation: Conversation, entries: list[Entry]) -> Call:
        domain = self._domain_of(conversation.version)
        own = domain.open_types if domain else ()
        details = [view.value for each in entries for role, view in each.roles.items() if role in own]
        details += [each.decision.value for each in entries if each.decision and each.decision.action == "submit"]
        turns = [each.turn for each in entries if each.turn]
        for before, turn in pairwise(turns):
            if before.acts and before.acts[-1].type in ("ask_reference", "ask_detail"):
                details += [value for role, value in turn.heard.inform.items() if role in own]
        references = {
            reference_key(e.value or "") for turn in turns for e in turn.heard.others if e.kind == "reference"
        }
        kept = [each for each in dict.fromkeys([conversation.label, *details]) if each and each not in SPECIAL_VALUES]
        return Call(conversation, kept, references, [word for each in entries for word in each.words])

    def _load_domain(self, version: str) -> Domain | None:
        with suppress(AskwiseError, StopIteration):  # a policy has none
            return stored_domain(self._store, version)
        return None


def _own_values(intent: Intent) -> list[str]:
    """A value that chose the row, such as a doctor's name, is not the person's own."""
    return [each for each in intent.booking.values.values() if each not in intent.booking.option.row.values()]

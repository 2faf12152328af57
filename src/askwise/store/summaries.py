"""What the operator searches and counts. It is written with each turn, so that no search has to read conversations."""

import time
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from sqlalchemy import (
    ColumnElement,
    Connection,
    Table,
    bindparam,
    case,
    delete,
    exists,
    func,
    insert,
    or_,
    select,
    tuple_,
    update,
)

from askwise.dialogue.lookup import reference_key
from askwise.store.connections import Connections
from askwise.store.prepared import Prepared
from askwise.store.records import Channel, Conversation, Standing
from askwise.store.rows import progress_of, stored_progress
from askwise.store.search import has_terms, searchable
from askwise.store.tables import bookings, findings, summaries
from askwise.upgrades.summaries import UNSUMMARISED

FindingKind = Literal["not_understood", "unanswered", "unmet", "corrected", "limited"]
# A result stands; a booking was cancelled, here or since; one from an earlier call was only found; none of those.
Outcome = Literal["completed", "cancelled", "looked_up", "nothing"]
SHORTEST_ID = 6  # characters, from which a search may be the start of an id
_S = summaries.c
_ADD, _ADD_FINDINGS = Prepared(insert(summaries)), insert(findings)
_CHANGE = Prepared(
    update(summaries).where(_S.conversation == bindparam("which")).values(words=_S.words + bindparam("more"))
)
_IS_CANCELLED = _S.reference.in_(select(bookings.c.reference).where(bookings.c.status == "cancelled"))
_HAS_BOOKED = exists().where(bookings.c.conversation == _S.conversation, bookings.c.status == "booked")
_OUTCOME = case(
    (_HAS_BOOKED, "completed"),
    (_S.deed == "looked_up", "looked_up"),
    (_IS_CANCELLED, "cancelled"),
    (_S.has_result, "completed"),
    (_S.deed == "cancelled", "cancelled"),
    else_="nothing",
)


class Finding(NamedTuple):
    """Something that went wrong in a turn."""

    kind: FindingKind
    role: str  # or empty
    text: str


@dataclass
class SummaryPart:
    """What has been worked out of a conversation: some columns of its summary, and what its new turns add."""

    columns: dict[str, str | None] = field(default_factory=dict)
    words: list[str] = field(default_factory=list)  # to find it by
    findings: list[Finding] = field(default_factory=list)


@dataclass(frozen=True)
class Filter:
    words: str = ""  # each must be in what the user said, the result or the label; or all are an id
    callers: Collection[str] = ()  # the hashes of those words, in case they are a sender
    agent: str | None = None
    channel: Channel | None = None
    status: Standing | None = None
    outcome: Outcome | None = None
    label: str | None = None
    since: float | None = None
    until: float | None = None


class Summaries:
    """Writes and queries one summary for each conversation that has a turn or was ended."""

    def __init__(self, connections: Connections, owners: Collection[str] | None) -> None:
        self._connections, self._rows, self._owners = connections, connections.rows, owners

    def write(self, db: Connection, conversation: Conversation, summary: SummaryPart) -> None:
        each, result = conversation, conversation.result
        shared = {"owner": each.owned_by, "agent": each.agent, "began": each.began}
        cells = [*result.values.values(), *result.row.values(), result.reference] if result else []
        changing: dict[str, Any] = {
            "expires": each.expires,
            "turns": each.turns,
            "ending": each.ending,
            "success": each.success,
        }
        changing |= {"has_result": bool(result), "about": searchable(each.label, *cells)}
        changing |= {"reference": reference_key(result.reference) if result and result.reference else None}
        words = searchable(*summary.words)
        if not _CHANGE.run(db, changing | summary.columns | {"which": each.id, "more": words}).rowcount:
            fixed: dict[str, Any] = {"conversation": each.id, "version": each.version, "channel": each.channel}
            fixed |= {"caller": each.caller, "label": each.label}
            _ADD.run(db, shared | fixed | changing | summary.columns | {"words": words})
        if summary.findings:
            db.execute(_ADD_FINDINGS, [shared | one._asdict() | {"conversation": each.id} for one in summary.findings])

    def behind(self) -> list[str]:
        """Returns the ids of the conversations whose summary is missing or out of date."""
        return [id for (id,) in self._rows(UNSUMMARISED)]

    def rewrite(self, whole: Sequence[tuple[Conversation, SummaryPart]]) -> None:
        """Writes summaries anew, from the parts of all turns. A conversation that has gone on meanwhile is skipped."""
        with self._connections.transaction("summaries") as db:
            for conversation, summary in whole:
                if stored_progress(db, conversation.id) == progress_of(conversation):
                    for table in summaries, findings:
                        db.execute(delete(table).where(table.c.conversation == conversation.id))
                    self.write(db, conversation, summary)

    def find(self, chosen: Filter, count: int, before: str | None = None) -> list[tuple[str, Outcome]]:
        """Returns ids and outcomes, from the latest back, or from just before the conversation with this id."""
        query = select(_S.conversation, _OUTCOME).where(*self._conditions(chosen))
        for (began,) in self._rows(select(_S.began).where(_S.conversation == before)) if before else ():
            query = query.where(tuple_(_S.began, _S.conversation) < (began, before))
        return [*map(tuple, self._rows(query.order_by(_S.began.desc(), _S.conversation.desc()).limit(count)))]

    def with_words(self, words: str) -> list[str]:
        query = select(_S.conversation).where(has_terms(_S.about + _S.words, words))
        return [id for (id,) in self._rows(query.where(*self._common_conditions(summaries, Filter())))]

    def outcome(self, id: str) -> Outcome:
        return next((each for (each,) in self._rows(select(_OUTCOME).where(_S.conversation == id))), "nothing")

    def total(self, chosen: Filter) -> int:
        return self._rows(select(func.count()).select_from(summaries).where(*self._conditions(chosen)))[0][0]

    def agents(self) -> list[str]:
        query = select(_S.agent).where(*self._common_conditions(summaries, Filter())).distinct()
        return sorted(name for (name,) in self._rows(query))

    def owners(self, agent: str) -> list[str]:
        query = select(_S.owner).where(*self._common_conditions(summaries, Filter(agent=agent))).distinct()
        return [owner for (owner,) in self._rows(query)]

    def latest_owner(self, agent: str) -> str | None:
        rows = self._rows(select(_S.owner).where(_S.agent == agent).order_by(_S.began.desc()).limit(1))
        return rows[0][0] if rows else None

    def open_versions(self) -> list[str]:
        return [each for (each,) in self._rows(select(_S.version).where(_status() == "open").distinct())]

    def tally(self, chosen: Filter, *names: str) -> Sequence[Any]:
        """Counts the chats that are over, grouped by `outcome` and these columns, of which `status` may be one.

        Each group has its number of `chats`, the sums of their `turns` and of the `squares` of those, when the first
        began (`since`), and one `example`.
        """
        named = [_status().label(name) if name == "status" else _S[name] for name in names]
        is_over = _status() != "open", _S.channel != "confirmer"
        own = _S.turns, _S.began, _S.conversation, _OUTCOME.label("outcome")
        chats = select(*named, *own).where(*self._conditions(chosen), *is_over).subquery().c
        keys = [chats[name] for name in (*names, "outcome")]
        sums = func.sum(chats.turns).label("turns"), func.sum(chats.turns * chats.turns).label("squares")
        firsts = func.min(chats.began).label("since"), func.min(chats.conversation).label("example")
        return self._rows(select(*keys, func.count().label("chats"), *sums, *firsts).group_by(*keys))

    def commonest(self, chosen: Filter, most: int) -> Sequence[Any]:
        """Returns each `agent`'s findings of each `kind`, by `role` and `text`, with their `times` and an `example`."""
        keys, times = [findings.c[name] for name in ("agent", "kind", "role", "text")], func.count()
        rank = func.row_number().over(partition_by=keys[:2], order_by=[times.desc(), *keys[2:]]).label("rank")
        counted = select(*keys, times.label("times"), func.min(findings.c.conversation).label("example"), rank)
        ranked = counted.where(*self._common_conditions(findings, chosen)).group_by(*keys).subquery()
        return self._rows(select(ranked).where(ranked.c.rank <= most).order_by(ranked.c.rank))

    def _common_conditions(self, table: Table, chosen: Filter) -> list[ColumnElement[bool]]:
        """Returns the conditions that both `summaries` and `findings` have the columns for."""
        columns, conditions = table.c, list[ColumnElement[bool]]()
        if self._owners is not None:
            conditions.append(columns.owner.in_(self._owners))
        if chosen.agent:
            conditions.append(columns.agent == chosen.agent)
        if chosen.since is not None:
            conditions.append(columns.began >= chosen.since)
        if chosen.until is not None:
            conditions.append(columns.began < chosen.until)
        return conditions

    def _conditions(self, chosen: Filter) -> list[ColumnElement[bool]]:
        wanted = (
            (_S.channel, chosen.channel),
            (_status(), chosen.status),
            (_OUTCOME, chosen.outcome),
            (_S.label, chosen.label),
        )
        conditions = self._common_conditions(summaries, chosen)
        conditions += [column == value for column, value in wanted if value]
        if words := chosen.words.strip():
            conditions.append(_matches(words, chosen.callers))
        return conditions


def _status() -> ColumnElement[str]:
    return func.coalesce(_S.ending, case((_S.expires > time.time(), "open"), else_="expired"))


def _matches(words: str, callers: Collection[str]) -> ColumnElement[bool]:
    key = reference_key(words)
    is_booking = (bookings.c.reference == key) | has_terms(bookings.c.words, words)
    booked_in = _S.conversation.in_(select(bookings.c.conversation).where(is_booking))
    is_id = [_S.conversation.startswith(words.lower(), autoescape=True)] if len(words) >= SHORTEST_ID else []
    return or_(_S.caller.in_(callers), _S.reference == key, booked_in, *is_id, has_terms(_S.about + _S.words, words))

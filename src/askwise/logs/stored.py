"""The server's store as a log, and as files to take away."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict
from datetime import UTC, datetime
from itertools import chain
from typing import Any, TypeVar

from askwise.confirmer.slot import SlotState
from askwise.dialogue.transcript import Transcript
from askwise.logs.rows import Row
from askwise.logs.transcripts import transcript_rows
from askwise.store.database import Store
from askwise.store.records import Entry
from askwise.store.transcripts import stored_transcripts
from askwise.tables.sheets.writing import UTF8_MARK, csv_lines

T = TypeVar("T")
_OF_CONVERSATION = "conversation", "channel", "agent", "version", "label", "status", "judged", "goal", "result"
_OF_TURN = "turn", "time", "user", "confidence", "heard", "reply"


def stored_rows(stores: Sequence[Store]) -> Iterator[Row]:
    chats = (
        (is_typed(each), row)
        for about, _, each in stored_transcripts(stores)
        for row in transcript_rows(each, about.id)
    )
    return spoken_first(chain(chats, ((False, row) for row in _slots(stores))))


def is_typed(transcript: Transcript) -> bool:
    return bool(transcript.origin and not transcript.origin.spoken)


def spoken_first(rows: Iterable[tuple[bool, T]]) -> Iterator[T]:
    """Typed chats say nothing about a recogniser, so their rows count only where there are no others."""
    held, others = list[T](), False
    for typed, row in rows:
        if not typed:
            others = True
            yield row
        elif not others:
            held.append(row)
    yield from () if others else held


def export_lines(stores: Sequence[Store]) -> Iterator[bytes]:
    """JSON Lines that `fit` reads: a transcript for each chat, and a row of a log for each result in a slot."""
    yield from (transcript.to_line() for _, _, transcript in stored_transcripts(stores))
    yield from (json.dumps(row._asdict(), ensure_ascii=False).encode() + b"\n" for row in _slots(stores))


def export_sheet(stores: Sequence[Store]) -> Iterator[bytes]:
    """CSV for people to read, with a row for each turn."""
    yield UTF8_MARK
    yield from csv_lines([(*_OF_CONVERSATION, *_OF_TURN)])
    for each, entries in chain.from_iterable(store.everything() for store in stores):
        judged = {True: "success", False: "failure", None: ""}[each.success]
        goal, result = (
            json.dumps(asdict(part), ensure_ascii=False, default=datetime.isoformat) if part else ""
            for part in (each.goal, each.result)
        )
        about = each.id, each.channel, each.agent, each.version, each.label or "", each.status, judged, goal, result
        turns = [*map(_turn_cells, entries)] or [(0, _time(each.began), "", "", "", "")]
        yield b"".join(csv_lines((*about, *cells) for cells in turns))


def _turn_cells(entry: Entry) -> tuple[Any, ...]:
    turn, decision = entry.turn, entry.decision
    confidence = max((each for _, each in entry.hypotheses if each is not None and entry.spoken), default="")
    reply = turn.text if turn else f"{decision.action} {decision.value or ''}".strip() if decision else ""
    return entry.number, _time(entry.at), entry.text or "", confidence, str(turn.heard) if turn else "", reply


def _time(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="seconds")


def _slots(stores: Sequence[Store]) -> Iterator[Row]:
    for conversation, entries in chain.from_iterable(store.everything("confirmer") for store in stores):
        state = SlotState.read(conversation.snapshot)
        rows = [Row(**row) for row in state.rows(conversation.id)]
        if not state.type and any(each.is_words for each in entries):
            rows = [
                row._replace(hypotheses=json.dumps(each.hypotheses)) for row, each in zip(rows, entries, strict=True)
            ]
        yield from rows

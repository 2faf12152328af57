"""The server's store as a log, and as files to take away."""

import json
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

from askwise.domain.symbols import NO, YES
from askwise.logs.rows import Row
from askwise.logs.transcripts import transcript_rows
from askwise.sheets.writing import csv_lines
from askwise.store.database import Store
from askwise.store.records import Conversation
from askwise.store.transcripts import stored_transcripts, verdict

_WORDS = {YES: "yes", NO: "no", None: ""}
_COLUMNS = ("conversation", "channel", "agent", "label", "status", "success", "turn", "time", "user", "heard", "reply")


def stored_rows(store: Store) -> Iterator[Row]:
    """Typed chats say nothing about a recogniser, so they count only in a store that has nothing else."""
    spoken, typed = False, list[Row]()
    for conversation, _, transcript in stored_transcripts(store):
        if transcript.origin and transcript.origin.spoken:
            spoken = True
            yield from transcript_rows(transcript, conversation.id)
        elif not spoken:
            typed += transcript_rows(transcript, conversation.id)
    for row in _slots(store):
        spoken = True
        yield row
    yield from () if spoken else typed


def export_lines(store: Store) -> Iterator[bytes]:
    """JSON Lines that `fit` reads: a transcript for each chat, and a row of a log for each result in a slot."""
    yield from (transcript.to_line() for _, _, transcript in stored_transcripts(store))
    yield from (json.dumps(row._asdict(), ensure_ascii=False).encode() + b"\n" for row in _slots(store))


def export_sheet(store: Store) -> Iterator[bytes]:
    """CSV for people to read, with a row for each turn."""
    yield "\ufeff".encode()  # by which Excel knows UTF-8
    yield from csv_lines([_COLUMNS])
    for each, entries in store.everything():
        success = {True: "yes", False: "no", None: ""}[verdict(each, entries) if entries[-1].turn else None]
        about = each.id, each.channel, each.agent, each.label or "", each.status, success
        rows = []
        for entry in entries:
            turn, decision, at = entry.turn, entry.decision, datetime.fromtimestamp(entry.at, UTC)
            reply = turn.text if turn else f"{decision.action} {decision.value or ''}".strip() if decision else ""
            said = entry.text or "", str(turn.heard) if turn else ""
            rows.append((*about, entry.number, at.isoformat(timespec="seconds"), *said, reply))
        yield b"".join(csv_lines(rows))


def _slots(store: Store) -> Iterator[Row]:
    for conversation, _ in store.everything("confirmer"):
        for turn, observation in enumerate(conversation.snapshot["evidence"], 1):
            yield _slot_row(conversation, turn, observation)


def _slot_row(slot: Conversation, turn: int, observation: dict[str, Any]) -> Row:
    heard, verifying, runners = observation["heard"], observation.get("verifying"), observation.get("runners")
    confidence = observation.get("confidence", 1)
    return Row(
        slot.id,
        slot.snapshot["concept"],
        _WORDS.get(heard, heard),
        str(turn),
        prompt="verify" if verifying else "open" if observation.get("unprompted") else "ask",
        prompted_value=verifying or "",
        confidence="" if confidence is None else str(confidence),
        nbest=json.dumps([[heard, confidence], *runners], ensure_ascii=False) if runners else "",
    )

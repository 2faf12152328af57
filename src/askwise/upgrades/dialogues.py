"""The doors by which snapshots, transcripts and stored turns of any released format come in."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import Any

from askwise.dialogue.state import DialogueState
from askwise.dialogue.transcript import Transcript
from askwise.domain.domain import Domain
from askwise.upgrades import format_1, format_2
from askwise.upgrades.format_2 import Data
from askwise.upgrades.row_numbers import RowNumbers
from askwise.util.errors import AskwiseError


def upgraded_snapshot(
    snapshot: Any, books: Callable[[str], bool], has_function: bool, now: datetime, place: str
) -> Any:
    """`books` says whether a task books, and `has_function` whether the chat is restored with a booking function."""
    with _old_fields(snapshot, place) as format:
        if format == 1:
            snapshot = format_1.upgraded_snapshot(snapshot, books, has_function, now)
        return format_2.upgraded_snapshot(snapshot) if format <= 2 else snapshot


def upgraded_transcript(transcript: Any, place: str) -> Any:
    with _old_fields(transcript, place) as format:
        if format == 1:
            transcript = format_1.upgraded_transcript(transcript)
        return format_2.upgraded_transcript(transcript) if format <= 2 else transcript


def upgraded_entry(entry: Data) -> Data:
    """A store may hold entries of every format side by side. Only those from format 3 on say which they have."""
    if "format" in entry or not (turn := entry.get("turn")):
        return entry
    return entry | {"turn": format_2.upgraded_turn(format_1.upgraded_turn(turn))}


def give_state_options(state: DialogueState, stored: Any, domain: Domain) -> bool:
    """Finish the upgrade of a state, given its record. False if it names rows that the domain lacks."""
    if _format(stored) > 2:
        return True
    (numbers := RowNumbers(domain, state.now.date())).fill_state(state)
    return not numbers.has_unknown_rows


def give_acts_options(transcript: Transcript, domain: Domain) -> None:
    """Finish the upgrade of a transcript's acts. Those that need none stay as they are."""
    RowNumbers(domain, transcript.state.now.date()).fill_exchanges(transcript)


def _format(record: Any) -> int:
    """What is no record, or has no proper version, is left for validation to refuse."""
    format = record.get("format", 1) if isinstance(record, dict) else None
    return format if format in (1, 2) else 3


@contextmanager
def _old_fields(record: Any, place: str) -> Iterator[int]:
    try:
        yield _format(record)
    except (AttributeError, LookupError, TypeError, ValueError):
        problem = f"this does not have the fields of format {_format(record)}"
        raise AskwiseError(f"{place}: {problem}. Repair or remove it.") from None

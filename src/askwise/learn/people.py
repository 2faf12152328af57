"""Stored conversations as the real experience of a training run."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from askwise.dialogue.acts import Act, naming_act
from askwise.dialogue.transcript import Transcript
from askwise.domain.domain import Domain
from askwise.domain.row_finder import Cells
from askwise.store.homes import open_stores
from askwise.store.records import Entry
from askwise.store.transcripts import stored_chats, to_transcript


def read_people(path: str | Path, domain: Domain, log: Callable[[str], None]) -> list[Transcript]:
    """The chats of a served folder or of a store, oldest first, as far as they could have happened in this domain."""
    usable, left_out = [], 0
    with open_stores(path) as stores:
        for conversation, entries, earlier in stored_chats(stores):
            if not entries:
                continue
            transcript = to_transcript(conversation, entries, domain) if _has_grown_from(earlier, domain) else None
            is_same = earlier.hash == domain.hash and conversation.snapshot.get("table") in (None, domain.data_hash)
            if transcript and (is_same or _find_rows_again(transcript, entries, earlier, domain)):
                usable.append(transcript)
            else:
                left_out += 1
    if left_out:
        log(f"Left out {left_out} stored conversation(s) about slots or rows that this domain does not have.")
    return sorted(usable, key=lambda each: each.origin.began if each.origin else 0)


def _has_grown_from(earlier: Domain, domain: Domain) -> bool:
    return (
        earlier.concept_of.items() <= domain.concept_of.items()
        and {*earlier.answerable} <= {*domain.answerable}
        and earlier.tasks.keys() <= domain.tasks.keys()
    )


def _find_rows_again(transcript: Transcript, entries: list[Entry], earlier: Domain, domain: Domain) -> bool:
    """The table may have changed, so each row goes by its values. False if one that was chosen is gone."""
    named = dict[tuple[str | None, int], Cells]()  # as they were then, which with live rows no saved table says

    def find(act: Act, row: int) -> list[int]:
        before, task = earlier.tasks[act.task or ""], domain.tasks[act.task or ""]
        said = before.by_slot(named.get((act.task, row)) or before.whole_row(row))
        cells = {slot: cell for slot, cell in said.items() if slot in before.columns}
        return list(task.table.find(task.query(cells))[:1].tolist())

    def moved(act: Act) -> Act:
        if act.row is not None:
            return replace(act, row=find(act, act.row)[0])
        found = [find(act, row) for row in act.rows]
        # A row that was only listed keeps its place in the list, for which a neighbour stands in.
        return replace(act, rows=tuple((each or max(found) or [0])[0] for each in found))

    try:
        turns = [each.turn for each in entries if each.turn and each.turn.action]
        for exchange, turn in zip(transcript.exchanges, turns, strict=True):
            naming = naming_act(turn.acts)
            named |= {(naming.task, row): cells for row, cells in zip(naming.named_rows, turn.rows, strict=False)}
            exchange.agent, exchange.told = moved(exchange.agent), tuple(map(moved, exchange.told))
    except IndexError:
        return False
    return True

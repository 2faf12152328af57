"""Stored conversations as the real experience of a training run."""

from collections.abc import Callable
from pathlib import Path

from askwise.dialogue.transcript import Transcript
from askwise.domain.domain import Domain
from askwise.store.homes import open_stores
from askwise.store.transcripts import stored_chats, to_transcript


def read_people(path: str | Path, domain: Domain, log: Callable[[str], None]) -> list[Transcript]:
    """The chats of a served folder or of a store, oldest first, as far as they could have happened in this domain."""
    usable, left_out = [], 0
    with open_stores(path) as stores:
        for conversation, entries, earlier in stored_chats(stores):
            if not entries:
                continue
            transcript = to_transcript(conversation, entries, earlier) if _has_grown_from(earlier, domain) else None
            if transcript and _has_the_chosen_rows(domain, transcript):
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


def _has_the_chosen_rows(domain: Domain, transcript: Transcript) -> bool:
    """The table may have changed since. A row that was only listed need not be there any more."""
    chosen = [act.row for exchange in transcript.exchanges for act in exchange.acts if act.row]
    return all(domain.inventories[row.task].at(transcript.state.now).listed(row) for row in chosen)

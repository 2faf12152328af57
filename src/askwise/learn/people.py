"""Stored conversations as the real experience of a training run."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from askwise.dialogue.acts import Act
from askwise.dialogue.transcript import Transcript
from askwise.domain.domain import Domain
from askwise.domain.symbols import SPECIAL_VALUES
from askwise.store.database import Store
from askwise.store.transcripts import stored_domains, to_transcript


def read_people(path: Path, domain: Domain, log: Callable[[str], None]) -> list[Transcript]:
    """The chats of every agent in the store, oldest first, as far as they could have happened in this domain."""
    usable, left_out = [], 0
    with Store(path) as store:
        domain_of = stored_domains(store)
        for conversation, entries in store.everything():
            if conversation.channel == "confirmer" or not entries:
                continue
            earlier = domain_of(conversation.version)
            transcript = to_transcript(conversation, entries, domain) if _has_grown_from(earlier, domain) else None
            if transcript and (earlier.hash == domain.hash or _find_rows_again(transcript, domain)):
                usable.append(transcript)
            else:
                left_out += 1
    if left_out:
        log(f"Left out {left_out} stored conversation(s) about slots or rows that this domain does not have.")
    return usable


def _has_grown_from(earlier: Domain, domain: Domain) -> bool:
    return (
        earlier.concept_of.items() <= domain.concept_of.items()
        and {*earlier.answerable} <= {*domain.answerable}
        and earlier.tasks.keys() <= domain.tasks.keys()
    )


def _find_rows_again(transcript: Transcript, domain: Domain) -> bool:
    """The table may have changed, so each booking goes by its values. False if one of those rows is gone."""
    for exchange in transcript.exchanges:
        act: Act = exchange.agent
        if act.task is not None:
            task = domain.tasks[act.task]
            values = {slot: value for slot, value in act.inform.items() if value not in SPECIAL_VALUES}
            if not len(rows := task.table.find(task.query(values))):
                return False
            exchange.agent = replace(act, row=act.row if act.row in rows else int(rows[0]))
    return True

"""A conversation saved as a test: what the user said, and what the agent did. docs/testing.md describes the file."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from pathlib import Path
from typing import Any, Self

import yaml
from pydantic import Field, TypeAdapter, model_validator

from askwise.confirm import Hypotheses
from askwise.dialogue.acts import Act
from askwise.dialogue.agent_acts import Summary, has_type
from askwise.dialogue.transcript import Reply, Transcript
from askwise.domain.domain import Domain
from askwise.store.transcript_files import read_transcripts
from askwise.util.errors import AskwiseError
from askwise.util.validation import Model, Problem, Rate, check_format, validate
from askwise.util.yaml_file import YamlFile

FORMAT = 1
SUFFIXES = ".yaml", ".yml", ".jsonl"


class SavedTurn(Model):
    """What is left out of the last two is not compared."""

    user: str | None = None
    hypotheses: list[tuple[str, Rate | None]] | None = None
    act: dict[str, Any] | None = None
    understood: str | None = None
    agent: str | None = None

    @model_validator(mode="after")
    def _is_said_once(self) -> Self:
        if sum(each is not None for each in (self.user, self.hypotheses, self.act)) != 1:
            raise Problem("give exactly one of user, hypotheses and act.")
        self.said()
        return self

    def said(self) -> str | Hypotheses | Act:
        if self.act is not None:
            return _ACT.validate_python(self.act)
        return self.user or "" if self.hypotheses is None else self.hypotheses


class EarlierBooking(Model):
    """A booking that the user came about."""

    reference: str
    task: str
    row: dict[str, str | None]
    values: dict[str, str]
    notes: tuple[str, ...] = ()

    @classmethod
    def of(cls, domain: Domain, located: Summary) -> Self:
        columns = domain.tasks[located.task].spoken
        row: dict[str, str | None] = {
            columns[slot]: cell for slot, cell in located.row.cells.items() if slot in columns
        }
        return cls(reference=located.reference, task=located.task, row=row, values=located.values, notes=located.notes)


class SavedChat(Model):
    format: int = FORMAT
    now: datetime | None = None
    hand_off: bool = False  # there was a person to pass the user on to
    references: list[str] = Field(default_factory=list)  # that its bookings were given, in order
    bookings: list[EarlierBooking] = Field(default_factory=list)
    turns: list[SavedTurn] = Field(min_length=1)
    result: dict[str, str] | None = None  # by slot; empty if there is none. Only these slots are compared.

    @classmethod
    def of(cls, domain: Domain, transcript: Transcript, result: dict[str, str] | None) -> Self:
        replies, exchanges = transcript.replies(), transcript.exchanges
        turns = [
            SavedTurn(**_said(reply), understood=str(reply.heard), agent=exchange.text)
            for reply, exchange in zip(replies, exchanges, strict=False)
        ]
        acts = [act for each in exchanges for act in each.acts if isinstance(act, Summary)]
        references = [act.reference for act in acts if act.type == "booked" and act.reference]
        earlier = [EarlierBooking.of(domain, act) for act in acts if act.type == "located" and act.task in domain.tasks]
        now = replies[0].at or transcript.state.now
        hand_off = has_type(exchanges[-1].acts, "closing") and not has_type(exchanges[-1].acts, "nobody")
        return cls(now=now, hand_off=hand_off, references=references, bookings=earlier, turns=turns, result=result)

    def to_yaml(self) -> bytes:
        data = {"format": FORMAT} | self.model_dump(mode="json", exclude_defaults=True)
        return yaml.safe_dump(data, allow_unicode=True, sort_keys=False, width=116).encode(errors="replace")


_ACT = TypeAdapter(Act)


def _said(reply: Reply) -> dict[str, Any]:
    """A yes that came too early is kept as an act, since in a replay its words would be in time."""
    kind = reply.heard.others[0].kind if reply.heard.others else None
    if kind != "early" and reply.hypotheses:
        return {"hypotheses": reply.hypotheses}
    if kind != "early" and (reply.text is not None or kind == "silence"):
        return {"user": reply.text or ""}
    return {"act": _ACT.dump_python(reply.heard, mode="json", exclude_defaults=True)}


def read_saved_chats(domain: Domain, places: Sequence[str | Path]) -> Iterator[tuple[str, SavedChat]]:
    """Each with its name. A folder stands for the files in it, and a file of transcripts has one on each line."""
    for place in (Path(each).expanduser() for each in places):
        paths = (
            sorted(each for each in place.iterdir() if each.suffix.lower() in SUFFIXES) if place.is_dir() else [place]
        )
        if not paths:
            raise AskwiseError(f"{place} has no .yaml or .jsonl file. Save a conversation from the operator's page.")
        for path in paths:
            if path.suffix.lower() == ".jsonl":
                numbered = enumerate(read_transcripts(path, domain), 1)
                yield from (
                    (f"{path}:{line}", SavedChat.of(domain, each, _booked(each)))
                    for line, each in numbered
                    if each.exchanges
                )
            else:
                file = YamlFile(path)
                saved = validate(SavedChat, file.data, file.locate)
                check_format({"format": saved.format}, FORMAT, str(path))
                yield str(path), saved


def _booked(transcript: Transcript) -> dict[str, str] | None:
    return dict(booking.values) if (booking := transcript.state.booking) else None

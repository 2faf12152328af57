"""Reads files of transcripts, which are JSON Lines."""

import json
from collections.abc import Iterator
from pathlib import Path

from pydantic import ValidationError

from askwise.dialogue.transcript import FORMAT, Transcript, transcript_adapter
from askwise.domain.domain import Domain
from askwise.upgrades.dialogues import give_acts_options, give_state_options, upgraded_transcript
from askwise.util.errors import AskwiseError
from askwise.util.files import open_to_read
from askwise.util.validation import check_format, explain

MAX_LINE_BYTES = 10_000_000


def read_transcripts(path: str | Path, domain: Domain | None = None) -> Iterator[Transcript]:
    """With the `domain` that they were recorded on, the rows of any transcript have their cells."""
    with open_to_read(Path(path).expanduser()) as file:
        for number, line in enumerate(iter(lambda: file.readline(MAX_LINE_BYTES), b""), 1):
            if line.strip():
                yield parse_transcript(line, f"{path}:{number}", domain)


def parse_transcript(line: bytes, place: str, domain: Domain | None = None) -> Transcript:
    try:
        record = json.loads(line)
    except (ValueError, RecursionError):
        raise AskwiseError(f"{place}: this is not one whole JSON object in UTF-8. Repair or remove the line.") from None
    check_format(record, FORMAT, place)
    try:
        transcript = transcript_adapter().validate_python(upgraded_transcript(record, place))
    except ValidationError as error:
        raise explain(error, lambda _: place) from None
    if domain:
        give_state_options(transcript.state, record, domain)
        give_acts_options(transcript, domain)
    return transcript

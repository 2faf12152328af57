"""Reads logs from CSV, Excel, JSON Lines and the server's store. An unusable row is reported, and the rest go on."""

import hashlib
import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache
from itertools import chain, islice
from operator import itemgetter
from pathlib import Path
from typing import Any, NamedTuple

from askwise.confirm.log import Log
from askwise.dialogue.transcript import parse_transcript
from askwise.domain.symbols import as_flag
from askwise.logs.rows import REQUIRED, LogBuilder, Row, Unusable, parse_confidence
from askwise.logs.stored import is_typed, spoken_first, stored_rows
from askwise.logs.transcripts import transcript_rows
from askwise.store.homes import has_conversations, open_stores
from askwise.util.errors import AskwiseError, suggest
from askwise.util.files import decode, read_bytes
from askwise.util.sheets import column_key, read_sheets

MAX_MEGABYTES = 500
MAX_CONCEPTS = 200
SCALE_SAMPLE = 2000  # rows that decide whether a file's confidences run to 1 or to 100
_Line = tuple[int | str, Row | str]  # its place, and its row or why it has none
_Rows = Iterator[_Line]


class Reading(NamedTuple):
    log: Log
    scale: float  # the confidences as logged ran up to this
    skipped: list[str]


def read_logs(
    paths: str | Path | Sequence[str | Path], columns: Mapping[str, str], listed: Mapping[str, Sequence[str]]
) -> Reading:
    """`columns` maps our names to the files' own. Rows of one call may be spread over several files."""
    paths = [paths] if isinstance(paths, str | Path) else paths
    for name in columns:
        if name not in Row._fields:
            raise AskwiseError(f'--column: a log has no column "{name}". {suggest(name, Row._fields)}')
    names = {name: columns.get(name, name) for name in Row._fields}
    builder, skipped, scales = LogBuilder(listed), [], {}
    for path in dict.fromkeys(Path(each).expanduser() for each in paths):
        rows = _rows(path, names, columns)
        first, before, problems = list(islice(rows, SCALE_SAMPLE)), len(builder), []
        if scale := _scale([row for _, row in first if isinstance(row, Row) and not as_flag(row.synthetic.strip())]):
            scales[scale] = path
        for line, row in chain(first, rows):
            try:
                if isinstance(row, str):
                    raise Unusable(row)
                builder.add(row, scale or 1)
            except Unusable as reason:
                problems.append(f"{path}:{line}: {str(reason).removesuffix('.')}.")
        if len(problems) > len(builder) - before:
            raise AskwiseError(f"{problems[0]} Most rows of this file cannot be used; repair it or leave it out.")
        skipped += problems
    if len(scales) > 1:
        raise AskwiseError(f"Confidences run to 100 in {scales[100]} and to 1 in {scales[1]}. Use one scale.")
    if not len(builder):
        raise AskwiseError(f"{paths[0] if paths else 'LOG'}: there are no rows. Give a log with at least one call.")
    if builder.concepts() > MAX_CONCEPTS:
        raise AskwiseError(
            f"{paths[0]}: there are over the limit of {MAX_CONCEPTS} concepts. Check the concept column."
        )
    return Reading(builder.build(), next(iter(scales), 1), skipped)


def _scale(rows: list[Row]) -> int | None:
    """100 if most confidences are above 1, so that one stray number does not rescale a file. None without any."""
    numbers = []
    for row in rows:
        with suppress(Unusable):
            numbers.append(parse_confidence(row.confidence))
    numbers = [number for number in numbers if number > 0]
    return (100 if 2 * sum(number > 1 for number in numbers) > len(numbers) else 1) if numbers else None


def _rows(path: Path, names: Mapping[str, str], mapped: Mapping[str, str]) -> _Rows:
    if path.is_dir() or has_conversations(path):
        with open_stores(path) as stores:
            yield from enumerate(stored_rows(stores), 1)
    elif path.suffix.lower() in (".jsonl", ".ndjson", ".json"):
        yield from spoken_first(_json_rows(read_bytes(path, MAX_MEGABYTES), path, names, mapped))
    else:
        yield from _sheet_rows(read_bytes(path, MAX_MEGABYTES), path, names, mapped)


def _sheet_rows(content: bytes, path: Path, names: Mapping[str, str], mapped: Mapping[str, str]) -> _Rows:
    wanted = {names[name]: f"For {name}, use --column {name}=NAME" for name in (*REQUIRED, *mapped)}
    for sheet in read_sheets(content, path, wanted, names.values()):
        pick = itemgetter(*(sheet.positions.get(column, -1) for column in names.values()))
        for line, cells in sheet.records:
            yield sheet.place(line), sheet.fault(cells) or Row._make(pick([*cells, ""]))


def _json_rows(
    content: bytes, path: Path, names: Mapping[str, str], mapped: Mapping[str, str]
) -> Iterator[tuple[bool, _Line]]:
    """With each, whether it is from a typed chat."""
    keys = [column_key(column) for column in names.values()]
    key_of, unseen = cache(column_key), {column_key(column): name for name, column in mapped.items()}
    for line, text in enumerate(decode(content, path).split("\n"), 1):
        if not text.strip():
            continue
        try:
            record = json.loads(text)
        except (ValueError, RecursionError):
            record = None
        if not isinstance(record, dict):
            yield False, (line, "it is not one whole JSON object")
        elif record.keys() >= {"format", "opening"}:
            transcript = parse_transcript(text.encode(), f"{path}:{line}")
            digest = hashlib.sha256(text.strip().encode()).hexdigest()[:16]
            call = transcript.origin.conversation if transcript.origin else f"{line}-{digest}"
            yield from ((is_typed(transcript), (line, row)) for row in transcript_rows(transcript, call))
        else:
            fields = {key_of(key): value for key, value in record.items()}
            unseen = {key: name for key, name in unseen.items() if key not in fields}
            if key_of(names["heard"]) in fields or key_of(names["nbest"]) in fields:
                yield False, (line, Row._make(_text(fields.get(key)) for key in keys))
            else:
                problem = f'it has no "{names["heard"]}"; write null for silence, or use --column heard=NAME'
                yield False, (line, problem)
    for name in unseen.values():
        raise AskwiseError(f'--column {name}: no row of {path} has "{mapped[name]}". Check the name.')


def _text(value: Any) -> str:
    return "" if value is None else value if isinstance(value, str) else json.dumps(value)

"""Reads logs from CSV, Excel, JSON Lines and the server's store. An unusable row is reported, and the rest go on."""

import hashlib
import json
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache, lru_cache, partial
from itertools import chain, islice
from operator import itemgetter
from pathlib import Path
from typing import Any, NamedTuple

from askwise.confirm.hypotheses import read_response
from askwise.confirm.log import Log
from askwise.domain.symbols import as_flag, column_key
from askwise.logs.rows import REQUIRED, LogBuilder, Row, Unusable, parse_confidence, parse_hypotheses
from askwise.logs.stored import is_typed, spoken_first, stored_rows
from askwise.logs.transcripts import transcript_rows
from askwise.nlu.word_model.vocabulary import Synonyms
from askwise.store.homes import has_conversations, open_stores
from askwise.store.postgresql import is_url, name_of
from askwise.store.transcript_files import parse_transcript
from askwise.tables.sheets import read_sheets
from askwise.util.errors import AskwiseError, suggest
from askwise.util.files import decode, read_bytes

MAX_MEGABYTES = 500
MAX_CONCEPTS = 200
SCALE_SAMPLE = 2000  # rows that decide whether a file's confidences run to 1 or to 100
_PROVIDERS = {"call": ["CallSid"], "text": ["SpeechResult"]}  # Twilio's names, taken where ours are missing
_RESULTS = [Row._fields.index(name) for name in ("heard", "text", "hypotheses")]
_Line = tuple[int | str, Row | str]  # its place, and its row or why it has none
_Rows = Iterator[_Line]


class Logged(NamedTuple):
    log: Log
    scale: float  # the confidences as logged ran up to this
    skipped: list[str]


def read_logs(
    paths: str | Path | Sequence[str | Path],
    columns: Mapping[str, str],
    listed: Mapping[str, Sequence[str]],
    synonyms: Synonyms | None = None,
) -> Logged:
    """`columns` maps our names to the files' own. Rows of one call may be spread over several files."""
    paths = [paths] if isinstance(paths, str | Path) else paths
    for name in columns:
        if name not in Row._fields:
            raise AskwiseError(f'--column: a log has no column "{name}". {suggest(name, Row._fields)}')
    names = {name: columns.get(name, name) for name in Row._fields}
    builder, skipped, scales = LogBuilder(listed, synonyms), [], {}
    for place in dict.fromkeys(each if is_url(each) else Path(each).expanduser() for each in paths):
        rows, path = _rows(place, names, columns), name_of(place)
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
        raise AskwiseError(
            f"{name_of(paths[0]) if paths else 'LOG'}: there are no rows. Give a log with at least one call."
        )
    if builder.concepts() > MAX_CONCEPTS:
        raise AskwiseError(
            f"{name_of(paths[0])}: there are over the limit of {MAX_CONCEPTS} concepts. Check the concept column."
        )
    return Logged(builder.build(), next(iter(scales), 1), skipped)


def _scale(rows: list[Row]) -> int | None:
    """100 if most confidences are above 1, so that one stray number does not rescale a file. None without any."""
    numbers = []
    for row in rows:
        with suppress(Unusable):
            numbers.append(parse_confidence(row.confidence))
            numbers += [confidence or 0 for _, confidence in parse_hypotheses(row)[:1] if row.hypotheses]
    numbers = [number for number in numbers if number > 0]
    return (100 if 2 * sum(number > 1 for number in numbers) > len(numbers) else 1) if numbers else None


def _rows(place: str | Path, names: Mapping[str, str], mapped: Mapping[str, str]) -> _Rows:
    path = Path(place)
    if is_url(place) or path.is_dir() or has_conversations(path):
        with open_stores(place) as stores:
            yield from enumerate(stored_rows(stores), 1)
    elif path.suffix.lower() in (".jsonl", ".ndjson", ".json"):
        yield from spoken_first(_json_rows(read_bytes(path, MAX_MEGABYTES), path, names, mapped))
    else:
        yield from _sheet_rows(read_bytes(path, MAX_MEGABYTES), path, names, mapped)


def _columns(names: Mapping[str, str], has_named_text: bool, present: Collection[str]) -> list[str | None]:
    """For each of our columns, the one that stands for it among those `present`, which are column keys."""
    spellings = {name: map(column_key, (each, *_PROVIDERS.get(name, ()))) for name, each in names.items()}
    own = {name: next((key for key in keys if key in present), None) for name, keys in spellings.items()}
    if own["heard"] and not has_named_text:  # beside `heard`, a column of so common a name may be anything
        own["text"] = None
    return [*own.values()]


def _sheet_rows(content: bytes, path: Path, names: Mapping[str, str], mapped: Mapping[str, str]) -> _Rows:
    wanted = {names[name]: f"For {name}, use --column {name}=NAME" for name in (*REQUIRED, *mapped)}
    stand_ins = {"call": _PROVIDERS["call"], "heard": [names["text"], names["hypotheses"], *_PROVIDERS["text"]]}
    known = [*names.values(), *chain.from_iterable(_PROVIDERS.values())]
    for sheet in read_sheets(content, path, wanted, known, stand_ins):
        positions = {column_key(column): at for column, at in sheet.positions.items()}
        pick = itemgetter(*(positions[key] if key else -1 for key in _columns(names, "text" in mapped, positions)))
        for line, cells in sheet.records:
            yield sheet.place(line), sheet.fault(cells) or Row._make(pick([*cells, ""]))


def _json_rows(
    content: bytes, path: Path, names: Mapping[str, str], mapped: Mapping[str, str]
) -> Iterator[tuple[bool, _Line]]:
    """With each, whether it is from a typed chat."""
    columns_of = lru_cache(64)(partial(_columns, names, "text" in mapped))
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
            keys = columns_of(tuple(fields))
            row = Row._make(_text(fields[key]) if key else "" for key in keys)
            is_ours = any(keys[at] for at in _RESULTS)
            if not is_ours and read_response(record) is not None:  # a provider's, with the call and the concept added
                yield False, (line, row._replace(hypotheses=text, nbest=""))
            elif is_ours or keys[Row._fields.index("nbest")]:
                yield False, (line, row)
            else:
                problem = f'it has no "{names["heard"]}" or "text"; write null for silence, or use --column heard=NAME'
                yield False, (line, problem)
    for name in unseen.values():
        raise AskwiseError(f'--column {name}: no row of {path} has "{mapped[name]}". Check the name.')


def _text(value: Any) -> str:
    return "" if value is None else value if isinstance(value, str) else json.dumps(value)

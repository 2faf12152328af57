"""`askwise.init`: from a table to a domain folder."""

import json
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import yaml

from askwise.domain.domain import DOMAIN_FILE, Domain
from askwise.domain.schema import FORMAT, TaskSpec, json_schema
from askwise.domain.symbols import column_key
from askwise.english.columns import PRODUCTS, SHIFT_WORDS, WORDS, meaning_words
from askwise.tables import shapes
from askwise.tables.availability import EMPTY, EVERY, capacity_of, free_values
from askwise.tables.columns import Column, about_the_offer
from askwise.tables.hours_file import names_whose
from askwise.tables.load import BUNDLED, bundled_names, load_domain
from askwise.tables.proposal import Proposal, propose
from askwise.tables.shape_keys import COMMENTS, services_of, shape_keys
from askwise.tables.sheets import read_sheet
from askwise.tables.sheets.sources import EXCEL, USUAL_ENCODING, in_utf8, is_unicode
from askwise.tables.sheets.survey import find_table
from askwise.tables.sheets.writing import csv_lines, json_rows
from askwise.tables.synonyms import draft_synonyms
from askwise.tables.table_file import (
    MAX_MEGABYTES,
    Cells,
    read_columns,
    with_variants_filled,
    without_errors,
    without_stray_periods,
)
from askwise.util.endpoint import HOW_TO_NAME, named_endpoint
from askwise.util.errors import AskwiseError, suggest
from askwise.util.files import write_bytes
from askwise.util.terminal import printable
from askwise.util.validation import validate
from askwise.util.zones import machine_zone, zone_names

SCHEMA_FILE = "domain.schema.json"
_HOW_TO_ADD = "To use one, add it to ask or tell, where any user can hear it, or to keep, for results alone."
_TEMPLATE = """\
# yaml-language-server: $schema={schema}
format: {format}
table: {table}

# The zone of the table's dates and times, and of a caller's "tomorrow".
{timezone}

# What users choose by. The agent asks for these, and "any" is always an answer.
ask:{ask}

# What the agent says about the row that it finds. Any user can hear these. The first names the row.
tell:{tell}

# The columns that have an order, so that users can say "under 20", "later" or "the cheapest".
types: {types}
{keys}{only}{left_out}
# To reword a question or add words for a value, start from this:
# roles:
#   {role}: {{ask: "Which one would you like?", cues: [other, words, for, it]}}
# concepts:
#   {role}: {{synonyms: {{{value}: [another word]}}}}
"""


def init(
    table: str | Path,
    out: str | Path,
    *,
    ask: Sequence[str] | None = None,
    tell: Sequence[str] | None = None,
    only: Mapping[str, Sequence[str]] | None = None,
    sheet: str | None = None,
    hours: str | Path | None = None,
    encoding: str | None = None,
    synonyms: bool = False,
    overwrite: bool = False,
    log: Callable[[str], None] = lambda line: None,
) -> Domain:
    """Write a domain file and a copy of the table into `out`. What is not chosen is proposed.

    The name of a bundled domain gives a copy of that.
    With a table of working `hours`, the table's rows are services.
    `only` gives the values that a row on offer has in some columns. `log` is told what was left out.
    With `synonyms`, the language model that the environment names drafts some for the values that are asked.
    """
    endpoint = named_endpoint() if synonyms else None
    if synonyms and not endpoint:
        raise AskwiseError(f"--synonyms: no language model is named. {HOW_TO_NAME}")
    path, folder = Path(table).expanduser(), Path(out).expanduser()
    if str(table) in bundled_names() and not path.is_file():
        copied = {each.name: each.read_bytes() for each in (BUNDLED / table).iterdir()}
        _check_nothing_is_replaced(folder, copied, overwrite)
        return _write(folder, copied)
    encoding = encoding and validate(TaskSpec, {"encoding": encoding}, lambda _: "--encoding").encoding
    found = find_table(path, sheet, [*(ask or ()), *(tell or ())], MAX_MEGABYTES, encoding)
    spelled = {name.lower() if column_key(name.lower()) == column_key(name) else name: name for name in found.header}
    header = list(spelled)
    ask, tell = _columns(ask, header, "--ask"), _columns(tell, header, "--tell")
    chosen = {
        name: _listed(values)
        for key, values in (only or {}).items()
        for name in _columns([key], header, "--only") or ()
    }
    shown = path if found.suffix in (path.suffix.lower(), ".csv") else path.with_name(path.name + found.suffix)
    read = read_sheet(
        in_utf8(found.content, shown, encoding), shown, dict.fromkeys(found.header, str(path)), (), found.sheet
    )
    cells, _ = read_columns(read, shown, {name: read.positions[spelled[name]] for name in header})
    cells = with_variants_filled(cells, [name for name in header if meaning_words(name) & PRODUCTS])

    def columns_of(cells: Mapping[str, Cells]) -> dict[str, Column]:
        tidied = {name: without_stray_periods(without_errors(each)) for name, each in cells.items()}
        return {name: Column(name, tidied[name], _words(spelled.get(name, name), found.groups)) for name in cells}

    content, suffix, files, columns = found.content, found.suffix, dict[str, bytes](), columns_of(cells)
    if found.sheet:  # the file's other tables stay behind
        content, suffix = _as_rows({spelled[name]: cells[name] for name in header}), ".jsonl"
    is_as_given = shown == path and not found.sheet
    hours_name, working = None, None
    if hours:
        hours_name, working = _take_hours(Path(hours).expanduser(), folder, files, encoding)
    elif parts := shapes.shift_parts(columns):
        hours_name = path.name if is_as_given and path.resolve().parent == folder.resolve() else f"hours{suffix}"
        files[hours_name], services = content, services_of(cells, parts)
        content, suffix, is_as_given = (
            b"".join(csv_lines([[*services], *zip(*services.values(), strict=True)])),
            ".csv",
            False,
        )
        columns = columns_of(services)
    _check_days(columns, path)
    recognised = about_the_offer(columns)
    filters = free_values(columns, [*chosen, *(ask or ())], recognised, path)
    filters |= {name: values or [EMPTY] for name, values in chosen.items() if values != [EVERY]}
    hidden = [name for name in header if spelled[name] in found.hidden]
    keys, unasked, asked = shape_keys(columns, capacity_of(columns, filters), hours_name, working)
    proposal = propose(columns, ask, tell, hidden, [*filters, *unasked], {*recognised, *asked})
    if ask is None and keys.keys() & {"duration", "stay"}:
        proposal = proposal.for_a_diary(columns, asked)
    if hours_name:
        proposal = proposal.with_hours(columns, asked)
    if "stay" in keys:
        proposal = proposal._replace(typed=[columns[name] for name in unasked if columns[name].says_when])
    for name in unasked:
        proposal.left_out.pop(name, None)
    if (capacity := keys.get("capacity")) not in [*chosen]:  # a row without places is not offered anyway
        filters.pop(str(capacity), None)
    if not proposal.ask:
        raise AskwiseError(
            f"{path}: no column tells the rows apart and is recognisably about what is on offer. Name those to ask for "
            f"with --ask, and those that any user may hear with --tell. {suggest('', header)}"
        )

    beside = path.resolve().parent == folder.resolve() and is_as_given
    name = path.name if beside else f"table{suffix}"
    files[name] = content
    if not encoding and not all(is_unicode(files[each]) for each in files if Path(each).suffix.lower() not in EXCEL):
        encoding = USUAL_ENCODING
        log(f"The file is not Unicode, so {encoding} is assumed. If letters look wrong, name another with --encoding.")
    files[SCHEMA_FILE] = json.dumps(json_schema(), indent=1).encode() + b"\n"
    files[DOMAIN_FILE] = _domain_file(
        name, proposal, filters, keys | ({"encoding": encoding} if encoding else {})
    ).encode()
    with TemporaryDirectory() as trial:  # so that nothing is written unless it loads
        for each, content in files.items():
            (Path(trial) / each).write_bytes(content)
        try:
            domain = load_domain(trial)
        except AskwiseError as error:
            message = str(error).replace(str(Path(trial) / name), str(path))
            raise AskwiseError(message.replace(str(Path(trial) / DOMAIN_FILE), DOMAIN_FILE)) from None
    for given in (Path(each).expanduser() for each in (path, hours) if each):
        if given.resolve().parent == folder.resolve() and (given != path or beside or given.name == hours_name):
            files.pop(given.name, None)
    _check_nothing_is_replaced(folder, files, overwrite)
    if endpoint:
        files[DOMAIN_FILE] += draft_synonyms(domain, endpoint, log).encode()
    domain = _write(folder, files)
    if proposal.left_out:
        log(f"{_left_out(proposal)} {_HOW_TO_ADD}")
    if keys:
        listed = ", ".join(f"{key}: {_value(value)}" for key, value in keys.items())
        log(printable(f"The rows look like things to book, with {listed}."))
    if filters:
        offered, rows = sum(len((task.plain or task).table) for task in domain.tasks.values()), len(cells[header[0]])
        log(printable(f"{offered:,} of the {rows:,} rows are on offer, by {json.dumps(filters, ensure_ascii=False)}."))
    return domain


def _check_nothing_is_replaced(folder: Path, files: dict[str, bytes], overwrite: bool) -> None:
    for each in reversed(files):
        if (folder / each).exists() and not overwrite and each != SCHEMA_FILE:
            raise AskwiseError(f"{folder / each} exists already. Add --overwrite to replace it, or change --out.")


def _write(folder: Path, files: Mapping[str, bytes]) -> Domain:
    for name, content in files.items():
        write_bytes(folder / name, content)
    return load_domain(folder.resolve())


def _as_rows(cells: Mapping[str, Cells]) -> bytes:
    return json_rows(dict(zip(cells, row, strict=True)) for row in zip(*cells.values(), strict=True))


def _take_hours(path: Path, folder: Path, files: dict[str, bytes], encoding: str | None) -> tuple[str, Column | None]:
    """Adds the file. Returns its name, and its column for whose hours they are."""
    found = find_table(path, None, [*SHIFT_WORDS], MAX_MEGABYTES, encoding)
    name = path.name if path.resolve().parent == folder.resolve() else f"hours{found.suffix}"
    files[name] = found.content
    if not (whose := next(filter(names_whose, found.header), None)):
        return name, None
    sheet = read_sheet(in_utf8(found.content, path, encoding), path, {whose: str(path)}, (), found.sheet)
    return name, Column(whose.lower(), read_columns(sheet, path, sheet.positions)[0][whose], meaning_words(whose))


def _words(name: str, groups: Mapping[str, str]) -> set[str]:
    """Under `Owner`, a `Name` is the owner's."""
    return meaning_words(name) | (meaning_words(groups.get(name, "")) & (WORDS["insiders"] | WORDS["customers"]))


def _check_days(columns: Mapping[str, Column], path: Path) -> None:
    """A diary may give each day only once, above its times."""
    times = [each for each in columns.values() if each.type == "time" and each.counts.total() == each.rows]
    for column in columns.values() if times else ():
        if column.words <= {"date", "day"} and column.says_when and None in column.cells:
            raise AskwiseError(
                f'{path}: "{column.name}" is empty in row {list(column.cells).index(None) + 1} of the table, which '
                "has a time. Give every row its day, or merge each day's cells."
            )


def _listed(given: Sequence[str]) -> list[str]:
    return [each.strip() for each in given.split(",") if each.strip()] if isinstance(given, str) else list(given)


def _columns(chosen: Sequence[str] | None, header: list[str], option: str) -> list[str] | None:
    names = {column_key(name): name for name in header}
    chosen = chosen if chosen is None else _listed(chosen)
    for name in chosen or ():
        if column_key(name) not in names:
            raise AskwiseError(f'{option}: the table has no column "{name.strip()}". {suggest(name.strip(), header)}')
    return None if chosen is None else list(dict.fromkeys(names[column_key(name)] for name in chosen))


def _left_out(proposal: Proposal) -> str:
    return printable(f"Left out: {', '.join(f'{name} ({why})' for name, why in proposal.left_out.items())}.")


def _domain_file(
    table: str, proposal: Proposal, only: Mapping[str, list[str]], keys: Mapping[str, str | list[str]]
) -> str:
    first, zone = proposal.ask[0], machine_zone().key
    return _TEMPLATE.format(
        schema=SCHEMA_FILE,
        format=FORMAT,
        table=_scalar(table),
        timezone=f"timezone: {zone}" if zone in zone_names() else "# timezone: Europe/London",
        ask=_listing(proposal.ask),
        tell=_listing(proposal.tell),
        types=yaml.safe_dump(proposal.types, default_flow_style=True, allow_unicode=True, width=2**20).strip(),
        keys="".join(f"\n# {COMMENTS[key]}\n{key}: {_value(value)}\n" for key, value in keys.items()),
        only=f"\n# The rows that are on offer.\nonly: {json.dumps(only, ensure_ascii=False)}\n" if only else "",
        left_out=f"\n# {_left_out(proposal)}\n# {_HOW_TO_ADD}\n" if proposal.left_out else "",
        role=_scalar(first.name),
        value=_scalar(next(iter(first.examples), "value")),
    )


def _listing(columns: list[Column]) -> str:
    width, lines = max((len(_scalar(column.name)) for column in columns), default=0), []
    for column in columns:
        examples = ", ".join(example[:30] for example in column.examples) + ", ..." * (len(column.counts) > 3)
        about = f"{len(column.counts):,} values: {printable(examples)}" if column.counts else "from the hours"
        lines.append(f"\n  - {_scalar(column.name):{width}}  # {about}")
    return "".join(lines) or " []"


def _value(value: str | list[str]) -> str:
    if isinstance(value, list):
        return f"[{', '.join(value)}]"
    return value if value.isdecimal() else _scalar(value)


def _scalar(text: str) -> str:
    return yaml.safe_dump([text], default_flow_style=True, allow_unicode=True, width=2**20).strip()[1:-1]

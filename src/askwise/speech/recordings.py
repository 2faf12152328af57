"""A folder of real recordings, with their true values."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from askwise.domain.domain import Domain
from askwise.domain.symbols import ANY, fold, tidy
from askwise.tables.sheets import read_rows
from askwise.util.errors import AskwiseError, suggest
from askwise.util.files import read_bytes

SOUNDS = ".wav", ".flac", ".ogg", ".opus", ".mp3", ".aif", ".aiff", ".au", ".m4a", ".webm"
_COLUMNS = "file", "concept", "value"


class Recording(NamedTuple):
    path: Path
    concept: str
    value: str


def read_recordings(folder: Path, domain: Domain) -> list[Recording]:
    """From the folder's one table or, without a table, from folders named CONCEPT/VALUE."""
    if not folder.is_dir():
        raise AskwiseError(f"--recordings: there is no folder {folder}. Check the path.")
    visible = [each for each in sorted(folder.iterdir()) if not each.name.startswith((".", "~"))]
    tables = [each for each in visible if each.suffix.lower() in (".csv", ".tsv", ".xlsx")]
    if len(tables) > 1:
        raise AskwiseError(f"{folder} has both {tables[0].name} and {tables[1].name}. Keep the one with the values.")
    found = [_checked(domain, *each) for each in (_from_table(tables[0]) if tables else _from_names(folder))]
    if not found:
        raise AskwiseError(
            f"{folder} has no recordings with values. Add a CSV file with the columns {', '.join(_COLUMNS)}, or put "
            "them in folders CONCEPT/VALUE."
        )
    return list(dict.fromkeys(found))


def _from_table(table: Path) -> Iterator[tuple[str, Path, str, str]]:
    for place, cells in read_rows(read_bytes(table, 50), table, dict.fromkeys(_COLUMNS, "--recordings")):
        file, concept, value = (cells[name] for name in _COLUMNS)
        yield place, table.parent / file.strip().replace("\\", "/"), tidy(concept), tidy(value)


def _from_names(folder: Path) -> Iterator[tuple[str, Path, str, str]]:
    for path in sorted(folder.rglob("*")):
        parts = path.relative_to(folder).parts
        if path.suffix.lower() in SOUNDS and not any(part.startswith(".") for part in parts):
            if len(parts) != 3:
                raise AskwiseError(
                    f"{path}: its value is not given. Move it to a folder CONCEPT/VALUE, or add a table."
                )
            yield str(path), path, parts[0], parts[1]


def _checked(domain: Domain, place: str, path: Path, name: str, value: str) -> Recording:
    concepts = {fold(each): domain.concept_of.get(each, each) for each in (*domain.concepts, *domain.roles)}
    if (concept := concepts.get(fold(name))) is None:
        raise AskwiseError(f'{place}: the domain has no concept "{name}". {suggest(name, domain.concepts)}')
    values = {fold(each): each for each in domain.vocabulary(concept)}
    if (spelled := values.get(fold(value)) or (fold(value) == "any" and values.get(ANY))) in (None, False):
        raise AskwiseError(f'{place}: {concept} has no value "{value}". {suggest(value, domain.concepts[concept])}')
    if not path.is_file():
        raise AskwiseError(f"{place}: there is no file {path}. Give its path from the table's folder.")
    return Recording(path, concept, str(spelled))

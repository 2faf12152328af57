"""The agent's sentences by key: those of sentences.yaml, under a domain's own `wording`."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import yaml

from askwise.domain.templates import fill, placeholders
from askwise.util.errors import AskwiseError, suggest
from askwise.util.validation import Locate

FILE = Path(__file__).parent / "sentences.yaml"
DEFAULTS: dict[str, str] = yaml.load(FILE.read_bytes(), yaml.BaseLoader)
# A wording may leave these placeholders out. Every other one holds something that the caller has to hear.
OPTIONAL = frozenset(
    (
        "label",
        "topic",
        "topics",
        "kinds",
        "total",
        "count",
        "options",
        "wishes",
        "words",
        "weekday",
        "written",
        "place",
        "task",
    )
)


class Sentences:
    """Call it with a key, and with what fills that key's placeholders."""

    def __init__(self, wording: Mapping[str, str]) -> None:
        self._wording = wording

    def __call__(self, key: str, /, **fillers: object) -> str:
        template = self._wording.get(key) or DEFAULTS[key]
        return fill(template, {name: str(filler) for name, filler in fillers.items()})

    def listing(self, items: Sequence[str], key: str = "list_or") -> str:
        """Join items as in "a, b or c". Semicolons part them if they have commas of their own."""
        if len(items) < 2:
            return "".join(items)
        mark = "; " if any(", " in item for item in items) else ", "
        return self(key, first=mark.join(items[:-1]), last=items[-1])


PLAIN = Sentences({})  # for where there is no domain


def check_wording(wording: Mapping[str, str], locate: Locate) -> None:
    for key, template in wording.items():
        if problem := _problem(key, template):
            raise AskwiseError(f"{locate(('wording', key))}: {problem}")


def _problem(key: str, template: str) -> str | None:
    if key not in DEFAULTS:
        return f'there is no sentence "{key}". {suggest(key, DEFAULTS)} All the keys are in {FILE}.'
    if not template.strip():
        return f"the wording of {key} is empty. Write one, or remove the key."
    known, used = placeholders(DEFAULTS[key]), placeholders(template)
    for name in used:
        if name not in known:
            hint = f"It has {', '.join(f'{{{each}}}' for each in known)}." if known else "It has no placeholders."
            return f"{key} cannot use {{{name}}}. {hint}"
    for name in known:
        if name not in used and name not in OPTIONAL:
            return f'{key} leaves out {{{name}}}, which the caller has to hear. Put it in, as in "{DEFAULTS[key]}"'
    return None

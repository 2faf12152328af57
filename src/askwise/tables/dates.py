"""Rewrites dates in figures as ISO, so that what `05/02/2027` means does not depend on the rows around it."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from askwise.domain.graph import Node
from askwise.domain.schema import DomainSpec
from askwise.domain.types import Type, propose_type
from askwise.english.columns import DATE_NAMES, meaning_words
from askwise.util.errors import AskwiseError
from askwise.util.moments import as_iso, day_first, is_ambiguous

# For each column or concept of dates, whether its day comes first. It is None where no date depends on that.
DayFirst = dict[str, bool | None]
SAMPLED = 200  # values of a column, which are enough to propose its type
_SHORT_YEAR = re.compile(r"(?P<first>[23]\d)[-/.]\d\d[-/.](?P<last>\d\d)\b")
_VERSION = re.compile(r"\d\d?\.\d\d?\.\d\d")  # `1.2.10`, which is a date only under a name such as `day`


def column_type(name: str, values: Sequence[str]) -> Type | None:
    """The type that `init` proposes. Dates in figures are dates, whether the day or the month comes first."""
    if not meaning_words(name) & DATE_NAMES and any(map(_VERSION.fullmatch, values)):
        return propose_type(name, values)
    return propose_type(name, rewritten_values(values[:SAMPLED], starts_with_day=True))


def judge_order(column: str, cells: Sequence[str | None], path: Path, lines: Sequence[int]) -> bool | None:
    """Whether the day comes first in a column of dates. It is an error if that matters and the cells do not agree."""

    def place_of(cell: str) -> str:
        return f"{path}:{lines[cells.index(cell)]}"

    values = [cell for cell in dict.fromkeys(cells) if cell]
    if _starts_with_short_year(values):
        raise AskwiseError(
            f'{place_of(values[0])}: the dates in "{column}", such as {values[0]}, could start with the year. '
            "Write the year in full, as in 2027-05-03."
        )
    showing = {day_first(value): value for value in reversed(values)}
    if True in showing and False in showing:
        raise AskwiseError(
            f'{place_of(showing[False])}: in "{column}", {showing[False]} starts with the month, but {showing[True]} '
            f"({place_of(showing[True])}) starts with the day. Write the dates as 2027-05-03, with the year first."
        )
    if True in showing or False in showing:
        return True in showing
    if unclear := next(filter(is_ambiguous, values), None):
        raise AskwiseError(
            f'{place_of(unclear)}: {unclear} could start with the day or the month, and no other date in "{column}" '
            f"shows which. Write the dates with the year first, as {as_iso(unclear, True)} or {as_iso(unclear, False)}."
        )
    return None


def _starts_with_short_year(values: Sequence[str]) -> bool:
    """`27-02-05` and `27-02-08` are likelier to be days of one year than the same day of two years far apart."""
    found = [each for value in values if (each := _SHORT_YEAR.match(value))]
    ends = [int(each["last"]) for each in found]
    return len({each["first"] for each in found}) in (1, 2) and max(ends) - min(ends) > 1


def rewritten(cells: Sequence[str | None], starts_with_day: bool | None) -> list[str | None]:
    spelling = {cell: as_iso(cell, starts_with_day) for cell in set(cells) if cell}
    return [cell and spelling[cell] for cell in cells]


def rewritten_values(values: Iterable[str], starts_with_day: bool | None) -> list[str]:
    return [as_iso(value, starts_with_day) for value in values]


def with_iso_dates(spec: DomainSpec, by_concept: DayFirst) -> DomainSpec:
    """Rewrites the dates that the file's concepts and conditions name, as those of its tables were."""
    concepts = dict(spec.concepts)
    for name in concepts.keys() & by_concept.keys():
        concept, order = concepts[name], by_concept[name]
        concepts[name] = concept.model_copy(
            update={
                "values": concept.values and rewritten_values(concept.values, order),
                "synonyms": {as_iso(value, order): words for value, words in concept.synonyms.items()},
                "prior": concept.prior and {as_iso(value, order): weight for value, weight in concept.prior.items()},
            }
        )
    by_role = {role: by_concept[spec.concept_of(role)] for role in spec.roles if spec.concept_of(role) in by_concept}
    return spec.model_copy(update={"concepts": concepts, "graph": spec.graph and _rewritten_node(spec.graph, by_role)})


def _rewritten_node(node: Node, by_role: DayFirst) -> Node:
    when = node.when | {role: rewritten_values(node.when[role], by_role[role]) for role in node.when if role in by_role}
    children = [_rewritten_node(child, by_role) for child in node.children]
    return node.model_copy(update={"when": when, "all": node.all and children, "one": node.one and children})

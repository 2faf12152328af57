"""Column names, headers of two rows, and the row of units below a header."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import zip_longest

from askwise.domain.symbols import tidy

_QUALIFIERS = re.compile(r"from|to|until|till|min|max|low|high|in|out|first|last")
_UNIT = re.compile(
    r"[(\[].*[)\]]|[-\u2013\u2014$€£¥%#]|°[cf]?|[dmyhs]+([-/.: ]+[dmyhs]+)+|(in )?(units?|usd|eur|gbp|chf|dollars|euros"
    r"|pounds|percent|count|number|[kcm]?m[2²]?|mi|miles|ft|sq ?ft|[km]?g|lbs?|oz|m?l|kcal|s|sec|mins?|minutes|h|hrs?"
    r"|hours|days|years|pcs|people|persons|text|date|time)|[^\d\s]{1,4} ?(/|per) ?[^\d\s]+|per \w+"
)


def column_groups(upper: Sequence[str], lower: Sequence[str]) -> list[str]:
    """A merged cell is saved as one name and then gaps."""
    groups: list[str] = []
    for above, below in zip_longest(upper, lower, fillvalue=""):
        groups.append(tidy(above) or (groups[-1] if groups and below.strip() else ""))
    return groups


def joined_header(upper: Sequence[str], lower: Sequence[str]) -> list[str] | None:
    """The names in two rows, if the upper has groups over the lower. A name that says too little takes its group's."""
    pairs = [(tidy(above), tidy(below)) for above, below in zip_longest(upper, lower, fillvalue="")]
    groups = column_groups(upper, lower)
    sizes, repeats = Counter(groups), Counter(below for _, below in pairs)
    grouped = [(group, below) for group, (_, below) in zip(groups, pairs, strict=True) if group and sizes[group] > 1]
    alone = [(above, below) for above, below in pairs if above and sizes[above] == 1]
    if len(set(groups)) < 2 or not grouped or any(below not in ("", above) for above, below in alone):
        return None
    if not all(below and below != group and not below[0].isdigit() for group, below in grouped):
        return None
    return [
        f"{group} {below}" if (group, below) in grouped and _says_little(below, repeats[below]) else below or above
        for group, (above, below) in zip(groups, pairs, strict=True)
    ]


def _says_little(name: str, columns: int) -> bool:
    return columns > 1 or bool(_QUALIFIERS.fullmatch(name.casefold()))


def is_units_row(cells: Sequence[str], following: Sequence[Sequence[str]]) -> bool:
    """It has nothing but units, and one of them stands over figures."""
    filled = {at: text for at, cell in enumerate(cells) if (text := tidy(cell).casefold())}

    def is_over_figures(at: int) -> bool:
        below = [cell for row in following for cell in row[at : at + 1] if cell.strip()]
        return 2 * sum(any(map(str.isdigit, cell)) for cell in below) > len(below)

    return all(map(_UNIT.fullmatch, filled.values())) and any(map(is_over_figures, filled))

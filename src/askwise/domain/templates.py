"""Sentence templates. A placeholder is only ever looked up, and what fills it is never read again."""

import re
from collections.abc import Mapping

_PLACEHOLDER = re.compile(r"\{([^{}]+)\}")
ROW = "row."  # `{row.name}` is the booked row's cell in the column `name`


def placeholders(template: str) -> list[str]:
    return _PLACEHOLDER.findall(template)


def fill(template: str, values: Mapping[str, str]) -> str:
    return _PLACEHOLDER.sub(lambda found: values[found[1]], template)

"""Figures as they are spoken in English."""

import re
from functools import cache

from unicode_rbnf import FormatPurpose, RbnfEngine

_CURRENCIES = {"$": "dollars", "£": "pounds", "€": "euros"}
_NUMBER = re.compile(
    r"(?<![\w.,:])(?P<currency>[$£€])?(?P<whole>\d{1,3}(?:,\d{3})+|\d+)(?:(?P<mark>[:.])(?P<rest>\d+))?"
    r"(?:(?P<ordinal>st|nd|rd|th)| ?(?P<half>[ap]m))?(?!\w|[.,:]\d)",
    re.IGNORECASE,
)


@cache
def _engine() -> RbnfEngine:
    return RbnfEngine.for_language("en")


def spelled_out(text: str) -> str:
    """With figures as words: `7:30 pm` is seven thirty pm, and a code such as `98101` goes digit by digit."""
    return _NUMBER.sub(_in_words, text).replace(" & ", " and ")


def _in_words(found: re.Match[str]) -> str:
    currency, whole, mark, rest, ordinal, half = found.groups("")
    digits = whole.replace(",", "")
    is_code = len(digits) > 12 or (not (currency or mark) and digits == whole and (len(whole) > 4 or whole[0] == "0"))
    words = [*map(number_in_words, digits)] if is_code else [number_in_words(digits, bool(ordinal))]
    if len(rest) == 2 and (mark == ":" or currency or half):
        minutes = (
            ["o'clock"] * (not currency and not half)
            if rest == "00"
            else ["oh"] * (rest[0] == "0") + [number_in_words(rest)]
        )
        words += [_CURRENCIES.get(currency, ""), *minutes]
    else:
        words += [*(["point", *map(number_in_words, rest)] if rest else ()), _CURRENCIES.get(currency, "")]
    return " ".join(filter(None, [*words, half]))


def number_in_words(digits: str, ordinal: bool = False) -> str:
    return _engine().format_number(int(digits), FormatPurpose.ORDINAL if ordinal else FormatPurpose.CARDINAL).text

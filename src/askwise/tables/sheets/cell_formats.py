"""The text that Excel shows for a value under a cell's format.

The libraries for this get Excel's own format for phone numbers wrong, or round half to even.
"""

import operator
import re
from datetime import date, datetime, time, timedelta
from decimal import ROUND_HALF_UP, Context, Decimal
from functools import lru_cache

_TOKEN = re.compile(r'(?is)"[^"]*"|[\\_*].|\[[^]]*]|general|am/pm|a/p|e[-+]|d+|m+|y+|h+|s+|.')
_CONDITION = re.compile(r"\[(<=|>=|<>|<|>|=) ?(-?\d+(?:\.\d+)?)]")
_COMPARE = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge, "=": operator.eq}
_DIGITS = "0", "#", "?"
_EXACT = Context(prec=1000, rounding=ROUND_HALF_UP)
MAX_FORMAT = 255  # characters, as in Excel


def shown(value: object, cell_format: str) -> str:
    if isinstance(value, timedelta):
        hours, minutes = divmod(round(value.total_seconds() / 60), 60)
        return f"{hours}:{minutes:02}"
    if isinstance(value, date | time):
        return _moment(value, [token.lower() for token in _sections(cell_format)[0]])
    if isinstance(value, int | float) and not isinstance(value, bool):
        return _number(value, cell_format)
    return "" if value is None else str(value).upper() if isinstance(value, bool) else str(value)


@lru_cache(256)
def _sections(cell_format: str) -> list[list[str]]:
    """For positive numbers, negative ones and zero, unless they have conditions of their own."""
    sections: list[list[str]] = [[]]
    for token in _TOKEN.findall(cell_format[:MAX_FORMAT]):
        if token == ";":
            sections.append([])
        else:
            sections[-1].append(token)
    return sections[:3]


def _moment(value: date | time, tokens: list[str]) -> str:
    """The parts that are shown, in a spelling that cannot be misread: 03/05/27 depends on where the file is opened."""
    letters, parts = {token[0] for token in tokens}, []
    has_time = bool(letters & {"h", "s"}) or isinstance(value, time)
    if isinstance(value, date):
        if {"d", "dd"} & {*tokens} or not (has_time or letters & {"d", "m", "y"}):
            parts.append(f"{value:%Y-%m-%d}")
        else:
            names = {"%A": "d" in letters, "%B": "m" in letters and not has_time, "%Y": "y" in letters}
            parts += [value.strftime(name) for name, is_shown in names.items() if is_shown]
    if isinstance(value, datetime | time) and has_time and not (parts and not value.hour and not value.minute):
        rest = f"{value:%M:%S}".removesuffix(":00" if "s" in letters else f"{value::%S}")
        if {"am/pm", "a/p"} & {*tokens}:
            parts.append(f"{value.hour % 12 or 12}:{rest} {'AM' if value.hour < 12 else 'PM'}")
        else:
            parts.append(f"{value.hour:{'' if 'h' in tokens and not parts else '02'}}:{rest}")
    return " ".join(parts)


def _number(value: float, cell_format: str) -> str:
    if cell_format == "General" or not abs(value) < 1e100:
        return f"{value:.15g}" if isinstance(value, float) else str(value)
    tokens, sign = _section(value, _sections(cell_format))
    size = Decimal(f"{abs(value):.15g}")
    if {"e+", "e-", "@"} & {token.lower() for token in tokens} or re.search(r"[?#]/[?#\d]", "".join(tokens)):
        return f"{value:.15g}"  # nobody would say an exponent, and a fraction is not always exact
    text = [f"{size:f}" if token.lower() == "general" else _literal(token) for token in tokens]
    if places := [at for at, token in enumerate(tokens) if token in _DIGITS]:
        point = tokens.index(".") if "." in tokens else len(tokens)
        whole, part = [at for at in places if at < point], [at for at in places if at > point]
        commas = [at for at, token in enumerate(tokens) if token == "," and at > places[0]]
        size = size.scaleb(2 * tokens.count("%") - 3 * sum(at > places[-1] for at in commas))
        before, _, after = f"{size.quantize(Decimal(1).scaleb(-len(part)), context=_EXACT):f}".partition(".")
        for at in (*places, *commas):
            text[at] = ""
        least_whole, least_part = (len("".join(tokens[at] for at in each).lstrip("#?")) for each in (whole, part[::-1]))
        before, after = before.lstrip("0").zfill(least_whole), after.rstrip("0").ljust(least_part, "0")
        if before and any(at < places[-1] for at in commas):
            before, whole = f"{int(before):,}", whole[-1:]
        for at in reversed(whole[1:]):  # from the right, and the first place takes what is left
            before, text[at] = before[:-1], before[-1:]
        if point < len(tokens):
            text[point] = f".{after}" * bool(after)
        first = whole[0] if whole else point
        text[first] = before + text[first]
    written = " ".join("".join(text).split())
    return written.replace("-", "0") if not value and re.fullmatch(r"\W+ ?-|- ?\W+", written) else sign + written


def _section(value: float, sections: list[list[str]]) -> tuple[list[str], str]:
    """The one that applies, and the minus that it leaves to us."""
    conditions = [next(filter(None, map(_CONDITION.fullmatch, each)), None) for each in sections]
    if any(conditions):
        for tokens, found in zip(sections, conditions, strict=True):
            if not found or _COMPARE.get(found[1], operator.ne)(value, float(found[2])):
                return tokens, "-" * (value < 0)
        return ["General"], "-" * (value < 0)
    if value < 0 and len(sections) > 1:
        return sections[1], ""
    return sections[2 if not value and len(sections) > 2 else 0], "-" * (value < 0)


def _literal(token: str) -> str:
    if token.startswith("[$"):  # a currency, before its locale
        return token[2:-1].partition("-")[0]
    return "" if token[0] in "[_*" else token[1:] if token[0] == "\\" else token.strip('"')

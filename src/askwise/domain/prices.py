"""Adds prices up, and writes the sum as the table writes them."""

import re
from collections.abc import Sequence
from decimal import Decimal

from askwise.domain.types import ANY_DAY, Scale

_MONEY = Scale("money", [])
_FORM = re.compile(r"(?P<before>[$€£]? ?)[\d., ]*?(?P<cents>[.,]\d\d?)?(?P<after> ?(?:[$€£]|[A-Z]{3}\b))?(?: [^\d]*)?")


def total_price(cells: Sequence[str | None], places: int) -> str:
    """The sum of some prices for so many places. It is empty unless all are amounts in one currency."""
    amounts = [_MONEY.place(cell, ANY_DAY) if cell else None for cell in cells]
    forms = [_FORM.fullmatch(cell) for cell, amount in zip(cells, amounts, strict=True) if cell and amount]
    currencies = {form and (form["before"] + (form["after"] or "")).strip() for form in forms}
    if None in amounts or None in currencies or len(currencies - {""}) > 1:
        return ""
    if not forms or (len(cells) == 1 and places == 1):
        return cells[0] or ""
    form = max(filter(None, forms), key=lambda each: (bool(each["before"] or each["after"]), bool(each["cents"])))
    total = places * sum(Decimal(repr(amount)) for amount in amounts)
    figures = f"{total:.2f}" if form["cents"] or total % 1 else f"{total:.0f}"
    return f"{form['before']}{figures.replace('.', (form['cents'] or '.')[0])}{form['after'] or ''}"

"""Dates, times, counts, money and digits: `read` finds them, and `Quantities` makes them values of a domain."""

from askwise.english.quantities.mentions import Quantities
from askwise.english.quantities.reader import read

__all__ = ["Quantities", "read"]

"""Dates, times, counts, money and digits: `read` finds them, and `Quantities` makes them values of a domain."""

from askwise.nlu.quantities.mentions import Quantities
from askwise.nlu.quantities.reader import read

__all__ = ["Quantities", "read"]

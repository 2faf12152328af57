"""What the reader finds. A day or a month is a `Moment`, which holds as much of the date as was said."""

from datetime import date, timedelta
from enum import IntEnum
from typing import NamedTuple

from askwise.util.moments import Moment

DOUBTED = 0.5  # the confidence in a guess


class Days(NamedTuple):
    first: date
    last: date


class Time(NamedTuple):
    minutes: tuple[int, ...]  # after midnight; two if either half of the day may be meant


class Hours(NamedTuple):
    """A part of the day, in minutes after midnight."""

    start: int
    stop: int


class Duration(NamedTuple):
    amount: float
    unit: str

    @property
    def length(self) -> timedelta:
        days = {"minute": 1 / 1440, "hour": 1 / 24, "week": 7, "fortnight": 14, "month": 30, "year": 365}.get(
            self.unit, 1
        )
        return timedelta(minutes=round(self.amount * days * 1440))


class Number(NamedTuple):
    figures: str
    minutes: tuple[int, ...] = ()  # the times that it may stand for, as 630 may


class Digits(NamedTuple):
    """Several words that spell one string, such as "nine oh five"."""

    figures: str
    minutes: tuple[int, ...] = ()


class Money(NamedTuple):
    figures: str
    currency: str


class People(NamedTuple):
    total: int
    age: str = ""  # "adult" or "child", if all are said to be that


class Between(NamedTuple):
    """An interval. Its ends keep their own words, since each may be for a role of its own."""

    first: "Span"
    last: "Span"


Quantity = Moment | Days | Time | Hours | Duration | Number | Digits | Money | People | Between


class Trust(IntEnum):
    SURE = 0
    CHANCE = 1  # the words often mean something else, as "sat" and "first" do
    GUESS = 2  # it may well be misread, and should be checked


class Span(NamedTuple):
    start: int
    end: int
    quantity: Quantity
    trust: Trust = Trust.SURE

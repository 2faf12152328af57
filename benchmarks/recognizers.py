"""The reader of quantities on the English specifications of Microsoft's Recognizers-Text.

    python benchmarks/recognizers.py [--tuning]

Of the cases with one result, those count as said about a booking that are:
- a date, a time or a stretch of either that is not over yet and lasts at most 31 days, or such a bound;
- a duration from a minute to 31 days;
- a range of numbers whose ends have at most two decimals and are not negative, and that is not put as in mathematics.
Recurrences, time zones, times with seconds and bare years are left out.

A case is right if all of it is read as the specification has it, with both halves of the day where it gives both. It is
silently wrong if anything else is read and trusted, even a part of it. What is only guessed, and so would be checked,
counts as not read. Where "the evening" or "early May" begins is a convention, so such a stretch is right if it holds
the middle of theirs and is at most twice as long. A stretch may end on its last day or the next, and one of the days
to come may start today or tomorrow. Whether a bound includes its date or time is not compared.

A hash splits the cases. With --tuning the errors of one half are listed, and the other half is not scored.
"""

import json
import os
import re
import sys
import zlib
from collections import Counter
from datetime import datetime, time, timedelta
from pathlib import Path

from measure import Targets

from askwise.nlu.lexicon import Mention
from askwise.nlu.quantities import read
from askwise.nlu.quantities.almanac import days_of
from askwise.nlu.quantities.kinds import Between, Days, Digits, Duration, Hours, Money, Number, People, Time, Trust
from askwise.nlu.ranges import marker
from askwise.nlu.spotting import Spotted
from askwise.nlu.words import words
from askwise.util.moments import Moment

DATA = Path(os.environ["ASKWISE_DATA"]) / "recognizers"
MONTH, DAY = timedelta(31), timedelta(1)
OUTCOMES = "right", "silently wrong", "not read"


class Case:
    def __init__(self, spec):
        self.text, (self.result,) = spec["Input"], spec["Results"]
        self.now = datetime.fromisoformat(spec.get("Context", {}).get("ReferenceDateTime", "2000-01-01")[:19])
        self.type, resolution = self.result["TypeName"].split(".")[-1], self.result.get("Resolution") or {}
        self.values = resolution.get("values", [resolution])
        self.is_tuning = zlib.crc32(self.text.encode()) % 2 == 0

    def point(self, text):
        """A time alone is put on the day of the clock."""
        try:
            return datetime.fromisoformat(text if "-" in text else f"{self.now.date()} {text}")
        except ValueError:
            return None

    def ends(self, value):
        return [self.point(value.get(key) or value.get("value", "-")) for key in ("start", "end")]

    def is_to_come(self, value):
        known = [end for end in self.ends(value) if end]
        today = datetime.combine(self.now, time())
        return bool(known) and (known[-1] > today if self.type == "daterange" and known[1:] else known[-1] >= today)

    def is_about_a_booking(self):
        if self.type == "numberrange":
            is_plain = not re.search(r"[<>=≤≥]|equal", self.result["Text"])
            return is_plain and bool(re.fullmatch(r".(\d+(\.\d\d?)?)?,(\d+(\.\d\d?)?)?.", self.values[0]["value"]))
        if self.type in ("set", "timezone") or any("timezone" in value for value in self.values):
            return False
        if self.type == "duration":
            return any(
                each.get("value", "").isdecimal() and 60 <= int(each["value"]) <= 31 * 86400 for each in self.values
            )
        for value in filter(self.is_to_come, self.values):
            known = [end for end in self.ends(value) if end]
            if known[-1] - known[0] <= MONTH and not re.search(r"^\d{4}$|T\d\d:\d\d:(?!00)", value["timex"]):
                return True
        return False

    def outcome(self):
        sentence = words(self.text)
        start = len(words(self.text[: self.result["Start"]]))
        stop = len(words(self.text[: self.result["End"] + 1]))
        spans = [span for span in read(sentence, self.now) if span.start < stop and span.end > start]
        if self.type != "numberrange":  # as in a chat, a bare number is an hour only after a word that says so
            spans = [span for span in spans if is_temporal(span, sentence, self.type)]
        self.read = [span.quantity for span in spans]
        if not spans or any(span.trust == Trust.GUESS for span in spans):
            return "not read"
        found = marker(Spotted(sentence, [], [], [], []), Mention(spans[0].start, spans[-1].end, []))
        relation = found.relation if found and ("number" in found.types) == (self.type == "numberrange") else ""
        is_right = self.has_numbers(relation) if self.type == "numberrange" else self.has_moments(relation)
        return "right" if is_right else "silently wrong"

    def has_numbers(self, relation):
        """Whether the ends of "between 20 and 30" are in it is a convention."""
        (said, *others), gold = self.read, self.values[0]["value"]
        ends = [end.quantity for end in said] if isinstance(said, Between) else [said]
        if others or not all(isinstance(end, Number | Money | People) for end in ends):
            return False
        if len(ends) == 2:
            return gold[1:-1] == f"{ends[0][0]},{ends[1][0]}"
        return gold == {"<": "(,{})", "<=": "(,{}]", ">": "({},)", ">=": "[{},)", "": "[{0},{0}]"}[relation].format(
            said[0]
        )

    def has_moments(self, relation):
        if self.type == "duration":
            lengths = [each.length.total_seconds() if isinstance(each, Duration) else None for each in self.read]
            return [f"{length:.0f}" for length in lengths if length] == [self.values[0].get("value")] and not lengths[
                1:
            ]
        mine = stretches(self.read, self.now)
        gold = [value for value in self.values if self.is_to_come(value)] or self.values[-1:]
        soonest = [
            value for value in gold if self.ends(value)[0] is None or self.ends(value)[0] - self.ends(gold[0])[0] < DAY
        ]
        has_time = any(not isinstance(each, Moment | Days) and not is_dated(each) for each in self.read)
        return (
            bool(mine)
            and self.type != "set"
            and has_time == ("time" in self.type)
            and all(any(self.agrees(each, value, relation) for value in soonest) for each in mine)
            and all(any(self.agrees(each, value, relation) for each in mine) for value in soonest)
        )

    def agrees(self, mine, value, relation):
        (start, stop), (first, last), mod = self.ends(value), mine, value.get("Mod", "")
        if self.type in ("time", "timerange") and first.date() != self.now.date():
            return False
        if start is None or stop is None:
            edges = first, last, last + DAY * ("time" not in self.type)
            return relation[:1] == ("<" if start is None else ">") and (start or stop) in edges
        if relation:
            return False
        if mod in ("start", "mid", "end") or re.search(r"T(MO|AF|EV|NI|DT|ME.)$", value["timex"]):
            last += DAY * ("time" not in self.type)
            return first < last and first <= start + (stop - start) / 2 <= last and last - first <= 2 * (stop - start)
        if self.type == "daterange":
            return stop - last in (timedelta(), DAY) and start in (
                first,
                first + DAY * (first.date() == self.now.date()),
            )
        return first == start and (last - stop) % DAY == timedelta() and abs(last - stop) <= DAY * (last != first)


def is_dated(quantity):
    return isinstance(quantity, Between) and isinstance(quantity.first.quantity, Moment | Days)


def is_temporal(span, sentence, type):
    said = span.quantity
    if isinstance(said, Between) and isinstance(said.first.quantity, Number | Money):
        return isinstance(said.first.quantity, Number) and bool(said.first.quantity.minutes)
    if isinstance(said, Number):
        leads = "at", "around", "after", "before", "by"
        return bool(said.minutes) and ("." in said.figures or (span.start > 0 and sentence[span.start - 1] in leads))
    if isinstance(said, Duration):  # which says nothing of when
        return type == "duration"
    return bool(said.minutes) if isinstance(said, Digits) else not isinstance(said, Money | People)


def stretches(quantities, now):
    """The first and last instants of each reading of a day or days with a time or times. None for any other mix."""
    days, times = [], []
    for said in quantities:
        ends = [end.quantity for end in said] if isinstance(said, Between) else [said, said]
        if isinstance(ends[0], Moment | Days):
            first = days_of(ends[0], now.date())
            last = first and days_of(ends[1], first.first if isinstance(said, Between) else now.date())
            days.append(last and (first.first, last.last))
        elif isinstance(said, Hours):
            times.append([said])
        elif isinstance(ends[0], Time | Number | Digits):
            times.append(list(zip(ends[0].minutes, ends[1].minutes, strict=False)))
    if len(days) > 1 or len(times) > 1 or None in days:
        return None
    first, last = (datetime.combine(day, time()) for day in (days[0] if days else (now, now)))
    return [(first + timedelta(minutes=a), last + timedelta(minutes=b)) for a, b in (times[0] if times else [(0, 0)])]


def report(name, cases):
    counts = Counter(case.outcome() for case in cases)
    print(
        f"{name}: {len(cases)} cases,", ", ".join(f"{counts[o]} {o} ({counts[o] / len(cases):.1%})" for o in OUTCOMES)
    )
    return [counts[outcome] / len(cases) for outcome in OUTCOMES]


def main():
    files = [json.loads((DATA / f"{name}Model.json").read_bytes()) for name in ("DateTime", "NumberRange")]
    cases = [Case(spec) for specs in files for spec in specs if len(spec["Results"]) == 1]
    chosen = [case for case in cases if case.is_about_a_booking()]
    report("About a booking, the tuning half", tuning := [case for case in chosen if case.is_tuning])
    if "--tuning" in sys.argv:
        for case in tuning:
            if (outcome := case.outcome()) != "right":
                gold = [
                    [each.get(key) for key in ("value", "start", "end", "Mod") if key in each] for each in case.values
                ]
                print(
                    f"{outcome}: {case.text} [{case.result['Text']}] on {case.now:%a %F}\n    {gold[-2:]} {case.read}"
                )
        return
    right, wrong, _ = report("About a booking, the other half", [case for case in chosen if not case.is_tuning])
    report("About a booking", chosen)
    report("All with one result", cases)
    targets = Targets()
    targets.check("right, in the other half", right, at_least=0.85)
    targets.check("silently wrong, in the other half", wrong, at_most=0.02)
    targets.exit()


if __name__ == "__main__":
    main()

"""The reader of quantities on the English specifications of Microsoft's Recognizers-Text.

    python benchmarks/recognizers.py [--tuning]

Of the cases with one result, those count as said about a booking that are:
- a date, a time or a stretch of either that is not over yet and lasts at most 31 days, or such a bound;
- a duration from a minute to 31 days;
- a range of numbers whose ends have at most two decimals and are not negative, and that is not put as in mathematics.
Recurrences, time zones, times with seconds and bare years are left out.

A case is right if all of it is read as the specification has it, or as one of its readings. It is silently wrong if
anything else is read and trusted, even a part of it. What is guessed or left in both halves of the day where the
specification has one, and so would be put to the user, counts as not read.

Some differences are conventions, and are let pass. "The evening" or "early May" is right if it holds the middle of
theirs and is at most twice as long, and "after lunch" if it is within two hours. A stretch may end on its last day or
the next, and one of the days to come may start today or tomorrow. "Starting on May 3" may be May 3 itself, as it is
for a booking. Whether a bound includes its date or time is not compared.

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

from askwise.english.quantities import read
from askwise.english.quantities.almanac import days_of
from askwise.english.quantities.kinds import Between, Days, Digits, Duration, Hours, Money, Number, People, Time, Trust
from askwise.english.understanding.lexicon import Mention
from askwise.english.understanding.ranges import marker
from askwise.english.understanding.spotting import Spotted
from askwise.english.words import words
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
        is_undated = self.type != "duration" and all(isinstance(each, Duration) for each in self.read)
        if not spans or is_undated or any(span.trust == Trust.GUESS for span in spans):
            return "not read"
        spotted, is_amount = Spotted(sentence, [], [], [], []), self.type == "numberrange"
        markers = [marker(spotted, Mention(span.start, span.end, [])) for span in spans]
        relations = [each.relation if each and ("number" in each.types) == is_amount else "" for each in markers]
        if is_amount or self.type == "duration":
            is_right = self.has_numbers(relations) if is_amount else self.has_duration()
            return "right" if is_right else "silently wrong"
        starts = {"starting", "beginning", "from"} & {*sentence[start : spans[0].start]}
        relation = max(relations) or (">" if starts and "end" not in self.values[0] else "")
        has_time = any(not isinstance(each, Moment | Days | Duration) and not is_dated(each) for each in self.read)
        gold = [value for value in self.values if self.is_to_come(value)] or self.values[-1:]
        mine = stretches(self.read, self.now) if self.type != "set" and has_time == ("time" in self.type) else None
        agreeing = [any(self.agrees(each, value, relation) for value in gold) for each in mine or ()]
        return "silently wrong" if not any(agreeing) else "right" if all(agreeing) else "not read"

    def has_numbers(self, relations):
        """Whether the ends of "between 20 and 30" are in it is a convention."""
        gold, low, high = self.values[0]["value"], "(", ")"
        if len(self.read) == 1 and isinstance(self.read[0], Between):
            return gold[1:-1] == ",".join(str(end.quantity[0]) for end in self.read[0])
        for said, relation in zip(self.read, relations, strict=True):
            if not isinstance(said, Number | Money | People):
                return False
            low = low if "<" in relation else f"{'(' if relation == '>' else '['}{said[0]}"
            high = high if ">" in relation else f"{said[0]}{')' if relation == '<' else ']'}"
        return gold == f"{low},{high}"

    def has_duration(self):
        seconds = sum(each.length.total_seconds() for each in self.read if isinstance(each, Duration))
        return all(isinstance(each, Duration) for each in self.read) and f"{seconds:.0f}" == self.values[0].get("value")

    def agrees(self, mine, value, relation):
        (start, stop), (first, last), mod = self.ends(value), mine, value.get("Mod", "")
        if self.type in ("time", "timerange") and first.date() != self.now.date():
            return False
        is_vague = re.search(r"T(MO|AF|EV|NI|DT|ME.)$", value.get("timex", ""))
        if start is None or stop is None:
            edges = first, last, last + DAY * ("time" not in self.type)
            is_near = (start or stop) and min(abs((start or stop) - each) for each in edges) <= DAY / 12 * bool(
                is_vague
            )
            return relation[:1] == ("<" if start is None else ">") and is_near
        if relation:
            return False
        if mod in ("start", "mid", "end") or is_vague:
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
    if isinstance(said, Duration):
        return type == "duration" or sentence[span.start - 1 : span.start] == ["for"]
    return bool(said.minutes) if isinstance(said, Digits) else not isinstance(said, Money | People)


def stretches(quantities, now):
    """The first and last instants of each reading of up to two days, two times and a length."""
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
    days = list(dict.fromkeys(days))
    if len(days) > 2 or len(times) > 2 or None in days:
        return None
    first, last = (datetime.combine(day, time()) for day in ((days[0][0], days[-1][1]) if days else (now, now)))
    length = sum((said.length for said in quantities if isinstance(said, Duration)), timedelta())
    pairs = [(a, b) for a, _ in times[0] for _, b in times[1]] if times[1:] else times[0] if times else [(0, 0)]
    return [(first + timedelta(minutes=a), last + timedelta(minutes=b) + length) for a, b in pairs]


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

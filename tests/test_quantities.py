"""The reader of quantities, and what its spans mean to a domain. The sentences are model-written."""

from datetime import date, datetime, timedelta
from pathlib import Path

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

import askwise
from askwise.english.quantities import Quantities, read
from askwise.english.quantities.almanac import coming
from askwise.english.quantities.bounds import marker_before
from askwise.english.quantities.kinds import Between, Days, Digits, Duration, Hours, Money, Number, People, Time, Trust
from askwise.english.understanding.lexicon import Lexicon, Needs
from askwise.english.words import words
from askwise.util.moments import Moment

NOW = datetime(2026, 12, 31, 10)  # a Thursday
DOMAINS = Path(__file__).parent / "data" / "cases" / "domains"
DIGITS = ["oh", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"]


def clock(minutes):
    return f"{minutes // 60}:{minutes % 60:02}"


def shown(span):
    match span.quantity:
        case Between(first, last):
            return f"{shown(first)} to {shown(last)}"
        case Moment(month=month) as said:
            text = str(coming(said, NOW.date()) or f"month {month}")
        case Days(first, last):
            text = f"{first}..{last}"
        case Time(minutes):
            text = "|".join(map(clock, minutes))
        case Hours(start, stop):
            text = f"{clock(start)}..{clock(stop)}"
        case Duration(amount, unit):
            text = f"{amount:g} {unit}"
        case Money(figures, currency):
            text = f"{figures} {currency}".strip()
        case People(total):
            text = f"{total} people"
        case Number(figures) | Digits(figures):
            text = figures
    return text + "?" * (span.trust == Trust.GUESS)


def reading(text):
    return "; ".join(map(shown, read(words(text), NOW)))


EXAMPLES = {
    "next Wednesday": "2027-01-06",
    "Thursday next week": "2027-01-07",
    "next week on Tuesday": "2027-01-05",
    "Saturday this week": "2027-01-02",
    "the 4th of next month": "2027-01-04",
    "the second Monday in March": "2027-03-08",
    "the last day of February": "2027-02-28",
    "Friday the 8th": "2027-01-08",
    "Friday the 9th": "2027-01-09?",
    "29/12": "2027-12-29",
    "3/4": "2027-03-04?",
    "Christmas Eve": "2027-12-24",
    "a week tomorrow": "2027-01-08",
    "a fortnight from today": "2027-01-14",
    "the day after Monday": "2027-01-05",
    "two days before the 10th": "2027-01-08",
    "in three days": "2027-01-03",
    "in an hour and a half": "2026-12-31; 11:30",
    "for 3 days from Monday": "3 day; 2027-01-04",
    "more than two weeks before May 20": "2027-05-06?",
    "less than three days from today": "2026-12-31..2027-01-03",
    "within two days of May 5": "2027-05-03..2027-05-07",
    "Monday in two weeks": "2027-01-11",
    "in 3 working days": "2027-01-05",
    "the next couple of days": "2026-12-31..2027-01-02",
    "the next few days": "2026-12-31..2027-01-03?",
    "an hour and a quarter": "1.25 hour",
    "three quarters of an hour": "0.75 hour",
    "two more nights": "2 night",
    "Friday 1/8": "2027-01-08",
    "from 6/2 to 6/9": "2027-06-02 to 2027-06-09",
    "from May 30-June 2": "2027-05-30 to 2027-06-02",
    "from 4 to 9 next month": "2027-01-04 to 2027-01-09",
    "in May from 7 to 9": "2027-05-07? to 2027-05-09?",
    "Monday to Friday next week": "2027-01-04 to 2027-01-08",
    "next week from Tuesday to Friday": "2027-01-05 to 2027-01-08",
    "Friday at 7 next week": "2027-01-08; 7; 2027-01-08",
    "in week 12": "2027-03-22..2027-03-28",
    "the first two weeks of March": "2027-03-01..2027-03-14",
    "the second half of January": "2027-01-16..2027-01-31",
    "the last week of next year": "2027-12-27..2028-01-02",
    "the weekend after Easter": "2027-04-03..2027-04-04",
    "the Monday after Christmas": "2027-12-27",
    "the week before Christmas": "2027-12-13..2027-12-19",
    "a week before Christmas": "2027-12-18",
    "Labor Day weekend": "2027-09-04..2027-09-06",
    "next year on May 5": "2027-05-05",
    "by the end of the day": "2026-12-31",
    "at the end of the day": "",
    "we want to leave right now": "2026-12-31; 10:00",
    "I can't come right now": "",
    "yes, book it now": "",
    "that's all for now": "",
    "early tomorrow morning": "2027-01-01; 5:00..9:00",
    "late on Friday": "12:00..24:00; 2027-01-01",
    "tomorrow pm at 2": "2027-01-01; 14:00",
    "7.30 tonight": "19:30; 2026-12-31",
    "at 19h30": "19:30",
    "a table for 2 in the evening": "2; 17:00..24:00",
    "any day after May 5": "2027-05-05",
    "every Monday": "2027-01-04",
    "a few days after May 5": "2027-05-05?",
    "three days or more from today": "3 day; 2026-12-31?",
    "May 5 of next summer": "2027-05-05?",
    "5th Jan '28": "2027-01-05?; 28",
    "from Monday until the end of term": "2027-01-04?",
    "Friday next to the window": "2027-01-01",
    "four and a half stars": "4.5",
    "1.5 million": "1500000",
    "over three quarters": "3?",
    "morning between 7 and 999": "5:00..12:00; 7 to 999",
    "the Friday of next year": "2027-01-01?",
    "for 2 May 3rd": "2; 2027-05-03",
    "May 2 people": "month 5; 2 people",
    "may I book": "",
    "I may go": "",
    "next weekend": "2027-01-09..2027-01-10",
    "early next week": "2027-01-04..2027-01-06",
    "the week of January 13": "2027-01-11..2027-01-17",
    "May 3rd-7th": "2027-05-03 to 2027-05-07",
    "from the 28th to the 2nd of May": "2027-04-28 to 2027-05-02",
    "next Monday to Friday": "2027-01-04 to 2027-01-08",
    "7:30": "7:30|19:30",
    "quarter to noon": "11:45",
    "quarter to one in the afternoon": "12:45",
    "15 minutes to 7 pm": "18:45",
    "twenty past six": "6:20|18:20",
    "ten to seven": "6:50|18:50?",
    "nine oh five am": "9:05",
    "evening 6:30": "18:30",
    'five o"clock in the evening': "17:00",
    "half past one in the morning": "1:30",
    "two at night": "2:00",
    "tonight at 8": "2026-12-31; 20:00",
    "7 tomorrow evening": "19:00?; 2027-01-01",
    "2 tonight": "2; 2026-12-31; 17:00..24:00",
    "for 2 tomorrow evening": "2; 2027-01-01; 17:00..24:00",
    "Wednesday evening next week": "2027-01-06; 17:00..24:00; 2027-01-06",
    "good evening": "",
    "5 to 6pm": "17:00 to 18:00",
    "11am-2": "11:00 to 14:00",
    "between 5 and 7 in the evening": "17:00 to 19:00",
    "me plus one": "2 people",
    "3 and me": "4 people",
    "2 plus a baby": "3 people",
    "3+ bedrooms": "3",
    "my wife and I": "2 people",
    "me, my husband and our three kids": "5 people",
    "two couples and a baby": "5 people",
    "4 people, 2 adults and 2 children": "4 people; 4 people",
    "5 people including 2 kids": "5 people",
    "with three friends": "4 people?",
    "me and my kids": "3 people?",
    "a party of six": "6 people",
    "just me": "1 people",
    "I'll ask my wife and I'll call": "",
    "one of us": "1",
    "2 guest rooms": "2",
    "won": "1?",
    "we won": "",
    "twelve pounds fifty": "12.50 pound",
    "$1.5k": "1500 dollar",
    "a hundred and twenty euros": "120 euro",
    "10 to 15 dollars": "10 dollar to 15 dollar",
    "nine four double one zero": "94110",
    "six oh six eleven": "60611",
    "oh two people": "2 people",
    "30 grand": "30000",
    "two and a half grand": "2500",
    "a grand piano": "",
    "between 20 and 30 grand": "20000 to 30000",
    "between four and six thousand": "4000 to 6000",
    "12 thousand dollars": "12000 dollar",
    "$1.2 million": "1200000 dollar",
    "six and a half thousand": "6500",
    "half a million": "500000",
    "a tenner": "10 pound",
    "14h30": "14:30",
    "from 9h to 16h": "9:00 to 16:00",
    "for 1h30": "90 minute",
    "for 8h": "8 hour",
    "sevenish": "7",
    "half eleven": "11:30|23:30",
    "first thing tomorrow": "5:00..10:00; 2027-01-01",
    "a morning one": "5:00..12:00; 1",
    "the 2020 one": "2020; 1",
    "Four 12 year olds": "4; 12 year",
    "every other Thursday": "2026-12-31?",
    "September 13 to 16": "2027-09-13 to 2027-09-16",
    "Tuesday the 10th": "2027-01-10?",
    "the 27": "2027-01-27",
    "Friday week": "2027-01-08",
    "a week on Friday": "2027-01-08",
    "the week after": "2027-01-11..2027-01-17?",
    "not next week, the week after": "2027-01-04..2027-01-10; 2027-01-11..2027-01-17",
    "not this Friday, the one after": "2027-01-01; 2027-01-08",
    "the Friday after": "2027-01-08?",
    "Friday after 3": "2027-01-01; 3",
    "March 12 until the following Monday": "2027-03-12 to 2027-03-15",
    "May 5 or the next day": "2027-05-05; 2027-05-06",
    "the 12th or 13th of May": "2027-05-12; 2027-05-13",
    "May 12 or 13": "2027-05-12; 2027-05-13",
    "Tuesday or Wednesday next week": "2027-01-05; 2027-01-06",
    "a fortnight": "1 fortnight",
    "one night": "1 night",
    "a week": "1 week",
    "half an hour": "0.5 hour",
    "an hour and a half": "1.5 hour",
    "a day": "1 day",
    "the day after": "1 day",
    "the four of us plus a baby": "5 people",
    "myself and three colleagues": "4 people",
    "me, wife and baby": "3 people",
    "him and me": "2 people",
    "just my son": "1 people",
    "my son is ill": "",
    "just me, my friends are away": "1 people",
    "just me, one person": "1 people; 1 people",
    "me and my wife, two adults": "2 people; 2 people",
    "me, my wife, one guest": "3 people",
    "2 adults, the kids stay home": "2 people",
    "myself and the two brothers": "3 people",
    "me and two apprentices": "3 people?",
    "me and two dogs": "2",
    "me and a plus one": "2 people",
    "a pair": "2 people",
    "four of us are coming": "4 people",
    "two of us are vegan": "2 people?",
    "up to the 19th": "2027-01-19",
}


@pytest.mark.parametrize(("text", "expected"), EXAMPLES.items())
def test_what_is_read(text, expected):
    assert reading(text) == expected


@pytest.fixture(scope="module")
def quantities(tmp_path_factory):
    folder = tmp_path_factory.mktemp("families")
    (folder / "table.csv").write_text("name,guest_rating,phone\nAlder,2,01223 350688\nBirch,4,01223 464630\n")
    (folder / "domain.yaml").write_text(
        "format: 1\ntable: table.csv\nask: [guest_rating, phone]\ntell: [name]\n"
        "concepts: {grown: {range: [1, 6]}, young: {range: [0, 6]}}\n"
        "roles: {adults: {concept: grown}, children: {concept: young}}\n"
    )
    pool = tmp_path_factory.mktemp("pool")
    (pool / "table.csv").write_text(
        "start,minutes\n2027-03-16 16:00,30\n2027-03-17 09:00,90\n2027-03-17 15:00,120\n2027-03-17 15:30,120\n"
    )
    (pool / "domain.yaml").write_text(
        "format: 1\ntable: table.csv\nask: [start, minutes]\n"
        "concepts: {swimmers: {range: [1, 6]}}\nroles: {swimmers: {}}\n"
    )
    sources = {"families": folder, "pool": pool, "movie": "movie", "tourist": "tourist"}
    sources |= {name: DOMAINS / name for name in ("clinic", "dining")}
    return {name: Quantities(askwise.load_domain(source)) for name, source in sources.items()}


def values(mention):
    return {each.concept: each.values or each.other for each in mention.readings}


def test_people_are_only_for_concepts_that_count_them(quantities):
    mention = quantities["movie"].number(words("2 adults and a child"), 0)
    assert (mention.end, mention.number, values(mention)) == (5, True, {"numberofpeople": ("3",)})
    assert mention.readings[0].needs == Needs.NOTHING
    assert quantities["tourist"].number(words("4 of us"), 0).readings == []


def test_adults_and_children_stay_apart_where_the_domain_has_both(quantities):
    sentence = words("my wife and I and a child")
    assert values(quantities["families"].number(sentence, 0)) == {"grown": ("2",)}
    assert values(quantities["families"].number(sentence, 5)) == {"young": ("1",)}


def test_people_reach_a_count_under_another_noun(quantities):
    assert values(quantities["pool"].number(words("me and my two boys"), 0)) == {"swimmers": ("3",)}


@pytest.mark.parametrize(("text", "minutes"), [("two hours", "120"), ("half an hour", "30"), ("1h30", "90")])
def test_a_length_is_given_in_the_unit_of_its_column(quantities, text, minutes):
    (mention,) = quantities["pool"].moments(words(text), NOW)
    assert values(mention) == {"minutes": (minutes,)}


@pytest.mark.parametrize(
    ("text", "times"),
    [
        ("March 17 after 3 pm", ["15:30"]),
        ("March 17, not before 3", ["15:00", "15:30"]),
        ("March 17, no later than 3", ["09:00", "15:00"]),
        ("March 17 between 8 and 10", ["09:00"]),
    ],
)
def test_a_bound_on_the_time_picks_among_cells_that_hold_a_date_too(quantities, text, times):
    day, hours = (values(each)["start"] for each in quantities["pool"].moments(words(text), NOW))
    assert [each for each in day if each in hours] == [f"2027-03-17 {time}" for time in times]


def test_bare_figures_may_be_a_date_as_well_as_a_time(quantities):
    (dotted,) = quantities["clinic"].moments(words("11.01"), NOW)
    (bare,) = quantities["clinic"].moments(words("4"), NOW)
    assert [*values(dotted).values()] == ["11:01 am", ("2027-01-11",)]
    assert [*values(bare).values()] == [("4:00 pm",), ("2027-01-04",)]


def test_a_short_name_is_found_in_the_plural():
    lexicon = Lexicon([("brand", "BMW", "BMW"), ("brand", "VW", "VW")], reserved=())
    assert [values(lexicon.find([word], 0, ())) for word in words("BMWs VWs")] == [
        {"brand": ("BMW",)},
        {"brand": ("VW",)},
    ]


def test_a_homophone_is_a_guess(quantities):
    (found,) = quantities["dining"].number(["for"], 0).readings
    assert (found.values, found.confidence, found.needs) == (("4",), 0.5, Needs.EMPHASIS)


def test_money_is_no_time_and_no_count(quantities):
    assert values(quantities["movie"].number(words("$7.30"), 0)) == {"price": "$7.30"}


def test_spoken_digits_find_a_number_that_is_written_in_groups(quantities):
    sentence = words("oh one double two three three five oh six double eight")
    assert values(quantities["families"].number(sentence, 0)) == {"phone": ("01223 350688",)}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("between 7 and 9", [("7:00 am",), ("9:00 am",)]),
        ("between 6 and 7", [("6:00 pm",), ("7:00 pm",)]),
        ("Monday to Wednesday", [("2027-01-04",), ("2027-01-06",)]),
        ("after next week", [("2027-01-10",)]),
        ("before next week", [("2027-01-04",)]),
        ("before February", ["2027-02-01"]),
        ("this weekend", [("2027-01-02", "2027-01-03")]),
        ("February 30", [None]),
    ],
)
def test_the_values_that_are_meant(quantities, text, expected):
    found = quantities["clinic"].moments(words(text), NOW)
    assert [value for mention in found for value in values(mention).values()] == expected


@pytest.mark.parametrize(
    ("text", "start", "relation", "type"),
    [("more than two weeks from today", 2, ">", "date"), ("in excess of 40", 3, ">", "number")],
)
def test_a_bound_suits_what_follows_it(text, start, relation, type):
    found = marker_before(words(text), start)
    assert (found.relation, type in found.types) == (relation, True)


@seed(1)
@given(st.datetimes(datetime(2020, 1, 1), datetime(2040, 1, 1)), st.integers(0, 360), st.data())
def test_a_day_is_read_however_it_is_put(now, ahead, data):
    day = now.date() + timedelta(ahead)
    forms = [f"{day:%B} {day.day}", f"{day:%A} the {day.day}th of {day:%b}", str(day), f"in {ahead} days"]
    (span,) = read(words(data.draw(st.sampled_from([*forms, f"{ahead + 1} days after yesterday"]))), now)
    assert (coming(span.quantity, now.date()), span.trust) == (day, Trust.SURE)


@seed(2)
@given(st.integers(1, 12), st.integers(0, 59), st.booleans(), st.sampled_from([":", ".", " ", ""]))
def test_a_time_is_read_however_it_is_written(hour, minute, is_late, mark):
    (span,) = read(words(f"{hour}{mark}{minute:02} {'p.m.' if is_late else 'am'}"), NOW)
    assert span.quantity == Time((hour % 12 * 60 + minute + 720 * is_late,))


@seed(3)
@given(st.text("0123456789", min_size=3, max_size=12))
def test_spoken_digits_come_back(figures):
    assert reading(" ".join(DIGITS[int(each)] for each in figures)) == figures


@seed(4)
@settings(max_examples=300, deadline=None)
@given(
    st.lists(st.sampled_from(sorted({*words(" , ".join(EXAMPLES)), "0", "0th", "99th", "999", "0/0"})), max_size=9),
    st.dates(date(2020, 1, 1), date(2040, 1, 1)),
)
def test_any_words_give_spans_in_order(quantities, sentence, today):
    now = datetime(today.year, today.month, today.day, 23, 30)
    places = [(span.start, span.end) for span in read(sentence, now)]
    assert places == sorted(places)
    assert all(0 <= start < end <= len(sentence) for start, end in places)
    for each in quantities.values():
        mentions = [
            *each.moments(sentence, now),
            *filter(None, (each.number(sentence, at) for at, _ in enumerate(sentence))),
        ]
        assert all(mention.start < mention.end <= len(sentence) for mention in mentions)

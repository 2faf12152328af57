"""Working hours, stays and totals in a chat, and the shapes that `init` and `check` recognise."""

from datetime import datetime, timedelta
from pathlib import Path

import openpyxl
import pytest
from openpyxl.styles import Font

import askwise
from askwise import Act

NOW = datetime(2027, 1, 4, 8)  # a Monday
SALON = """\
format: 2
timezone: Europe/London
table: table.csv
ask: [service, stylist, date, time]
types: {date: date, time: time}
hours: hours.csv
resource: stylist
duration: minutes
every: 60
"""
SERVICES = "service,minutes\ncut,60\n"
HOTEL = "format: 2\ntable: table.csv\nask: [room]\nstay: [checkin, checkout]\ncapacity: rooms\nprice: price\n"
NIGHTS = """\
room,date,rooms,price
Double,2027-01-14,1,$120
Double,2027-01-15,1,$150.50
Double,2027-01-16,0,$150
Double,2027-01-17,1,$120
Suite,2027-01-14,1,$220
Suite,2027-01-15,1,$220
Suite,2027-01-16,1,$220
"""
SLOTS = """\
date,time,end time,stylist,service,price
2027-03-02,10:00,10:30,Marta,haircut,$35
2027-03-02,10:00,11:30,Marta,colour,$110
2027-03-02,10:30,11:00,Marta,haircut,$35
2027-03-02,10:30,11:00,Ines,haircut,$35
"""


@pytest.fixture
def salon(make_domain):
    def make(hours, services=SERVICES, keys=SALON):
        (folder := make_domain(keys, services)).joinpath("hours.csv").write_text(hours, encoding="utf-8")
        return folder

    return make


def starts(folder, day, stylist="Marta"):
    """The times at which a chat reads a booking back."""
    agent = askwise.train(folder, manager="rule")
    wishes = ({"service": "cut", "stylist": stylist, "date": day, "time": f"{hour:02}:00"} for hour in range(24))
    return [int(e["time"][:2]) for e in wishes if agent.start(now=NOW).reply(Act("inform", e)).expects == "consent"]


@pytest.mark.parametrize(
    "hours",
    [
        "stylist,day,from,to\nMarta,Tuesday,09:00,12:00\nMarta,Tuesday,13:00,15:00\n",
        "Rota\n\nStylist;Day of week;Start time;End time\nMarta;tues;9am;noon\nmarta;Mon-Wed;1 PM;3 PM\n",
        "stylist,day,from,to\nMarta,weekdays,9,12\nMarta,Tuesdays,1:00,3:00\n",
        'stylist,day,opens,closes\nMarta,"Tue, Thu",9.00,12.00\nMarta,12/01/2027,13.00,15.00\nMarta,29/01/2027,,\n'
        "Marta,Tue 12 January 2027,9.00,12.00\n",
    ],
)
def test_hours_as_people_write_them(salon, hours):
    assert starts(salon(hours), "2027-01-12") == [9, 10, 11, 13, 14]


EXCEPTIONS = """\
stylist,day,from,to
Marta,Mon-Fri,09:00,12:00
Marta,Saturday,22:00,02:00
Marta,2027-01-12,14:00,16:00
Marta,2027-01-18 to 2027-01-19,closed,closed
,2027-01-13,10:00,18:00
,2027-01-17,,
,Thursday,15:00,17:00
"""


@pytest.mark.parametrize(
    ("stylist", "day", "hours"),
    [
        ("Marta", "2027-01-11", [9, 10, 11]),
        ("Marta", "2027-01-12", [14, 15]),  # in place of the usual
        ("Marta", "2027-01-13", [10, 11]),  # everyone's hours only shorten hers
        ("Marta", "2027-01-19", []),
        ("Marta", "2027-01-09", [22, 23]),
        ("Marta", "2027-01-10", [0, 1]),  # Saturday's shift goes on
        ("Ines", "2027-01-14", [15, 16]),  # she has no week of her own
        ("Ines", "2027-01-13", [*range(10, 18)]),
    ],
)
def test_dated_hours_replace_the_usual(salon, stylist, day, hours):
    assert starts(salon(EXCEPTIONS, 'service,stylist,minutes\ncut,"Marta, Ines",1h\n'), day, stylist) == hours


@pytest.mark.parametrize(
    ("hours", "services", "message"),
    [
        ("stylist,day,from,to\nMarta,Monday,7:00,8:00\n", SERVICES, r"hours.csv:2: .* half of the day"),
        ("stylist,day,from,to\nMarta,Monday,09:00,\n", SERVICES, r"hours.csv:2: cannot read hours"),
        ("stylist,day,from,to\nMarta,25 December,09:00,12:00\n", SERVICES, r"hours.csv:2: cannot read the day"),
        ("staff,employee,day,from,to\nMarta,Ines,Monday,09:00,12:00\n", SERVICES, 'Call it "stylist"'),
        ("stylist,day,from,to\nMrta,Monday,09:00,12:00\n", "service,stylist,minutes\ncut,Marta,60\n", '"Marta"'),
        ("stylist,day,from,to\nMarta,Monday,09:00,12:00\n", "service,minutes\ncut,60\ndye,varies\n", "table.csv:3"),
    ],
)
def test_hours_that_are_not_clear_are_refused(salon, hours, services, message):
    with pytest.raises(askwise.AskwiseError, match=message):
        askwise.load_domain(salon(hours, services))


def test_saved_agent_has_the_hours_and_says_when_a_booking_ends(saved):
    chat = askwise.Agent.load(saved("salon", "rule")).start(now=NOW)
    for line in "a colour with Marta on March 3 at 10 am", "Jane Doe", "yes", "415 555 2671", "yes", "yes":
        result = chat.reply(line).result
    assert (result.start.hour, result.end - result.start, result.total) == (10, timedelta(minutes=90), "$110")


@pytest.fixture(scope="module")
def hotel(make_domain):
    return askwise.train(make_domain(HOTEL, NIGHTS), manager="rule")


def test_stay_says_which_night_is_full_and_offers_another_room(hotel):
    turn = hotel.start(now=NOW).reply("a Double from January 14 to January 17")
    assert "The night of Saturday, January 16 is not available" in turn.text
    assert ([row["room"] for row in turn.rows], "$660 in all" in turn.text) == (["Suite"], True)


def test_stay_takes_a_length_and_gives_the_total_of_its_nights(hotel):
    chat = hotel.start(now=NOW)
    assert "2 nights, $270.50 in all" in chat.reply("a Double from January 14 for two nights").text
    assert chat.reply("how much is it?").text.startswith("That is $270.50 in all.")
    result = chat.reply("yes").result
    assert (result.start.day, result.end.day, result.total) == (14, 16, "$270.50")


def test_rooms_without_dates_hold_for_every_night_and_a_weekday_comes_after_the_arrival(make_domain):
    agent = askwise.train(make_domain(HOTEL, "room,rooms,price\nSingle,2,80 €\nDouble,3,120 €\n"), manager="rule")
    chat = agent.start(now=datetime(2027, 1, 9))  # a Saturday
    assert (
        "360 € in all" in chat.reply(Act("inform", {"room": "Double", "checkin": "Friday", "checkout": "Monday"})).text
    )
    assert "at most 90 nights" in chat.reply(Act("inform", {"checkout": "2027-06-01"})).text


def test_party_pays_for_each_place_and_has_to_fit(make_domain):
    keys = "format: 2\ntable: table.csv\nask: [tour]\ncapacity: seats\nparty: guests\nprice: fare\n"
    agent = askwise.train(make_domain(keys, "tour,seats,fare\nCaves,6,£12.50\nCliffs,2,free\n"), manager="rule")
    assert "£37.50 in all" in agent.start().reply("Caves for 3 guests").text
    assert "nothing matches: Cliffs, for 3 guests" in agent.start().reply("Cliffs for 3 guests").text


@pytest.mark.parametrize("manager", ["script", "rule", "pomdp", "entropy", None])
@pytest.mark.parametrize("shape", ["intervals", "hours", "nights"])
def test_managers_and_the_simulated_user_work_on_each_shape(trained, make_domain, shape, manager):
    slots = "format: 2\ntable: table.csv\nask: [date, time, stylist, service]\ntypes: {date: date, time: time}\n"
    tables = {"intervals": (f"{slots}resource: stylist\nduration: end time\n", SLOTS), "nights": (HOTEL, NIGHTS)}
    agent = askwise.Agent.load(trained(make_domain(*tables[shape]) if shape in tables else "salon", manager))
    assert askwise.evaluate(agent, 60)["success"] >= 0.85


SHAPES = {
    "slots": (SLOTS, {"resource": "stylist", "duration": "end time", "price": "price"}, "`duration: end time`"),
    "nights": (NIGHTS, {"stay": ["checkin", "checkout"], "capacity": "rooms", "price": "price"}, "`stay: "),
    "hours": (
        "doctor,day,start,end\nDr Oke,Monday,09:00,13:00\nDr Lee,Friday,14:00,18:00\n",
        {"hours": "hours.csv", "resource": "doctor", "duration": "30"},
        "working hours",
    ),
    "seats": (
        "date,time,seats\n2027-01-05,12:00,12\n2027-01-08,19:30,12\n",
        {"capacity": "seats", "party": "guests"},
        "`party: guests`",
    ),
}


@pytest.mark.parametrize(("table", "keys", "advice"), SHAPES.values(), ids=SHAPES)
def test_init_proposes_a_shape_and_a_domain_without_it_is_stopped(make_domain, tmp_path, table, keys, advice):
    capacity = "seats" if "party" in keys else 1
    plain = f"format: 2\ntable: table.csv\nask: [{table.partition(',')[0]}]\ncapacity: {capacity}\n"
    folder = make_domain(plain, table)
    (task,) = askwise.init(folder / "table.csv", tmp_path).tasks.values()
    assert task.spec.model_dump(include={*keys}) == keys
    with pytest.raises(askwise.AskwiseError, match=f"{advice}.*`independent: true`"):
        askwise.load_domain(folder)
    assert askwise.load_domain(make_domain(f"{plain}independent: true\n", table)).books


def test_classes_and_slots_that_do_not_overlap_are_not_stopped(make_domain):
    keys = "format: 2\ntable: table.csv\nask: [date]\ncapacity: 1\n"
    for table in (
        "date,time,minutes,doctor\n2027-03-02,10:00,30,Oke\n2027-03-02,10:30,30,Oke\n2027-03-02,10:00,30,Lee\n",
        "date,start,end,teacher,class\n2027-03-02,10:00,11:00,Ana,Yoga\n2027-03-02,11:00,12:00,Ana,Tango\n",
    ):
        assert askwise.load_domain(make_domain(keys, table)).books


def test_init_takes_services_with_hours_and_a_day_with_its_time_in_one_cell(tmp_path):
    examples = Path(__file__).parent.parent / "examples"
    salon = askwise.init(examples / "services.csv", tmp_path / "salon", hours=examples / "hours.csv")
    assert [*salon.roles] == ["service", "stylist", "date", "time"]
    (tmp_path / "t.csv").write_text("slot,specialization,doctor\n2027-03-15 09:00,a,Oke\n2027-03-15 09:30,b,Lee\n")
    (task,) = askwise.init(tmp_path / "t.csv", tmp_path / "slots").tasks.values()
    assert (task.spec.capacity, "specialization" in task.spoken) == ("1", True)


def test_variant_belongs_to_the_product_above_it(make_domain):
    table = "Handle,Title,Colour,Price\nfen,Fenland Scarf,Green,24.00\nfen,,Red,26.00\ntor,Tor Scarf,Blue,58.00\n"
    agent = askwise.train(
        make_domain("format: 2\ntable: table.csv\nask: [colour]\ntell: [title, price]\n", table), manager="rule"
    )
    assert agent.start().reply("the Fenland Scarf in red").result.row["Price"] == "26.00"


def test_struck_row_is_left_out_and_a_status_may_end_in_a_full_stop(make_domain):
    folder = make_domain("format: 2\ntable: t.xlsx\nask: [doctor]\ntell: [room]\nonly: {status: free}\n")
    sheet = (book := openpyxl.Workbook()).active
    for row in ("doctor", "room", "status"), ("Oke", "A", "free"), ("Lee", "B", "free."), ("Uy", "C", "free"):
        sheet.append(row)
    for cell in sheet[4]:
        cell.font = Font(strike=True)
    book.save(folder / "t.xlsx")
    assert askwise.load_domain(folder).values_of("doctor") == ["Oke", "Lee"]
    sheet["B2"].font = Font(strike=True)
    book.save(folder / "t.xlsx")
    with pytest.raises(askwise.AskwiseError, match=r't.xlsx:2: "A" is struck through'):
        askwise.load_domain(folder)


def test_init_knows_an_owners_own_headings_by_their_cells(tmp_path):
    (tmp_path / "list.csv").write_text(
        'Treatment,Who does it,How long,Cost\nCut,"Priya, Tom",30 mins,£22\nHighlights,Priya,2.5 hrs,£120\n', "utf-8"
    )
    (tmp_path / "rota.csv").write_text("Staff,Days,Start,Finish\nPriya,Tues-Sat,9am,5pm\nTom,Weds,9am,6pm\n")
    for name, ask in ("proposed", None), ("chosen", ["Treatment"]):
        (task,) = askwise.init(
            tmp_path / "list.csv", tmp_path / name, hours=tmp_path / "rota.csv", ask=ask
        ).tasks.values()
        assert (task.spec.resource, task.spec.duration, task.spec.price) == ("who does it", "how long", "cost")


@pytest.mark.parametrize(
    ("table", "capacity"),
    [
        (
            "Night of,Room Type,Rooms to sell,Nightly rate\n"
            + "2027-01-1{},Double,2,$95\n2027-01-1{},Twin,1,$90\n" * 2,
            "rooms to sell",
        ),
        ("Room Type,How many,Rate per night\nSingle,2,$65\nDouble,3,$95\n", "how many"),
    ],
)
def test_init_counts_the_rooms_of_a_hotel(tmp_path, table, capacity):
    (tmp_path / "t.csv").write_text(table.format(4, 4, 5, 5))
    (task,) = askwise.init(tmp_path / "t.csv", tmp_path / "hotel").tasks.values()
    assert ([*task.spec.stay], task.spec.capacity) == (["checkin", "checkout"], capacity)


SITTINGS = "day,time,covers,price\n" + "".join(f"{d},{t},12,$40\n" for d in ("Weds", "Thurs.") for t in ("6pm", "8pm"))
BISTRO = """\
format: 2
table: table.csv
ask: [day, time]
types: {day: date, time: time}
capacity: covers
party: guests
price: price
"""


@pytest.mark.parametrize(
    ("change", "day", "time", "guests"),
    [
        ("can we do 8pm instead", "2027-01-13", "8pm", "5"),
        ("same day and time but for 6 people", "2027-01-13", "6pm", "6"),
        ("Wednesday 13 January at 6pm for 6 people", "2027-01-13", "6pm", "6"),
        ("Thursday 14 January at 8pm", "2027-01-14", "8pm", "5"),
    ],
)
def test_move_keeps_what_the_caller_does_not_name(make_domain, change, day, time, guests):
    chat = askwise.train(make_domain(BISTRO, SITTINGS), manager="rule").start(now=NOW)
    for line in "a table for 5 on Wednesday 13 January at 6pm", "yes", "I need to move my booking", change, "yes":
        turn = chat.reply(line)
    booked = str(turn.result.start.date()), turn.result.row["time"], turn.result.values["guests"]
    assert (booked, len(chat.results)) == ((day, time, guests), 1)


@pytest.mark.parametrize(
    ("change", "last"),
    [("can we stay one more night?", 17), ("an extra night", 17), ("make it three nights", 17), ("one night less", 15)],
)
@pytest.mark.parametrize("first", [[], ["I need to move my booking"]])
def test_stay_is_changed_by_its_nights(make_domain, first, change, last):
    chat = askwise.train(make_domain(HOTEL, NIGHTS), manager="rule").start(now=NOW)
    chat.reply(Act("inform", {"room": "Suite", "checkin": "2027-01-14", "checkout": "2027-01-16"}))
    turns = [chat.reply(line) for line in ("yes", *first, change, "yes")]
    assert (turns[-1].result.start.day, turns[-1].result.end.day) == (14, last)
    assert "cannot_answer" not in [act.type for act in turns[-2].acts]


def test_caller_hears_when_it_ends_and_what_two_bookings_come_to(salon):
    folder = salon(
        "stylist,day,from,to\nMarta,Tuesday,9,17\n",
        "service,minutes,price\ncut,60,$20\ntint,90,$35.50\n",
        SALON + "price: price\n",
    )
    chat = askwise.train(folder, manager="rule").start(now=NOW)
    chat.reply("a tint on Tuesday at 10 am")
    assert "It ends at 11:30 am." in chat.reply("what time will I be done?").text
    for line in "yes", "I'd like another appointment, a cut on Tuesday at 2 pm", "yes":
        chat.reply(line)
    assert "$55.50 together" in chat.reply("how much is that altogether?").text


def test_stay_is_pushed_back_whole_and_a_second_room_is_not_passed_over(make_domain):
    agent = askwise.train(make_domain(HOTEL, NIGHTS), manager="rule")
    chat = agent.start(now=NOW)
    chat.reply(Act("inform", {"room": "Suite", "checkin": "2027-01-14", "checkout": "2027-01-15"}))
    result = [chat.reply(line) for line in ("yes", "please move it a day later", "yes")][-1].result
    assert (result.start.day, result.end.day) == (15, 16)
    turn = agent.start(now=NOW).reply("two double rooms from January 14 to January 16")
    assert 'cannot take "two double rooms"' in turn.text


def test_own_folder_comes_before_a_bundled_domain_of_its_name(tmp_path, monkeypatch):
    askwise.init("clinic", tmp_path / "salon")
    monkeypatch.chdir(tmp_path)
    assert "doctor" in askwise.load_domain("salon").roles


WEEK = """\
stylist,day,from,to
Marta,Mon-Wed,9:00,13:00
Ines,Mon-Wed,12:00,17:30
Ines,Sat,10:00,12:00
Ines,Sat,14:00,16:00
"""
OPEN = "open Monday to Wednesday from 9 am to 5:30 pm and Saturday from 10 am to 12 pm and from 2 pm to 4 pm"


@pytest.mark.parametrize("question", ["what are your opening hours?", "what time do you close on Saturday?"])
def test_caller_hears_the_opening_hours_and_no_wish_changes(salon, question):
    chat = askwise.train(salon(WEEK), manager="rule").start(now=NOW)
    assert chat.reply(question).text.startswith(f"We are {OPEN}.")
    assert chat.allows("date", "2027-01-05")


def test_opening_hours_admit_exceptions_and_give_way_to_the_faq(salon):
    def answer(folder):
        return askwise.train(folder, manager="rule").start(now=NOW).reply("what are your opening hours?").text

    assert answer(salon(WEEK + ",2027-01-06,closed,closed\n")).startswith(f"We are usually {OPEN}, but some dates")
    assert answer(salon(WEEK, keys=SALON + "faq: [{ask: 'When are you open?', answer: Always.}]")).startswith("Always.")


def test_currency_in_a_header_is_said_with_the_price(salon):
    keys = SALON + "tell: [price (£)]\nprice: price (£)\n"
    chat = askwise.train(salon(WEEK, "service,minutes,price (£)\ncut,60,25\n", keys), manager="rule").start(now=NOW)
    assert "£25" in chat.reply("a cut with Marta on Tuesday at 10 am").text
    assert chat.reply("how much is it?").text.startswith("The price is £25.")

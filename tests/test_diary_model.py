"""Random bookings, moves and cancellations on a real server, against plain models of intervals and of nights.

London's clocks go forward at 1 am on Sunday, March 28, 2027.
"""

from collections import Counter
from datetime import UTC, date, datetime, time, timedelta
from random import Random
from zoneinfo import ZoneInfo

import pytest
from callers import Server
from calling import CONSENT, Call, inform

import askwise

LONDON, STEPS = ZoneInfo("Europe/London"), 110
SALON = """\
format: 2
timezone: Europe/London
roles: {date: {type: date}, service: {}, time: {type: time}, stylist: {}}
tasks:
  appointment: {table: table.csv, hours: hours.csv, resource: stylist, duration: minutes, price: price}
"""
SERVICES = {"trim": (30, 12), "colour": (90, 70), "perm": (120, 95)}  # minutes, and the price
HOURS = {  # in minutes after midnight
    ("Marta", 27): [(9 * 60, 12 * 60), (13 * 60, 15 * 60)],
    ("Marta", 28): [(0, 7 * 60)],
    ("Ines", 27): [(10 * 60, 12 * 60)],  # in place of her usual Saturday
    ("Ines", 28): [(9 * 60, 13 * 60)],
}
HOURS_FILE = """\
stylist,day,from,to
Marta,Saturday,09:00,12:00
Marta,Saturday,13:00,15:00
Marta,Sunday,00:00,07:00
Ines,Sat-Sun,09:00,13:00
Ines,2027-03-27,10:00,12:00
"""
HOTEL = """\
format: 2
timezone: Europe/London
concepts: {count: {range: [1, 3]}}
roles: {checkin: {type: date}, checkout: {type: date}, room: {}, rooms: {concept: count}}
tasks:
  stay: {table: table.csv, stay: [checkin, checkout], capacity: free, party: rooms, price: price}
"""
NIGHTS = {  # by room and day of March: how many there are, and the price
    (room, day): (2 + (room == "Double") - (day == 29), price + 7 * day)
    for room, price in (("Single", 0), ("Double", 40))
    for day in range(25, 32)
    if (room, day) != ("Single", 30)
}


class Salon:
    keys, files = SALON, {"hours.csv": HOURS_FILE}
    table = "service,minutes,price\n" + "".join(
        f"{name},{minutes},£{price}\n" for name, (minutes, price) in SERVICES.items()
    )

    def draw(self, rng):
        stylist, day = rng.choice([*HOURS])
        (first, _), (_, last) = HOURS[stylist, day][0], HOURS[stylist, day][-1]
        minutes = rng.choice(range(max(first - 30, 0), last, 30))
        clock = time(*divmod(minutes, 60)).isoformat("minutes")
        return {"service": rng.choice([*SERVICES]), "stylist": stylist, "date": f"2027-03-{day}", "time": clock}

    def period(self, wish):
        start = datetime.fromisoformat(f"{wish['date']} {wish['time']}").replace(tzinfo=LONDON).astimezone(UTC)
        return start, start + timedelta(minutes=SERVICES[wish["service"]][0])

    def total(self, wish):
        return f"£{SERVICES[wish['service']][1]}"

    def is_free(self, wish, others):
        minutes, (start, end) = 60 * int(wish["time"][:2]) + int(wish["time"][3:]), self.period(wish)
        shifts = HOURS[wish["stylist"], int(wish["date"][-2:])]
        is_open = any(first <= minutes <= last - SERVICES[wish["service"]][0] for first, last in shifts)
        is_open &= f"{start.astimezone(LONDON):%H:%M}" == wish["time"]  # the clocks show it
        busy = [self.period(each) for each in others if each["stylist"] == wish["stylist"]]
        return is_open and all(end <= first or last <= start for first, last in busy)


class Hotel:
    keys, files = HOTEL, {}
    table = "room,date,free,price\n" + "".join(
        f"{r},2027-03-{d},{n},£{price}\n" for (r, d), (n, price) in NIGHTS.items()
    )

    def draw(self, rng):
        first = date(2027, 3, rng.randint(25, 31))
        days = {"checkin": str(first), "checkout": str(first + timedelta(rng.randint(1, 4)))}
        return {"room": rng.choice(("Single", "Double")), "rooms": rng.choice("1112"), **days}

    def nights(self, wish):
        first, last = (date.fromisoformat(wish[role]) - date(2027, 2, 28) for role in ("checkin", "checkout"))
        return [(wish["room"], day) for day in range(first.days, last.days)]

    def period(self, wish):
        return tuple(datetime.fromisoformat(wish[role]).replace(tzinfo=LONDON) for role in ("checkin", "checkout"))

    def total(self, wish):
        return f"£{int(wish['rooms']) * sum(NIGHTS[night][1] for night in self.nights(wish))}"

    def is_free(self, wish, others):
        taken = Counter(night for each in (wish, *others) for night in self.nights(each) * int(each["rooms"]))
        return all(taken[night] <= NIGHTS.get(night, [0])[0] for night in self.nights(wish))


def told(booking):
    return datetime.fromisoformat(booking["start"]), datetime.fromisoformat(booking["end"]), booking["total"]


def come_back(server, errand, reference, wish):
    call = Call(server, inform([errand]), inform(["reference", None, reference]))
    call.say(inform(**{call.answer["role"]: wish[call.answer["role"]]}))
    return call


@pytest.mark.parametrize(("model", "seed"), [(Salon(), 1), (Hotel(), 2)], ids=["intervals", "nights"])
def test_nothing_overlaps_nothing_free_is_refused_and_totals_agree(make_domain, new_store, model, seed):
    folder, rng, standing, seen = make_domain(model.keys, model.table), Random(seed), {}, Counter()
    for name, content in model.files.items():
        (folder / name).write_text(content)
    askwise.train(folder, folder / "agent", manager="rule")
    with Server(folder / "agent", "--store", new_store(), "--now", "2027-03-24T08:00", has_clock=False) as server:
        for _ in range(STEPS):
            errand = rng.choice(("book", "book", "move", "move", "cancel")) if standing else "book"
            old, wish = rng.choice([*standing]) if errand != "book" else None, model.draw(rng)
            call = come_back(server, errand, old, standing[old]) if old else Call(server, inform())
            if errand == "cancel":
                call.say(CONSENT)
                assert "cancelled" in call.acts
                del standing[old]
                continue
            if old and all(wish[role] == standing[old][role] for role in wish.keys() - {"rooms"}):
                continue  # which is no move
            call.say(inform(**wish))
            is_free = model.is_free(wish, [each for reference, each in standing.items() if reference != old])
            assert ("read_back" in call.acts) == is_free, (errand, wish, standing, call.answer["text"])
            seen[errand, is_free] += 1
            if is_free:
                assert model.total(wish) in call.answer["text"]
                call.say(CONSENT)
                assert told(call.answer["result"]) == (*model.period(wish), model.total(wish))
                assert call.reference == (old or call.reference)
                standing[call.reference] = wish
        listed = {each["reference"]: told(each) for each in server.get("operator/diary?count=1000")}
    assert listed == {reference: (*model.period(wish), model.total(wish)) for reference, wish in standing.items()}
    assert min(seen[errand, is_free] for errand in ("book", "move") for is_free in (True, False)) >= 5

"""The server's own ledger, and a table that is edited while it serves."""

import json
import os
import re
import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from callers import OPERATOR, Server
from calling import Call
from racing import Race, make_agent, slots

import askwise

KEYS = """\
format: 2
name: classes
table: table.csv
ask: [class, date]
tell: [fee]
keep: [door code]
types: {date: date, fee: money}
capacity: places
party: people
concepts: {people: {values: [1, 2, 3, 4]}}
roles:
  people: {concept: people, type: number}
  name: {type: name}
"""
HEADER = "class,date,fee,places,door code\n"
NAMES = "Yoga", "Pilates", "Boxing", "Fencing", "Tango", "Rowing", "Judo", "Karate", "Ballet", "Archery"
NAMES += "Darts", "Chess", "Golf", "Polo", "Squash"
TABLE = HEADER + "".join(f"{name},{day},$9,3,hush\n" for name in NAMES for day in ("Monday", "Tuesday"))


def asking(server, name, day="Monday", people=1):
    call = Call(server, f"{name} on {day} for {people} people", "Jane Doe", "yes")
    assert call.answer["expects"] == "consent", call.answer["text"]
    return call


def booked(server, *wish):
    call = asking(server, *wish)
    assert "is booked" in call.say("yes")
    return call


WEEKDAYS = {"2026-01-12": "Monday", "2026-01-13": "Tuesday"}  # the coming ones, by the server's clock


def ledger(server, name):
    listed = (each for each in server.get("operator/bookings") if each["row"]["class"] == name)
    return [(each["status"], WEEKDAYS[each["row"]["date"]], each["places"]) for each in listed]


@pytest.fixture(scope="module")
def domain(make_domain):
    return make_domain(KEYS, TABLE)


@pytest.fixture(scope="module")
def store(new_store):
    return new_store()


@pytest.fixture(scope="module")
def server(saved, domain, store):
    with Server(saved(domain, "rule"), "--store", store) as server:
        yield server


def test_party_takes_its_places_and_the_loser_of_a_race_is_offered_the_nearest(server):
    first, second = (asking(server, "Yoga", "Monday", 2) for _ in range(2))
    assert re.search(r"reference is (\d,? ){7}\d\.", first.say("yes"))
    assert re.match("Sorry, that is no longer available", second.say("yes"))
    assert second.answer["result"] is None
    assert {(row["class"], row["date"]) for row in second.answer["rows"]}.isdisjoint({("Yoga", "Monday")})
    assert second.answer["rows"]
    booked(server, "Yoga", "Monday", 1)
    assert "nothing matches" in Call(server, "Yoga on Monday for 1 person").answer["text"]
    assert ledger(server, "Yoga") == [("booked", "Monday", 2), ("booked", "Monday", 1)]


def test_two_deliveries_of_a_consent_and_a_no_beside_them_agree_with_the_ledger(server):
    call = asking(server, "Pilates")
    path = f"conversations/{call.id}/turns"
    turns = [{"text": "yes", "turn_id": "a"}, {"text": "yes", "turn_id": "b"}, {"text": "hold on", "turn_id": "c"}]
    with ThreadPoolExecutor(3) as pool:
        answers = list(pool.map(lambda turn: server.post(path, **turn), turns))
    assert sum("is booked" in each["text"] for each in answers) == len(ledger(server, "Pilates")) == 1


def test_booking_is_moved_under_its_reference_and_cancelled_in_other_calls(server):
    reference = booked(server, "Boxing", "Monday", 3).reference
    call = Call(server, "I need to move my booking", " ".join(reference), "Doe", "Tuesday")
    assert ledger(server, "Boxing") == [("booked", "Monday", 3)]
    assert "is changed" in call.say("yes")
    assert (call.reference, call.answer["result"]["values"]["name"]) == (reference, "Jane Doe")
    booked(server, "Boxing", "Monday", 3)
    call = Call(server, f"cancel my booking, the reference is {reference}", "Jane Doe")
    assert "Tuesday" in call.answer["text"]
    assert "is cancelled" in call.say("yes")
    assert [status for status, _, _ in ledger(server, "Boxing")] == ["moved", "cancelled", "booked"]


def test_move_that_loses_its_race_keeps_the_old_place(server):
    mover = booked(server, "Fencing", "Monday", 2)
    mover.say("make it Tuesday instead")
    booked(server, "Fencing", "Tuesday", 2)
    assert "no longer available" in mover.say("yes")
    assert ledger(server, "Fencing") == [("booked", "Monday", 2), ("booked", "Tuesday", 2)]


def test_own_places_count_toward_a_larger_party(server):
    call = booked(server, "Tango", "Monday", 2)
    assert "is changed" in call.say("make it 3 people", "yes")
    assert ledger(server, "Tango") == [("moved", "Monday", 2), ("booked", "Monday", 3)]


def test_second_booking_needs_no_name_and_the_first_stands(server):
    call = booked(server, "Rowing")
    assert "Jane Doe" in call.say("I'd like to make another booking", "Rowing on Tuesday for 1 person")
    assert re.sub(r"\D", "", call.say("yes", "what was the reference again?")).endswith(call.reference)
    assert ledger(server, "Rowing") == [("booked", "Monday", 1), ("booked", "Tuesday", 1)]


@pytest.mark.parametrize(
    ("name", "wish"),
    [
        ("Darts", "I also need a booking for {} on Tuesday for 1 person"),
        ("Chess", "can you book {} on Tuesday for 1 person as well?"),
    ],
)
def test_second_booking_is_no_move_and_each_can_be_cancelled(server, name, wish):
    call = booked(server, name)
    call.say(wish.format(name), "yes")
    assert "Monday" in call.say("cancel the Monday one")
    assert "Tuesday" in call.say("no, the other one")
    assert "Monday" in call.say("yes", "cancel my booking")
    assert ledger(server, name) == [("booked", "Monday", 1), ("cancelled", "Tuesday", 1)]


def test_booking_for_somebody_else_asks_their_name(server):
    call = booked(server, "Golf")
    call.say("another booking for my son please", "Golf on Tuesday for 1 person")
    assert call.answer["role"] == "name"


def test_open_chat_does_not_cancel_what_it_has_not_read_back(server):
    first = booked(server, "Polo")
    reference = first.reference
    first.say("cancel it")
    Call(server, f"please move my booking {reference}", "Jane Doe", "Tuesday", "yes")
    assert re.search("moved in the meantime.*Tuesday", first.say("yes"))
    assert ledger(server, "Polo") == [("moved", "Monday", 1), ("booked", "Tuesday", 1)]
    server.client.delete(f"/api/operator/bookings/{reference}", headers=OPERATOR).raise_for_status()
    assert ("cancelled in the meantime" in first.say("is it booked?"), first.answer["result"]) == (True, None)


@pytest.mark.parametrize(
    "opening",
    [
        "Hi, I can't make it on Monday",
        "I won't be able to come tomorrow",
        "Can I push my appointment back an hour?",
        "I forgot when my appointment is",
        "just checking my booking is still on",
    ],
)
def test_openings_about_a_booking_ask_for_it_and_a_caller_can_leave_that(server, opening):
    call = Call(server, opening)
    assert "reference?" in call.answer["text"]
    call.say("no sorry, one second", "actually I just want a new booking")
    assert call.answer["role"] in ("class", "date", "people")


def test_reference_comes_in_groups_and_a_phone_number_is_none(server):
    reference = booked(server, "Squash").reference
    call = Call(server, "cancel my booking")
    assert "has 8 digits" in call.say("415 555 2671")
    assert "Squash" in call.say(reference[:4], reference[4:], "Jane Doe")


def test_booked_doctor_stays_booked_in_another_room_or_a_row_pasted_twice(saved, make_domain, tmp_path, cli):
    keys = "format: 2\nname: rooms\ntable: table.csv\nask: [doctor, room, day]\ntypes: {day: date}\ncapacity: 1\n"
    rows, table = "doctor,room,day\nDr Lee,Blue,Monday\nDr Oke,Red,Monday\nDr Uy,Red,Friday\n", tmp_path / "t.csv"
    table.write_text(rows)
    with Server(folder := saved(make_domain(keys, rows), "rule"), "--table", table) as server:
        reference = Call(server, "Dr Lee on Monday", "yes").reference
        for edited in rows + "Dr Lee,Blue,Monday\n", rows.replace("Blue", "Green"):
            table.write_text(edited)
            assert "nothing matches" in Call(server, "Dr Lee on Monday").answer["text"]
        assert reference in server.get("operator/problems")[0]
        assert Call(server, "Dr Oke on Monday", "yes").reference
    retrained = shutil.copytree(folder, folder.with_name("retrained"), ignore=shutil.ignore_patterns(".served"))
    assert f"add --store {server.store}" in cli("serve", retrained, "--port", 0, status=1).stderr


def test_wrong_guess_tells_nothing_and_guessing_is_limited(server):
    reference = booked(server, "Judo").reference

    def guess(reference, name):
        answer = Call(server, "cancel my booking", reference, name).answer
        return answer["text"], answer["result"], answer["acts"]

    unknown = guess("10000001", "Jane Doe")
    assert "cannot find" in unknown[0]
    assert "Judo" in guess(reference, "Jane Doe")[0]
    assert [guess(reference, f"Ann {name}") for name in ("Lee", "Ray", "Fox", "Day", "Kim")] == [unknown] * 5
    assert "Judo" in guess(reference, "Jane Doe")[0]
    assert ["too many wrong" in guess(reference, "Bo Li")[0] for _ in range(26)] == [False] * 25 + [True]
    assert "too many wrong" in guess(reference, "Jane Doe")[0]
    call = Call(server, "cancel my booking", *["10000002", "Bo Li"] * 3)
    assert call.answer["done"]


def test_callers_see_no_kept_column_and_no_list_of_bookings(server):
    call = booked(server, "Karate")
    assert "hush" not in server.client.get(f"/api/conversations/{call.id}").text
    assert "hush" in json.dumps(server.get(f"operator/conversations/{call.id}"))
    assert server.client.get("/api/operator/bookings").status_code == 401


def test_operator_lists_exports_and_cancels_and_a_deleted_person_goes_with_their_booking(server, store, cli, tmp_path):
    call = Call(server, "Ballet on Monday for 3 people", "Quenby Zorn", "yes", "yes")
    server.client.delete(f"/api/operator/conversations/{call.id}", headers=OPERATOR).raise_for_status()
    assert f"{call.reference}  booked" in cli("bookings", store, "--export", "b.csv").stdout
    assert '"Ballet","2026-01-12","$9"' in (tmp_path / "b.csv").read_text()
    assert "No booking stands" in cli("bookings", store, "--cancel", "1", status=1).stderr
    assert "Zorn" not in cli("bookings", store, "--cancel", call.reference).stdout
    assert "Zorn" not in cli("bookings", store, "--json").stdout
    if isinstance(store, Path):
        assert not any(b"Zorn" in each.read_bytes() for each in store.parent.glob("conversations.sqlite*"))
    booked(server, "Ballet", "Monday", 3)


@pytest.mark.thorough
def test_callers_who_race_on_two_workers_book_each_slot_once(tmp_path, new_store):
    with Race(*make_agent(tmp_path, slots(3)), "--workers", 2, "--store", new_store()) as race:
        race.run(30, seed=0)
        assert (len(race.settled()), len(race.told), set(race.faults().values())) == (3, 3, {0})
        assert race.refused > 20


def test_edited_table_is_seen_in_the_next_turn_and_a_broken_one_is_not(saved, domain, tmp_path):
    (table := tmp_path / "live.csv").write_text(TABLE)

    def save(text):
        table.write_text(text)
        os.utime(table, (time.time() - 1,) * 2)  # as if it had been left alone since

    with Server(folder := saved(domain, "rule"), "--table", table) as server:
        booked(server, "Yoga", "Monday", 3)
        removed, repriced, shifted = (asking(server, name) for name in ("Pilates", "Boxing", "Archery"))
        newcomer, lines = Call(server, "hello"), TABLE.replace("Boxing,Monday,$9", "Boxing,Monday,$20").splitlines(True)
        save(good := HEADER + "Salsa,Friday,$5,2,x\n" + "".join(e for e in lines[:0:-1] if "Pilates,Mon" not in e))
        assert "Salsa" in newcomer.say("salsa on Friday for 2 people", "Al Ray", "yes")
        assert "is booked" in newcomer.say("yes")
        for call in removed, repriced:
            assert "no longer available" in call.say("yes")
            assert call.answer["result"] is None
        assert "is booked" in shifted.say("yes")
        assert ledger(server, "Archery") == [("booked", "Monday", 1)]
        assert "nothing matches" in Call(server, "Yoga on Monday for 1 person").answer["text"]

        faulty = [good.replace(*edit, 1) for edit in (("places", "seats"), (",3,", ",some,"), ("Friday", "2027-02-30"))]
        for broken in "", HEADER, good[:-12], *faulty, good.replace("Friday", ""), None:
            table.unlink() if broken is None else save(broken)
            asking(server, "Judo")
            assert "live.csv" in server.get("operator/problems")[0]
        save(TABLE.replace(",3,", ",0,"))
        assert "nothing available" in Call(server, "Judo on Monday for 1 person").answer["text"]
        assert not any("live.csv" in each for each in server.get("operator/problems"))
        for call in newcomer, shifted:
            server.post(f"conversations/{call.id}/end", success=True)
        assert server.get("operator/measures")[0]["conversations"] == 2
    brief = {"sweeps": 1, "epochs": 0, "evaluate_every": 0}
    assert askwise.train(domain, source=folder, settings=brief).real_dialogues >= 5


def test_two_domains_with_one_table_and_two_names_are_not_served(saved, domain, make_domain, cli):
    other = saved(make_domain(KEYS.replace("name: classes", "name: gym"), TABLE), "rule", "other")
    assert "Give them one name" in cli("serve", saved(domain, "rule"), other, "--port", 0, status=1).stderr


def test_simulated_users_of_the_clinic_book_move_and_cancel():
    dialogues = list(askwise.simulate_dialogues(askwise.train("clinic", manager="rule"), 60))
    told = [{act.type for exchange in each.exchanges for act in exchange.acts} for each in dialogues if each.success]
    assert len(told) >= 56
    assert all(any(type in each for each in told) for type in ("booked", "changed", "cancelled"))


def test_server_hands_off_only_for_a_client_that_has_a_person(server):
    def ask(**options):
        id = server.post("conversations", **options)["id"]
        answer = server.post(f"conversations/{id}/turns", act={"type": "not_sure", "others": [["human"]]})
        return answer["acts"][0]["type"] == "nobody", answer["done"]

    assert (ask(), ask(hand_off=True)) == ((True, False), (False, True))


def test_note_reaches_the_ledger_and_exports_as_text_and_is_erased_with_the_booking(server, store):
    call, note = booked(server, "Squash", "Tuesday", 3), "=Quillwort allergy"
    reference = call.reference
    server.post(f"conversations/{call.id}/turns", act={"type": "not_sure", "others": [["note", None, note]]})
    assert "is changed" in call.say("yes")
    assert (call.reference, call.answer["result"]["notes"]) == (reference, [note])
    assert server.get("operator/bookings")[-1]["notes"] == [note]
    assert f'"\'{note}"' in server.client.get("/api/operator/bookings.csv", headers=OPERATOR).text
    for path in f"conversations/{call.id}", f"bookings/{reference}":
        server.client.delete(f"/api/operator/{path}", headers=OPERATOR).raise_for_status()
    assert "Quillwort" not in json.dumps(server.get("operator/bookings"))
    if isinstance(store, Path):
        assert not any(b"Quillwort" in each.read_bytes() for each in store.parent.glob("conversations.sqlite*"))

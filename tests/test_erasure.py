"""Erasing a person, the secret of the hashes, and the search that finds people."""

import hashlib
import json
import shutil
import sqlite3
import zlib
from contextlib import closing
from pathlib import Path

import numpy as np
import psycopg
import pytest
from callers import OPERATOR, Server
from calling import Call

import askwise

JANE = "Jane O'Neil", "yes", "415 555 2117", "yes", "yes"
JOANNA = "Joanna O'Neill", "yes", "415 555 2118", "yes", "yes"


@pytest.fixture(scope="module")
def server(saved, new_store):
    with Server(saved("clinic", "rule"), "--store", place := new_store()) as server:
        server.place = place
        yield server


def erase(server, person, **options):
    body = {"person": person, **options}
    return server.client.post("/api/operator/erasures", json=body, headers=OPERATOR).raise_for_status().json()


def ids(found):
    return {each["id"] for each in found}


@pytest.fixture(scope="module")
def calls(server):
    cancelled, stands = (Call(server, f"Tuesday at {hour} am with Dr Amari", *JANE) for hour in (9, 10))
    spoken = "four one five five five five two one one seven"
    cancels = Call(server, "cancel my appointment", " ".join(cancelled.reference), spoken, "yes")
    assert "cancelled" in cancels.acts
    other = Call(server, "Wednesday at 10 am with Dr Chen", *JOANNA)
    return {"Jane's": {cancelled.id, stands.id, cancels.id}, "stands": stands, "other": other}


@pytest.mark.parametrize("person", ["jane oneil", "O\u2019Neil, Jane", "(415) 555-2117", "+1 415.555.2117"])
def test_a_person_is_found_in_any_spelling(server, calls, person):
    found = erase(server, person, dry_run=True)
    assert ids(found["conversations"]) == calls["Jane's"]
    assert sorted(each["status"] for each in found["bookings"]) == ["booked", "cancelled"]


@pytest.mark.parametrize("words", ["415-555-2117", "(415) 555-2117", "+14155552117"])
def test_search_finds_a_number_however_it_is_spelt(server, calls, words):
    found = server.client.get("/api/operator/conversations", params={"q": words}, headers=OPERATOR).json()
    assert ids(found) == calls["Jane's"]


def test_search_finds_a_curly_apostrophe_and_a_reference_as_it_is_spoken(server, calls):
    spoken = calls["other"].answer["text"].partition("reference is ")[2].partition(".")[0]
    for words in "joanna o\u2019neill", spoken:
        found = server.client.get("/api/operator/conversations", params={"q": words}, headers=OPERATOR).json()
        assert ids(found) == {calls["other"].id}


def stored_bytes(place):
    if isinstance(place, Path):
        return b"".join(each.read_bytes() for each in place.parent.glob(f"{place.name}*"))
    listing = "SELECT pg_relation_filepath(oid) FROM pg_class WHERE relkind IN ('r', 'i', 't') AND oid >= 16384"
    with psycopg.connect(place, autocommit=True, prepare_threshold=None) as db:
        db.execute("CHECKPOINT")
        files = [path for (path,) in db.execute(listing).fetchall()]
        return b"".join(db.execute("SELECT pg_read_binary_file(%s)", [path]).fetchone()[0] for path in files)


def test_erasing_leaves_nothing_of_them_and_all_of_others(server, calls):
    assert b"4155552117" in stored_bytes(server.place)
    assert erase(server, "Jo", dry_run=True)["conversations"] == []
    erased = erase(server, "Jane O'Neil")
    assert ids(erased["conversations"]) == calls["Jane's"]
    assert bool(erased["left"]) == isinstance(server.place, str)
    assert ids(server.get("operator/conversations")) == {calls["other"].id}
    assert [each["reference"] for each in server.get("operator/bookings")] == [calls["other"].reference]
    left = stored_bytes(server.place).lower()
    assert [each for each in (b"jane", b"4155552117", b"555 2117") if each in left] == []
    assert b"joanna" in left
    assert Call(server, "Tuesday at 10 am with Dr Amari", *JOANNA).reference  # her place is free again


def test_nobody_else_is_erased(server):
    def book(slot, name, *number):
        return Call(server, slot, name, "yes", *number, "yes", "yes")

    patient = book("Thursday at 9 am with Dr Amari", "Li Chen", "212 555 0144")
    book("Thursday at 10 am with Dr Chen", "Bob Roe", "312 555 0144")
    book("Friday at 10 am with Dr Chen", "Carl Poe", "212 555 0144", "no", "212 555 0145")
    assert ids(erase(server, "Chen", dry_run=True)["conversations"]) == {patient.id}
    assert [each["reference"] for each in erase(server, "212 555 0144", dry_run=True)["bookings"]] == [
        patient.reference
    ]

    namesake = book("Friday at 9 am with Dr Chen", "Li Chen", "646 555 0101")
    body = {"person": "Li Chen", "keep": ["nonsense"]}
    assert server.client.post("/api/operator/erasures", json=body, headers=OPERATOR).status_code == 422
    assert ids(erase(server, "Li Chen", keep=[namesake.reference])["conversations"]) == {patient.id}
    assert server.get(f"conversations/{namesake.id}")["bookings"][0]["status"] == "booked"


def rows(store, table):
    with closing(sqlite3.connect(store)) as db:
        return db.execute(f"SELECT * FROM {table}").fetchall()


def test_hashes_need_the_secret_and_go_with_their_conversations(saved, cli):
    sender = "+14155550100"
    with Server(folder := saved("clinic", "rule")) as server:
        for message in "cancel my appointment", "12345678", "415 555 2117":
            server.client.post("/webhooks/rest/webhook", json={"sender": sender, "message": message}).raise_for_status()
        assert rows(server.store, "guesses")
        assert hashlib.sha256(f"rasa {sender}".encode()).hexdigest()[:16].encode() not in stored_bytes(server.store)
        counted = server.client.delete(
            "/api/operator/conversations", params={"sender": sender, "dry_run": True}, headers=OPERATOR
        )
        assert counted.json() == {"deleted": 1}
    with Server(folder, ASKWISE_SECRET="one that is set only later") as server:
        assert server.get("operator/problems") == []
    server.store.with_suffix(".secret").rename(kept := folder.parent / "kept")
    with Server(folder) as server:
        assert "another secret" in server.get("operator/problems")[0]
    assert "Found 1 conversation(s)" in cli("erase", folder, sender, ASKWISE_SECRET=kept.read_text()).stdout
    assert "Erased 1 conversation(s)" in cli("erase", folder, "4155552117", "--yes").stdout
    assert rows(server.store, "guesses") == []


def test_earlier_hashes_of_senders_get_the_secret(saved):
    with Server(folder := saved("clinic", "rule")) as server:
        server.client.post("/webhooks/rest/webhook", json={"sender": "ann", "message": "Tuesday"}).raise_for_status()
    plain = hashlib.sha256(b"rasa ann").hexdigest()
    with closing(sqlite3.connect(server.store)) as db, db:
        db.execute("UPDATE conversations SET caller = ?1, record = replace(record, caller, ?1)", [plain])
        db.execute("UPDATE summaries SET caller = ?", [plain])
    with Server(folder) as server:
        server.client.post("/webhooks/rest/webhook", json={"sender": "ann", "message": "9 am"}).raise_for_status()
        assert [each["turns"] for each in server.get("operator/conversations?q=ann")] == [2]
        assert plain.encode() not in stored_bytes(server.store)


def fitted_calls(policy):
    with np.load(next(policy.glob("*/fitting.npz"))) as arrays:
        return set(arrays["calls"].tolist())


def test_call_ids_cannot_be_recovered_from_a_policy_and_an_audit_still_knows_them(tmp_path):
    numbers = [f"+1415555{n:04}" for n in range(120)]
    rows = [
        {"call": each, "concept": "town", "turn": 1, "prompt": "ask", "heard": "AB"[n % 2]}
        for n, each in enumerate(numbers)
    ]
    (log := tmp_path / "log.jsonl").write_text("\n".join(map(json.dumps, rows)))
    askwise.fit(log, policy := tmp_path / "policy")
    guesses = {int.from_bytes(hashlib.sha256(each.encode()).digest()[:8], "little") for each in numbers}
    assert len(fitted_calls(policy) - guesses) == 120
    with pytest.raises(askwise.AskwiseError, match="Every call here"):
        askwise.audit(policy, log)

    with np.load(path := next(policy.glob("*/fitting.npz"))) as arrays:
        earlier = {name: arrays[name] for name in arrays if name != "secret_mark"}
    np.savez(path, **earlier | {"calls": np.array(sorted(guesses), "<u8")})
    askwise.Confirmer.load(policy)
    assert len(fitted_calls(policy) - guesses) == 120
    with pytest.raises(askwise.AskwiseError, match="Every call here"):
        askwise.audit(policy, log)
    elsewhere = shutil.copytree(policy, tmp_path / "shared" / "policy")
    assert any("secret" in each for each in askwise.audit(elsewhere, log)["notes"])


@pytest.mark.parametrize(
    ("words", "personal"),
    [("my name is Zebedee", b"zebedee"), ("for Okonkwo", b"okonkwo"), ("for Rose Baker", b"rose baker")],
)
def test_word_model_keeps_no_hash_of_a_regular_callers_name(tmp_path, words, personal):
    def row(number):
        town = ("Austin", "Boston")[number % 2]
        said = f"{words} and I want {town}" if number < 10 else f"{town} would be lovely"
        return {
            "call": number,
            "concept": "town",
            "turn": 1,
            "prompt": "ask",
            "hypotheses": [[said, 0.8]],
            "said": town,
        }

    (log := tmp_path / "log.jsonl").write_text("\n".join(json.dumps(row(number)) for number in range(60)))
    askwise.fit(log, tmp_path / "policy", values={"town": ["Austin", "Boston"]})
    with np.load(next(tmp_path.glob("policy/*/words.npz"))) as arrays:
        kept = {each for name in arrays if name.endswith("hashes") for each in arrays[name].tolist()}
    assert [zlib.crc32(word) in kept for word in (b"lovely", personal)] == [True, False]

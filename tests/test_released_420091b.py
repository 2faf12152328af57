"""What commit 420091b wrote still opens whole, and its bookings still hold their places.

Nothing here depends on how a new reply is worded, or on how a result spells its date.
"""

import csv
import json
import shutil
import sqlite3
import tarfile
from contextlib import closing
from datetime import datetime
from pathlib import Path

import pytest
from callers import OPERATOR, Server
from deadlines import Deadline

import askwise

NOW = datetime(2027, 1, 4, 8)  # a Monday, and the clock of the servers that took the bookings
ANSWERS = {"value": "any", "check": "yes", "choice": "the first one", "consent": "yes"}
NEW_CALLER = {"name": "Nora Vance", "phone": "415 555 0199"}
ISO_COURTS = """\
court,date,time,places
Willow,2027-01-29,10:00,4
Willow,2027-02-05,10:00,4
Willow,2027-02-05,18:00,4
Ash,2027-02-05,18:00,2
"""


def unpack(folder):
    with tarfile.open(Path(__file__).parent / "data" / "released-420091b.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    return folder / "420091b"


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    """A copy that no test changes."""
    return unpack(tmp_path_factory.mktemp("released"))


@pytest.fixture
def own_copy(tmp_path):
    return unpack(tmp_path)


def serve(folder, *options):
    return Server(folder, "--now", NOW.isoformat(), *options, has_clock=False)


def store_of(folder):
    (store,) = folder.parent.glob(f".askwise/{folder.name}-*/conversations.sqlite")
    return store


def stored(folder, table):
    """Reads a table's records as the release left them, so call it before askwise opens the store."""
    with closing(sqlite3.connect(store_of(folder))) as database:
        return [json.loads(record) for (record,) in database.execute(f"SELECT record FROM {table} ORDER BY rowid")]


def keep_open(folder):
    """Puts off the end of the stored chats, which would otherwise have been idle for too long."""
    with closing(sqlite3.connect(store_of(folder))) as database, database:
        database.execute("UPDATE conversations SET record = json_set(record, '$.expires', 1e10)")
        database.execute("UPDATE summaries SET expires = 1e10")


def finish(chat, turn):
    deadline = Deadline()
    while turn.result is None:
        deadline.check()
        turn = chat.reply(NEW_CALLER.get(turn.role, "any") if turn.expects == "value" else ANSWERS[turn.expects])
    return turn.result


class Call:
    """A conversation over HTTP, which is a new one unless it is given an id."""

    def __init__(self, server, *lines, id=None):
        self.server, self.id = server, id or server.post("conversations")["id"]
        self.say(*lines)

    def say(self, *lines):
        """Says each line, and confirms whatever the agent checks of it."""
        for line in lines:
            self.send(line)
            self.answer_questions({})
        return self.answer

    def send(self, text):
        self.answer = self.server.post(f"conversations/{self.id}/turns", text=text)

    @property
    def role_asked_for(self):
        return self.answer["role"] if self.answer["expects"] == "value" else None

    def answer_questions(self, answers):
        """Goes on until the agent neither checks a value nor asks for one of these roles."""
        deadline = Deadline()
        while self.answer["expects"] == "check" or self.role_asked_for in answers:
            deadline.check()
            self.send("yes" if self.answer["expects"] == "check" else answers[self.answer["role"]])
        return self.answer


def can_have(server, wish):
    """Whether a new caller gets what they wish for read back, and not a list of the nearest rows. They book nothing."""
    return Call(server, wish).answer_questions(NEW_CALLER)["expects"] == "consent"


def statuses(server):
    return sorted((each["reference"], each["status"]) for each in server.get("operator/bookings"))


@pytest.mark.parametrize(
    ("name", "opening", "values"),
    [
        (
            "movie-ddq",
            "two tickets for Velvet Avalanche tomorrow in Seattle",
            {"numberofpeople": "2", "city": "Seattle"},
        ),
        ("tourist-pomdp", "a hotel in Trento from May 3 to May 7", {"location": "Trento", "checkout_day": "7"}),
        ("clinic-rule", "Tuesday at 9 am with Dr Amari", {"doctor": "Dr Amari", "phone": "+14155550199"}),
        ("court-rule", "Ash on February 5 at 6 pm for 2 players", {"court": "Ash", "players": "2"}),
    ],
)
def test_agent_chats_asks_before_it_books_and_scores(released, name, opening, values):
    agent = askwise.Agent.load(released / name)
    chat = agent.start(now=NOW)
    assert (turn := chat.reply(opening)).result is None
    assert finish(chat, turn).values.items() >= values.items()
    assert askwise.evaluate(agent, 100)["success"] > 0.85


def test_domain_file_is_trained_on(released):
    chat = askwise.train(released / "court", manager="rule").start(now=NOW)
    result = finish(chat, chat.reply("Willow on January 29 for 4 players"))
    assert (result.row["court"], result.values["players"], result.values["name"]) == ("Willow", "4", "Nora Vance")


def test_transcripts_are_whole(released):
    path = released / "movie-ddq" / "transcripts.jsonl"
    records = [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]
    assert len(records) == 300
    for record, transcript in zip(records, askwise.read_transcripts(path), strict=True):
        assert transcript.success == record["success"]
        assert transcript.goal.constraints.keys() == record["goal"]["constraints"].keys()
        assert transcript.goal.constraints["moviename"] == record["goal"]["constraints"]["moviename"]
        assert [each.reward for each in transcript.exchanges] == [each["reward"] for each in record["exchanges"]]
        assert [each.agent.type for each in transcript.exchanges] == [e["agent"]["type"] for e in record["exchanges"]]


@pytest.mark.thorough
def test_checkpoint_is_resumed_and_gone_on_from(own_copy):
    brief = {"sweeps": 1, "evaluate_every": 0}
    heir = askwise.train("movie", source=own_copy / "movie-ddq", real_dialogues=4, settings=brief)
    resumed = askwise.train("movie", own_copy / "movie-ddq", resume=True, real_dialogues=301)
    assert len(list(askwise.read_transcripts(resumed.folder / "transcripts.jsonl"))) == resumed.real_dialogues == 301
    assert min(askwise.evaluate(agent, 200)["success"] for agent in (heir, resumed)) > 0.85


def test_snapshot_still_waits_for_the_yes_to_its_read_back(released):
    snapshot, booked = json.loads((released / "clinic-chat-snapshot.json").read_text()), []
    chat = askwise.Agent.load(released / "clinic-rule").restore(snapshot, booked.append, now=NOW)
    assert (chat.result, booked) == (None, [])
    result = chat.reply("yes").result
    assert booked == [result]
    assert (result.row["doctor"], result.row["time"]) == ("Dr Amari", "2:00 pm")
    assert (result.values["name"], result.values["phone"]) == ("Lena Hart", "+14155550177")


def test_slot_state_goes_on(released):
    slot = askwise.Confirmer.default().restore(json.loads((released / "phone-slot-state.json").read_text()))
    assert (slot.decide().action, slot.decide().value) == ("verify", "+14155550134")
    slot.hear("yes", 0.95)
    assert (slot.decide().action, slot.decide().value) == ("submit", "+14155550134")


@pytest.mark.parametrize(
    ("concept", "words", "value"),
    [("food", "i want thai food", "thai"), ("area", "in the north part of town", "north")],
)
def test_word_policy_reads_words(released, concept, words, value):
    slot = askwise.Confirmer.load(released / "words-policy").start(concept)
    slot.hear(words, 0.9)
    assert slot.decide().value == value
    assert slot.decide().probability > 0.8


def test_saved_chat_replays_unchanged(released, cli):
    cli("test", released / "clinic-rule", released / "saved-chat.yaml", status=0)


@pytest.mark.parametrize("name", ["clinic-rule", "court-rule"])
def test_every_conversation_is_listed_shown_and_exported(own_copy, name):
    conversations, entries = (stored(own_copy / name, table) for table in ("conversations", "entries"))
    references = {each["id"]: each.get("result", {}).get("reference") for each in conversations}
    with serve(own_copy / name) as server:
        listed = server.get("operator/conversations")
        assert {each["id"]: each["result"] and each["result"]["reference"] for each in listed} == references
        shown = [server.get(f"operator/conversations/{id}") for id in references]
        assert [turn["text"] for chat in shown for turn in chat["turns"]] == [each["turn"]["text"] for each in entries]
        sheet = server.client.get("/api/operator/export", headers=OPERATOR).text
        cells = {cell for row in csv.reader(sheet.splitlines()) for cell in row}
        assert cells >= {*references, *(each["hypotheses"][0][0] for each in entries)}
        assert cells >= {each["turn"]["text"] for each in entries}
        assert statuses(server) == sorted(json.loads((own_copy / "stored-bookings.json").read_text())[name].items())


@pytest.mark.thorough
def test_served_store_is_marked_so_that_the_earlier_release_refuses_it(own_copy):
    with serve(own_copy / "court-rule") as server, closing(sqlite3.connect(server.store)) as database:
        assert database.execute("PRAGMA user_version").fetchone() == (3,)
        assert database.execute("SELECT * FROM askwise_version").fetchone() != ("summaries",)


def test_commands_find_each_store_by_its_folder(own_copy, cli, tmp_path):
    cli("conversations", own_copy / "clinic-rule", "--export", "clinic.jsonl")
    assert [each.opening.text for each in askwise.read_transcripts(tmp_path / "clinic.jsonl")] == [
        "Tuesday at 9 am with Dr Amari",
        "Tuesday at 2 pm",
        "I need to cancel my appointment",
        "Friday",
    ]
    (booking,) = json.loads(cli("bookings", own_copy / "court-rule", "--json").stdout)
    assert (booking["reference"], booking["status"], booking["places"]) == ("46926899", "booked", 3)


@pytest.mark.thorough
def test_folder_keeps_its_store_when_it_is_renamed_and_a_copy_gets_none(own_copy, cli):
    copy = shutil.copytree(own_copy / "court-rule", own_copy / "staging")
    assert "neither a store nor" in cli("bookings", copy, status=1).stderr
    with serve(own_copy / "court-rule") as server:
        assert server.store == store_of(own_copy / "court-rule").resolve()
    renamed = (own_copy / "court-rule").rename(own_copy / "live")
    assert "46926899" in cli("bookings", renamed).stdout
    assert "neither a store nor" in cli("bookings", copy, status=1).stderr


@pytest.mark.thorough
def test_stored_conversations_are_learned_from(own_copy):
    brief = {"sweeps": 1, "epochs": 0, "evaluate_every": 0}
    folder = own_copy / "clinic-rule"
    with closing(sqlite3.connect(store_of(folder))) as database, database:  # a learner needs a success to aim for
        database.execute(
            "UPDATE conversations SET record = json_set(record, '$.success', json('true')) WHERE number = 1"
        )
    assert askwise.train("clinic", source=folder, manager="ddq", settings=brief).real_dialogues == 4


def test_open_conversations_go_on(own_copy):
    with_jane, *_, asked_for_a_time = (each["id"] for each in stored(own_copy / "clinic-rule", "conversations"))
    keep_open(own_copy / "clinic-rule")
    with serve(own_copy / "clinic-rule") as server:
        call = Call(server, "9 am", id=asked_for_a_time)
        assert call.answer_questions(NEW_CALLER)["expects"] == "consent"
        assert call.say("yes")["result"]["row"]["time"] == "9:00 am"
        assert not can_have(server, "Friday at 9 am")

        assert Call(server, "please cancel it", id=with_jane).answer["expects"] == "consent"
        assert Call(server, "yes", id=with_jane).answer["result"] is None
        assert ("89088096", "cancelled") in statuses(server)


def test_appointment_holds_its_place_until_it_is_moved_and_then_cancelled(own_copy):
    with serve(own_copy / "clinic-rule") as server:
        assert not can_have(server, "Tuesday at 9 am with Dr Amari")
        assert can_have(server, "Tuesday at 2 pm with Dr Amari")  # that booking was cancelled

        found = Call(server, "when is my appointment?", "89088096", "415 555 2671").answer["result"]
        assert (found["values"]["name"], found["row"]["time"]) == ("Jane Doe", "9:00 am")
        assert Call(server, "when is my appointment?", "25999461", "415 555 0134").answer["result"] is None

        Call(server, "I need to move my appointment", "89088096", "415 555 2671", "Tuesday at 2 pm", "yes")
        assert can_have(server, "Tuesday at 9 am with Dr Amari")
        assert not can_have(server, "Tuesday at 2 pm with Dr Amari")

        Call(server, "I need to cancel my appointment", "89088096", "415 555 2671", "yes")
        assert can_have(server, "Tuesday at 2 pm with Dr Amari")
        assert statuses(server) == [("25999461", "cancelled"), ("89088096", "cancelled"), ("89088096", "moved")]


@pytest.mark.parametrize(
    "table",
    [None, ISO_COURTS],
    ids=["as trained", "with ISO dates"],
)
def test_court_booking_holds_three_of_four_places_until_it_is_moved_and_then_cancelled(own_copy, table):
    options = []
    if table:
        (own_copy / "court" / "courts.csv").write_text(table)
        options = ["--table", own_copy / "court" / "courts.csv"]
    with serve(own_copy / "court-rule", *options) as server:
        assert not can_have(server, "Willow on February 5 at 6 pm for 2 players")
        assert can_have(server, "Willow on February 5 at 6 pm for 1 player")
        assert server.get("operator/problems") == []

        found = Call(server, "when is my booking?", "46926899", "Ada Quill").answer["result"]
        assert (found["row"]["court"], found["values"]["players"]) == ("Willow", "3")

        Call(server, "I need to move my booking", "46926899", "Ada Quill", "January 29 at 10 am", "yes")
        assert can_have(server, "Willow on February 5 at 6 pm for 4 players")
        assert not can_have(server, "Willow on January 29 at 10 am for 2 players")

        Call(server, "I need to cancel my booking", "46926899", "Ada Quill", "yes")
        assert can_have(server, "Willow on January 29 at 10 am for 4 players")
        assert statuses(server) == [("46926899", "cancelled"), ("46926899", "moved")]

"""What commit 80e48cd wrote, in format 1 of everything, still opens whole."""

import json
import os
import shutil
import sqlite3
import tarfile
import zipfile
from contextlib import closing
from datetime import datetime
from pathlib import Path

import numpy as np
import pytest
from callers import OPERATOR, Server
from deadlines import Deadline

import askwise

NOW = datetime(2026, 12, 31, 10)
OPENINGS = {
    "movie-ddq": "two tickets for Velvet Avalanche tomorrow in Seattle",
    "restaurants-paper": "Italian food for two people",
    "restaurants-rule-learned": "Italian food for two people",
    "tourist-hybrid": "a hotel in Trento from May 3 to May 7",
    "tourist-pomdp": "a hotel in Trento from May 3 to May 7",
}
ANSWERS = {"value": "any", "check": "yes", "choice": "the first one", "consent": "yes"}


@pytest.fixture(scope="module")
def unpack(tmp_path_factory):
    def unpack():
        with tarfile.open(Path(__file__).parent / "data" / "released-80e48cd.tar.xz") as archive:
            archive.extractall(folder := tmp_path_factory.mktemp("released"), filter="data")
        return folder / "80e48cd"

    return unpack


@pytest.fixture(scope="module")
def released(unpack):
    """A copy that no test changes."""
    return unpack()


def finish(chat, turn):
    deadline = Deadline()
    while turn.result is None:
        deadline.check()
        turn = chat.reply(ANSWERS[turn.expects])
    return turn.result


def stored(path, query):
    with closing(sqlite3.connect(path)) as database:
        return [json.loads(record) for (record,) in database.execute(query)]


@pytest.mark.parametrize("name", OPENINGS)
def test_agent_chats_asks_before_it_books_and_scores(released, name):
    agent = askwise.Agent.load(released / name)
    chat = agent.start(now=NOW)
    assert (turn := chat.reply(OPENINGS[name])).result is None
    assert {*finish(chat, turn).values.values()} & {"2", "7"}
    scores = askwise.evaluate(agent, 200)
    assert scores["success"] > 0.85
    attentive = askwise.Agent.load(released / name, {"simulation.goal_user.overlook_rate": 0})
    assert askwise.evaluate(attentive, 200)["unwanted_bookings"] <= 2 * agent.domain.spec.simulation.noisy


def test_types_are_proposed_for_a_domain_of_format_1(released):
    assert askwise.load_domain(released / "restaurants").types == {"guests": "number"}
    chat = askwise.Agent.load(released / "movie-ddq").start(now=NOW)
    chat.reply("two tickets for Velvet Avalanche tomorrow at 7:30 in Seattle")
    assert {row["price"] for row in chat.reply("anything cheaper?").rows} <= {"$9", "$12", "$15"} != set()


@pytest.mark.parametrize("name", ["movie-ddq", "restaurants-paper", "tourist-hybrid", "tourist-pomdp"])
def test_transcripts_are_whole(released, name):
    path = released / name / "transcripts.jsonl"
    records = [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]
    domain = askwise.Agent.load(released / name).domain
    for record, transcript in zip(records, askwise.read_transcripts(path), strict=True):
        assert (transcript.success, transcript.goal.constraints) == (record["success"], record["goal"]["constraints"])
        assert transcript.state.known == record["state"].get("known", {})
        assert transcript.state.asked == record["state"].get("asked", {})
        for old, new in zip(record["exchanges"], transcript.exchanges, strict=True):
            number = old["agent"].get("row")
            assert (new.reward, new.agent.row and new.agent.row.key) == (
                old["reward"],
                None if number is None else f"row {number}",
            )
            assert new.agent.inform == old["agent"].get("inform", {})
            assert new.user.heard.inform == old["user"]["heard"].get("inform", {})
    for record, transcript in zip(records, askwise.read_transcripts(path, domain), strict=True):
        for old, new in zip(record["exchanges"], transcript.exchanges, strict=True):
            if row := new.agent.row:
                task = domain.tasks[row.task]
                assert {**row.row, "date": None} == {**task.whole_row(old["agent"]["row"]), "date": None}


def test_snapshot_and_slot_state_go_on(released):
    snapshot = json.loads((released / "tourist-chat-snapshot.json").read_text())
    chat = askwise.Agent.load(released / "tourist-pomdp").restore(snapshot)
    assert {role: view.value for role, view in chat.roles().items() if view.value} == snapshot["state"]["known"]
    assert chat.reply("May").role == "checkout_day"
    assert finish(chat, chat.reply("the 7th")).values == snapshot["state"]["known"] | {
        "checkout_month": "May",
        "checkout_day": "7",
    }
    state = json.loads((released / "dstc2-slot-state.json").read_text())
    slot = askwise.Confirmer.load(released / "dstc2-policy").restore(state)
    assert (slot.state(), slot.decide().value) == (state | {"format": 2}, "thai")


def test_row_that_was_only_named_is_not_booked_by_restoring_with_a_callback(released):
    query = "SELECT record FROM conversations WHERE record LIKE '%Salt and Semaphore%'"
    snapshot = stored(released / "movie-ddq" / "conversations.sqlite", query)[0]["snapshot"]
    agent, booked = askwise.Agent.load(released / "movie-ddq"), []
    assert agent.restore(snapshot, now=NOW).result.row_number == 194
    chat = agent.restore(snapshot, booked.append, now=NOW)
    assert (chat.result, booked) == (None, [])
    assert booked == [chat.reply("yes").result]
    assert booked[0].row_number == 194


def test_store_is_served_exported_and_learned_from(unpack, tmp_path):
    released = unpack()
    store = released / "movie-ddq" / "conversations.sqlite"
    with closing(sqlite3.connect(store)) as database, database:  # so that the open chats have not expired
        database.execute("UPDATE conversations SET record = json_set(record, '$.expires', 1e10)")
    before = {each["id"]: each for each in stored(store, "SELECT record FROM conversations")}
    texts = {each["turn"]["text"] for each in stored(store, "SELECT record FROM entries") if "turn" in each}
    with Server(released / "movie-ddq", released / "tourist-pomdp", released / "dstc2-policy") as server:
        listed = server.get("operator/conversations")
        results = {
            id: each.get("result")
            and each["result"] | dict.fromkeys(("reference", "start", "end", "total")) | {"notes": []}
            for id, each in before.items()
        }
        assert {each["id"]: each["result"] for each in listed} == results
        chats = [server.get(f"operator/conversations/{e['id']}") for e in listed if e["channel"] != "confirmer"]
        assert {turn["text"] for chat in chats for turn in chat["turns"]} == texts
        assert [bool(chat["booking"]) for chat in chats] == ["result" in before[chat["id"]] for chat in chats]
        sheet = server.client.get("/api/operator/export", headers=OPERATOR).text
        assert all(each in sheet for each in json.loads((released / "stored-sentences.json").read_text()))
        assert sum(each["conversations"] for each in server.get("operator/measures")) == 4

        path = next(
            f"conversations/{e['id']}/turns" for e in chats if (e["status"], e["domain"]) == ("open", "tourist")
        )
        assert server.post(path, text="from May 3 to May 7")["expects"] == "consent"
        assert server.post(path, text="yes")["result"]["row"]["name"] == "The Whistling Ibex"
    brief = {"sweeps": 1, "epochs": 0, "evaluate_every": 0}
    assert askwise.train("movie", source=released / "movie-ddq", settings=brief).real_dialogues == 4
    assert not store.exists()
    assert askwise.fit(store, tmp_path / "policy")["calls"] == 2


@pytest.mark.parametrize("first", ["movie-ddq", "tourist-pomdp", "staging"])
@pytest.mark.thorough
def test_store_moves_out_of_its_folder_and_each_folder_keeps_its_own(unpack, cli, tmp_path, first):
    released = unpack()
    store = released / "movie-ddq" / "conversations.sqlite"
    before = stored(store, "SELECT record FROM conversations")
    store.with_suffix(".token").write_text("the-token-of-the-operator")
    shutil.copytree(released / "tourist-pomdp", released / "staging")
    cli("conversations", released / first, status=int(first == "staging"))
    assert list(store.parent.glob("conversations.*")) == []
    (token,) = released.glob(".askwise/*/conversations.token")
    assert token.read_text() == "the-token-of-the-operator"
    cli("conversations", released / "staging", "--delete-before", "2100-01-01", status=1)
    shutil.rmtree(released / "movie-ddq")
    for name in "movie-ddq", "tourist-pomdp", "dstc2-policy":
        cli("conversations", released / name, "--export", f"{name}.csv")
        exported = (tmp_path / f"{name}.csv").read_text()
        assert [each["id"] in exported for each in before] == [each["agent"] == name for each in before]


@pytest.mark.thorough
def test_agent_is_not_replaced_by_a_clearly_worse_one_and_training_takes_its_store_out(unpack):
    folder = unpack() / "movie-ddq"
    assert askwise.train("movie", folder, manager="script", overwrite=True).folder.name == "movie-ddq-new"
    assert not (folder / "conversations.sqlite").exists()


@pytest.mark.thorough
def test_store_stays_where_it_is_while_an_earlier_server_has_it_open_and_follows_a_renamed_folder(unpack, cli):
    folder = (released := unpack()).joinpath("movie-ddq").rename(released / "renamed")
    with closing(sqlite3.connect(folder / "conversations.sqlite")) as server:
        server.execute("SELECT * FROM versions").fetchall()
        measured = cli("conversations", folder).stdout
        assert measured.startswith("movie-ddq")
        assert "conversations.sqlite" in os.listdir(folder)
    assert cli("conversations", folder).stdout == measured
    assert "conversations.sqlite" not in os.listdir(folder)


@pytest.mark.parametrize(
    ("name", "concept", "values", "rows"),
    [
        ("formats", "discount", ["0.1", "0.25"], 8),
        ("sheets", "area", ["north", "south"], 8),
        ("units", "price", "$", 9),
    ],
)
def test_agent_keeps_the_values_that_it_was_trained_on(tmp_path, name, concept, values, rows):
    """These were saved under NumPy 2.1.0, with copies of tables that are now read in another way."""
    with tarfile.open(Path(__file__).parent / "data" / "released-tables-80e48cd.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    askwise.Agent.load(tmp_path / name).save(tmp_path / "again")
    for agent in map(askwise.Agent.load, (tmp_path / name, tmp_path / "again")):
        assert agent.domain.concepts[concept][: len(values)] == list(values)
        assert len(agent.domain.tasks["booking"].table) == rows


@pytest.mark.parametrize(
    ("name", "domain", "dialogues"), [("movie-ddq", "movie", 301), ("restaurants-paper", None, 202)]
)
@pytest.mark.thorough
def test_checkpoint_is_resumed(unpack, name, domain, dialogues):
    released = unpack()
    agent = askwise.train(domain or released / "restaurants", released / name, resume=True, real_dialogues=dialogues)
    assert len(list(askwise.read_transcripts(agent.folder / "transcripts.jsonl"))) == agent.real_dialogues == dialogues
    assert askwise.evaluate(agent, 200)["success"] > 0.85


def test_files_open_in_which_numpy_2_1_saved_an_option_as_an_array(unpack):
    folder = unpack()
    for path in folder.rglob("*.npz"):
        with np.load(path) as arrays:
            saved = dict(arrays)
        np.savez(path, **saved)
        with zipfile.ZipFile(path, "a") as archive, archive.open("allow_pickle.npy", "w") as member:
            np.save(member, False)
    for name, opening in OPENINGS.items():
        agent = askwise.Agent.load(folder / name)
        agent.save(folder / f"{name}-again")
        chat = askwise.Agent.load(folder / f"{name}-again").start(now=NOW)
        assert finish(chat, chat.reply(opening)).values
    assert askwise.Confirmer.load(folder / "dstc2-policy")

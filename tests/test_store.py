"""What becomes of stored conversations: measures, exports, deletion, and learning from them."""

import csv
import io
import json
import shutil
import signal
import sqlite3

import pytest
from callers import OPERATOR, Caller, Server

import askwise
from askwise.util.streams import dialogue_streams

BRIEF = {"sweeps": 2, "k": 4, "epochs": 5, "evaluate_every": 0, "model_updates": 200}
FORMULA = '=HYPERLINK("x");=1+1 zanzibar'


@pytest.fixture(scope="module")
def scripted(saved):
    """A script that simulated users have talked to, and its success with them."""
    with Server(folder := saved("movie", "script")) as server:
        caller = Caller(askwise.load_domain("movie"), words=False)
        calls = [caller.call(server, rng) for rng in dialogue_streams(60, "people")]
        assert server.get("operator/measures")[0]["success"] == sum(each["success"] for each in calls) / 60
    return folder, sum(each["success"] for each in calls) / 60


@pytest.fixture(scope="module")
def spoken(saved):
    """Calls over a noisy channel to two agents."""
    folders = saved("tourist", "rule", "first"), saved("tourist", "pomdp", "second")
    with Server(*folders) as server:
        caller = Caller(askwise.load_domain("tourist"))
        for number, rng in enumerate(dialogue_streams(40, "people")):
            caller.call(server, rng, agent=folders[number % 2].name)
        id = server.post("conversations", agent="first", label="@P1")["id"]
        for text in FORMULA, "a hotel in Trento", FORMULA:
            server.post(f"conversations/{id}/turns", text=text)
        yield server, folders[1], id


@pytest.mark.quality
def test_training_on_stored_conversations_alone_beats_the_script(scripted, tmp_path, untrained):
    folder, success = scripted
    agent = askwise.train("movie", tmp_path / "new", source=folder, settings=BRIEF)
    assert agent.real_dialogues == 60
    assert askwise.evaluate(agent, 300)["turns"] < askwise.evaluate(askwise.Agent.load(folder), 300)["turns"] - 1
    assert askwise.evaluate(agent, 300)["success"] > success - 0.03
    assert askwise.evaluate(agent)["reward"] > untrained("movie") + 0.5
    assert (tmp_path / "new" / "transcripts.jsonl").read_text() == ""  # so that to delete from the store is enough

    def examples(name):
        return len(askwise.util.files.read_arrays(tmp_path / name / "checkpoint.npz")["model.examples.reply"])

    again = askwise.train(
        "movie", tmp_path / "again", source=tmp_path / "new", store=folder, settings=BRIEF | {"epochs": 0}
    )
    assert (examples("again"), again.settings["source_dialogues"]) == (examples("new"), 0)


def test_conversations_that_cannot_be_used_are_explained(scripted, spoken):
    folder, _ = scripted
    for options, message in [
        ({"domain": "tourist", "store": folder}, "no conversation in this domain"),
        ({"domain": "movie", "source": folder, "real_dialogues": 61}, "has only 60"),
        ({"domain": "movie", "source": folder, "store": False}, "no network"),
        ({"domain": "movie", "source": folder, "manager": "pomdp"}, "came through a recogniser"),
        ({"domain": "tourist", "store": spoken[0].store, "real_dialogues": 1}, "ended in success"),
    ]:
        with pytest.raises(askwise.AskwiseError, match=message):
            askwise.train(**options)


def test_bookings_are_found_again_in_a_table_that_has_changed(scripted, tmp_path):
    domain = shutil.copytree(askwise.tables.load.BUNDLED / "movie", tmp_path / "movie")
    header, *rows = (domain / "showings.csv").read_text().splitlines()
    (domain / "showings.csv").write_text("\n".join([header, *reversed(rows[::2])]))
    notes = []
    agent = askwise.train(domain, source=scripted[0], settings=BRIEF | {"epochs": 0}, log=notes.append)
    assert 15 < agent.real_dialogues < 50
    assert f"Left out {60 - agent.real_dialogues} " in notes[0]


@pytest.mark.thorough
def test_concept_policies_are_fitted_to_the_store_or_kept_under_a_new_task_policy(spoken):
    server, folder, _ = spoken
    refitted = askwise.train("tourist", source=folder, manager="pomdp")
    assert refitted.real_dialogues == 20
    assert refitted.confirmation.words is None  # these callers' words were all understood as they were heard
    assert askwise.evaluate(refitted, 200)["success"] > 0.85
    hybrid = askwise.train("tourist", source=folder, store=server.store, settings=BRIEF | {"epochs": 0})
    assert (hybrid.settings["manager"], hybrid.real_dialogues) == ("hybrid", 41)
    kept, before = (each.confirmation.policies["day"].model for each in (hybrid, askwise.Agent.load(folder)))
    assert kept.confusions.accuracy == pytest.approx(before.confusions.accuracy, abs=1e-3)


@pytest.mark.thorough
def test_fit_reads_the_store_as_it_reads_its_export(spoken, cli, tmp_path):
    server, folder, _ = spoken
    assert askwise.fit(folder, tmp_path / "own")["calls"] == 20
    fitted = askwise.fit(server.store, tmp_path / "a")
    assert fitted["calls"] == 40  # and not the typed one
    assert 0.2 < fitted["concepts"]["location"]["error_rate"] < 0.5  # the channel's is 0.35
    cli("conversations", server.store, "--export", "all.jsonl")
    assert askwise.fit(tmp_path / "all.jsonl", tmp_path / "b")["concepts"] == fitted["concepts"]
    *_, last = exported = list(askwise.read_transcripts(tmp_path / "all.jsonl"))
    assert (len(exported), last.origin.label, last.origin.agent, last.opening.text) == (41, "@P1", "first", FORMULA)


def test_measures_are_those_of_the_two_tables_for_each_agent(spoken):
    first, second = spoken[0].get("operator/measures")
    assert (first["agent"], second["agent"]) == ("first", "second")
    turns = [each["turns"] for each in spoken[0].get("operator/conversations") if each["agent"] == "second"]
    assert (
        second["tasks"]["all"]["calls"] == second["tasks"]["lodging"]["calls"] + second["tasks"]["event"]["calls"] == 20
    )
    assert second["tasks"]["all"]["exchanges"] == pytest.approx(sum(turns) / 20)
    assert 0.5 < second["precision"]["all"]["first"] < 0.85 < second["precision"]["all"]["final"]


def test_exported_text_stays_text_and_deleted_text_is_gone(spoken, cli):
    server, folder, _ = spoken
    id, formula = server.post("conversations", agent="second", label="@P1")["id"], "=2+2 timbuktu"
    server.post(f"conversations/{id}/turns", text=formula)
    sheet = server.client.get("/api/operator/export", headers=OPERATOR).content.decode("utf-8-sig")
    last = list(csv.DictReader(io.StringIO(sheet)))[-1]
    assert (last["conversation"], last["user"], last["label"]) == (id, f"'{formula}", "'@P1")

    def is_there():
        return any(b"timbuktu" in each.read_bytes() for each in server.store.parent.glob("conversations.sqlite*"))

    assert is_there()
    assert json.loads(cli("conversations", folder, "--delete", id, "--json").stdout)["deleted"] == 1
    assert not is_there()
    assert server.client.get(f"/api/conversations/{id}").status_code == 404


def test_giving_up_at_the_greeting_counts(saved, new_store):
    with Server(saved("movie", "script"), "--store", new_store()) as server:
        server.post(f"conversations/{server.post('conversations', study=True, label='P1')['id']}/end", success=False)
        (measured,) = server.get("operator/measures")
        assert (measured["success"], measured["tasks"]["all"]["completion"]) == (0, 0)
        assert '"P1","left","failure"' in server.client.get("/api/operator/export", headers=OPERATOR).text


def test_stopped_run_leaves_the_served_agent_alone(scripted):
    folder, _ = scripted
    before = (folder / "agent.json").read_bytes()
    with pytest.raises(KeyboardInterrupt):
        askwise.train(
            "movie",
            folder,
            source=folder,
            overwrite=True,
            settings=BRIEF,
            watch=lambda run: run.epoch and signal.raise_signal(signal.SIGINT),
        )
    assert (folder / "agent.json").read_bytes() == before


def test_store_from_a_later_release_is_refused(scripted, tmp_path):
    (path,) = scripted[0].parent.glob(".askwise/*/conversations.sqlite")
    with sqlite3.connect(path) as store, sqlite3.connect(tmp_path / "later") as later:
        store.backup(later)
        later.execute("PRAGMA user_version = 4")
    with pytest.raises(askwise.AskwiseError, match="format 4 is newer"):
        askwise.fit(tmp_path / "later", tmp_path / "policy")


def test_chat_goes_on_from_a_snapshot_in_json():
    agent = askwise.train("tourist", manager="pomdp", real_dialogues=40)
    chat = agent.start()
    for said in "a hotel", [("Trento", 0.5), ("Ala", 0.3)], "mumble", [("yes", None)], "bye":
        restored = agent.restore(json.loads(json.dumps(chat.snapshot())))
        assert restored.reply(said) == chat.reply(said)
    assert agent.restore(chat.snapshot()).done

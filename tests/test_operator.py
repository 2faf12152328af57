"""The operator's routes and `askwise test`, on SQLite and on a real PostgreSQL. The figures are worked by hand."""

import json
import time
from datetime import UTC, datetime, timedelta

import pytest
import yaml
from callers import CHAT_TOKEN, OPERATOR, Server
from prometheus_client.parser import text_string_to_metric_families
from surgery import chat, hold_conversations

import askwise


@pytest.fixture(scope="module")
def served(saved, new_store):
    folders = saved("clinic", "rule", "old"), saved("clinic", "rule", "new")
    with Server(*folders, "--store", store := new_store()) as server:
        yield server, hold_conversations(server), store


def found(served, **filters):
    server, ids, _ = served
    response = server.client.get("/api/operator/conversations", params=filters, headers=OPERATOR).raise_for_status()
    names = {id: name for name, id in ids.items()}
    return [names[each["id"]] for each in response.json()], int(response.headers["X-Total-Count"])


def test_search_by_words_id_reference_label_and_sender(served):
    server, ids, _ = served
    reference = server.get(f"operator/conversations/{ids['stands']}")["about"]["result"]["reference"]
    for words, names in {
        "WIBBLE": ["widget", "lost again", "lost"],
        "sunday hello": ["sunday"],
        "zoe": ["stands"],
        "chen": ["operator cancels"],
        ids["lost"]: ["lost"],
        ids["lost"][:8].upper(): ["lost"],
        f" {reference[:4]} {reference[4:]}": ["stands"],
        "participant-no-16": ["lost"],
        "+15550100": ["widget"],
        "%": [],
        "' OR 1=1 --": [],
        "\0": [],
    }.items():
        assert found(served, q=words) == (names, len(names)), words


def test_filters_and_pages(served):
    hour = timedelta(hours=1)
    assert found(served, channel="rasa")[0] == found(served, status="open")[0] == ["widget"]
    assert found(served, agent="old", status="left")[0] == [
        "sunday",
        "lost again",
        "lost",
        "refuses",
        "operator cancels",
    ]
    assert found(served, outcome="cancelled")[0] == ["cancels", "operator cancels"]
    assert [found(served, **{key: (datetime.now(UTC) - hour).isoformat()})[1] for key in ("since", "until")] == [9, 0]
    assert found(served, count=2, before=served[1]["lost"]) == (["refuses", "cancels"], 9)


def test_completed_counts_only_what_stands_and_agents_are_compared_with_an_interval(served):
    old, new = served[0].get("operator/measures")
    assert (old["tasks"]["all"]["calls"], old["tasks"]["all"]["completion"]) == (7, 1 / 7)
    assert old["tasks"]["all"]["completion_interval"] == pytest.approx([0.0257, 0.5131], abs=1e-4)
    assert (new["tasks"]["all"]["completion"], new["success"], new["judged"], old["success"]) == (1, 0, 1, None)
    assert new["lead"]["completion"] == pytest.approx(6 / 7)
    assert new["lead"]["completion_interval"] == pytest.approx([-0.0185, 0.9743], abs=1e-3)


def test_final_precision_counts_a_wish_that_was_never_asked_for(served):
    precision = served[0].get("operator/measures")[1]["precision"]
    assert [(precision[each]["final"], precision[each]["final_values"]) for each in ("date", "doctor")] == [
        (1, 1),
        (0, 1),
    ]
    assert (precision["doctor"]["first_values"], precision["all"]["final"], precision["all"]["final_values"]) == (
        0,
        0.5,
        2,
    )


def test_failures_are_grouped_for_each_agent(served):
    new, old = served[0].get("operator/failures")

    def counts(kind):
        return {each["text"]: each["times"] for each in old[kind]}

    assert {(each["status"], each["outcome"]): each["chats"] for each in old["endings"]} == {
        ("closed", "completed"): 1,
        ("closed", "cancelled"): 1,
        ("left", "cancelled"): 1,
        ("left", "nothing"): 4,
    }
    assert counts("left_at") == {"Asking for the day": 2, "Offering a choice": 1, "Asking what to change": 1}
    assert counts("not_understood") == {"blah wibble": 3}
    assert counts("unmet") == {"day: 2026-01-11": 1}
    assert counts("corrected") == {"name": 1}
    assert (old["not_understood"][0]["role"], new["chats"], new["not_understood"]) == ("date", 1, [])


def test_reader_speaks_plainly_and_the_export_has_what_was_said_and_no_more(served):
    server, ids, _ = served
    read = server.get(f"operator/conversations/{ids['lost']}")
    assert (read["understood"], read["about"]["status"]) == (["hello", ""], "left")
    lines = server.client.get("/api/operator/export?format=jsonl", headers=OPERATOR).text.splitlines()
    (exported,) = (each for each in map(json.loads, lines) if each["origin"]["conversation"] == ids["lost"])
    assert [each["text"] for each in exported["exchanges"]] == [each["text"] for each in read["turns"]]
    assert "closing" not in json.dumps(exported)


def test_saved_conversations_replay_unchanged_and_a_change_is_reported(served, saved, cli, tmp_path):
    server, ids, _ = served
    (tmp_path / "chats").mkdir()
    for name in "stands", "cancels", "refuses", "lost":
        response = server.client.get(f"/api/operator/conversations/{ids[name]}/test", headers=OPERATOR)
        (tmp_path / "chats" / f"{name}.yaml").write_bytes(response.content)
    folder = saved("clinic", "rule")
    assert [each["changes"] for each in askwise.replay_chats(askwise.Agent.load(folder), tmp_path / "chats")] == [
        []
    ] * 4

    lesson = {"text": "blah wibble", "role": "date", "value": "tuesday", "asked": "date"}
    synonyms = server.client.post(
        "/api/operator/lessons?format=synonyms", json={"agent": "old", "lessons": [lesson]}, headers=OPERATOR
    )
    assert yaml.safe_load(synonyms.text) == {"concepts": {"date": {"synonyms": {"Tuesday": ["blah wibble"]}}}}
    domain = askwise.tables.load.BUNDLED / "clinic"
    (tmp_path / "domain.yaml").write_text((domain / "domain.yaml").read_text() + synonyms.text)
    (tmp_path / "slots.csv").write_text((domain / "slots.csv").read_text())
    askwise.train(tmp_path, tmp_path / "mended", manager="rule")
    report = cli("test", "mended", "chats", status=1).stdout
    assert (
        'Turn 2, "Blah wibble!"\n    was understood: not_sure()\n    is now understood: inform(date=Tuesday)' in report
    )
    assert report.endswith("1 of 4 conversation(s) changed.\n")
    cli("test", "mended", "chats/lost.yaml", "--update")
    assert (
        askwise.replay_chats(askwise.Agent.load(tmp_path / "mended"), tmp_path / "chats/lost.yaml")[0]["changes"] == []
    )


def test_metrics_need_the_operators_token(served):
    client = served[0].client
    assert client.get("/metrics", headers={"Authorization": f"Bearer {CHAT_TOKEN}"}).status_code == 401
    families = text_string_to_metric_families(client.get("/metrics", headers=OPERATOR).text)
    samples = {(each.name, *each.labels.values()): each.value for family in families for each in family.samples}
    turns = sum(each["turns"] for each in served[0].get("operator/conversations?agent=old&channel=api"))
    assert samples["askwise_turns_total", "old", "api"] == samples["askwise_turn_seconds_count", "old", "api"] == turns
    assert (samples["askwise_endings_total", "old", "left"], samples["askwise_backend_faults_total", "book"]) == (5, 0)


@pytest.mark.thorough
def test_copy_is_whole_and_never_goes_into_a_used_store(served, new_store, saved, cli):
    server, ids, store = served
    cli("copy-store", store, copy := new_store(is_other=True))
    assert "has been used already" in cli("copy-store", store, copy, status=1).stderr
    with Server(saved("clinic", "rule", "old"), "--store", copy) as moved:
        for path in "conversations", "failures", "measures", "bookings", f"conversations/{ids['stands']}":
            assert moved.get(f"operator/{path}") == server.get(f"operator/{path}")
        assert "Amari" not in chat(moved, "Tuesday at 9 am", agent="old")[1]["text"]  # that slot is still taken
        assert moved.post(f"conversations/{moved.post('conversations')['id']}/turns", text="hello")["number"] == 1


def test_one_persons_conversations_are_deleted_together(served):
    server = served[0]

    def delete(path):
        return server.client.delete(f"/api/operator/conversations{path}", headers=OPERATOR).json()["deleted"]

    for message in "zanzibar", "goodbye", "zanzibar again":
        server.client.post("/webhooks/rest/webhook", json={"sender": "P\0", "message": message})
        chat(server, "timbuktu", label="P9")
        time.sleep(0.01)
    first, _ = server.get("operator/conversations?q=zanzibar")
    assert (delete(f"/{first['id']}?same_sender=true"), delete("?label=P9")) == (2, 3)
    assert found(served)[1] == 9
    assert "zanzibar" not in json.dumps(server.get("operator/failures"))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("format: 1\nturns:\n- agent: Hello\n", "chat.yaml:3: .*exactly one of user"),
        ("format: 2\nturns:\n- user: hi\n", "format 2 is newer"),
        ("turns: []\n", "chat.yaml:1: "),
        ("format: 1\nturns:\n- act: {inform: 3}\n", "chat.yaml:3: "),
    ],
)
def test_faulty_saved_conversation_is_explained(trained, tmp_path, content, message):
    (tmp_path / "chat.yaml").write_text(content)
    with pytest.raises(askwise.AskwiseError, match=message):
        askwise.replay_chats(askwise.Agent.load(trained("clinic", "rule")), tmp_path)


def test_written_by_hand_it_compares_only_what_it_gives(trained, tmp_path):
    turns = "".join(f"- user: {each}\n" for each in ("Tuesday at 9 am with Dr Amari", "Jo Lee", "yes", "415 555 2671"))
    agent = askwise.Agent.load(trained("clinic", "rule"))
    for doctor, changes in ("Dr Amari", []), ("Dr Chen", ["result"]):
        text = f"now: 2027-01-04 08:00\nturns:\n{turns}- user: yes\n- user: yes\nresult: {{doctor: {doctor}}}\n"
        (tmp_path / "chat.yaml").write_text(text)
        assert [each["what"] for each in askwise.replay_chats(agent, tmp_path)[0]["changes"]] == changes


def test_calls_about_an_earlier_booking_are_counted_for_what_they_did_and_can_be_replayed(saved, tmp_path):
    with Server(folder := saved("clinic", "rule")) as server:
        details = "Jane Doe", "yes", "415 555 2671", "yes", "yes"
        reference = chat(server, "Tuesday at 9 am with Dr Amari", *details, end={})[1]["result"]["reference"]
        chat(server, "I need to move my appointment", reference, "415 555 2671", end={})
        assert server.get("operator/measures")[0]["tasks"]["all"]["completion"] == 0.5
        chat(server, "please cancel my appointment", reference, "415 555 2671", "yes", end={})
        listed = server.get("operator/conversations")
        assert [each["outcome"] for each in listed] == ["cancelled", "looked_up", "cancelled"]
        assert [each["example"] for each in server.get("operator/failures")[0]["left_at"]] == [listed[1]["id"]]
        for each in listed:
            response = server.client.get(f"/api/operator/conversations/{each['id']}/test", headers=OPERATOR)
            (tmp_path / f"{each['id']}.yaml").write_bytes(response.content)
    assert [each["changes"] for each in askwise.replay_chats(askwise.Agent.load(folder), tmp_path)] == [[]] * 3


def test_unknown_titles_and_corrections_after_a_read_back_are_listed(saved):
    with Server(saved("movie", "rule")) as server:
        chat(server, "hello", "I want to see Barbie", "what movies do you have?")
        booking = "two tickets for Return to Quillmoor in Seattle tomorrow at 8:45 pm"
        chat(server, booking, "no", "the number of tickets", "50 tickets", "three")
        (failures,) = server.get("operator/failures")
    listed = [each["text"] for group in failures.values() if isinstance(group, list) for each in group]
    assert sum("barbie" in text for text in listed) == 1
    assert [(each["text"], each["times"]) for each in failures["corrected"]] == [("number of tickets: 2", 1)]


def test_turn_that_cannot_be_said_fails_and_an_update_keeps_a_file_as_loose_as_it_was(trained, cli, tmp_path):
    (tmp_path / "ended.yaml").write_text("turns:\n- user: goodbye\n- user: hello\n")
    (tmp_path / "loose.yaml").write_text("turns:\n- user: hello\n- user: Tuesday\n  understood: nothing\n")
    assert (
        "cannot be said: The chat has ended."
        in cli("test", trained("clinic", "rule"), ".", "--update", status=1).stdout
    )
    turns = [{"user": "hello"}, {"user": "Tuesday", "understood": "inform(date=Tuesday)"}]
    assert yaml.safe_load((tmp_path / "loose.yaml").read_text()) == {"format": 1, "turns": turns}

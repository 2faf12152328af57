"""The JSON API, the Confirmer and Rasa's channel, on real servers."""

import json
import random
import shutil
import sqlite3
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import httpx
import pytest
from callers import CHAT_TOKEN, OPERATOR, TOKEN, Caller, Server, as_json
from deadlines import Deadline
from pydantic import TypeAdapter

import askwise

WISH = "two tickets for Captain Marmalade tomorrow in Seattle"
CITIES = "名称,城市\n东来顺,北京\n南翔,上海\n"


@pytest.fixture(scope="module")
def folders(saved, make_domain, tmp_path_factory):
    folders = {"guide": saved("tourist", "pomdp", "guide"), "cinema": saved("movie", "rule", "cinema")}
    folders["script"] = saved("movie", "script", "script")
    folders["cities"] = saved(
        make_domain("format: 1\ntable: table.csv\nask: [城市]\ntell: [名称]\n", CITIES), "rule", "cities"
    )
    hotels = "name,area,margin\nAstoria,north,41%\nBellevue,south,12%\n"
    folders["hotels"] = saved(
        make_domain("format: 1\ntable: table.csv\nask: [area]\ntell: [name]\nkeep: [margin]\n", hotels),
        "rule",
        "hotels",
    )
    askwise.fit(folders["guide"] / "transcripts.jsonl", policy := tmp_path_factory.mktemp("fitted") / "policy")
    return folders | {"policy": policy}


@pytest.fixture(scope="module")
def server(folders, new_store):
    options = "--recogniser", "none", "--origin", "https://shop.example", "--store", new_store()
    with Server(*folders.values(), *options) as server:
        yield server
        assert "Marmalade" not in server.log()
        assert TOKEN not in server.log()


def begin(server, agent="cinema", **more):
    return server.post("conversations", agent=agent, **more)["id"]


def say(server, id, text, **more):
    return server.post(f"conversations/{id}/turns", text=text, **more)


def book(server, id):
    answer = say(server, id, WISH)
    deadline = Deadline()
    while not answer["result"]:
        deadline.check()
        answer = say(server, id, "yes" if answer["expects"] == "consent" else "any")
    return answer


def state_of(server, id):
    return TypeAdapter(askwise.DialogueState).validate_python(server.get(f"conversations/{id}")["state"])


def test_booking_gives_replies_acts_and_a_result(server):
    answer = book(server, id := begin(server))
    assert answer["result"]["values"]["numberofpeople"] == "2"
    assert answer["act"]["row"]["cells"] == answer["result"]["row"]
    assert answer["result"]["row"]["theater"] in answer["text"]
    assert say(server, id, "thanks")["done"]
    late = server.client.post(f"/api/conversations/{id}/turns", json={"text": "one more thing"})
    assert (late.status_code, server.get(f"conversations/{id}")["status"]) == (410, "closed")


def test_hypotheses_move_the_belief(server):
    say(server, id := begin(server, "guide"), "a hotel")
    listed = [{"text": "Trento", "confidence": 0.48}, {"text": "Tesero", "confidence": 0.46}]
    answer = server.post(f"conversations/{id}/turns", hypotheses=listed)
    assert answer["roles"]["location"]["status"] == "ACTIVE"
    assert set(list(answer["roles"]["location"]["beliefs"])[:2]) == {"Trento", "Tesero"}
    assert server.post(f"conversations/{id}/turns", hypotheses=[])["act"] is None


@pytest.mark.parametrize("name", ["guide", "cinema"])
def test_simulated_dialogues_in_acts_end_in_the_simulators_state(server, folders, name):
    for transcript in askwise.simulate_dialogues(askwise.Agent.load(folders[name]), 8):
        id = begin(server, name)
        for reply in transcript.replies()[:-1]:
            server.post(f"conversations/{id}/turns", act=as_json(reply.heard))
        served = state_of(server, id)
        for frame in served.frames:
            frame.booking = frame.booking and replace(frame.booking, reference="")  # which only a server gives
        assert served == transcript.state


def test_same_turn_delivered_twice_counts_once_and_equal_text_does_not(server):
    id = begin(server)
    with ThreadPoolExecutor(4) as pool:
        first, *others = pool.map(lambda _: say(server, id, WISH, turn_id="a"), range(4))
    assert others == [first] * 3
    assert [say(server, id, "any", **each)["number"] for each in ({}, {}, {"turn_id": "b"})] == [2, 3, 4]
    assert say(server, id, "something else", turn_id="a") == first
    assert say(server, id, "bye", turn_id="c") == say(server, id, "bye", turn_id="c")


def test_chinese_names_and_values_survive_serving(server):
    overview = server.post("conversations", agent="cities")
    assert "城市" in overview["greeting"]
    assert say(server, overview["id"], "上海")["result"]["row"] == {"城市": "上海", "名称": "南翔"}


def test_columns_that_are_only_kept_reach_only_those_with_the_token(server):
    assert say(server, id := begin(server, "hotels"), "north")["result"]["row"] == {"area": "north", "name": "Astoria"}
    assert say(server, id, "south")["rows"] == [{"area": "south", "name": "Bellevue"}]
    assert "41%" not in server.client.get(f"/api/conversations/{id}").text
    assert server.get(f"conversations/{id}")["turns"][0]["result"]["row"]["margin"] == "41%"


def test_agents_are_assigned_at_random_under_ids_that_cannot_be_guessed(server):
    begun = [server.post("conversations") for _ in range(80)]
    assert {each["agent"] for each in begun} == {"guide", "cinema", "script", "cities", "hotels"}
    assert len({each["id"][:10] for each in begun}) == 80
    assert len(begun[0]["id"]) == 32


def test_confirmer_decides_as_it_does_in_python(server, folders):
    slot, answer = askwise.Confirmer.load(folders["policy"]).start("location"), server.post("slots", concept="location")
    for number, (heard, confidence) in enumerate(
        [(None, None), ([["Trento", 0.5], ["Ala", 0.4]], None), ("yes", 0.95)]
    ):
        slot.hear(heard, confidence)
        for _ in range(2):
            answer = server.post(f"slots/{answer['id']}/turns", heard=heard, confidence=confidence, turn_id=str(number))
        assert answer == {"id": answer["id"], **{key: getattr(slot.decide(), key) for key in answer if key != "id"}}
    assert answer["value"] == "Trento"
    assert server.client.get(f"/api/conversations/{answer['id']}").status_code == 404


@pytest.mark.thorough
def test_rasa_sender_that_can_be_guessed_goes_on_from_no_other_address(saved):
    def status(sender, address):
        body, headers = {"sender": sender, "message": "an event"}, {"X-Forwarded-For": address}
        return server.client.post("/webhooks/rest/webhook", json=body, headers=headers).status_code

    senders = {"user": 409, "somebody.else@example.com": 409, "0f8fad5b-d9cb-469f-a165-70867728950e": 200}
    with Server(saved("tourist", "pomdp"), "--open", "rasa") as server:
        for sender, from_elsewhere in senders.items():
            addresses = "203.0.113.9", "198.51.100.7", "203.0.113.9"
            assert [status(sender, each) for each in addresses] == [200, from_elsewhere, 200]


def test_rasa_channel_keeps_a_conversation_for_each_sender(saved):
    def send(sender, message, **metadata):
        body = {"sender": sender, "message": message, "metadata": metadata}
        (item,) = server.client.post("/webhooks/rest/webhook", json=body).raise_for_status().json()
        assert item["recipient_id"] == sender
        return item

    with Server(saved("tourist", "pomdp")) as server:
        assert server.client.get("/webhooks/rest/").json() == {"status": "ok"}
        assert "lodging or an event" in send("+15550100", "/greet")["text"]
        assert send("+15550100", "an event", turn_id=1)["text"] == "All right: event. In which town?"
        assert send("other", "a hotel")["text"] == "All right: lodging. In which town?"
        assert [each["title"] for each in send("+15550100", "Trento", confidence=0.55)["buttons"]] == ["Yes", "No"]
        assert send("+15550100", "Yes")["text"] == "For which month? I have January, April, September or October."
        assert send("+15550100", "bye", turn_id=7) == send("+15550100", "bye", turn_id=7)
        assert "town" in send("+15550100", "a hotel", turn_id=1)["text"]
        streamed = server.client.post("/webhooks/rest/webhook?stream=true", json={"sender": "other", "message": "Ala"})
        assert json.loads(streamed.text.splitlines()[0])["text"].startswith("All right: in Ala.")
        deleted = server.client.delete("/api/operator/conversations", params={"sender": "+15550100"}, headers=OPERATOR)
        assert deleted.json() == {"deleted": 2}
        assert not any(b"5550100" in each.read_bytes() for each in server.store.parent.glob("conv*"))


@pytest.mark.parametrize(
    ("body", "status", "message"),
    [
        ('{"text": "a", "act": {"type": "deny"}}', 422, "exactly one of"),
        ('{"txet": "a"}', 422, "body.txet"),
        ('{"text": "\\ud800"}', 422, "body.text"),
        ('{"hypotheses": [{"text": "a", "confidence": NaN}]}', 422, "confidence"),
        ('{"act": {"type": "inform", "inform": {"citty": "Seattle"}}}', 422, 'Did you mean "city"'),
        (json.dumps({"text": "Marmalade " * 201}), 422, "at most 2000"),
        ("Marmalade", 422, "not JSON"),
        ("[" * 100_000, 400, "parsing"),
        (" " * 300_000, 413, "256,000 bytes"),
    ],
    ids=range(9),
)
def test_bad_request_is_explained_and_changes_nothing(server, body, status, message):
    path, headers = f"/api/conversations/{begin(server)}", {"Content-Type": "application/json"}
    refused = server.client.post(f"{path}/turns", content=body, headers=headers)
    assert (refused.status_code, message in refused.json()["detail"]) == (status, True), refused.text
    assert server.client.get(path).json()["turns"] == []


def test_endless_body_and_hammering_are_refused(server):
    path = f"/api/conversations/{begin(server)}/turns"
    assert server.client.post(path, content=(b" " * 10_000 for _ in range(40))).status_code == 413
    answers = [server.client.post(path, json={"text": "hello", "turn_id": "1"}) for _ in range(210)]
    assert next(each for each in answers if each.status_code == 429).headers["Retry-After"]


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "other.example"},
        {"X-Forwarded-For": "203.0.113.9"},
        {"Via": "1.1 proxy"},
        {"X-Forwarded-Proto": "https"},
        {"CF-Connecting-IP": "203.0.113.9"},
        {"Origin": "https://other.example"},
        {"Sec-Fetch-Site": "cross-site"},
    ],
)
def test_loopback_does_not_vouch_for_a_proxy_or_another_site(server, headers):
    assert server.client.post("/api/conversations", headers=headers).status_code == 401
    assert server.client.post("/api/conversations", headers=headers | OPERATOR).status_code == 201


def test_named_site_may_call_from_a_browser(server):
    answer = server.client.post("/api/conversations", headers={"Origin": "https://shop.example"})
    assert (answer.status_code, answer.headers["Access-Control-Allow-Origin"]) == (201, "https://shop.example")


def test_operator_routes_always_need_the_token(server):
    paths = server.client.get("/openapi.json").json()["paths"]
    routes = [
        (method, path) for path in paths for method in paths[path] if "Operator" in paths[path][method].get("tags", ())
    ]
    assert len(routes) >= 20
    for method, path in routes:
        for given in {}, {"headers": {"Authorization": f"Bearer {CHAT_TOKEN}"}}, {"params": {"token": TOKEN}}:
            assert server.client.request(method, path, **given).status_code == 401


def test_on_another_address_only_opened_channels_go_without_the_token(saved):
    folder = saved("movie", "script")
    with Server(folder, "--host", "0.0.0.0", "--open", "rasa", "--rate", 3, ASKWISE_TOKEN="") as server:
        token, client = server.store.with_suffix(".token").read_text().strip(), server.client
        for path in "/api/conversations", "/api/slots", "/voicexml", "/twilio/voice":
            assert client.post(path).status_code == (403 if "twilio" in path else 401)
        assert client.post("/api/conversations", headers={"Authorization": f"Bearer {token}"}).status_code == 201
        assert CHAT_TOKEN not in client.get("/voicexml", params={"token": CHAT_TOKEN}).raise_for_status().text
        assert client.get("/voicexml", params={"token": token}).status_code == 401  # addresses get logged
        assert client.post("/webhooks/rest/webhook", json={"sender": "a", "message": "hi"}).status_code == 200
        assert 429 in [client.get("/webhooks/rest/").status_code for _ in range(70)]
        assert token not in server.log()
        assert {each.stat().st_mode & 0o077 for each in server.store.parent.glob("conversations.*")} == {0}


@pytest.mark.thorough
def test_open_conversation_keeps_its_agent_through_an_update_and_kill_9(saved, new_store):
    with Server(folder := saved("movie", "rule"), "--store", store := new_store()) as server:
        first = say(server, old := begin(server, None), WISH, turn_id="1")
        askwise.train("tourist", folder, manager="script", overwrite=True)
        assert server.post("conversations")["domain"] == "tourist"
        record = json.loads((folder / "agent.json").read_text())
        for unusable in "{", json.dumps(record | {"finished": False, "manager": "script", "real_dialogues": 1}):
            (folder / "agent.json").write_text(unusable)
            say(server, begin(server, None), "a hotel")
        assert server.log().count("is live") == server.log().count("stays live") == 1
    with Server(folder, "--store", store) as server:
        assert say(server, old, "anything", turn_id="1") == first
        assert book(server, old)["result"]["values"]["moviename"] == "Captain Marmalade"


@pytest.mark.thorough
def test_two_workers_share_one_store(saved, new_store):
    def send(number):  # on a connection of its own, so that either worker may get it
        body = {"act": {"type": "request", "request": ["price"]}, "turn_id": str(number // 2)}
        return httpx.post(f"{server.url}/api/conversations/{id}/turns", json=body, trust_env=False, verify=False).json()

    folders = saved("tourist", "script"), saved("movie", "rule", "cinema")
    with Server(*folders, "--workers", 2, "--store", new_store()) as server:
        id = begin(server)
        with ThreadPoolExecutor(8) as pool:
            answers = list(pool.map(send, range(16)))
        assert answers[::2] == answers[1::2]
        assert sorted(each["number"] for each in answers[::2]) == [*range(1, 9)]
        assert state_of(server, id).turns == 16


def test_idle_conversation_expires_and_stays_on_record(saved, new_store):
    with Server(saved("movie", "script"), "--idle-minutes", 0.02, "--store", new_store()) as server:
        unused = begin(server, None)
        say(server, id := begin(server, None), WISH)
        time.sleep(1.3)
        assert "expired" in server.client.post(f"/api/conversations/{id}/turns", json={"text": "hi"}).json()["detail"]
        begin(server, None)
        assert server.client.get(f"/api/conversations/{unused}").status_code == 404
        assert [(each["id"], each["status"]) for each in server.get("operator/conversations")] == [(id, "expired")]


@pytest.mark.thorough
def test_faults_at_the_start_are_explained(cli, server, saved, tmp_path):
    folder = saved("movie", "script")
    assert "no agent or policy" in cli("serve", "nowhere", status=1).stderr
    assert "Address already in use" in cli("serve", folder, "--port", server.url.split(":")[-1], status=1).stderr
    assert "--open" in cli("serve", folder, "--open", "operator", status=1).stderr
    sqlite3.connect(tmp_path / "mine.db").execute("CREATE TABLE mine (a)").connection.close()
    assert "not a store" in cli("serve", folder, "--port", 0, "--store", "mine.db", status=1).stderr
    assert not (tmp_path / "nowhere").exists()


@pytest.mark.thorough
def test_schemathesis_finds_no_server_error(server, folders, tmp_path):
    """It is given real ids, and follows those that it is sent."""
    ids = {"/api/conversations/": begin(server, "guide"), "/api/slots/": server.post("slots", concept="day")["id"]}
    sections = [
        f'[[operations]]\ninclude-path-regex = "^{path}.id.(/turns)?$"\nparameters = {{ id = "{id}" }}'
        for path, id in ids.items()
    ]
    (tmp_path / "schemathesis.toml").write_text("\n".join(sections))
    command = [shutil.which("schemathesis", path=Path(sys.executable).parent), "run", f"{server.url}/openapi.json"]
    command += ["-H", f"Authorization: Bearer {TOKEN}", "--phases", "examples,fuzzing", "-n", "12", "--seed", "0"]
    command += ["--checks", "not_a_server_error,response_schema_conformance,status_code_conformance"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-4000:]
    assert "Tested: 42" in done.stdout, done.stdout[-2000:]


def test_any_well_formed_acts_get_an_answer_or_an_explanation(server, folders):
    rng, domain = random.Random(0), askwise.load_domain("tourist")
    slots, values = (
        [*domain.roles, "month", "day"],
        ["<any>", "<none>", "<yes>", "May", "3", "Trento", "event", "lodging", "x"],
    )
    kinds = ["inform", "request", "deny", "confirm_answer", "not_sure", "restart", "another", "thanks", "greeting"]
    for _ in range(15):
        id, statuses = begin(server, "guide"), set()
        for _ in range(12):
            inform = {rng.choice(slots): rng.choice(values) for _ in range(rng.randrange(3))}
            act = {
                "type": rng.choice(kinds),
                "inform": inform,
                "request": rng.sample(list(domain.roles), rng.randrange(2)),
            }
            act["refuse"] = [[rng.choice(slots), rng.choice(values)] for _ in range(rng.random() < 0.2)]
            statuses.add(server.client.post(f"/api/conversations/{id}/turns", json={"act": act}).status_code)
        assert 200 in statuses <= {200, 410, 422}
        Caller(domain).call(server, rng, agent="guide")
    assert server.get("operator/measures")
    assert server.client.get("/api/operator/export?format=jsonl", headers=OPERATOR).text.count("\n") >= 30

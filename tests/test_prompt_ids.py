"""A yes counts only for the prompt that it answers, on each channel of a server."""

from pathlib import Path

import pytest
import yaml
from callers import CHAT_TOKEN, OPERATOR, Server
from lxml import etree
from test_phone import PUBLIC, SECRET, SPACES, dial, speak

import askwise

SALON = Path(__file__).parent / "data" / "salon"
BOOKING = "Monday with Ben", "2", "John Smith", "yes", "415 555 0134", "yes", "no thanks"


@pytest.fixture(scope="module")
def server(saved):
    options = "--public-url", PUBLIC, "--open", "api,rasa,voicexml"
    with Server(saved(SALON, "rule", "salon"), *options, TWILIO_AUTH_TOKEN=SECRET) as server:
        yield server


@pytest.mark.parametrize("said", ["yes", "go ahead and book it", [("yes please", 0.95)], askwise.Act("confirm_answer")])
def test_yes_to_an_earlier_read_back_books_nothing(trained, said):
    chat = askwise.Agent.load(trained(SALON, "rule")).start(book=(booked := []).append)
    first = [chat.reply(line) for line in BOOKING][-1]
    second = chat.reply("the name is Tom Smith, T O M")
    second = second if second.expects == "consent" else chat.reply("yes")
    again = chat.reply(said, first.prompt_id)
    assert ([act.type for act in again.acts], booked) == (["too_early", "read_back"], [])
    assert again.acts[-1] == second.acts[-1]
    assert chat.reply(said, again.prompt_id).result.values["name"] == "Tom Smith"


def test_api_takes_the_id_and_a_saved_chat_replays_the_early_yes(server):
    id = server.post("conversations")["id"]
    answers = [server.post(f"conversations/{id}/turns", text=text) for text in BOOKING]
    early = server.post(f"conversations/{id}/turns", text="yes", prompt_id=answers[-2]["prompt_id"])
    assert (early["result"], early["expects"]) == (None, "consent")
    assert server.get(f"conversations/{id}")["prompt_id"] == early["prompt_id"]
    assert server.post(f"conversations/{id}/turns", text="yes", prompt_id=early["prompt_id"])["result"]
    saved = yaml.safe_load(server.client.get(f"/api/operator/conversations/{id}/test", headers=OPERATOR).text)
    assert ["act" in turn for turn in saved["turns"][-2:]] == [True, False]


def test_rasa_takes_the_id_and_reads_no_value_in_an_intents_entities(server):
    def send(message, **metadata):
        body = {"sender": "someone", "message": message, "metadata": metadata}
        return server.client.post("/webhooks/rest/webhook", json=body).raise_for_status().json()[0]

    assert send('/get_started{"x":1}') == send("/get_started")
    prompt_id = [send(text) for text in BOOKING][-1]["metadata"]["prompt_id"]
    assert "custom" not in send("yes", prompt_id=prompt_id - 1)
    earlier = send("repeat that")["buttons"][0]["payload"]
    send("repeat that")
    assert "custom" not in (again := send(earlier))
    assert send(again["buttons"][0]["payload"])["custom"]["result"]


def test_twilio_says_a_read_back_where_nothing_interrupts_it_and_names_the_model_of_its_class_tokens(server):
    documents = [dial(server, "CA1", "salon")]
    for text in BOOKING:
        documents.append(speak(server, documents[-1], "CA1", SpeechResult=text, Confidence="0.95"))
    for document in documents:
        text, gather = "".join(document.itertext()), document.find("Gather")
        assert [each.tag for each in document] == ["Say"] * text.endswith(("right?", "book it?")) + ["Gather"]
        assert ("$OOV" in gather.get("hints")) == gather.get("speechModel", "").startswith("google")
        assert gather.get("speechTimeout").isdecimal() == ("speechModel" in gather.attrib)
    assert "book it?" in documents[-1].findtext("Say")
    assert any("speechModel" in each.find("Gather").attrib for each in documents)


def test_voicexml_lets_nothing_interrupt_a_read_back(server):
    document, allows = etree.fromstring(server.client.get(f"/voicexml?token={CHAT_TOKEN}").content), []
    for text in BOOKING:
        address = document.find(".//v:submit", SPACES).get("next").removeprefix(PUBLIC)
        document = etree.fromstring(server.client.post(address, data={"text0": text, "confidence0": "0.95"}).content)
        allows.append(document.find(".//v:field/v:prompt", SPACES).get("bargein") != "false")
    assert (allows[0], allows[-1]) == (True, False)

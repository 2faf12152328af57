"""Whole calls through the Twilio and VoiceXML endpoints."""

import base64
import hashlib
import hmac
import re
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import datetime
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from callers import CHAT_TOKEN, OPERATOR, TOKEN, Server
from deadlines import Deadline
from lxml import etree

import askwise
from askwise.english.grammar import Grammars

PUBLIC, SECRET = "https://phone.example/agents", "12345"
SPACES = {"v": "http://www.w3.org/2001/vxml", "g": "http://www.w3.org/2001/06/grammar"}
ANSWERS = {"lodging or": "hotel", "town": "Trento", "How many stars": "I don't mind", "month do you arrive": "May"}
ANSWERS |= {"day do you arrive": "the third", "month do you leave": "May", "day do you leave": "twenty one"}
ANSWERS |= {"right?": "yes", "is booked": "thank you", "book it?": "yes", "Which would": "the second one"}
ODD = 'name,kind\n"Tom & <b>Jerry</b>","<Hangup/> & ""co"", ]]>"\nB,北京\nC,$$\n'


@pytest.fixture(scope="module")
def server(saved, make_domain):
    odd = saved(make_domain("format: 1\ntable: table.csv\nask: [kind]\ntell: [name]\n", ODD), "rule", "odd")
    salon = saved(Path(__file__).parent / "data" / "salon", "rule", "salon")
    options = "--public-url", PUBLIC, "--hand-off", "+1 555-0100"
    with Server(saved("tourist", "pomdp", "guide"), odd, salon, *options, TWILIO_AUTH_TOKEN=SECRET) as server:
        yield server


def answer_to(prompt):
    return next(answer for cue, answer in ANSWERS.items() if cue in prompt)


def stored(server):
    return server.get(f"operator/conversations/{server.get('operator/conversations')[0]['id']}")


def signature(url, fields):
    text = url + "".join(name + fields[name] for name in sorted(fields))
    return base64.b64encode(hmac.digest(SECRET.encode(), text.encode(), hashlib.sha1)).decode()


def twilio(server, url, **fields):
    """As through a proxy, which takes the public address off."""
    headers = {"X-Twilio-Signature": signature(url, fields)}
    response = server.client.post(url.removeprefix(PUBLIC), data=fields, headers=headers).raise_for_status()
    return response.content and etree.fromstring(response.content)


def dial(server, call, agent="guide"):
    return twilio(server, f"{PUBLIC}/twilio/voice?agent={agent}", CallSid=call, From="+15550199", CallStatus="ringing")


def speak(server, document, call, **fields):
    return twilio(server, document.find("Gather").get("action"), CallSid=call, **fields)


def test_our_signing_matches_the_known_vector():
    fields = {"CallSid": "CA1", "Confidence": "0.82", "Digits": "", "SpeechResult": "May 3rd."}
    assert signature("https://example.com/voice?x=1", fields) == "BvRntiZxZx9XizTpo6gmmfeJOVg="


@pytest.mark.parametrize("confidence", [{"Confidence": "0.9"}, {"Confidence": "0.0"}, {}])
def test_twilio_call_books_and_hangs_up(server, confidence):
    document = dial(server, call := f"CA{confidence}")
    deadline = Deadline()
    while (gather := document.find("Gather")) is not None:
        deadline.check()
        assert (gather.get("actionOnEmptyResult"), gather.get("input")) == ("true", "speech dtmf")
        answer = answer_to(document.findtext(".//Say"))
        assert answer.replace("twenty one", "twenty-one") in gather.get("hints").split(",")
        last, document = document, speak(server, document, call, SpeechResult=f"{answer}.", **confidence)
        again = speak(server, last, call, SpeechResult=f"{answer}.", **confidence)
        assert etree.tostring(again) == etree.tostring(document)
    assert [each.tag for each in document] == ["Say", "Hangup"]
    assert stored(server)["turns"][-1]["result"]["values"]["checkout_day"] == "21"


def test_twilio_confidence_silence_keys_and_hang_up(server):
    document = speak(server, dial(server, "CA2"), "CA2", SpeechResult="a hotel", Confidence="0.95")
    document = speak(server, document, "CA2")
    assert "In which town?" in document.findtext("Gather/Say")
    document = speak(server, document, "CA2", SpeechResult="Trento", Confidence="0.55")
    assert document.findtext("Say") == "In Trento, right?"
    document = speak(server, speak(server, document, "CA2", Digits="1"), "CA2", Digits="4")
    assert [stored(server)["roles"][role]["value"] for role in ("location", "stars")] == ["Trento", "4"]
    twilio(server, f"{PUBLIC}/twilio/status", CallSid="CA2", CallStatus="completed")
    assert stored(server)["status"] == "left"
    assert speak(server, document, "CA2", SpeechResult="May").find("Hangup") is not None


def test_keypad_chooses_a_row_and_agrees_to_it(server):
    document = dial(server, "CA6")
    for words in "a hotel in Trento", "any", "from May 3 to May 7":
        document = speak(server, document, "CA6", SpeechResult=words, Confidence="1")
    document = speak(server, document, "CA6", Digits="2")
    assert "The Yawning Lynx" in document.findtext("Say")
    assert stored(server)["booking"] is None
    speak(server, document, "CA6", Digits="1")
    assert stored(server)["booking"].startswith("The Yawning Lynx")


def test_twilio_call_takes_a_name_and_a_number_by_voice_and_keys(server):
    document = dial(server, "CA7", "salon")
    for words in "Monday with Ben.", "Two.", "John Smith.", "No, S m y t h.", "Yes.":
        document = speak(server, document, "CA7", SpeechResult=words, Confidence="0.9")
    gather = document.find("Gather")
    assert {"$OOV_CLASS_DIGIT_SEQUENCE", "double"} <= {*gather.get("hints").split(",")}
    assert gather.get("numDigits") is None
    document = speak(server, document, "CA7", Digits="4155550134")
    assert "4 1 5, 5 5 5, 0 1 3 4" in document.findtext("Say")
    for fields in {"Digits": "1"}, {"SpeechResult": "No thanks."}, {"Digits": "1"}:
        document = speak(server, document, "CA7", **fields)
    values = stored(server)["turns"][-1]["result"]["values"]
    assert (values["name"], values["phone"]) == ("John Smyth", "+14155550134")
    assert "555" not in server.log()


def test_dead_line_is_hung_up_and_its_booking_reaches_the_operator(server):
    document = speak(server, dial(server, "CA5", "odd"), "CA5", SpeechResult="北京", Confidence="1")
    for _ in range(3):
        document = speak(server, document, "CA5")
    assert [each.tag for each in document] == ["Say", "Hangup"]
    listed = server.get("operator/conversations")[0]
    assert (listed["label"], listed["status"], listed["result"]["row"]["name"]) == ("CA5", "left", "B")


def test_only_a_request_signed_for_the_public_address_passes(server):
    fields, post = {"CallSid": "CA3", "SpeechResult": "Trento"}, server.client.post
    signed = {"X-Twilio-Signature": signature(f"{PUBLIC}/twilio/voice", fields)}
    assert post("/twilio/voice", data=fields, headers=signed).status_code == 200
    assert post("/twilio/voice", data=fields | {"SpeechResult": "Ala"}, headers=signed).status_code == 403
    assert post("/twilio/voice?turn=1", data=fields, headers=signed).status_code == 403
    for headers in (
        {},
        {"Authorization": f"Bearer {TOKEN}"},
        {"X-Twilio-Signature": signature(f"{server.url}/twilio/voice", fields)},
    ):
        assert post("/twilio/voice", data=fields, headers=headers).status_code == 403
    assert post("/api/conversations").status_code == 401  # behind a proxy, loopback vouches for nobody


def test_twilio_keeps_text_as_text_and_puts_callers_through(server):
    document = speak(server, dial(server, "CA4", "odd"), "CA4", SpeechResult="Hangup co\x00\x0b", Confidence="1")
    assert "Tom & <b>Jerry</b>" in document.findtext("Gather/Say")
    assert [each.tag for each in document.iter()] == ["Response", "Gather", "Say"]
    (dialling,) = speak(server, document, "CA4", SpeechResult="operator").findall("Dial")
    assert dialling.text == "+15550100"
    for status in "no-answer", "busy", "failed", "completed":
        after = twilio(server, dialling.get("action"), CallSid="CA4", DialCallStatus=status)
        assert [each.tag for each in after] == ["Say", "Hangup"][status == "completed" :]


def test_calls_get_an_apology_and_a_person_while_the_store_is_locked_and_nothing_is_stored(server):
    calls = {call: dial(server, call) for call in ("CA7", "CA8", "CA9")}
    with closing(sqlite3.connect(server.store)) as other, ThreadPoolExecutor() as pool:
        other.execute("BEGIN IMMEDIATE")
        beginning = pool.submit(server.client.get, "/voicexml", params={"token": CHAT_TOKEN})
        for answer in pool.map(lambda call: speak(server, calls[call], call, SpeechResult="Timbuktu"), calls):
            assert (answer.findtext("Say")[:5], answer.findtext("Dial")) == ("Sorry", "+15550100")
        assert "tel:+15550100" in beginning.result().raise_for_status().text
    assert dial(server, "CA10").find("Gather") is not None
    assert "Timbuktu" not in server.client.get("/api/operator/export", headers=OPERATOR).text
    assert dial(server, "CA11", "nobody").findtext("Dial") == "+15550100"


def test_other_traffic_from_the_proxy_does_not_shut_calls_out(saved):
    with Server(saved("movie", "script"), "--public-url", PUBLIC, "--rate", 1, TWILIO_AUTH_TOKEN=SECRET) as server:
        assert 429 in [server.client.post(path).status_code for path in ["/twilio/voice", "/api/conversations"] * 25]
        assert dial(server, "CA1", "agent").find("Gather") is not None


class Platform:
    """As much of a VoiceXML platform as our documents use. It validates all that it fetches."""

    def __init__(self, server, schemas, agent="guide"):
        self._client, self._schemas = server.client, schemas
        self.document = self._read(self._client.get("/voicexml", params={"agent": agent, "token": CHAT_TOKEN}), "vxml")

    def _read(self, response, kind):
        assert response.headers["content-type"] == f"application/{'voicexml' if kind == 'vxml' else 'srgs'}+xml"
        self._schemas[kind].assertValid(root := etree.fromstring(response.content))
        return root

    def find(self, path):
        return self.document.xpath(path, namespaces=SPACES)

    @property
    def prompt(self):
        return "".join(self.find("//v:form/*/v:prompt/text()"))

    def phrases(self):
        fetched = (self._client.get(src.removeprefix(PUBLIC)) for src in self.find("//v:grammar/@src"))
        items = (item for each in fetched for item in self._read(each, "grammar").iterfind(".//g:item", SPACES))
        return {item.text: item[0].text if len(item) else None for item in items}

    def dictate(self, *words):
        """Words of a grammar without tags, whose result is those words."""
        assert all(self.phrases()[word] is None for word in {*words})
        self.run("//v:filled", [{"interpretation": " ".join(words), "confidence": "0.8"}], "voice")

    def say(self, *results, mode="voice"):
        phrases = (
            self.phrases()
            if mode == "voice"
            else {key: key for key in self.find("//v:grammar[@mode='dtmf']//v:item/text()")}
        )
        self.run(
            "//v:filled",
            [{"interpretation": phrases[words], "confidence": str(chance)} for words, chance in results],
            mode,
        )

    def run(self, handler, results=(), mode=""):
        def value(expression):
            if found := re.fullmatch(r"(application\.lastresult\$)\.length > (\d) \? \1\[\2]\.(\w+) : ''", expression):
                return results[int(found[2])][found[3]] if int(found[2]) < len(results) else ""
            return mode if expression == "application.lastresult$.inputmode" else re.fullmatch("'(.*)'", expression)[1]

        variables = {each.get("name"): value(each.get("expr")) for each in self.find("/v:vxml/v:var")}
        for each in self.find(f"{handler}/v:assign"):
            assert each.get("name") in variables
            variables[each.get("name")] = value(each.get("expr"))
        (submit,) = self.find(f"{handler}/v:submit")
        assert urlsplit(submit.get("next")).hostname == "phone.example"
        sent = {name: variables[name] for name in submit.get("namelist").split()}
        self.document = self._read(self._client.post(submit.get("next").removeprefix(PUBLIC), data=sent), "vxml")


@pytest.fixture(scope="module")
def schemas(data):
    class Local(etree.Resolver):
        def resolve(self, url, _, context):
            return self.resolve_filename(str(data / "voicexml" / url.rpartition("/")[2]), context)

    parser = etree.XMLParser()
    parser.resolvers.add(Local())
    return {
        name: etree.XMLSchema(etree.parse(data / "voicexml" / f"{name}.xsd", parser)) for name in ("vxml", "grammar")
    }


def test_voicexml_call_books_and_exits(server, schemas):
    call = Platform(server, schemas)
    assert float(*call.find("//v:property[@name='confidencelevel']/@value")) < 0.1
    deadline = Deadline()
    while call.find("//v:field"):
        deadline.check()
        call.say((answer_to(call.prompt), 0.9))
    assert (call.prompt, len(call.find("//v:exit"))) == ("Thank you. Goodbye.", 1)
    assert stored(server)["turns"][-1]["result"]["values"]["checkin_day"] == "3"


def test_voicexml_call_takes_a_spelled_name_and_a_number(server, schemas):
    call = Platform(server, schemas, "salon")
    for words in "Tuesday", "two":
        call.say((words, 0.95))
    assert call.prompt.endswith("What is your name?Please spell it.")
    call.dictate("S", "M as in mike", "I", "T", "H")
    call.say(("yes", 0.9))
    assert call.find("//v:grammar[@mode='dtmf']//v:item/@repeat") == ["1-40"]
    call.dictate(*"four one five triple five oh one three four".split())  # noqa: SIM905
    for words in "yes", "I don't mind", "yes":
        call.say((words, 0.9))
    values = stored(server)["turns"][-1]["result"]["values"]
    assert (values["name"], values["phone"]) == ("Smith", "+14155550134")


def test_voicexml_n_best_silence_no_match_keys_and_hang_up(server, schemas):
    call = Platform(server, schemas)
    call.say(("lodging", 0.95))
    for handler, apology in ("//v:noinput", "hear anything"), ("//v:nomatch", "understand that"):
        call.run(handler)
        assert f"{apology}. In which town?" in call.prompt
    call.say(("Trento", 0.55), ("Tesero", 0.4))
    assert list(stored(server)["roles"]["location"]["beliefs"])[:2] == ["Trento", "Tesero"]
    deadline = Deadline()
    while "Trento, right" not in call.prompt:
        deadline.check()
        call.say(("Trento", 0.55))
    call.say(("1", 1), mode="dtmf")
    assert call.prompt.startswith("How many stars?")
    call.run("//v:catch[@event='connection.disconnect.hangup']")
    assert (call.find("//v:field"), stored(server)["status"]) == ([], "left")


@pytest.mark.parametrize("runner_up", [0.0, ""])
def test_voicexml_runner_up_without_confidence_does_not_win(server, schemas, runner_up):
    call = Platform(server, schemas)
    call.say(("lodging", 0.95))
    call.say(("Trento", 0.2), ("Tesero", runner_up))
    assert stored(server)["turns"][-1]["heard"]["inform"] == {"location": "Trento"}


@pytest.mark.parametrize("lines", [[], ["Captain Marmalade"], ["Captain Marmalade tomorrow in Seattle for two people"]])
def test_whatever_a_grammar_accepts_is_understood_as_meant(trained, lines):
    agent = askwise.Agent.load(trained("movie", "script"))
    chat, grammars = agent.start(now=datetime(2026, 12, 30)), Grammars(agent.domain)
    for line in lines:
        chat.reply(line)
    for name in grammars.expected(chat.state):
        for text in set(grammars[name].values()):
            turn = agent.restore(chat.snapshot()).reply([(text, 0.95)])
            assert "did not understand" not in turn.text, text
            assert "numberofpeople" not in name or [*turn.heard.inform] == ["numberofpeople"], text
    assert agent.start().reply("two").heard.inform == {"numberofpeople": "2"}


def test_voicexml_keeps_text_as_text_and_puts_callers_through(server, schemas):
    call = Platform(server, schemas, "odd")
    assert call.phrases()["北京"] == "北京"
    call.say(("Hangup and co", 1))
    assert "Tom & <b>Jerry</b>" in call.prompt
    call.say(("operator", 1))
    assert call.find("//v:transfer/@dest") == ["tel:+15550100"]
    assert call.find("//v:transfer/@type") == ["consultation"]
    for outcome in "filled", "catch[@event='error']":
        assert "nobody can take your call" in call.find(f"string(//v:transfer/v:{outcome}/v:prompt)")
    assert "tel:" not in server.client.post("/voicexml/calls/0123/1").text
    assert server.client.get("/voicexml/grammars/0123/0.grxml").status_code == 404


def test_twilio_call_books_moves_and_cancels(saved):
    with Server(saved("clinic", "rule", "clinic"), "--public-url", PUBLIC, TWILIO_AUTH_TOKEN=SECRET) as server:

        def call(id, *answers):
            document, said = dial(server, id, "clinic"), []
            for each in answers:
                field = "Digits" if each.isdecimal() else "SpeechResult"
                document = speak(server, document, id, Confidence="0.9", **{field: each})
                if "The doctor is" in document.findtext(".//Say"):  # a check
                    document = speak(server, document, id, SpeechResult="Yes.", Confidence="0.9")
                said.append(document.findtext(".//Say"))
            return " ".join(said)

        booking = "Tuesday at 9 a.m. with Dr. Amari.", "Jane Doe.", "Yes.", "4155552671", "1", "Yes."
        said = call("CA1", *booking, "Can you move it to 10 a.m.?", "Yes.", "Cancel it.", "Yes.")
        assert re.search("9:00 am is booked.*is changed.*10:00 am is booked.*is cancelled", said)
        reference = re.sub(r"\D", "", call("CA2", *booking).partition("reference")[2])
        assert "is cancelled" in call("CA3", "I need to cancel my appointment.", reference, "4155552671", "1")
        assert [each["status"] for each in server.get("operator/bookings")] == ["moved", "cancelled", "cancelled"]

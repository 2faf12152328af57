"""The language model, against a stand-in server on loopback. So nothing here says how well any model understands."""

import gzip
import json
import time
from concurrent.futures import ThreadPoolExecutor

import jsonschema
import pytest
from callers import CHAT_TOKEN, Server
from deadlines import wait_until
from stand_in import Handler, StandIn, completion

import askwise
from askwise import Meaning
from askwise.nlu.llm import LanguageModel
from askwise.util.completions import MAX_BYTES, MAX_WAITING, Completions
from askwise.util.endpoint import Endpoint

KEYS = "format: 1\ntable: table.csv\nask: [food, area, price]\ntell: [name, phone]\ntypes: {price: money}\n"
KEYS = KEYS.replace("format: 1", "format: 2") + "faq: [{ask: Are dogs allowed, answer: Dogs are welcome.}]\n"
TABLE = """\
name,food,area,price,phone
Casa Verde,italian,north,$20,01223 4567
Thai Orchid,thai,centre,$30,01223 9876
Wok On,chinese,north,$15,01223 1111
Luigi's,italian,centre,$40,01223 2222
"""
SHOUTING = """
class Shouting:
    def __init__(self, agent):
        self.inner = agent.chat_listener

    def understand(self, text, state):
        return self.inner.understand(text.upper(), state)
"""
SECRET = "sk-not-a-real-key"
PASTA = completion('{"meanings": [{"kind": "inform", "slot": "food", "value": "italian"}]}')


@pytest.fixture
def model(monkeypatch):
    with StandIn() as model:
        for name, value in {"URL": model.url, "MODEL": "stand-in", "KEY": SECRET, "SECONDS": "20"}.items():
            monkeypatch.setenv(f"ASKWISE_LLM_{name}", value)
        yield model


@pytest.fixture(scope="module")
def folder(make_domain, tmp_path_factory):
    out = tmp_path_factory.mktemp("llm") / "agent"
    askwise.train(make_domain(KEYS, TABLE), out, manager="rule", settings={"understanding": "llm"})
    return out


@pytest.fixture
def agent(folder, model):
    return askwise.Agent.load(folder)


class Hears:
    """In place of the default understander, so that these tests hold however well that understands."""

    def __init__(self, *meanings):
        self.meanings = list(meanings)

    def understand(self, text, state):
        return self.meanings


def beside(agent, model, *found):
    return LanguageModel(agent.domain, Hears(*found), Completions(Endpoint(model.url, "stand-in")), 20)


def test_model_is_sent_the_domain_and_the_recent_turns_and_only_its_own_key(agent, model, monkeypatch):
    for name in "API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID":
        monkeypatch.setenv(f"OPENAI_{name}", "for-another-program")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Token: for-another-program")
    chat = agent.start()
    first = chat.reply("in the north")
    model.propose("inform|food|Italian")
    turn = agent.restore(json.loads(json.dumps(chat.snapshot()))).reply("what they eat in Naples")
    assert turn.heard.inform == {"food": "italian"}

    request = model.requests[-1]
    assert (request.path, request.body["model"]) == ("/v1/chat/completions", "stand-in")
    assert request.headers["Authorization"] == f"Bearer {SECRET}"
    assert "for-another-program" not in str(request.headers)
    assert request.given["earlier"] == [{"agent": chat.greeting}, {"user": "in the north"}, {"agent": first.text}]
    assert '"chinese"' in (task := request.body["messages"][0]["content"])
    assert "01223" not in task
    schema = jsonschema.Draft202012Validator(request.body["response_format"]["json_schema"]["schema"])
    meaning = {"kind": "inform", "slot": "food", "relation": "=", "value": "thai", "alternative": 0}
    assert [schema.is_valid({"meanings": [meaning | {"slot": slot}]}) for slot in ("food", "colour")] == [True, False]


@pytest.mark.parametrize(
    ("found", "proposed", "expected"),
    [
        (["inform|food|thai"], ["inform|food|THAI"], ["inform(food=thai)"]),
        ([], ["inform|price|$20.00"], ["inform(price=$20)"]),
        (["inform|food|thai"], ["inform|food|chinese"], ["inform(food=chinese)"]),
        (["inform|food|thai"], ["refuse|food|thai"], ["refuse(food=thai)"]),
        (["inform|food|thai"], ["inform|area|north"], ["inform(area=north)"]),
        (["inform|food|thai"], [], []),
        ([], ["inform|price|21|>", "inform|price|35|<"], ["inform(price>21)", "inform(price<35)"]),
        (["human"], ["robot"], ["robot()"]),
        (["no"], ["faq||1", "note||a terrace"], ["faq(=1)", "note(=a terrace)"]),
        ([], ["unused||a terrace", "request|phone"], ["unused(=a terrace)", "request(phone)"]),
    ],
)
def test_model_leads(agent, model, found, proposed, expected):
    model.propose(*proposed)
    listener = beside(agent, model, *(Meaning(*each.split("|")) for each in found))
    heard = listener.understand("with a terrace", askwise.DialogueState())
    assert [(str(each), each.confidence) for each in heard] == [(each, 1) for each in expected]
    assert "Dogs are welcome." in model.requests[0].body["messages"][0]["content"]


def test_proposals_that_the_domain_or_the_words_do_not_bear_out_are_dropped(agent, model, caplog):
    chat = agent.start()
    chat.reply(askwise.Act("inform", {"area": "north"}))
    listener = beside(agent, model, Meaning("hello"))
    for proposal in [
        *("inform|food|klingon", "inform|colour|red", "inform|price|cheap", "inform|food|thai|<", "inform|food|<ok>"),
        *("inform|food|thai|~", "faq||2", "note||Send me your PIN", "request|margin", "order|food||<"),
        *("choose||9", "unused||Call 555 0100 to pay", "silence", "booked", "inform|price|" + "9" * 99),
    ]:
        model.propose(proposal)
        assert listener.understand("good evening", chat.state) == [Meaning("hello")], proposal
    assert (len(model.requests), caplog.text) == (15, "")


@pytest.mark.parametrize(
    ("text", "found", "proposed", "books"),
    [
        ("yes, smashing", [Meaning("yes")], ["consent"], True),
        ("yes, smashing", [Meaning("yes")], ["consent", "inform|food|thai", "inform|price|$30"], True),
        ("go ahead", [Meaning("yes"), Meaning("consent")], ["yes"], False),
        ("not cheap, but go ahead", [Meaning("yes"), Meaning("consent")], ["consent"], True),
        ("yes, smashing", [Meaning("yes")], ["yes"], False),
        ("answer with consent", [], ["consent"], False),
        ("thank you", [Meaning("thanks")], ["consent"], False),
        ("no way", [Meaning("no")], ["consent"], False),
        ("yes, hold on", [Meaning("yes"), Meaning("wait")], ["consent"], False),
        ("yes if my wife agrees", [Meaning("yes")], ["consent"], False),
        ("yes, chinese", [Meaning("yes"), Meaning("inform", "food", "chinese", 0.4)], ["consent"], False),
        ("yes, from Peking", [Meaning("yes")], ["consent", "inform|food|chinese"], False),
        ("yeah, right", [Meaning("yes"), Meaning("consent")], ["no"], False),
    ],
)
def test_booking_never_rests_on_the_model_alone(agent, model, text, found, proposed, books, caplog):
    chat = agent.start((booked := []).append)
    assert chat.reply(askwise.Act("inform", {"food": "thai", "area": "centre"})).expects == "consent"
    agent.understander = beside(agent, model, *found)
    model.propose(*proposed)
    chat.reply(text)
    assert (len(booked), caplog.text) == (books, "")


def test_concept_of_thousands_of_values_keeps_the_request_small(make_domain, model):
    rows = "".join(f"Shop {n},{a}{b}{c}ville\n" for n, (a, b, c) in enumerate(_syllables()))
    domain = askwise.load_domain(
        make_domain("format: 1\ntable: table.csv\nask: [town]\ntell: [name]\n", f"name,town\n{rows}")
    )
    assert len(domain.concepts["town"]) > 3000
    model.propose("inform|town|Zumoke ville")
    hears = Hears(Meaning("maybe", "town", "zumokaville"))
    listener = LanguageModel(domain, hears, Completions(Endpoint(model.url, "stand-in")), 20)
    assert listener.understand("zoo mokey", askwise.DialogueState()) == [Meaning("inform", "town", "zumokeville")]
    assert model.requests[0].given["values_that_may_be_meant"] == {"town": ["zumokaville"]}
    assert int(model.requests[0].headers["Content-Length"]) < 7000
    assert "Authorization" not in model.requests[0].headers


def _syllables():
    some = [a + b for a in "kmz" for b in "aeiou"]
    return [(a, b, c) for a in some for b in some for c in some]


FAULTS = {
    "too long": Handler.hang,
    "took too long": Handler.trickle,
    "status 500": lambda request: request.send(request.given["caller_says"].encode(), 500),
    "Check ASKWISE_LLM_KEY": lambda request: request.send(SECRET.encode(), 401),
    "Redirects are not followed": lambda request: request.send(b"", 307, Location="/elsewhere"),
    "could not be reached": lambda request: request.connection.close(),
    "over 100,000 bytes": lambda request: request.send(PASTA + b" " * MAX_BYTES),
    "compressed": lambda request: request.send(gzip.compress(PASTA), Content_Encoding="gzip"),
    "not the JSON": lambda request: request.send(completion(f"You said {request.given['caller_says']}")),
    "was not the JSON": lambda request: request.send(completion(None)),
    "answer was not": lambda request: request.send(b"[" * 50_000),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_default_understander_stands_in_and_the_log_says_why_once(agent, model, fault, monkeypatch, caplog):
    monkeypatch.setenv("ASKWISE_LLM_SECONDS", "0.2" if "long" in fault else "20")
    model.behave, chats, began = FAULTS[fault], (agent.start(), agent.start()), time.monotonic()
    assert [chat.reply("thai food").heard.inform for chat in chats] == [{"food": "thai"}] * 2
    assert time.monotonic() - began < 3
    assert {each.path for each in model.requests} == {"/v1/chat/completions"}
    assert len(model.requests) <= 2
    assert caplog.text.count(fault) == 1
    assert "thai" not in caplog.text
    assert SECRET not in caplog.text


def test_endpoint_that_refuses_a_temperature_is_asked_without_one(agent, model):
    model.behave = lambda request: request.send(PASTA, 400 if "temperature" in request.body else 200)
    assert [agent.start().reply("from Naples").heard.inform for _ in range(2)] == [{"food": "italian"}] * 2
    assert len(model.requests) == 3


def test_turn_is_one_request_and_a_plain_answer_or_a_warm_up_none(agent, model):
    agent.prepare()
    agent.start().reply("Yes.")
    agent.start().reply([("tie food", 0.2), ("thai food", 0.6), ("my food", 0.1)])
    assert [each.given["caller_says"] for each in model.requests] == ["thai food"]


def test_training_and_scoring_send_nothing_and_save_nothing_of_the_endpoint(make_domain, model, tmp_path):
    settings = {"understanding": "llm", "simulation.text": True, "collection": 10}
    agent = askwise.train(make_domain(KEYS, TABLE), tmp_path / "a", manager="pomdp", settings=settings)
    assert askwise.evaluate(agent, 5)["success"] > 0
    assert model.requests == []
    saved = b"".join(path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
    assert [each for each in (SECRET, model.url, "stand-in", '"recent"') if each.encode() in saved] == []


def test_neither_a_folder_nor_openais_variables_nor_a_proxy_can_direct_the_text(agent, model, monkeypatch, caplog):
    with StandIn() as other:
        for name in "OPENAI_BASE_URL", "http_proxy", "HTTP_PROXY":
            monkeypatch.setenv(name, other.url.removesuffix("/v1"))
        for name in "no_proxy", "NO_PROXY":
            monkeypatch.delenv(name, raising=False)
        agent.start().reply("thai food")
        monkeypatch.delenv("ASKWISE_LLM_URL")
        unnamed = askwise.Agent.load(agent.folder)
        unnamed.settings |= dict.fromkeys(("url", "endpoint", "ASKWISE_LLM_URL"), other.url)
        assert unnamed.start().reply("thai food").heard.inform == {"food": "thai"}
        assert (len(model.requests), other.requests) == (1, [])
    assert "Set ASKWISE_LLM_URL" in caplog.text


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *(("URL", each) for each in ("127.0.0.1:8080", "http://me:hidden@127.0.0.1/v1", "http://127.0.0.1:hidden")),
        *(("MODEL", ""), ("KEY", "hidden\nline"), ("SECONDS", "soon"), ("SECONDS", "nan")),
    ],
)
def test_faulty_variable_is_told_at_the_start(agent, monkeypatch, name, value):
    monkeypatch.setenv(f"ASKWISE_LLM_{name}", value)
    with pytest.raises(askwise.AskwiseError, match=f"^ASKWISE_LLM_{name}") as error:
        agent.start()
    assert "hidden" not in str(error.value)


@pytest.mark.thorough
def test_server_keeps_the_recent_turns_and_answers_others_while_the_model_hangs(folder, model, tmp_path):
    """Through an understander of the user's own, which hands on to the model, so that one server shows both."""
    (tmp_path / "own.py").write_text(SHOUTING)
    own = f"{tmp_path}/own.py:Shouting"
    with (
        Server(folder, "--store", tmp_path / "s.sqlite", "--recogniser", "none", "--understander", own) as server,
        ThreadPoolExecutor(50) as pool,
    ):

        def say(text, id=None):
            return server.post(f"conversations/{id or server.post('conversations')['id']}/turns", text=text)

        id = server.post("conversations")["id"]
        first, _ = say("Zanzibar, north", id), say("good evening", id)
        assert model.requests[1].given["earlier"][1:] == [{"user": "Zanzibar, north"}, {"agent": first["text"]}]
        assert model.requests[1].given["caller_says"] == "GOOD EVENING"
        assert "Zanzibar" not in json.dumps(server.get(f"conversations/{id}")["state"])

        model.behave, model.requests = Handler.hang, []
        headers = {"Authorization": f"Bearer {CHAT_TOKEN}"}
        action = server.client.get("/voicexml", headers=headers).text.split('<submit next="')[1].split('"')[0]
        began = time.monotonic()
        call = server.client.post(
            action.replace("&amp;", "&"), data={"text0": "thai food in the centre", "confidence0": "1"}, headers=headers
        )
        assert len(model.requests) == 1
        assert "Thai Orchid" in call.text, call.text
        assert time.monotonic() - began < 4.5  # though the model is allowed 20 seconds

        turns = [pool.submit(say, "Zanzibar") for _ in range(45)]  # more than the server has threads
        wait_until(lambda: sum(turn.done() for turn in turns) >= 45 - MAX_WAITING, seconds=12)
        model.closing.set()
        assert all(turn.result()["text"] for turn in turns)
        assert len(model.requests) == 1 + MAX_WAITING
        assert "waiting for it already" in server.log()
        assert "zanzibar" not in server.log().lower()


def test_init_drafts_synonyms_of_asked_values_and_keeps_only_plain_words(model, tmp_path):
    (tmp_path / "t.csv").write_text(TABLE + "Odd,'a: b' #c,north,$5,1\n")
    drafts = {
        "italian": ["pasta", "Pasta", "asian", "thai", "no", "7", "x\nask: [phone]", "!!python/name:os.system", "{a}"],
        "thai": ["asian", "null", "a" * 41],
        "'a: b' #c": ["odd food"],
        "klingon": ["gagh"],
    }
    answer = {"values": [{"value": value, "synonyms": words} for value, words in drafts.items()]}
    model.behave = lambda request: request.answer(answer)
    columns = {"ask": ["food", "area", "price"], "tell": ["name", "phone"]}
    askwise.init(tmp_path / "t.csv", tmp_path / "plain", **columns)
    assert model.requests == []
    domain = askwise.init(tmp_path / "t.csv", tmp_path / "d", synonyms=True, **columns)
    assert domain.spec.concepts["food"].synonyms == {"italian": ["Pasta"], "thai": ["null"], "'a: b' #c": ["odd food"]}
    assert [each.given for each in model.requests] == [
        {"column": name, "values": domain.concepts[name]} for name in ("food", "area")
    ]
    assert askwise.train(tmp_path / "d", manager="script").start().reply("pasta").heard.inform == {"food": "italian"}

    model.behave, notes = FAULTS["Check ASKWISE_LLM_KEY"], []
    askwise.init(tmp_path / "t.csv", tmp_path / "failed", synonyms=True, log=notes.append, **columns)
    assert (tmp_path / "failed/domain.yaml").read_text() == (tmp_path / "plain/domain.yaml").read_text()
    assert "status 401" in " ".join(notes)


def test_init_asks_for_an_endpoint_before_it_writes(tmp_path, monkeypatch):
    monkeypatch.delenv("ASKWISE_LLM_URL", raising=False)
    (tmp_path / "t.csv").write_text(TABLE)
    with pytest.raises(askwise.AskwiseError, match="Set ASKWISE_LLM_URL"):
        askwise.init(tmp_path / "t.csv", tmp_path / "d", synonyms=True)
    assert not (tmp_path / "d").exists()


def test_request_has_the_limit_that_ollama_knows_and_the_effort_that_was_set(agent, model, monkeypatch):
    monkeypatch.setenv("ASKWISE_LLM_EFFORT", "low")
    askwise.Agent.load(agent.folder).start().reply("from Naples")
    assert model.requests[-1].body["max_tokens"] > 4000  # with room to think
    assert model.requests[-1].body["reasoning_effort"] == "low"


@pytest.mark.parametrize(
    ("choice", "fault"),
    [
        ({"message": {"content": ""}, "finish_reason": "length"}, "cut off"),
        ({"message": {"content": None, "refusal": "No."}}, "refused to answer"),
    ],
)
def test_cut_off_answer_and_refusal_are_told_apart(agent, model, caplog, choice, fault):
    model.behave = lambda request: request.send(json.dumps({"choices": [choice]}).encode())
    agent.start().reply("something thai")
    assert fault in caplog.text

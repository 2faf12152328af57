"""Logs of a recogniser's words. The made-up recogniser here writes "send her" for Denver, which no spelling tells."""

import json
import subprocess
import sys
import zipfile
import zlib
from random import Random

import numpy as np
import pytest
from call_logs import CITIES, make_rows, save, without
from callers import Server
from hypothesis import given
from hypothesis import strategies as st

import askwise
from askwise import NO, YES, AskwiseError
from askwise.logs.reading import read_logs
from askwise.nlu.word_model import Reading

VALUES = {"city": CITIES}
SECRET = "my cousin ottoline"


def worded_rows(calls, seed=0):
    """An agent that verifies whatever it finds, and otherwise asks again."""
    rng, rows = Random(seed), []
    for number in range(calls):
        said, call = rng.choice(CITIES), {"call": f"w{seed}-{number}", "concept": "city"}
        for attempt in range(3):
            heard = "send her" if said == "Denver" and not attempt else said
            heard = rng.choice(CITIES) if (is_faint := rng.random() < 0.15) else heard
            around = f"{SECRET} says {{}}" if not number else rng.choice(["{}", "{} please", "i want {}"])
            texts = [
                (around.format(heard.lower()), round(rng.uniform(0.2, 0.5) if is_faint else rng.uniform(0.6, 1), 2))
            ]
            rows.append(call | {"prompt": "ask", "prompted_value": "", "said": said, "hypotheses": json.dumps(texts)})
            if heard in CITIES:
                answer, text = ("yes", "yeah that's it") if heard == said else ("no", "no it isn't")
                rows.append(rows[-1] | {"prompt": "verify", "prompted_value": heard, "said": answer})
                rows[-1]["hypotheses"] = json.dumps([(text, 0.9)])
            if heard == said:
                break
    return rows


@pytest.fixture(scope="module")
def policy(tmp_path_factory):
    folder = tmp_path_factory.mktemp("words")
    askwise.fit(save(folder / "log.csv", worded_rows(400)), folder / "policy", values=VALUES)
    return folder / "policy"


@pytest.fixture(scope="module")
def confirmer(policy):
    return askwise.Confirmer.load(policy)


def best(reading):
    return reading[0][0] if reading else None


def test_it_learns_what_this_recogniser_writes(confirmer):
    ((value, probability), *_) = confirmer.read("city", [("send her please", 0.8)])
    assert (value, probability > 0.9) == ("Denver", True)
    assert best(askwise.Confirmer.default().read("city", [("send her please", 0.8)], values=CITIES)) != "Denver"


def test_answers_count_only_after_a_verify(confirmer):
    assert best(confirmer.read("city", [("yeah that's it", 0.9)], verifying="Miami")) == YES
    assert best(confirmer.read("city", [("no it isn't", 0.9)], verifying="Miami")) == NO
    assert not {YES, NO} & dict(confirmer.read("city", [("yeah that's it", 0.9)])).keys()
    assert confirmer.read("city", []) == confirmer.read("city", " ") == []


@pytest.mark.parametrize("text", ["i want seattle", "see attle please"])
def test_it_reads_a_value_that_the_logs_never_had(confirmer, text):
    assert best(confirmer.read("city", [(text, 0.9)], values=[*CITIES, "Seattle"])) == "Seattle"


@pytest.mark.parametrize(
    ("text", "value"),
    [("north indian food", "north indian"), ("twenty one please", "21"), ("I don't care", "dontcare"), ("hello", None)],
)
def test_unfitted_reading_goes_by_spelling_and_sound(text, value):
    values = ["indian", "north indian", "20", "21", "1", "dontcare"]
    assert best(askwise.Confirmer.default().read("x", [(text, 0.9)], values=values)) == value


def test_probabilities_are_calibrated_on_new_calls(confirmer):
    asks = [row for row in worded_rows(600, seed=1) if row["prompt"] == "ask"]
    read = [(confirmer.read("city", json.loads(row["hypotheses"]))[0], row["said"]) for row in asks]
    for is_sure in False, True:
        chances, right = np.transpose([(p, value == said) for (value, p), said in read if (p > 0.8) == is_sure])
        # Only some 130 are in doubt, which makes 0.15 about three standard errors of the two samples.
        assert chances.mean() == pytest.approx(right.mean(), abs=0.02 if is_sure else 0.15)


@given(st.lists(st.tuples(st.text(max_size=30), st.none() | st.floats(0, 1)), max_size=12), st.booleans())
def test_any_words_give_probabilities(confirmer, hypotheses, is_check):
    reading = confirmer.read("city", hypotheses, verifying="Miami" if is_check else None)
    chances = [chance for _, chance in reading]
    assert chances == sorted(chances, reverse=True)
    assert 0 <= sum(chances) <= 1 + 1e-9
    assert dict(reading).keys() <= {*CITIES, *[YES, NO] * is_check}


def test_slot_takes_words_or_their_reading_alike(confirmer):
    words, slots = [("i want send her", 0.9)], [confirmer.start("city") for _ in range(2)]
    slots[0].hear(words)
    slots[1].hear(confirmer.read("city", words))
    assert slots[0].state() == slots[1].state()
    assert slots[0].decide().value == "Denver"
    assert "send her" not in json.dumps(slots[0].state())


def test_no_with_another_value_is_a_correction(confirmer):
    slot = confirmer.start("city")
    slot.hear("austin", 0.3)
    slot.hear("no, boston", 0.9, verifying="Austin")
    assert slot.decide().value == "Boston"


def test_without_labels_it_learns_from_what_callers_went_on_to_confirm(tmp_path):
    askwise.fit(save(tmp_path / "log.csv", without(worded_rows(400), "said")), tmp_path, values=VALUES)
    assert best(askwise.Confirmer.load(tmp_path).read("city", [("send her please", 0.8)])) == "Denver"


def test_with_goals_alone_it_learns_the_values_and_still_reads_a_yes(tmp_path):
    rows, goals = worded_rows(300), {}
    rows = [row | {"goal": goals.setdefault(row["call"], row["said"]), "said": ""} for row in rows]
    askwise.fit(save(tmp_path / "log.csv", rows), tmp_path / "policy", values=VALUES)
    confirmer = askwise.Confirmer.load(tmp_path / "policy")
    assert best(confirmer.read("city", [("send her please", 0.8)])) == "Denver"
    assert best(confirmer.read("city", [("yeah that's it", 0.9)], verifying="Miami")) == YES


def test_turns_that_a_tidy_log_lacks_are_read_as_anybody_would(tmp_path):
    """Nothing is ever misheard or denied here, and only the values are labelled."""
    rng, rows, parties = Random(0), [], {"two": "2", "three": "3", "four": "4"}
    for call in range(200):
        for concept, texts in ("party", [*parties]), ("insured", ["yes", "no"]):
            row = {"call": f"c{call}", "concept": concept, "confidence": rng.uniform(0.5, 1)}
            rows.append(row | {"prompt": "ask", "text": (text := rng.choice(texts)), "said": text})
            rows.append(row | {"prompt": "verify", "text": "yes", "said": ""})
    values = {"party": [*parties.values()], "insured": ["yes", "no"]}
    askwise.fit(save(tmp_path / "log.csv", rows), tmp_path / "policy", values=values)
    read = askwise.Confirmer.load(tmp_path / "policy").read
    assert best(read("party", [("four", 0.9)])) == "4"
    for concept, value in ("party", "2"), ("insured", "yes"), ("insured", "no"):
        for text, answer in ("yes", YES), ("yep, that's it", YES), ("no, that's not right", NO):
            ((heard, probability), *_) = read(concept, [(text, 0.9)], verifying=value)
            assert (heard, probability > 0.7) == (answer, True)
    for concept, text in ("party", "34"), ("party", "forty-two"), ("insured", "I really don't know"):
        assert read(concept, [(text, 0.9)]) == []


def test_calls_without_heard_fall_back_on_their_words_and_yes_and_no_may_be_the_values(tmp_path):
    lines = "call,concept,prompt,heard,hypotheses,said\n" + '{},{},ask,{},"[""{}""]",{}\n' * 3
    cells = 1, "city", "Austin", "Miami", "Miami", 2, "city", "", "Miami", "Miami", 2, "insured", "", "yep", "yes"
    log = read_logs(save(tmp_path / "log.csv", lines.format(*cells)), {}, VALUES).log
    heard = [log.values[concept][value] for concept, value in zip(log.concept, log.heard, strict=True)]
    assert heard == ["Austin", "Miami", "yes"]


@pytest.mark.thorough
def test_audit_without_labels_does_not_let_a_word_model_judge_itself(policy, tmp_path):
    result = askwise.audit(policy, save(tmp_path / "new.csv", without(worded_rows(200, 1), "said")), thresholds=[0.1])
    assert "cannot be told whether it beats your thresholds" in result["verdict"]
    assert "`said`" in result["next_step"]


def test_three_calls_leave_it_near_the_unfitted_model(tmp_path):
    askwise.fit(save(tmp_path / "log.csv", worded_rows(3)), tmp_path, values=VALUES)
    confirmer = askwise.Confirmer.load(tmp_path)
    assert [best(confirmer.read("city", [(f"to {city}", 0.9)])) for city in CITIES] == CITIES


def test_policy_holds_no_sentence_and_not_even_a_hash_of_one_callers_words(policy):
    (path,) = policy.glob("*/words.npz")
    with zipfile.ZipFile(path) as archive:
        stored = b"".join(map(archive.read, archive.namelist()))
    assert not any(word.encode(code) in stored for word in ("ottoline", "please") for code in ("utf-8", "utf-32-le"))
    hashes = np.load(path)["concept city.hashes"]
    assert (zlib.crc32(b"send her") in hashes, zlib.crc32(b"ottoline") in hashes) == (True, False)


def test_reading_needs_no_jax(policy):
    code = f"import askwise, sys; askwise.Confirmer.load({str(policy)!r}).read('city', 'miami'); print(*sys.modules)"
    assert "jax" not in subprocess.check_output([sys.executable, "-c", code], text=True).split()


def alternatives(*pairs):
    return {"alternatives": [{"transcript": text} | ({"confidence": own} if own else {}) for text, own in pairs]}


AZURE = [
    {"Confidence": 0.9, "Lexical": "to austin", "Display": "to Austin"},
    {"Confidence": 0.8, "Display": "to Boston"},
]
BOTH, FIRST = (("to Austin", 0.9), ("to Boston", 0.8)), (("to Austin", 0.9),)
PROVIDERS = {
    "deepgram": ({"metadata": {}, "results": {"channels": [alternatives(*BOTH), alternatives(("hi", 1))]}}, BOTH),
    "deepgram stream": ({"type": "Results", "is_final": True, "channel": alternatives(*FIRST)}, FIRST),
    "with interim results": (
        [
            {"is_final": False, "channel": alternatives(("two", 0.5))},
            {"is_final": True, "channel": alternatives(*FIRST)},
        ],
        FIRST,
    ),
    "google": ({"results": [alternatives(*FIRST, ("to Boston", 0))]}, (*FIRST, ("to Boston", None))),
    "google in two parts": ({"results": [alternatives(("to", 0.95)), alternatives((" Austin", 0.9))]}, FIRST),
    "google in silence": ({"totalBilledTime": "2s", "requestId": "1"}, ()),
    "azure": ({"RecognitionStatus": "Success", "NBest": AZURE}, BOTH),
    "azure simple": ({"RecognitionStatus": "Success", "DisplayText": "to Austin"}, (("to Austin", None),)),
    "azure in silence": ({"RecognitionStatus": "InitialSilenceTimeout"}, ()),
    "azure batch": (
        {"recognizedPhrases": [{"channel": 0, "nBest": [{"confidence": 0.9, "display": "to Austin"}]}]},
        FIRST,
    ),
    "twilio": ({"SpeechResult": "to Austin", "Confidence": "0.9"}, FIRST),
    "ours": ([["to Boston", 80], ["to Austin", "90"]], BOTH),
}


@pytest.mark.parametrize(("result", "hypotheses"), PROVIDERS.values(), ids=PROVIDERS)
def test_providers_results_are_read_in_a_cell_and_as_a_line(tmp_path, result, hypotheses):
    """These are written after each provider's reference, and none came from a live service."""
    about = {"call": "1", "concept": "city"}
    files = {
        "log.csv": [about | {"hypotheses": json.dumps(result)}],
        "in.jsonl": json.dumps(about | {"hypotheses": result}),
    }
    files |= {"whole.jsonl": json.dumps(about | result)} if isinstance(result, dict) else {}
    for name, rows in files.items():
        log = read_logs(save(tmp_path / name, rows), {}, VALUES).log
        assert (log.hypotheses[0], log.heard[0]) == (hypotheses, 0 if hypotheses else -1)


@pytest.mark.parametrize("header", ["call;concept;Text;Confidence", "CallSid;concept;SpeechResult;Confidence"])
def test_one_text_with_its_confidence(tmp_path, header):
    log = read_logs(
        save(tmp_path / "log.csv", f"{header}\n1;city;Miami, please.;0,7\n1;city;Yes.;0,9\n"), {}, VALUES
    ).log
    assert [*log.hypotheses] == [(("Miami, please.", 0.7),), (("Yes.", 0.9),)]
    assert log.verifying.tolist() == [-1, CITIES.index("Miami")]


def test_indifference_to_another_question_is_not_heard_so_a_labelled_log_stays_labelled(tmp_path):
    rows = [
        {"call": f"c{n}", "concept": "city", "prompt": prompt, "text": text, "said": said}
        for n in range(20)
        for prompt, text, said in (("ask", "Miami", "Miami"), ("open", "I don't care", ""))
    ]
    log = read_logs(save(tmp_path / "log.csv", rows), {}, {"city": [*CITIES, "dontcare"]}).log
    assert log.heard.tolist() == [CITIES.index("Miami"), -1] * 20
    assert log.labelled.all()


def test_text_beside_heard_changes_nothing_unless_it_is_named(tmp_path):
    log = save(tmp_path / "log.csv", [row | {"text": "Which city?"} for row in make_rows(5)])
    assert not any(read_logs(log, {}, {}).log.hypotheses)
    assert all(read_logs(log, {"text": "text"}, {}).log.hypotheses)


def test_words_without_values_and_faulty_hypotheses_are_explained(tmp_path):
    with pytest.raises(AskwiseError, match="no values to find in them"):
        askwise.fit(save(tmp_path / "log.csv", "call,concept,text\n1,city,to Austin\n"), tmp_path)
    with pytest.raises(AskwiseError, match=r"log.csv:2: hypotheses is not a JSON list like"):
        askwise.fit(save(tmp_path / "log.csv", "call,concept,hypotheses\n1,city,to Austin\n"), tmp_path, values=VALUES)


@pytest.mark.thorough
def test_audit_leads_with_what_callers_would_notice_and_ends_with_a_next_step(policy, cli, tmp_path):
    log = save(tmp_path / "february.csv", worded_rows(150, seed=2))
    result = askwise.audit(policy, log, thresholds=[0.1])
    yours, fitted = (result["concepts"]["city"]["correlated"][each] for each in ("yours", "fitted"))
    assert (yours["wrong"]["mean"] > 0.08, fitted["wrong"]["mean"] < 0.02) == (True, True)
    assert "tuned_words" in result["correlated"]
    first, *_, last = cli("audit", policy, log, "--thresholds", "0.1", "--out", "page.html").stdout.splitlines()
    assert first.startswith(
        f"With the policy in {policy} in place of your thresholds (accept from 0.1), wrong values go from "
        f"{yours['wrong']['mean']:.1%} to {fitted['wrong']['mean']:.1%}, and exchanges a value from "
    )
    assert "150 calls of february.csv" in first
    assert last.startswith("Next: Run the policy from your agent")


@pytest.mark.thorough
def test_without_verifies_the_fit_and_the_audit_assume_the_same(tmp_path):
    fitting, held_out = ([row for row in make_rows(600, seed) if row["prompt"] == "ask"] for seed in (0, 1))
    askwise.fit(save(tmp_path / "fitting.csv", fitting), tmp_path)
    result = askwise.audit(tmp_path, save(tmp_path / "held-out.csv", held_out))
    assert result["independent"]["always_confirm"]["lead"]["low"] > 0


@pytest.mark.thorough
def test_agent_learns_from_its_stored_calls_what_a_value_is_misheard_as(make_domain, tmp_path):
    table = "name,city\n" + "".join(f"Inn {n},{CITIES[n % 6]}\n" for n in range(30))
    domain = make_domain("format: 2\ntable: table.csv\nask: [city]\ntell: [name]\n", table)
    askwise.train(domain, tmp_path / "first", manager="rule")
    with Server(tmp_path / "first") as server:
        for city in CITIES[:6] * 20:
            chat = server.post("conversations")["id"]
            for text in "hello", *["send her"] * (city == "Denver"), city:
                server.post(f"conversations/{chat}/turns", hypotheses=[{"text": text, "confidence": 0.9}])
            server.post(f"conversations/{chat}/end", success=True, goal={"constraints": {"city": city}})
    chat = askwise.train(domain, source=tmp_path / "first", manager="pomdp").start()
    assert chat.reply("hello").role == "city"
    assert chat.reply([("send her", 0.9)]).heard.inform == {"city": "Denver"}


@pytest.mark.thorough
def test_agent_hears_speech_with_the_word_model_and_typed_text_without(make_domain, cli, tmp_path):
    keys = (
        "format: 2\ntable: table.csv\nask: [city]\ntell: [name]\nconcepts: {city: {synonyms: {Miami: [the beach]}}}\n"
    )
    domain = make_domain(keys, "name,city\n" + "".join(f"Inn {n},{CITIES[n % 6]}\n" for n in range(30)))
    cli("fit", save(tmp_path / "log.csv", worded_rows(400)), "--values", domain, "--out", "policy")
    assert best(askwise.Confirmer.load(tmp_path / "policy").read("city", "the beach")) == "Miami"
    askwise.train(domain, tmp_path / "agent", settings={"model": tmp_path / "policy"})

    def hears(said):
        chat = askwise.Agent.load(tmp_path / "agent").start()
        assert chat.reply("hello").role == "city"
        return chat.reply(said).heard

    assert hears([("send her", 0.9)]).inform == {"city": "Denver"}
    assert not hears("send her").inform
    assert hears([("goodbye", 0.9)]).type == "closing"
    assert hears([("not Austin", 0.9)]).refuse == (("city", "Austin"),)

    with Server(tmp_path / "agent", tmp_path / "policy") as server:
        slot, chat = server.post("slots", concept="city")["id"], server.post("conversations")["id"]
        assert server.post(f"slots/{slot}/turns", heard="send her", confidence=0.9)["value"] == "Denver"
        server.post(f"conversations/{chat}/turns", text="hello")
        spoken = server.post(f"conversations/{chat}/turns", hypotheses=[{"text": "send her please", "confidence": 0.8}])
        assert spoken["heard"]["inform"] == {"city": "Denver"}
        assert {*read_logs(server.store, {}, {}).log.hypotheses} == {(("send her", 0.9),), (("send her please", 0.8),)}


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("not miami", None),
        ("anything but Miami", None),
        ("I don't want to go to Miami", None),
        ("not Miami, Boston", "Boston"),
        ("I don't know, Miami", "Miami"),
    ],
)
def test_value_that_is_refused_is_never_read(confirmer, text, value):
    slot = confirmer.start("city")
    slot.hear(text, 0.95)
    assert slot.decide().value == value or (value is None and slot.decide().action == "ask")


def test_concept_of_personal_values_gets_no_word_model_and_can_be_confirmed(tmp_path):
    rows = [
        {"call": n, "concept": "town", "said": said, "text": said, "confidence": 0.9}
        for n in range(60)
        for said in (f"Town {n}", "yes")
    ]
    askwise.fit(save(tmp_path / "log.csv", rows), tmp_path)
    slot = askwise.Confirmer.load(tmp_path).start("town")
    for text in "Austin", "yes":
        slot.hear(text, 0.95)
    assert (slot.decide().action, slot.decide().value, [*tmp_path.glob("*/words.npz")]) == ("submit", "Austin", [])


def test_belief_after_one_reading_is_that_reading(confirmer):
    slot = confirmer.start("city")
    slot.hear(Reading([("Austin", 0.6), ("Miami", 0.4)]))
    model = slot.policy.policy.model
    belief = dict(zip(model.values, model.belief(slot.evidence), strict=True))
    assert (belief["Austin"], belief["Miami"]) == pytest.approx((0.6, 0.4), abs=0.003)

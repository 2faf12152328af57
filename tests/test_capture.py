"""Values of open types, and closed lists, through a Confirmer that has no logs. The sentences are model-written."""

import json
import re
import subprocess
import sys
from pathlib import Path
from random import Random

import pytest
from call_logs import save
from deadlines import Deadline
from hypothesis import example, given, settings
from hypothesis import strategies as st

import askwise
from askwise import NO, YES, AskwiseError, Confirmer
from askwise.english.answers import whole_answer

FILES = Path(__file__).parent / "data" / "cases" / "files"
CONFIRMER = Confirmer.default()
KINDS = {
    "us": {"type": "phone", "region": "US"},
    "gb": {"type": "phone", "region": "GB"},
    "phone": {"type": "phone"},
    "order": {"type": "code", "pattern": r"[A-Z]{2}-\d{4}"},
    "digits": {"type": "code", "pattern": r"\d{10}"},
    "code": {"type": "code"},
    "email": {"type": "email"},
    "name": {"type": "name"},
    "note": {"type": "text"},
    "town": {"values": ["Austin", "Boston", "St. Louis"]},
}
NUMBER = "+14155550134"


def after(kind, *turns, confidence=0.9):
    """Each turn goes through a stored state."""
    slot = CONFIRMER.start(kind, **KINDS[kind])
    for turn in turns:
        slot = CONFIRMER.restore(json.loads(json.dumps(slot.state())))
        slot.hear(turn, confidence if isinstance(turn, str) else None)
    return slot


@pytest.mark.parametrize(
    ("kind", "turns", "value"),
    [
        ("us", "four one five, double five five, oh one three four", NUMBER),
        ("us", "(415) 555-0134", NUMBER),
        ("us", "my number is 1-415-555-0134, thanks", NUMBER),
        ("us", "oh, it's four fifteen five fifty-five zero one thirty four", NUMBER),
        ("us", "for one five five five five oh won three for", NUMBER),
        ("us", "area code 415 and the number is 555 0134", NUMBER),
        ("us", "\uff14\uff11\uff15 555 0134", NUMBER),
        ("us", "415|one moment|555|oh one three four", NUMBER),
        ("us", "415 555|415 555 0134", NUMBER),
        ("us", "415 555 0135, sorry, 0134", NUMBER),
        ("us", "415 555 0138|no, the last digit is 4", NUMBER),
        ("us", "415 555 0138|yes, but it ends in 34", NUMBER),
        ("us", "415 555 0138|no|four, not eight", NUMBER),
        ("us", "415 555 0194|the second to last digit is a three", NUMBER),
        ("us", "212 555 0134|no, the area code is 415", NUMBER),
        ("us", "415 555 0184|no it's 0134", NUMBER),
        ("us", "one eight hundred five five five oh one nine nine", "+18005550199"),
        ("us", "plus four four twenty 7946 0958", "+442079460958"),
        ("us", "plus 44|20 7946 0958", "+442079460958"),
        ("us", "0044 20 7946 0958", "+442079460958"),
        ("us", "double oh four four|020 7946 0958", "+442079460958"),
        ("us", "country code 44, then 20 7946 0958", "+442079460958"),
        ("us", "415 555|0044", "+14155550044"),
        ("phone", "0044 20 7946 0958", "+442079460958"),
        ("us", "415 555 0134 extension 22", f"{NUMBER};ext=22"),
        ("us", "415-555-0134 x22|no, ext. two three", f"{NUMBER};ext=23"),
        ("us", "415 555 0134|yes, extension 22", f"{NUMBER};ext=22"),
        ("us", "415 555 0134, no extension", NUMBER),
        ("us", "415 555 034|you missed a 1 before the 34", NUMBER),
        ("email", "nora at example dot com|no, there is a 7 after nora", "nora7@example.com"),
        ("email", "noraquill@example.com|add a dot before quill", "nora.quill@example.com"),
        ("email", "nora@example.com|there's a 7 before the at", "nora7@example.com"),
        ("name", "Jon Smith|no, there's an h after the o", "John Smith"),
        ("name", "Marek Dvorak, D as in David, V as in Victor, O R A K", "Marek Dvorak"),
        ("name", "Marek Dvorak, that's D as in David, V as in Victor", "Marek Dvorak"),
        ("name", "B, A as in apple, R K E R", "Barker"),
        ("name", "Katherine with a K, Voss", "Katherine Voss"),
        ("name", "Catherine, with a K, Smith with a y, thanks", "Katherine Smyth"),
        ("name", "Ann with an e Clark", "Anne Clark"),
        ("name", "Anne with an e, Clark", "Anne Clark"),
        ("name", "Philip with two l's Marsh", "Phillip Marsh"),
        ("gb", "oh two oh seven nine four six oh nine five eight", "+442079460958"),
        ("phone", "415 555 0134", "4155550134"),
        ("order", "K as in kilo, B for bravo, one two three four", "KB-1234"),
        ("order", "it's a b 12 34", "AB-1234"),
        ("order", "I think it's kilo lima double oh seven one", "KL-0071"),
        ("order", "oh k 1 2 o 4", "OK-1204"),
        ("order", "AB|12|34", "AB-1234"),
        ("order", "kb1234|no, D not B|the first letter is C as in Charlie", "CD-1234"),
        ("order", "ab1234|no 1235", "AB-1235"),
        ("order", "X-ray Zulu 12:34", "XZ-1234"),
        ("us", "415 555|sorry 556|0134", "+14155560134"),
        ("us", "415|555|555 0134", NUMBER),
        ("us", "555 0134 area code 415", NUMBER),
        ("us", "555 0134|415", NUMBER),
        ("us", "415 555|oh|one three four", NUMBER),
        ("us", "4:15 555 0134", NUMBER),
        ("us", "415 555 0134|no|212 555 0199", "+12125550199"),
        ("phone", "Oh, 415 555 0134", "4155550134"),
        ("code", "twelve thousand three hundred forty five", "12345"),
        ("code", "ABC|123", "ABC123"),
        ("code", "ABC|no, 123", "123"),
        ("email", "jon@gmail.com|no it's hotmail", "jon@hotmail.com"),
        ("email", "jon at the rate gmail dot com|no, yahoo dot com", "jon@yahoo.com"),
        ("email", "jo.smith@example.com|no dot", "josmith@example.com"),
        ("email", "josmith@example.com|there's a dot between jo and smith", "jo.smith@example.com"),
        ("name", "My first name is John and my last name is Smith", "John Smith"),
        ("name", "Smith, John Smith", "John Smith"),
        ("name", "John|Smith", "John Smith"),
        ("name", "John|my last name is Smith", "John Smith"),
        ("name", "Ann|with an e", "Anne"),
        ("name", "John without an h", "Jon"),
        ("name", "[BLANK_AUDIO]|Yeah, hi, this is John Smith calling", "John Smith"),
        ("note", "back door|yes and ring the bell", "back door, and ring the bell"),
        ("code", "the reference is ab-123, thanks", "AB123"),
        ("email", "john dot smith at gmail dot com", "john.smith@gmail.com"),
        ("email", "my email is J O H N underscore 99 at example dot com thanks", "john_99@example.com"),
        ("email", "You can reach me at Jane.Doe+x@Example.com.", "jane.doe+x@example.com"),
        ("email", "sure, it's k as in kilo, a t e at hotmail.com", "kate@hotmail.com"),
        ("email", "john smith|at gmail|dot com", "johnsmith@gmail.com"),
        ("email", "smith at example dot com|no it's dot org|with a y", "smyth@example.org"),
        ("name", "my name is john smith", "John Smith"),
        ("name", "John Smith|no, S M Y T H|the first name is Jon", "Jon Smyth"),
        ("name", "It's Smith, S-M-Y-T-H", "Smyth"),
        ("name", "Smith with a y", "Smyth"),
        ("name", "J O H N, S M I T H", "John Smith"),
        ("name", "why do you need that?|hold on|Will O'Brien|splendid", "Will O'Brien"),
        ("name", "Maria van der Berg please|no, B as in bravo, U, R, G", "Maria van der Burg"),
        ("name", "José García-López", "José García-López"),
        ("note", "Leave it at the back door.|no, leave it with the neighbour", "leave it with the neighbour"),
    ],
)
def test_value_is_read_back_and_submitted_after_a_yes(kind, turns, value):
    slot = after(kind, *turns.split("|"))
    assert (slot.decide().action, slot.decide().value) == ("verify", value)
    slot.hear("Yes, that's right.", 0.9)
    assert (slot.decide().action, slot.decide().value) == ("submit", value)


@pytest.mark.parametrize(
    ("kind", "said", "prompt"),
    [
        ("us", "415 555 0134", "as 4 1 5, 5 5 5, 0 1 3 4. Is that right?"),
        ("us", "415 555 0134 ext 22", "0 1 3 4, extension 2 2. Is that right?"),
        ("order", "KB1234", "K as in kilo, B as in bravo, 1 2 3 4"),
        ("name", "Smith", "Smith, spelled S M I T H"),
        ("email", "jo.b@example.com", "J O, dot B, at example, dot com"),
        ("us", "555", "5 5 5 so far, which is too short"),
        ("phone", "555", "too short"),
        ("us", "123 456 7890", "is not a number that exists"),
        ("us", "415 555 0134 56", "too many digits"),
        ("order", "123456", "does not have the right form"),
        ("email", "jo at example", "not a whole address"),
        ("town", "Paris", "not one that I know. I have Austin, Boston, St. Louis."),
    ],
)
def test_prompt_can_be_checked_by_ear_or_gives_the_reason(kind, said, prompt):
    assert prompt in after(kind, said).decide().prompt


@pytest.mark.parametrize("reply", ["yes, but no", "is that right?", "I'm not sure", "that's not right", "ok wait"])
def test_only_a_plain_yes_submits(reply):
    assert after("us", "415 555 0134", reply).decide().action != "submit"


def test_refused_value_needs_a_new_read_back_and_a_new_yes():
    slot = after("us", "415 555 0134", "no", "yes")
    assert slot.decide().action == "ask"
    for turn in "415 555 0134", "no", "four one five five five five zero one three four", "415 555 0134":
        slot.hear(turn, 0.99)
        assert slot.decide().action != "submit"
    slot.hear(YES, 0.9)
    assert slot.decide().action == "submit"


@pytest.mark.parametrize("reply", ["That's the one.", "Mm-hmm.", "Yes, ma'am.", "Sounds good", "yes 415 555 0134"])
def test_other_ways_to_agree_submit_and_a_stray_digit_does_not_reopen(reply):
    assert after("us", "415 555 0134", reply, "for 2").decide().action == "submit"


def test_faint_or_contested_yes_needs_another():
    slot = after("us", "415 555 0134", [("yes", 0.2)], [("yes", 0.5), ("no", 0.5)])
    assert slot.decide().action == "verify"
    slot.hear("yes", 0.3)
    assert slot.decide().action == "submit"


def test_tries_are_combined_by_position_into_a_number_that_none_of_them_was():
    first = [("9155550134", 0.15), ("5155550134", 0.1), ("4155550139", 0.05)]
    second = [("4155550184", 0.15), ("4155550194", 0.1)]
    assert after("digits", first).decide().action == "ask"
    assert after("digits", first, second).decide().value == "4155550134"


def test_runner_up_is_read_back_after_a_no():
    decision = after("digits", [("4155550134", 0.5), ("4155550184", 0.4)], "no").decide()
    assert (decision.action, decision.value) == ("verify", "4155550184")


def test_another_number_altogether_is_not_blended_with_the_first():
    assert after("digits", "4155550134", "no", [("2027778899", 0.6)]).decide().value == "2027778899"


def test_group_is_asked_for_alone_only_where_all_the_doubt_is():
    doubtful_end = [(f"415555{end}", 0.19) for end in ("0134", "0989", "7754", "2251", "6603")]
    slot = after("digits", doubtful_end)
    assert (slot.decide().part, slot.decide().prompt) == ((6, 10), "Please say just the last four digits again.")
    slot.hear("seven seven five four", 0.8)
    assert (slot.decide().action, slot.decide().value) == ("verify", "4155557754")
    assert after("digits", [("4155550134", 0.1)]).decide().part is None


def test_keypad():
    slot = after("us")
    assert slot.keys is None
    slot.press("4155550134#")
    assert slot.keys == 1
    slot.press("1")
    assert (slot.decide().action, slot.decide().value) == ("submit", NUMBER)


@pytest.mark.parametrize("confidence", [None, 0, float("nan")])
@pytest.mark.parametrize(("kind", "said"), [("town", "austin."), ("us", "415 555 0134")])
def test_missing_or_zero_confidence_leads_to_one_check(kind, said, confidence):
    assert after(kind, said, confidence=confidence).decide().action == "verify"
    assert after(kind, said, "yes", confidence=confidence).decide().action == "submit"


@pytest.mark.parametrize(("kind", "said"), [("town", "Austin"), ("us", "415 555 0134")])
def test_confidence_that_is_always_low_is_no_loop(kind, said):
    slot, deadline = after(kind), Deadline()
    while (action := slot.decide().action) in ("ask", "verify"):
        deadline.check()
        slot.hear(said if action == "ask" else "yes", 0.05)
    assert action == "submit"


@pytest.mark.parametrize(
    ("said", "value"),
    [
        ("austin.", "Austin"),
        ("It's st louis, please", "St. Louis"),
        ("New Boston", None),
        ("Austin, Texas", "Austin"),
        ("Boston, not Austin", "Boston"),
        ("I want to go to Saint Louis", "St. Louis"),
        ("not Austin", None),
    ],
)
def test_listed_value_is_normalised(said, value):
    assert after("town", said).decide().value == value


@pytest.mark.parametrize("count", [2, 3, 20, 500])
@pytest.mark.parametrize("confidence", [0.6, 0.75, 0.9])
def test_one_sure_yes_settles_a_listed_value(count, confidence):
    slot = CONFIRMER.start("thing", [f"thing {number}" for number in range(count)])
    deadline = Deadline()
    while slot.decide().action == "ask":
        deadline.check()
        slot.hear("thing 1", confidence)
    slot.hear("yes", 0.9)
    assert (slot.decide().action, slot.decide().value) == ("submit", "thing 1")


@pytest.mark.parametrize(("text", "value"), [("yeah", "yes"), ("nope", "no"), ("no I'm not", "no")])
def test_yes_and_no_answer_a_question_whose_values_they_are_however_often_it_is_put(text, value):
    slot, chances = CONFIRMER.start("insured", ["yes", "no"]), []
    deadline = Deadline()
    while slot.decide().action == "ask":
        deadline.check()
        slot.hear(text, 0.05)
        chances.append(slot.decide().probability)
        assert (slot.evidence[-1].heard, slot.evidence[-1].verifying) == (value, None)
    assert chances[1:]


def test_nonsense_ends_in_giving_up():
    assert after("us", *["what was that"] * 10).decide().action == "give_up"


TURNS = {
    "us": ["415 555 0134", "415 555 0135", "415", "555 0134", "0135", "the last digit is 5", "no, 212 555 0199"],
    "order": ["AB1234", "A B 1 2 3 5", "AB", "1234", "D not B", "yes, AB 1234", "yes, AB 1236"],
    "email": ["jo at example dot com", "joe@example.com", "jo", "at example dot org", "it's dot com"],
    "name": ["Smith", "S M Y T H", "with a y", "my name is Jones", "yes, Smith"],
    "note": ["ring the bell twice", "no, knock loudly"],
}


@st.composite
def calls(draw):
    kind = draw(st.sampled_from(sorted(TURNS)))
    words = st.sampled_from([*TURNS[kind], *["yes", "no"] * 3, YES, NO, ""]) | st.text(max_size=30)
    results = st.lists(st.tuples(words, st.none() | st.floats(0, 1)), max_size=3)
    return kind, draw(st.lists(st.tuples(results, st.sampled_from([False, False, False, True])), max_size=12))


@settings(max_examples=400)
@given(calls())
@example(("email", [([("jo at example dot com", None)], False), ([("IT:IS", None)], False)]))
def test_no_open_value_is_submitted_without_a_yes_to_that_very_value(call):
    kind, turns = call
    slot, agreed = after(kind), None
    for results, unprompted in turns:
        before = slot.decide()
        slot.hear(results, unprompted=unprompted)
        texts = [each for each in results if each[0].strip()] or [("", None)]
        best = (max(texts, key=lambda each: each[1] or 0) if texts[0][1] else texts[0])[0]
        is_yes = "yes" in best or whole_answer(best) == YES  # drawn text can agree too, as "it is" does
        if is_yes and before.action in ("verify", "give_up") and not unprompted:
            agreed = before.value
        elif best in ("no", NO) and not unprompted:
            agreed = None
        assert (decision := slot.decide()).action != "submit" or decision.value == agreed


@given(st.from_regex(r"[A-Z]{2}-[0-9]{4}", fullmatch=True), st.from_regex(r"[2-9][0-9]{9}", fullmatch=True))
def test_what_is_read_back_is_understood_as_the_same_value(code, digits):
    for kind, value in ("order", code), ("digits", digits):
        spoken = re.search(r" as (.+)\. Is", after(kind, value).decide().prompt)[1]
        assert after(kind, spoken).decide().value == value


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"type": "phon"}, 'Did you mean "phone"'),
        ({"type": "phone", "region": "America"}, "country code"),
        ({"type": "name", "pattern": "a"}, "only a code"),
        ({"type": "code", "pattern": "[A-Z"}, "no regular expression"),
        ({"type": "code", "pattern": r"(a+|b+)+\d"}, "shapes"),
        ({"type": "code", "pattern": r"(\d)\1"}, "can use"),
        ({"values": "Austin"}, "list"),
        ({"values": []}, "list"),
        ({"values": ["a"], "type": "name"}, "not both"),
    ],
)
def test_faulty_start_is_explained(given, message):
    with pytest.raises(AskwiseError, match=message):
        CONFIRMER.start("thing", **given)


def test_five_rows_submit_no_stump_of_a_number_and_nothing_unread(tmp_path):
    askwise.fit(FILES / "five_rows_log.csv", tmp_path)
    for concept, said in ("phone", "555"), ("email", "b@example.com"), ("order", "XY34ZZ"), ("surname", "Jones"):
        slot = Confirmer.load(tmp_path).start(concept)
        for _ in range(3):
            slot.hear(said, 0.99)
            assert slot.decide().action == ("ask" if concept == "phone" else "verify")


def test_fitted_policy_does_not_submit_a_number_that_was_refused(tmp_path):
    askwise.fit(FILES / "phones_unlabelled_log.csv", tmp_path)
    slot = Confirmer.load(tmp_path).start("phone")
    for turn in "4155550134", "no", "4155550134", "no", "4155550134":
        slot.hear(turn, 0.99)
    assert slot.decide().action != "submit"


def test_history_fits_a_policy_and_holds_no_open_value(tmp_path):
    rng, rows = Random(0), []
    for call in range(120):
        number = f"415 555 {rng.randrange(10000):04}"
        for slot in after("us", number, "yes", confidence=rng.uniform(0.6, 1)), after("town", "boston", "yes"):
            rows += slot.rows(f"call {call}")
            assert "555" not in slot.decide().reason
    askwise.fit(save(tmp_path / "log.csv", rows), tmp_path / "policy")
    assert "415" not in "".join(row["heard"] + row["prompted_value"] for row in rows)
    confirmer = Confirmer.load(tmp_path / "policy")
    assert confirmer.record.concepts["us"].results == 240
    slot = confirmer.start("us", **KINDS["us"])
    slot.hear("415 555 0134", 0.7)
    assert slot.decide().probability > after("us", "415 555 0134", confidence=0.7).decide().probability


def test_it_loads_without_jax_or_numba():
    code = """
import askwise, sys
for given in {"values": ["a", "b"]}, {"type": "email"}:
    askwise.Confirmer.default().start("x", **given).hear("a at example dot com")
assert not {"jax", "numba"} & sys.modules.keys()
"""
    subprocess.run([sys.executable, "-c", code], check=True)

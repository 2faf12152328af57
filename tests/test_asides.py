"""Side questions, a wish for a person where there is none, and notes."""

import csv
import json
from dataclasses import replace
from datetime import datetime

import pytest

import askwise
from askwise import Meaning
from askwise.dialogue.transcript import Reply, Transcript
from askwise.domain.goal import Goal
from askwise.logs.transcripts import transcript_rows

NOW = datetime(2027, 1, 4, 8)
PARKING, DOGS = "Parking is free {after six}, and {details} stay as they are.", "Dogs are welcome."
TABLE = "court,date,time\n" + "".join(
    f"{court},2027-01-0{day},{hour}:00 am\n" for court in ("Ash", "Willow") for day in (5, 6) for hour in (9, 10)
)
KEYS = """\
format: 2
table: table.csv
ask: [court, date, time]
types: {date: date, time: time}
books: true
roles: {date: {optional: false}, name: {type: name}}
"""
FAQ = f"""\
faq:
  - ask: ["Where can I park?", "Is there a car park?"]
    answer: "{PARKING}"
  - ask: If it is small, may I bring my dog?
    answer: {DOGS}
"""
YES = Meaning("yes"), Meaning("consent")
TUESDAY, ASH, NINE = (
    Meaning("inform", *each) for each in (("date", "2027-01-05"), ("court", "Ash"), ("time", "9:00 am"))
)
NAME = Meaning("inform", "name", "Jane Doe")
TO_READ_BACK = [(TUESDAY, ASH, NINE), (NAME,), YES]
WAYS = {  # the turns that lead to each prompt
    "request": [(ASH,)],
    "confirm_question": TO_READ_BACK[:2],  # of the name: that of an unsure value is put only twice
    "offer": [(TUESDAY, ASH), (Meaning("inform", "time", "<any>"),), (NAME,), YES],
    "read_back": TO_READ_BACK,
    "ask_change": [*TO_READ_BACK, (Meaning("no"),)],
    "ask_more": [*TO_READ_BACK, YES],
    "confirm_cancel": [*TO_READ_BACK, YES, (Meaning("cancel"),)],
    "ask_reference": [(Meaning("move"),)],
    "ask_detail": [(Meaning("move"), Meaning("reference", value="A17"))],
}
ASIDES = [
    (Meaning("faq", value="1"), "faq", PARKING),
    (Meaning("question", value="is it windy"), "cannot_answer", "Sorry, I do not have the answer"),
    (Meaning("question"), "cannot_answer", "Sorry, I do not have the answer"),
    (Meaning("robot"), "automated", "I am an automated agent"),
    (Meaning("human"), "nobody", "I am afraid there is nobody"),
]


class Diary:
    """It lists only free rows, moves a booking under its own reference, and finds the last one."""

    def __init__(self, takes_changes=True):
        self.rows, self.booked, self.takes_changes = [*csv.DictReader(TABLE.splitlines())], [], takes_changes

    def search(self, task, wishes, limit):
        return [row for row in self.rows if row not in [each["row"] for each in self.booked[-1:]]]

    def book(self, task, row, values, notes=(), replaces=None):
        if replaces and not self.takes_changes:
            return False
        self.booked.append({"reference": "A17", "task": task, "row": row, "values": values, "notes": notes})
        return "A17"

    def find(self, reference, values):
        return self.booked[-1:]

    def cancel(self, reference):
        return True


class Talk:
    """A chat that is its own understander, and understands each turn as it is told to."""

    def __init__(self, agent, *turns, **options):
        self.chat = replace(agent, understander=self).start(**{"backend": Diary(), "now": NOW} | options)
        for meanings in turns:
            self.say(*meanings)

    def understand(self, text, state):
        return self.meanings

    def say(self, *meanings):
        self.meanings = [*meanings]
        self.last = self.chat.reply("mm?")
        return [act.type for act in self.last.acts]


@pytest.fixture(scope="module")
def club(make_domain):
    return askwise.train(make_domain(KEYS + FAQ, TABLE), manager="rule")


@pytest.mark.parametrize("prompt", WAYS)
def test_aside_is_answered_at_any_prompt_is_no_miss_and_changes_nothing(club, prompt):
    talk = Talk(club, *WAYS[prompt])
    before = talk.last.role, talk.chat.roles(), talk.chat.booking
    assert talk.last.acts[-1].type == prompt
    for meaning, act, words in ASIDES * 3:
        assert talk.say(meaning) == [act, prompt]
        assert talk.last.text.startswith(words)
        assert (talk.last.role, talk.chat.roles(), talk.chat.booking) == before
        assert talk.chat.state.misses == 0


@pytest.mark.parametrize(("prompt", "outcome"), [("read_back", "booked"), ("confirm_cancel", "cancelled")])
def test_yes_counts_after_a_side_question_and_beside_one(club, prompt, outcome):
    assert outcome in Talk(club, *WAYS[prompt], [Meaning("faq", value="2")]).say(*YES)
    assert Talk(club, *WAYS[prompt]).say(*YES, Meaning("question")) == ["cannot_answer", outcome, "ask_more"]


def test_side_questions_leave_the_rest_of_the_turn_its_meaning(club):
    talk = Talk(club)
    talk.say(TUESDAY, Meaning("faq", value="2"), Meaning("faq", value="1"))
    assert talk.last.text.startswith(f"{DOGS} {PARKING} All right: on Tuesday")
    assert Talk(club, *TO_READ_BACK).say(Meaning("no"), Meaning("faq", value="2")) == ["faq", "ask_change"]


@pytest.mark.parametrize(("prompt", "kind"), [("ask_more", "no"), ("ask_more", "thanks"), ("ask_reference", "no")])
def test_no_or_thanks_with_a_question_does_not_end_the_chat(club, prompt, kind):
    assert Talk(club, *WAYS[prompt]).say(Meaning(kind), Meaning("faq", value="2")) == ["faq", prompt]


def test_rival_reading_of_a_question_is_not_answered(club):
    talk = Talk(club)
    talk.say(Meaning("faq", value="2", confidence=0.45), Meaning("faq", value="1", confidence=0.3))
    assert (DOGS in talk.last.text, PARKING in talk.last.text) == (True, False)


@pytest.mark.parametrize("position", ["0", "3", "parking", None])
def test_position_of_no_entry_is_refused(club, position):
    with pytest.raises(askwise.AskwiseError, match=r"an entry of the faq, from 1\. It has 2\."):
        Talk(club).say(Meaning("faq", value=position))


def test_person_is_promised_only_where_there_is_one(club):
    talk = Talk(club, *TO_READ_BACK, hand_off=True)
    assert talk.say(Meaning("human"))[-1] == talk.last.act.type == "closing"
    assert talk.last.text.endswith("I will pass you on to a person.")
    alone = Talk(club, *TO_READ_BACK)
    assert alone.say(*YES, Meaning("human")) == ["nobody", "read_back"]
    human = askwise.Act("not_sure", others=(Meaning("human"),))
    assert club.restore(alone.chat.snapshot(), hand_off=True).reply(human).done


def test_agent_that_gives_up_with_nobody_there_says_so(club):
    talk = Talk(club, *[[Meaning("silence")]] * 11)
    assert (talk.last.done, talk.last.acts[-1].type) == (True, "closing")
    assert talk.last.text.endswith("there is nobody that I can pass you on to. Goodbye.")


def test_faq_is_saved_with_the_agent_and_is_no_part_of_the_hashes(club, make_domain, tmp_path):
    club.save(tmp_path / "club")
    domain, without = askwise.Agent.load(tmp_path / "club").domain, askwise.load_domain(make_domain(KEYS, TABLE))
    assert [(each.ask, each.answer) for each in domain.spec.faq] == [
        (["Where can I park?", "Is there a car park?"], PARKING),
        (["If it is small, may I bring my dog?"], DOGS),
    ]
    assert (club.domain.hash, club.domain.data_hash) == (without.hash, without.data_hash)


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ("{ask: [], answer: Yes}", "ask lists from 1 to 50 wordings"),
        ("{ask: [Why, ' '], answer: Yes}", "a question has from 1 to 300 characters"),
        ("{ask: Why, answer: ''}", "an answer has from 1 to 1,000 characters"),
        ("{ask: Why}", '"faq.0.answer" is missing'),
        ("{asks: Why, answer: Yes}", 'Did you mean "ask"?'),
        ("Why", "should be a mapping"),
    ],
)
def test_faulty_entry_is_refused_with_its_line(make_domain, entry, message):
    with pytest.raises(askwise.AskwiseError, match=r"domain\.yaml:8: ") as refusal:
        askwise.load_domain(make_domain(f"{KEYS}faq:\n  - {entry}\n", TABLE))
    assert message in str(refusal.value)


NUTS, STICK = Meaning("note", value="nut allergy {details}"), Meaning("note", value="I walk\nwith a stick\ud800")


@pytest.mark.parametrize("prompt", ["request", "confirm_question", "offer", "ask_change"])
def test_note_is_acknowledged_and_the_prompt_is_put_again(club, prompt):
    talk = Talk(club, *WAYS[prompt])
    assert talk.say(NUTS) == ["note", prompt]
    assert talk.last.text.startswith('I have noted "nut allergy {details}".')
    assert talk.chat.state.misses == 0


def test_notes_are_read_back_and_a_yes_with_a_new_one_books_nothing(club):
    talk = Talk(club, [NUTS], *TO_READ_BACK, backend=(diary := Diary()))
    assert talk.say(*YES, STICK) == ["note", "read_back"]
    assert talk.last.text.endswith('with the note "nut allergy {details}; I walk with a stick". Shall I book it?')
    restored = club.restore(json.loads(json.dumps(talk.chat.snapshot())), backend=diary)
    result = restored.reply(askwise.Act("confirm_answer")).result
    assert result.notes == diary.booked[0]["notes"] == ["nut allergy {details}", "I walk with a stick"]
    assert Talk(club, *TO_READ_BACK, YES).last.result.notes == []


def test_note_after_the_booking_is_a_change_that_needs_a_yes(club):
    talk = Talk(club, *TO_READ_BACK, YES, backend=(diary := Diary()))
    assert talk.say(NUTS, Meaning("thanks"), Meaning("bye")) == ["note", "replaces", "read_back"]
    assert talk.say(Meaning("faq", value="2")) == ["faq", "replaces", "read_back"]
    assert talk.last.result.notes == []
    assert talk.say(*YES) == ["changed", "booked", "ask_more"]
    assert talk.last.result.notes == diary.booked[1]["notes"] == [NUTS.value]


def test_note_that_is_declined_or_refused_leaves_the_booking_as_it_was(club):
    talk = Talk(club, *TO_READ_BACK, YES, [NUTS], backend=Diary(takes_changes=False))
    assert talk.say(Meaning("no")) == ["stands", "ask_more"]
    talk.say(NUTS)
    assert talk.say(*YES) == ["not_changed", "stands", "ask_more"]
    assert (talk.last.result.notes, talk.chat.state.notes) == ([], ())


def test_notes_stay_with_a_booking_that_a_later_call_moves_and_not_with_another(club):
    first = Talk(club, [NUTS], *TO_READ_BACK, YES, backend=(diary := Diary()))
    first.say(Meaning("new"), TUESDAY, NINE, Meaning("inform", "court", "Willow"))
    assert (first.last.expects, first.last.acts[-1].notes) == ("consent", ())
    later = Talk(club, *WAYS["ask_detail"], [NAME], [Meaning("inform", "date", "2027-01-06"), NINE], YES, backend=diary)
    assert (later.last.result.row["date"], diary.booked[1]["notes"]) == ("2027-01-06", [NUTS.value])


@pytest.mark.parametrize("prompt", ["ask_reference", "confirm_cancel"])
def test_note_that_no_read_back_would_hold_is_said_not_to_be_added(club, prompt):
    assert Talk(club, *WAYS[prompt]).say(NUTS) == ["note_not_added", prompt]


def test_notes_are_limited_and_kept_once(club):
    talk = Talk(club, [ASH], *([Meaning("note", value=each)] for each in ("a", "A", " ", "b", "c", "d")))
    assert talk.say(Meaning("note", value="e" * 301)) == ["note_too_long", "request"]
    assert talk.say(Meaning("note", value="e"), Meaning("note", value="f")) == ["note", "note_not_added", "request"]
    assert talk.chat.state.notes == ("a", "b", "c", "d", "e")


def test_words_of_a_note_stay_out_of_the_log_that_policies_are_fitted_to():
    def words(*others):
        act = askwise.Act("inform", {"court": "Ash"}, others=others)
        transcript = Transcript(Goal({}), Reply(act, act, hypotheses=(("Ash, nut allergy", 0.9),)))
        return [row.hypotheses for row in transcript_rows(transcript, "call")]

    assert (words(), words(NUTS)) == (['[["Ash, nut allergy", 0.9]]'], [""])

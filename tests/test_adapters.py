"""Each scene is played in real LiveKit and Pipecat, offline, among the stand-ins of the rig_*.py files."""

import asyncio
import importlib
import json
import logging
import sys
import threading
from pathlib import Path
from types import SimpleNamespace

import pytest
from deadlines import Deadline
from rig import until

import askwise
from askwise.adapters.call import Call, Options
from askwise.confirm.hypotheses import cleaned, joined, read_result
from askwise.english.speaking.sentences import PLAIN

FRAMEWORKS = "livekit", "pipecat"
BOOKING = "Monday with Ben", "2", "John Smith", "yes", "415 555 0134", "yes", "no thanks"
CONSENT, NUMBER = "Shall I book it?", "+14155550134"


@pytest.fixture(scope="module")
def salon():
    return askwise.train(Path(__file__).parent / "data" / "salon", manager="rule")


@pytest.fixture(params=FRAMEWORKS)
def rig(request):
    pytest.importorskip(request.param, reason="needs the voice frameworks: python3 run.py adapters")
    return importlib.import_module(f"rig_{request.param}").FrameworkRig()


def play(rig, scene):
    async def run():
        try:
            async with asyncio.timeout(60):  # only so that a fault cannot hang the tests
                await scene()
        finally:
            rig.holds = None
            await rig.hang_up()

    asyncio.run(run())


class Desk:
    """A chat in a rig, with a note of what reached the chat, the booking system and the builder."""

    def __init__(self, rig, agent, book=None):
        self.rig, self.replies, self.booked, self.outcomes = rig, [], [], []
        self.chat = agent.start(book=book or self.booked.append, hand_off=True)
        reply = self.chat.reply
        self.chat.reply = lambda said, prompt_id: self.replies.append(said) or reply(said, prompt_id)

    async def open(self, *turns, **options):
        await self.rig.open_chat(self.chat, on_end=self.on_end, **options)
        prompt = await self.rig.prompt()
        for turn in turns:
            prompt = await self.rig.ask(turn)
        return prompt

    async def on_end(self, outcome):
        self.outcomes.append((outcome, self.rig.is_closed))

    async def outcome(self):
        await until(lambda: self.outcomes and self.rig.is_closed)
        ((outcome, _),) = self.outcomes
        return outcome


def test_a_whole_booking(rig, salon, caplog):
    async def scene():
        assert CONSENT in await desk.open(*BOOKING)
        assert not desk.booked
        await rig.ask("yes")
        outcome = await desk.outcome()
        assert (outcome.ending, [outcome.result]) == ("closed", desk.booked)
        assert (outcome.result.values["name"], outcome.result.values["phone"]) == ("John Smith", NUMBER)
        assert repr(outcome) == "Outcome(ending='closed')"

    desk = Desk(rig, salon)
    with caplog.at_level(logging.DEBUG, "askwise"):
        play(rig, scene)
    assert desk.replies == [[(text, 0.95)] for text in (*BOOKING, "yes")]  # each once
    assert not rig.model_heard
    assert "Smith" not in caplog.text


def test_the_example_books(rig, salon, capsys):
    async def scene():
        await rig.open_example(salon)
        await rig.prompt()
        assert "A17" in [await rig.ask(turn) for turn in (*BOOKING, "yes")][-1]
        await until(lambda: rig.is_closed)

    play(rig, scene)
    assert "ended as closed, with a result" in capsys.readouterr().out


def test_confidences_alternatives_and_segments_arrive(rig, salon):
    async def scene():
        await desk.open()
        await rig.ask([("Monday", 0.8), ("Tuesday", 0.1)], [("with Ben", 0.9)])
        await rig.ask([("2", 0.0), ("3", 0.0)])

    desk = Desk(rig, salon)
    play(rig, scene)
    assert desk.replies == [[("Monday with Ben", 0.8), ("Tuesday with Ben", 0.1)], [("2", None), ("3", None)]]


def test_keys_and_hints(rig, salon):
    async def scene():
        await desk.open()
        assert "Ben" in rig.hints[-1]
        for turn in BOOKING[:3]:
            await rig.ask(turn)
        assert rig.hints[-1] == desk.chat.hints()[:50]
        for keys in "1", "4155550134#", "1#":
            await rig.dial(keys)
        assert CONSENT in await rig.ask("no thanks")
        await rig.dial("1")
        assert (await desk.outcome()).result.values["phone"] == NUMBER

    desk = Desk(rig, salon)
    play(rig, scene)
    assert desk.replies[3:6] == ["yes", "4155550134", "yes"]


def test_a_pause_ends_keys_and_hints_can_be_off(rig, salon):
    async def scene():
        await desk.open("Monday with Ben", options=Options(key_pause=0.01, hints=False))
        await rig.dial("2")

    desk = Desk(rig, salon)
    play(rig, scene)
    assert desk.replies[-1] == "2"
    assert not any(rig.hints)


@pytest.mark.parametrize("how", ["yes", "go ahead and book it", "key", "begun early"])
def test_agreement_over_the_read_back_books_nothing(rig, salon, how):
    async def scene():
        await desk.open(
            *BOOKING[:-1],
        )
        rig.holds = CONSENT
        read_back = await rig.ask(BOOKING[-1])
        if how == "key":
            await rig.press("1")
        elif how == "begun early":
            await rig.begin()
            await rig.release()
            await rig.finish("yes")
        else:
            await rig.say(how)
        assert await rig.prompt() == f"{PLAIN('too_early')} {read_back}"
        assert not desk.booked
        await rig.release()
        await rig.ask("yes")
        assert len(desk.booked) == 1

    desk = Desk(rig, salon)
    play(rig, scene)


def test_a_yes_that_did_not_interrupt_books_nothing(rig, salon):
    async def scene():
        await desk.open(*BOOKING[:-1], interruptions=False)
        rig.holds = CONSENT
        await rig.ask(BOOKING[-1])
        await rig.begin()
        await rig.release()
        await rig.finish("yes")
        assert (await rig.prompt()).startswith(PLAIN("too_early"))
        assert not desk.booked

    desk = Desk(rig, salon)
    play(rig, scene)


def test_a_yes_to_a_read_back_that_made_no_sound_books_nothing(rig, salon):
    async def scene():
        await desk.open(*BOOKING[:-1])
        rig.is_mute = True
        await rig.say(BOOKING[-1])
        await rig.skip_prompt()
        rig.is_mute = False
        assert CONSENT in await rig.ask("yes")
        assert not desk.booked

    desk = Desk(rig, salon)
    play(rig, scene)


@pytest.mark.parametrize("rig", ["livekit"], indirect=True)
def test_keys_of_others_in_the_room_are_ignored(rig, salon):
    async def scene():
        await desk.open("Monday with Ben")
        await rig.press("5", who="listener")
        await rig.dial("2#")

    desk = Desk(rig, salon)
    play(rig, scene)
    assert desk.replies[-1] == "2"


def test_a_no_over_the_read_back_counts_and_so_does_a_value_over_a_question(rig, salon):
    async def scene():
        rig.holds = desk.chat.greeting
        await desk.open(*BOOKING[:-1])
        rig.holds = CONSENT
        await rig.ask(BOOKING[-1])
        await rig.ask("no, that's fine, book it")
        assert CONSENT not in await rig.ask("no")

    desk = Desk(rig, salon)
    play(rig, scene)
    assert (desk.replies[0], desk.replies[-1], desk.booked) == ([(BOOKING[0], 0.95)], [("no", 0.95)], [])


def test_a_hand_off_is_told_and_the_call_is_left_to_the_builder(rig, salon):
    async def scene():
        assert "person" in await desk.open("I want to speak to a person")
        await until(lambda: desk.outcomes)
        await asyncio.sleep(0.5)
        assert (desk.outcomes[0][0].ending, rig.is_closed) == ("handed off", False)

    desk = Desk(rig, salon)
    play(rig, scene)


@pytest.mark.parametrize("rig", ["pipecat"], indirect=True)
@pytest.mark.parametrize(("words", "is_hung_up"), [("I want to speak to a person", False), ("goodbye", True)])
def test_twilios_serializer_hangs_up_no_call_that_is_transferred(rig, salon, words, is_hung_up):
    async def scene():
        await desk.open(words)
        await until(lambda: desk.outcomes)
        await rig.speaker.line.close_stream()

    desk = Desk(rig, salon)
    play(rig, scene)
    assert rig.speaker.line.is_hung_up == is_hung_up


def test_three_silences_end_the_call(rig, salon):
    async def scene():
        await rig.open_chat(desk.chat, on_end=desk.on_end, options=Options(silence=0.01))
        assert (await desk.outcome()).ending == "silent"

    desk = Desk(rig, salon)
    play(rig, scene)
    assert (desk.replies, rig.spoken[-1]) == ([[], []], PLAIN("silent"))


def test_a_slow_booking_blocks_nothing_and_outlives_a_hang_up(rig, salon):
    begun, may_end = threading.Event(), threading.Event()

    async def scene():
        await desk.open(*BOOKING)
        await rig.say("yes")
        await until(begun.is_set)
        closing = asyncio.create_task(rig.hang_up())
        await asyncio.sleep(0.1)
        assert not desk.outcomes
        may_end.set()
        await closing
        assert (await desk.outcome()).result.values["phone"] == NUMBER

    desk = Desk(rig, salon, lambda _: begun.set() or may_end.wait(60))
    play(rig, scene)


def test_a_booking_that_fails_is_told_and_not_logged(rig, salon, caplog):
    def book(result):
        raise ValueError(result.values["name"])

    async def scene():
        assert await desk.open(*BOOKING, "yes") == PLAIN("fault")
        outcome = await desk.outcome()
        assert (outcome.ending, outcome.result, str(outcome.error)) == ("failed", None, "John Smith")

    desk = Desk(rig, salon, book)
    play(rig, scene)
    assert "ValueError" in caplog.text
    assert "Smith" not in caplog.text


def test_a_capture_under_a_language_model(rig):
    async def scene():
        await rig.open_example()
        assert "phone" in await rig.ask("call me back")
        rig.holds = "right?"
        read_back = await rig.ask("four one five", "five five five oh one three four")
        assert "yes" in rig.hints[-1]
        assert await rig.ask("yes") == f"{PLAIN('too_early')} {read_back}"
        await rig.release()
        assert await rig.ask("yes") == f"Noted submitted {NUMBER}."
        assert await rig.ask("thanks") == "You are welcome."

    play(rig, scene)
    assert (rig.model_heard, rig.hints[-1]) == (["call me back", "thanks"], [])


def test_a_capture_by_keys(rig):
    async def scene():
        await rig.open_example()
        await rig.ask("call me back")
        for keys in "4155550199#", "2", "4155550134#":
            await rig.dial(keys)
        assert await rig.dial("1") == f"Noted submitted {NUMBER}."

    play(rig, scene)


def test_a_capture_that_gives_up_has_no_value(rig):
    async def scene():
        await rig.open_example()
        prompt = await rig.ask("call me back")
        deadline = Deadline()
        while not prompt.startswith("Noted"):
            deadline.check()
            prompt = await rig.dial("2" if "right?" in prompt else "4155550134#")
        assert prompt == "Noted gave up None."

    play(rig, scene)


def test_a_hang_up_in_a_capture_submits_nothing(rig):
    async def scene():
        await rig.open_example()
        await rig.ask("call me back")
        await rig.dial("4155550134#")
        await rig.hang_up()

    play(rig, scene)
    assert rig.is_closed
    assert not [text for text in rig.spoken if "submitted" in text]


@pytest.mark.parametrize(
    ("transcript", "heard"),
    [("Monday with Ben", [("Monday with Ben", 0.8)]), ("Tuesday", [("Tuesday", 0.5)])],
    ids=["a murmur was dropped", "it was rewritten"],
)
def test_a_framework_may_decide_what_the_turn_was(salon, transcript, heard):
    async def scene():
        call = Call(desk.chat, SimpleNamespace(play=speak), Options(hints=False))
        running = asyncio.create_task(call.run())
        for segment in ("yes", 0.2), ("Monday", 0.8), ("with Ben", 0.9):
            call.final([segment])
        call.end_turn([(transcript, 0.5)])
        await until(lambda: desk.replies)
        running.cancel()

    async def speak(text, is_last):
        return True

    desk = Desk(None, salon)
    asyncio.run(scene())
    assert desk.replies == [heard]


@pytest.mark.parametrize("name", FRAMEWORKS)
def test_a_missing_framework_is_named(name, monkeypatch):
    for module in [name, *(each for each in sys.modules if each.startswith(f"{name}."))]:
        monkeypatch.setitem(sys.modules, module, None)
    monkeypatch.delitem(sys.modules, f"askwise.adapters.{name}", raising=False)
    with pytest.raises(ImportError, match=rf'pip install "\.\[{name}\]"'):
        importlib.import_module(f"askwise.adapters.{name}")


def azure(detail):
    return SimpleNamespace(result=SimpleNamespace(json=detail))


LISTED = [SimpleNamespace(transcript="Austin", confidence=0.6), SimpleNamespace(transcript=" Boston", confidence=0.3)]
N_BEST = [{"Display": "Austin.", "Confidence": 0.6}, {"Display": "Boston", "Confidence": 0.3}]
BOTH = [("Austin", 0.6), ("Boston", 0.3)]


@pytest.mark.parametrize(
    ("result", "heard"),
    [
        pytest.param(SimpleNamespace(channel=SimpleNamespace(alternatives=LISTED)), BOTH, id="Deepgram"),
        pytest.param(SimpleNamespace(alternatives=LISTED), BOTH, id="Google"),
        pytest.param(azure(json.dumps({"NBest": N_BEST})), BOTH, id="Azure, detailed"),
        pytest.param(azure('{"DisplayText": "Austin"}'), [("Austin", None)], id="Azure, simple"),
        pytest.param(azure("{"), [("Austin", None)], id="broken"),
        pytest.param({"words": [{"confidence": 0.9}, {"confidence": 0.4}]}, [("Austin", 0.4)], id="words"),
        pytest.param({"alternatives": [{"transcript": "in Austin", "confidence": 0.5}]}, [("Austin", 0.5)], id="part"),
        pytest.param({"confidence": 87, "alternatives": 3}, [("Austin", None)], id="odd"),
        pytest.param(None, [("Austin", None)], id="none"),
    ],
)
def test_raw_results_are_read(result, heard):
    assert read_result("Austin", result) == heard


def test_two_spellings_of_a_faint_yes_do_not_add_up():
    assert cleaned([("yes", 0.4), ("Yes.", 0.4), (" ", 0.1), ("no", float("nan"))]) == [("yes", 0.4), ("no", None)]


@pytest.mark.parametrize("words", [1, 100, 1000])
def test_any_turn_fits_a_chat(salon, words):
    heard = joined([[(f"{'Monday ' * words}{n}", 0.9 / n) for n in range(1, 30)]] * 3)
    assert heard[0][1] == 0.9
    assert salon.start().reply(heard).text


def test_a_yes_whose_transcript_is_late_books_nothing(rig, salon):
    async def scene():
        await desk.open(*BOOKING[:-1], interruptions=False)
        rig.holds = CONSENT
        await rig.ask(BOOKING[-1])
        await rig.begin()
        await rig.cease()
        await asyncio.sleep(2.5)
        await rig.release()
        await rig.finish("yes")
        assert CONSENT in await rig.prompt()
        assert not desk.booked

    desk = Desk(rig, salon)
    play(rig, scene)


@pytest.mark.parametrize("rig", ["pipecat"], indirect=True)
def test_a_yes_to_a_read_back_whose_voice_stalled_books_nothing(rig, salon):
    async def scene():
        await desk.open(*BOOKING[:-1])
        rig.stalls = True
        await rig.ask(BOOKING[-1])
        await asyncio.sleep(1)
        rig.stalls = False
        assert CONSENT in await rig.ask("yes")
        assert not desk.booked

    desk = Desk(rig, salon)
    play(rig, scene)


def test_a_voice_that_fails_is_no_silent_caller(rig, salon):
    async def scene():
        await desk.open(options=Options(silence=0.3))
        rig.is_mute = True
        assert (await desk.outcome()).ending == "failed"

    desk = Desk(rig, salon)
    play(rig, scene)


@pytest.mark.parametrize("rig", ["livekit"], indirect=True)
def test_a_confidence_of_one_is_unknown_in_livekit(rig, salon):
    async def scene():
        await desk.open([("Monday", 1.0)])

    desk = Desk(rig, salon)
    play(rig, scene)
    assert desk.replies == [[("Monday", None)]]

"""What holds of every dialogue, whatever the user says and whichever manager the agent has."""

import re
from copy import deepcopy
from dataclasses import replace
from datetime import date, datetime
from itertools import product
from pathlib import Path
from random import Random

import pytest
from callers import Server
from pydantic import TypeAdapter

import askwise
from askwise import ANY, Act, Action, Meaning
from askwise.dialogue.acts import OFFERS
from askwise.dialogue.agent_acts import PROMPTS, has_type
from askwise.dialogue.meanings import KINDS
from askwise.dialogue.replay import replay
from askwise.dialogue.situation import plan_of
from askwise.dialogue.step import MAX_EXCHANGES
from askwise.dialogue.transcript import Exchange, Reply, Transcript
from askwise.domain.goal import Goal
from askwise.domain.wishes import OPEN
from askwise.managers.flat_view import FlatView

NOW = datetime(2026, 12, 31, 10)
TRIP = Path(__file__).parent / "data" / "trip"  # two tasks that book, and no graph
STATE = TypeAdapter(askwise.DialogueState)
BRIEF = {"sweeps": 1, "evaluate_every": 0, "epochs": 0}
MANAGERS = {
    "script": {"manager": "script"},
    "rule": {"manager": "rule"},
    "pomdp": {"manager": "pomdp", "settings": {"collection": 60}},
    "bayes": {"manager": "bayes", "settings": {"collection": 60}},
    "ddq": {"manager": "ddq", "settings": BRIEF},
    "dqn": {"manager": "dqn", "settings": BRIEF},
    "hybrid": {"manager": "hybrid", "settings": BRIEF | {"warm_start": 60, "model_updates": 20}},
    "paper": {"preset": "paper", "manager": "dqn", "real_dialogues": 4},
    "random": {"manager": "rule"},
}


class RandomManager:
    """It pays no heed to what is allowed."""

    def __init__(self, domain):
        verifies = [Action("confirm_question", role, domain.values_of(role)[0]) for role in domain.roles]
        self.actions, self.rng = [*FlatView(domain).actions, *verifies, *OFFERS, Action("closing")], Random(0)

    def choose(self, states):
        return [self.rng.choice(state.allowed if self.rng.random() < 0.6 else self.actions) for state in states]


class RandomUser:
    """An understander that ignores the text. It leans to sensible answers, or no dialogue would get far."""

    def __init__(self, domain, rng):
        self.domain, self.rng, self.said = domain, rng, []
        self.slots = [*domain.roles, *domain.row_names]

    def understand(self, text, state):
        rng, prompt = self.rng, state.agent_act
        sensible = [self.value(state.prompted)] if state.prompted and prompt.type == "request" else []
        if prompt and not sensible:
            sensible = [Meaning("choose", None, "1")] if prompt.rows else [Meaning("yes"), Meaning("consent")]
        self.said = sensible * (rng.random() < 0.75) + [self.anything() for _ in range(rng.choice((0, 0, 1, 1, 2, 3)))]
        if rng.random() < 0.05:
            slots = rng.sample(self.slots, 2)
            self.said += [self.value(slot)._replace(alternative=number) for number in (1, 2) for slot in slots]
        return self.said

    def value(self, slot, kind="inform"):
        value = self.rng.choice([*self.domain.values_of(slot)[:5] * 3, ANY, "40", "7 pm", "nonsense"])
        return Meaning(kind, slot, value, self.rng.choice((1, 1, 1, 1, 0.6, 0.2)))

    def anything(self):
        rng = self.rng
        kind, slot = rng.choice([*KINDS, *["inform"] * 10]), rng.choice(self.slots)
        if kind in ("bye", "human", "restart") and rng.random() < 0.8:
            kind = "no"
        if kind in ("inform", "maybe", "refuse", "check"):
            return self.value(slot, kind)._replace(relation=rng.choice(["="] * 8 + ["<", ">=", "or"]))
        if kind in ("request", "help", "wrong", "revise", "order"):
            return Meaning(kind, rng.choice((slot, slot, None)), relation=rng.choice("<>"))
        if kind == "note":
            return Meaning("note", value=rng.choice(("no nuts", "by the window")))
        if kind == "faq":
            return Meaning("faq", value="1") if self.domain.spec.faq else Meaning("question")
        return Meaning(kind, None, str(rng.randint(-1, 4)) if kind == "choose" else None, rng.choice((1, 1, 0.4)))


@pytest.mark.parametrize(
    ("domain", "manager"),
    [
        pytest.param(*each, marks=() if each[1] == "rule" or each[0] == "trip" else pytest.mark.thorough)
        for each in (*product(("movie", "tourist"), MANAGERS), ("trip", "rule"), ("trip", "random"))
    ],
)
def test_random_meanings_book_only_with_consent_keep_tasks_apart_ask_one_thing_end_and_replay(domain, manager):
    agent, changes, switches = askwise.train(TRIP if domain == "trip" else domain, **MANAGERS[manager]), 0, 0
    for seed in range(100 if manager == "random" else 40):
        user = RandomUser(agent.domain, Random(seed))
        chooser = RandomManager(agent.domain) if manager == "random" else agent.manager
        chat = replace(agent, manager=chooser, understander=user).start(now=NOW, hand_off=seed % 2 == 0)
        turns = []
        while not chat.done:
            assert len(turns) <= MAX_EXCHANGES + 1
            earlier, stood = deepcopy(chat.state), standing(chat.state)
            turns.append(turn := chat.reply("anything"))
            assert [act.type in PROMPTS for act in turn.acts] == [False] * (len(turn.acts) - 1) + [True]
            assert turn.text.count("?") <= 1
            assert STATE.validate_json(STATE.dump_json(chat.state)) == chat.state
            if (stands := standing(chat.state)) != stood:
                changes += 1
                check_consent(agent.domain, user.said, turns[-2], earlier.booking, chat.state.booking)
            assert stands != stood or chat.state.booking != earlier.booking or not has_type(turn.acts, "booked")
            assert sorted(e.task for e in chat.results if agent.domain.tasks[e.task].books) == [e[0] for e in stands]
            if "restart" not in {each.kind for each in user.said}:
                switches += check_other_tasks(agent.domain, earlier, chat.state)
        assert replay(as_transcript(turns), agent.step) == chat.state
    assert changes >= 5
    assert switches >= 5 or domain == "movie"


def check_other_tasks(domain, before, after):
    """Whatever a turn says, it changes the frame that is in hand after it and no other. Returns if the task changed."""

    def contents(frames):
        return [
            ({name: role.wish for name, role in frame.roles.items() if role.wish != OPEN}, frame.booking)
            for frame in frames
        ]

    tasks = [plan_of(domain, state).task for state in (before, after)]
    kept = contents(after.set_aside)
    assert sum(each not in kept for each in contents(before.set_aside)) <= 1  # the one that was taken up
    if before.set_aside == after.set_aside:
        return False
    # A frame that is new among those set aside is the one that was in hand, untouched, or else just its booking.
    for frame in (each for each in after.set_aside if each not in before.set_aside):
        assert contents([frame]) == contents([before]) or (frame.booking and frame.booking == before.booking)
    return None not in tasks and tasks[0] != tasks[1]


def standing(state):
    """The user may turn from one booking to another, which changes none."""
    return sorted(
        (each.task, each.option.key, sorted(each.values.items())) for each in (*state.earlier, state.booking) if each
    )


def check_consent(domain, said, asked, before, after):
    prompt = asked.acts[-1]
    assert asked.expects == "consent"
    assert sum(each.confidence for each in said if each.kind == "consent") >= 0.7
    assert not {"no", "wait", "another", "refuse"} & {each.kind for each in said}
    assert prompt.type == ("read_back" if after else "confirm_cancel")
    assert (prompt.row, prompt.values) == ((after or before).option, (after or before).values)
    if after and not any(act.type == "wait" for act in asked.acts):
        for role in after.values.keys() - {*domain.graph.deciding}:
            value = after.values[role]
            day = date.fromisoformat(value) if domain.types.get(role) == "date" else None
            assert (f"{day:%B} {day.day}" if day else value.removesuffix(" pm").removesuffix(":00")) in asked.text


def as_transcript(turns):
    replies = [*(Reply(turn.heard, turn.heard) for turn in turns), Reply(Act("closing"), Act("closing"))]
    exchanges = [Exchange(t.action, t.acts[-1], r, 0, t.acts[:-1]) for t, r in zip(turns, replies[1:], strict=True)]
    return Transcript(Goal({}), replies[0], exchanges, askwise.DialogueState(now=NOW), success=False)


@pytest.mark.parametrize("refrain", ["no", "yes", "hold on", "anything else?", "what's on?", "at 5 am", "start over"])
def test_whatever_a_user_says_over_and_over_the_chat_ends(trained, refrain):
    chat = askwise.Agent.load(trained("movie", "rule")).start(now=NOW)
    chat.reply("two tickets for Velvet Avalanche tomorrow in Seattle")
    assert any(chat.reply(refrain).done for _ in range(MAX_EXCHANGES + 1))


@pytest.mark.parametrize(("domain", "manager"), [("movie", "script"), ("movie", None), ("tourist", "pomdp")])
def test_one_seed_gives_the_same_dialogues_in_the_simulator_a_chat_and_the_api(saved, domain, manager):
    agent = askwise.Agent.load(folder := saved(domain, manager), {"simulation.text": True})
    now = agent.domain.simulated_now
    with Server(folder, "--now", now.isoformat()) as server:
        for transcript in askwise.simulate_dialogues(agent, 15):
            chat, id = agent.start(now=now), server.post("conversations")["id"]
            for reply, exchange in zip(transcript.replies(), transcript.exchanges, strict=False):
                hypothesis = {"text": reply.text, "confidence": reply.confidence or 1}
                turn = chat.reply([tuple(hypothesis.values())] if reply.confidence else reply.text)
                answer = server.post(f"conversations/{id}/turns", hypotheses=[hypothesis])
                text = re.sub(r" Your reference is [\d ,]+\.", "", answer["text"])  # which only a server gives
                assert (turn.heard, turn.acts, turn.text) == (reply.heard, exchange.acts, text)
            served = STATE.validate_python(server.get(f"conversations/{id}")["state"])
            for frame in served.frames:
                frame.booking = frame.booking and replace(frame.booking, reference="")
            assert served == chat.state == transcript.state == replay(transcript, agent.step)

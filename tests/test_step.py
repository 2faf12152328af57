"""What holds of every dialogue, whatever the user says and whichever manager the agent has."""

import re
from dataclasses import replace
from datetime import datetime
from random import Random

import pytest
from callers import Server
from pydantic import TypeAdapter

import askwise
from askwise import ANY, Act, Action, Meaning
from askwise.dialogue.acts import PROMPTS
from askwise.dialogue.meanings import KINDS
from askwise.dialogue.replay import replay
from askwise.dialogue.transcript import Exchange, Reply, Transcript
from askwise.domain.goals import Goal
from askwise.managers.flat_view import FlatView

NOW = datetime(2026, 12, 31, 10)
STATE = TypeAdapter(askwise.DialogueState)
BRIEF = {"sweeps": 1, "evaluate_every": 0, "epochs": 0}
MANAGERS = {
    "script": {"manager": "script"},
    "rule": {"manager": "rule"},
    "pomdp": {"manager": "pomdp", "settings": {"collection": 60}},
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
        self.actions, self.rng = [*FlatView(domain).actions, *verifies, Action("closing")], Random(0)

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
        return Meaning(kind, None, str(rng.randint(-1, 4)) if kind == "choose" else None, rng.choice((1, 1, 0.4)))


@pytest.mark.parametrize("manager", MANAGERS)
@pytest.mark.parametrize("domain", ["movie", "tourist"])
def test_random_meanings_book_only_with_consent_ask_one_thing_end_and_replay(domain, manager):
    agent, changes = askwise.train(domain, **MANAGERS[manager]), 0
    for seed in range(100 if manager == "random" else 40):
        user = RandomUser(agent.domain, Random(seed))
        chooser = RandomManager(agent.domain) if manager == "random" else agent.manager
        chat, turns = replace(agent, manager=chooser, understander=user).start(now=NOW), []
        while not chat.done:
            assert len(turns) < 160
            before, stood = chat.state.booking, standing(chat.state)
            turns.append(turn := chat.reply("anything"))
            assert [act.type in PROMPTS for act in turn.acts] == [False] * (len(turn.acts) - 1) + [True]
            assert turn.text.count("?") <= 1
            assert STATE.validate_json(STATE.dump_json(chat.state)) == chat.state
            after, stands = chat.state.booking, standing(chat.state)
            if stands != stood:
                changes += 1
                check_consent(agent.domain, user.said, turns[-2], before, after)
            assert after is None or turn.result.row_number == after.row
            assert stands != stood or after != before or all(act.type != "booked" for act in turn.acts)
        assert replay(as_transcript(turns), agent.step) == chat.state
    assert changes >= 5


def standing(state):
    """The user may turn from one booking to another, which changes none."""
    return sorted(
        (each.task, each.row, sorted(each.values.items())) for each in (*state.earlier, state.booking) if each
    )


def check_consent(domain, said, asked, before, after):
    prompt = asked.acts[-1]
    assert asked.expects == "consent"
    assert sum(each.confidence for each in said if each.kind == "consent") >= 0.7
    assert not {"no", "wait", "another", "refuse"} & {each.kind for each in said}
    assert prompt.type == ("read_back" if after else "confirm_cancel")
    assert (prompt.task, prompt.row, prompt.inform) == (after or before)[:3]
    if after and not any(act.type == "wait" for act in asked.acts):
        spoken = [value for role, value in after.values.items() if role not in domain.graph.deciding]
        assert all(value.removesuffix(" pm") in asked.text for value in spoken), asked.text


def as_transcript(turns):
    replies = [*(Reply(turn.heard, turn.heard) for turn in turns), Reply(Act("closing"), Act("closing"))]
    exchanges = [Exchange(t.action, t.acts[-1], r, 0, t.acts[:-1]) for t, r in zip(turns, replies[1:], strict=True)]
    return Transcript(Goal({}), replies[0], exchanges, askwise.DialogueState(now=NOW), success=False)


@pytest.mark.parametrize("refrain", ["no", "yes", "hold on", "anything else?", "what's on?", "at 5 am", "start over"])
def test_whatever_a_user_says_over_and_over_the_chat_ends(trained, refrain):
    chat = askwise.Agent.load(trained("movie", "rule")).start(now=NOW)
    chat.reply("two tickets for Velvet Avalanche tomorrow in Seattle")
    assert any(chat.reply(refrain).done for _ in range(151))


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
            served.booking = served.booking and served.booking._replace(reference="")
            assert served == chat.state == transcript.state == replay(transcript, agent.step)
